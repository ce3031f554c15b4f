import type { Outcome, Result } from "../../model/action.js";
import { isOnItsWay } from "../../model/progress.js";
import type { IconName } from "../components/icon.js";
import { house } from "../state/house.js";
import type { Tone } from "../state/overlays.js";

export interface Status {
  label: string;
  tone: Tone;
  icon: IconName;
}

/** Only `executed` is green and ticked. */
export const OUTCOMES: Record<Outcome, Status> = {
  executed: { label: "Done", tone: "good", icon: "check" },
  unconfirmed: { label: "Not confirmed", tone: "warn", icon: "question" },
  failed: { label: "Did not happen", tone: "bad", icon: "cross" },
  denied: { label: "Refused", tone: "bad", icon: "barred" },
  proposed: { label: "Waiting", tone: "warn", icon: "clock" },
  permitted: { label: "Allowed, no report yet", tone: "quiet", icon: "clock" },
  dry_run: { label: "Only rehearsed", tone: "quiet", icon: "eye" },
  observed: { label: "Looked", tone: "quiet", icon: "eye" },
};

function undoStatus(undo: Result | undefined): Status {
  if (!undo || undo.outcome === "executed") return { label: "Undone", tone: "quiet", icon: "undo" };
  return undo.outcome === "unconfirmed" && !isOnItsWay(undo)
    ? { label: "Undo not confirmed", tone: "warn", icon: "question" }
    : { label: "Being undone", tone: "quiet", icon: "clock" };
}

export function statusOf({
  outcome,
  reason,
  undone_by,
}: Pick<Result, "outcome" | "reason" | "undone_by">): Status {
  if (isOnItsWay({ outcome, reason })) return { label: "On its way", tone: "quiet", icon: "clock" };
  if (undone_by) return undoStatus(house().activity.find(({ id }) => id === undone_by));
  if (reason === "rejected") return { label: "Rejected", tone: "quiet", icon: "cross" };
  if (reason === "expired") return { label: "Expired", tone: "quiet", icon: "clock" };
  return OUTCOMES[outcome];
}
