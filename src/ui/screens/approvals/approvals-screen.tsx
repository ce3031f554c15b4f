import type { VNode } from "preact";
import { Empty } from "../../components/blocks.js";
import { useHouse } from "../../state/house.js";
import { ApprovalCard } from "./approval-card.js";

export function ApprovalsScreen(): VNode {
  const { approvals } = useHouse();
  return (
    <div class="page">
      {approvals.length === 0 && (
        <Empty icon="shield" title="Nothing is waiting">
          When a rule or the assistant wants something that needs a person’s yes, it waits here.
        </Empty>
      )}
      {approvals.map((approval, place) => (
        <ApprovalCard key={approval.id} approval={approval} place={place} />
      ))}
    </div>
  );
}
