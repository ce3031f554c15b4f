import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Proof } from "../../../model/access.js";
import type { Approval } from "../../../model/oversight.js";
import { report } from "../../acts/report.js";
import { Note } from "../../components/blocks.js";
import { CallButton } from "../../components/button.js";
import { Field } from "../../components/fields.js";
import { ProofForm } from "../../components/proof-form.js";
import { useSettled } from "../../components/use-settled.js";
import { useLive } from "../../link/hooks.js";
import { call } from "../../link/link.js";
import { deviceOf, house, isOwner, isPerson, useHouse } from "../../state/house.js";
import { showToast } from "../../state/overlays.js";
import { isAmount } from "../../words/amount.js";

const READING_MS = 1500;

export const ONLY_LOOKING = "You can look, but only an owner or a member can answer.";

/** Whether there has been time to read these cards as they now are. */
export function useRead(approvals: readonly Approval[], place: number): boolean {
  const { kill_switch } = useHouse();
  const shown = approvals.map(({ id, revision, lapsed, request, params }) => {
    const state = deviceOf(request.device)?.state;
    return [id, revision, lapsed, Object.keys(params).map((name) => state?.[name])];
  });
  return useSettled(JSON.stringify([shown, place, kill_switch.engaged, useLive()]), READING_MS);
}

export function obstacleTo(approval: Approval): string | undefined {
  if (house().kill_switch.engaged) return "Nothing can be approved while everything is stopped.";
  return approval.owner_only && !isOwner() ? "Only an owner can approve this." : undefined;
}

export async function reject({ id }: Approval): Promise<void> {
  const result = await call("approval.reject", { id });
  if (result.reason === "rejected") showToast("good", "Rejected. Nothing was changed.");
  else report(result);
}

/** The answer to a card, with the guards against giving it blind. */
export function Decision({ approval, place }: { approval: Approval; place: number }): VNode {
  const { id, revision, money, cost } = approval;
  const settled = useRead([approval], place);
  const [typed, setTyped] = useState("");
  if (!isPerson()) return <Note>{ONLY_LOOKING}</Note>;

  async function approve(proof?: Proof): Promise<void> {
    const result = await call("approval.approve", { id, revision, ...proof });
    if (result.outcome === "proposed")
      showToast("warn", "Something has changed. Please read the card again.");
    else report(result, result.outcome === "executed" ? "Approved and done." : "Approved.");
  }

  const rejectButton = (
    <CallButton disabled={!settled} onPress={() => reject(approval)}>
      Reject
    </CallButton>
  );
  const obstacle = obstacleTo(approval);
  // Money with no amount that the door can read still takes a deliberate word.
  const typedRight = cost === undefined ? typed.trim().toLowerCase() === "approve" : isAmount(typed, cost);
  const disabled = !settled || obstacle !== undefined || (money && !typedRight);
  return (
    <>
      {obstacle && <Note>{obstacle}</Note>}
      {money && !obstacle && (
        <Field
          label={
            cost === undefined
              ? "This is about money. Type “approve” to go on"
              : "Type the amount to approve it"
          }
          inputMode={cost === undefined ? "text" : "decimal"}
          value={typed}
          onChange={setTyped}
        />
      )}
      {approval.step_up && !obstacle ? (
        <ProofForm verb="Approve" approvalId={id} disabled={disabled} onProof={approve}>
          {rejectButton}
        </ProofForm>
      ) : (
        <div class="buttons">
          {rejectButton}
          <CallButton look="primary" disabled={disabled} onPress={approve}>
            Approve
          </CallButton>
        </div>
      )}
    </>
  );
}
