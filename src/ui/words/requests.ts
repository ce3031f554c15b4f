import type { Activity } from "../../model/action.js";
import type { Role } from "../../model/source.js";

export const PURPOSES: Record<NonNullable<Activity["purpose"]>, string> = {
  undo: "An undo",
  rollback: "Taken back during a stop",
  lease_end: "Put back when its time was up",
};

export const ROLES: Record<Role, string> = {
  owner: "Owner",
  member: "Member",
  viewer: "Viewer",
  agent: "Agent",
  gateway: "Program",
};
