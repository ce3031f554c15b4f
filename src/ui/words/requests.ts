import type { Activity } from "../../model/action.js";
import type { Role, Source } from "../../model/source.js";
import { wording } from "./wording.js";

/** Why a timed change went back. */
export function leaseEndWords(endedBy: Source | undefined): string {
  if (!endedBy) return "Put back when its time was up";
  if (endedBy.kind === "rule" || endedBy.kind === "planner")
    return `No longer needed by ${wording.source(endedBy)}`;
  return `Ended early by ${wording.source(endedBy)}`;
}

export function purposeWords({ purpose, ended_by }: Activity): string | undefined {
  if (purpose === "lease_end") return leaseEndWords(ended_by);
  return purpose && (purpose === "undo" ? "An undo" : "Taken back during a stop");
}

export const ROLES: Record<Role, string> = {
  owner: "Owner",
  member: "Member",
  viewer: "Viewer",
  agent: "Agent",
  gateway: "Program",
};
