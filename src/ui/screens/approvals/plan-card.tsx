import type { VNode } from "preact";
import type { Approval, Plan } from "../../../model/oversight.js";
import { report } from "../../acts/report.js";
import { Facts, Note } from "../../components/blocks.js";
import { CallButton } from "../../components/button.js";
import { Countdown } from "../../components/countdown.js";
import { TaintNote } from "../../components/taint.js";
import { call } from "../../link/link.js";
import type { Group } from "../../state/groups.js";
import { isPerson } from "../../state/house.js";
import { showToast } from "../../state/overlays.js";
import { wording } from "../../words/wording.js";
import { CardHeader, Reasons, Terms, ToolName, titleOf } from "./card-parts.js";
import { ONLY_LOOKING, obstacleTo, reject, useRead } from "./decision.js";

async function approveAll({ id, steps }: Plan): Promise<void> {
  const { results } = await call("approval.approve_plan", { id, steps });
  const notDone = results.find(({ outcome }) => outcome !== "executed");
  if (!notDone) showToast("good", "The plan is approved.");
  else if (notDone.outcome === "proposed")
    showToast("warn", "A step has changed. Please read its card again.");
  else report(notDone);
}

async function rejectAll({ id }: Plan): Promise<void> {
  const { results } = await call("approval.reject_plan", { id });
  const other = results.find(({ reason }) => reason !== "rejected");
  if (other) report(other);
  else showToast("good", "Rejected. Nothing was changed.");
}

/** The cards of one agent turn, each in full, with one answer below them all. */
export function PlanCard({
  plan,
  steps,
  place,
}: {
  plan: Plan;
  steps: Group<Approval>;
  place: number;
}): VNode {
  const [first] = steps;
  const title = `A plan in ${steps.length} steps`;
  const settled = useRead(steps, place);
  const obstacle = isPerson() ? obstacleTo(first) : ONLY_LOOKING;
  const taint = new Map(steps.flatMap((step) => step.taint.map((one) => [JSON.stringify(one), one])));
  return (
    <article class="card padded stack approval" aria-label={title}>
      <CardHeader title={title} approval={first} />
      {first.request.reason && <blockquote>{first.request.reason}</blockquote>}
      <ol class="plan-steps stack">
        {steps.map((step, index) => (
          <li key={step.id} class="stack tight">
            <div class="beside-button">
              <h3>
                {index + 1}. {titleOf(step)}
              </h3>
              {isPerson() && (
                <CallButton look="plain" disabled={!settled} onPress={() => reject(step)}>
                  Leave out<span class="unseen"> step {index + 1}</span>
                </CallButton>
              )}
            </div>
            <Terms approval={step} open />
            <Reasons approval={step} />
            <ToolName approval={step} />
          </li>
        ))}
      </ol>
      {plan.cost !== undefined && (
        <Facts facts={[["Cost in all", <strong key="cost">{wording.money(plan.cost)}</strong>]]} />
      )}
      <TaintNote taint={[...taint.values()]} />
      {obstacle && <Note>{obstacle}</Note>}
      {isPerson() && (
        <div class="buttons">
          <CallButton disabled={!settled} onPress={() => rejectAll(plan)}>
            Reject
          </CallButton>
          <CallButton
            look="primary"
            disabled={!settled || obstacle !== undefined}
            onPress={() => approveAll(plan)}
          >
            Approve the plan
          </CallButton>
        </div>
      )}
      <footer>
        <small>
          Its first card expires in <Countdown until={plan.expires_at} />
        </small>
      </footer>
    </article>
  );
}
