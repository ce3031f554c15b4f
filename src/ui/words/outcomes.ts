import type { Outcome, Reason, Result } from "../../model/action.js";
import type { IconName } from "../components/icon.js";
import type { Tone } from "../state/overlays.js";
import { plainWords } from "./requests.js";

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

export function statusOf({ outcome, reason, undone_by }: Result): Status {
  if (undone_by) return { label: "Undone", tone: "quiet", icon: "undo" };
  if (reason === "rejected") return { label: "Rejected", tone: "quiet", icon: "cross" };
  if (reason === "expired") return { label: "Expired", tone: "quiet", icon: "clock" };
  return OUTCOMES[outcome];
}

export const REASONS: Record<Reason, string> = {
  ok: "",
  kill_switch: "Everything is stopped.",
  default_deny: "Your home has no limits set for this kind of request.",
  tier: "This always needs a person’s yes.",
  no_undo: "This cannot be undone.",
  trust: "This agent has to ask first for now.",
  bounds: "That is outside the limits set for your home.",
  hold: "An earlier change has priority for now.",
  dry_run: "This is still being rehearsed, so nothing was changed.",
  cap: "This goes over an allowance.",
  unknown_device: "There is no such device.",
  unavailable: "The device could not be reached.",
  timeout: "No answer came in time.",
  connector_error: "Something went wrong on the way to the device.",
  interrupted: "Hearthgate restarted before the device answered.",
  step_up: "This needs your passkey or a one-time code.",
  rejected: "A person said no.",
  expired: "It was not approved while it was on offer.",
  already_resolved: "Someone has already answered this.",
  not_undoable: "This cannot be undone.",
  undo_expired: "It is too late to undo this.",
  undo_conflict: "It has been changed again since.",
  already_undone: "This has already been undone.",
};

/** Where the door's own sentence names the limit, holder or fault, it follows the plain one. */
const DETAILED = new Set<Reason>(["bounds", "cap", "hold", "connector_error"]);

/** Why a result is not simply done. */
export function explain({ outcome, reason, detail }: Result): string {
  if (outcome === "unconfirmed") return `${REASONS[reason]} It may or may not have happened.`.trim();
  if (reason === "step_up" || (outcome === "failed" && reason === "ok")) return detail;
  return DETAILED.has(reason) ? `${REASONS[reason]} ${plainWords(detail)}` : REASONS[reason];
}
