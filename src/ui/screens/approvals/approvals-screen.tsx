import type { VNode } from "preact";
import { plansOf } from "../../../model/plans.js";
import { Empty } from "../../components/blocks.js";
import { useHouse } from "../../state/house.js";
import { ApprovalCard } from "./approval-card.js";
import { PlanCard } from "./plan-card.js";

export function ApprovalsScreen(): VNode {
  const { approvals } = useHouse();
  const plans = plansOf(approvals);
  return (
    <div class="page">
      {approvals.length === 0 && (
        <Empty icon="shield" title="Nothing is waiting">
          When a rule or the assistant wants something that needs a person’s yes, it waits here.
        </Empty>
      )}
      {approvals.map((approval, place) => {
        const plan = plans.find(({ id }) => id === approval.plan);
        if (!plan) return <ApprovalCard key={approval.id} approval={approval} place={place} />;
        const [first, ...rest] = approvals.filter((step) => step.plan === plan.id);
        return (
          first === approval && <PlanCard key={plan.id} plan={plan} steps={[first, ...rest]} place={place} />
        );
      })}
    </div>
  );
}
