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

function obstacleTo(approval: Approval): string | undefined {
  if (house().kill_switch.engaged) return "Nothing can be approved while everything is stopped.";
  return approval.owner_only && !isOwner() ? "Only an owner can approve this." : undefined;
}

/** The answer to a card, with the guards against giving it blind. */
export function Decision({ approval, place }: { approval: Approval; place: number }): VNode {
  const { id, revision, money, cost, params } = approval;
  const { kill_switch } = useHouse();
  const state = deviceOf(approval.request.device)?.state;
  const from = Object.keys(params).map((name) => state?.[name]);
  const settled = useSettled(
    JSON.stringify([id, revision, approval.lapsed, from, place, kill_switch.engaged, useLive()]),
    READING_MS,
  );
  const [typed, setTyped] = useState("");
  if (!isPerson()) return <Note>You can look, but only an owner or a member can answer.</Note>;

  async function approve(proof?: Proof): Promise<void> {
    const result = await call("approval.approve", { id, revision, ...proof });
    if (result.outcome === "proposed")
      showToast("warn", "Something has changed. Please read the card again.");
    else report(result, result.outcome === "executed" ? "Approved and done." : "Approved.");
  }

  async function reject(): Promise<void> {
    const result = await call("approval.reject", { id });
    if (result.reason === "rejected") showToast("good", "Rejected. Nothing was changed.");
    else report(result);
  }

  const rejectButton = (
    <CallButton disabled={!settled} onPress={reject}>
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
