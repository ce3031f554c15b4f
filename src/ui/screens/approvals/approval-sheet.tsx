import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { Sheet } from "../../components/sheet.js";
import { useHouse } from "../../state/house.js";
import { closeSheet } from "../../state/overlays.js";
import { ApprovalCard } from "./approval-card.js";

/** The card for a person's own tap. It closes once anyone has answered it. */
export function ApprovalSheet({ id }: { id: string }): VNode {
  const approval = useHouse().approvals.find((waiting) => waiting.id === id);
  useEffect(() => {
    if (!approval) closeSheet();
  }, [approval]);
  return <Sheet title="Please confirm">{approval && <ApprovalCard approval={approval} place={0} />}</Sheet>;
}
