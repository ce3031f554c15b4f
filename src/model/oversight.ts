import { z } from "zod";
import { actionRequest, params, reason, taint } from "./action.js";
import { capLeft, ground } from "./ground.js";
import { value } from "./kinds.js";
import { source } from "./source.js";

// What people see of the door's work: cards, holds, leases, rehearsals, standings and the switch.

export const approval = z.object({
  id: z.string(),
  status: z.enum(["waiting", "approved", "rejected", "expired"]),
  action_id: z.string(),
  source,
  request: actionRequest,
  /** What would be sent: the parameters, rounded to the device's steps. */
  params,
  /** The same properties as they are now. */
  from: params.optional(),
  reason,
  reasons: z.array(reason),
  /** Those of `reasons` that no longer apply, such as a kill switch that has been released. */
  lapsed: z.array(reason),
  /** A sentence for each of `reasons`. */
  details: z.array(z.string()),
  /** The data behind each of `details`. Older cards have none. */
  grounds: z.array(z.array(ground)).optional(),
  caps: z.array(capLeft),
  cost: z.number().optional(),
  money: z.boolean(),
  owner_only: z.boolean(),
  step_up: z.boolean(),
  taint: z.array(taint),
  /** The agent turn whose cards can be answered together. A card for money, a step-up or an owner has none. */
  plan: z.string().optional(),
  /** When it is first needed, if that is not at once. For a one-off, when it is due. */
  needed_at: z.string().optional(),
  /** Rises whenever a new reason goes onto the card. */
  revision: z.number(),
  created_at: z.string(),
  expires_at: z.string(),
});
export type Approval = z.infer<typeof approval>;

export const seenStep = z.strictObject({ id: z.string(), revision: z.int() });

/** The waiting cards of one agent turn. */
export const plan = z.object({
  id: z.string(),
  steps: z.array(seenStep),
  /** The sum of the steps' costs, if any has one. */
  cost: z.number().optional(),
  /** When the first of its cards expires. */
  expires_at: z.string(),
});
export type Plan = z.infer<typeof plan>;

export const hold = z.object({
  device: z.string(),
  property: z.string(),
  /** Left out for a change made at the device. */
  by: z.string().optional(),
  since: z.string(),
  until: z.string(),
});
export type Hold = z.infer<typeof hold>;

export const lease = z.object({
  device: z.string(),
  property: z.string(),
  action_id: z.string(),
  source,
  value,
  /** Left out if the earlier value was not known. The leased one then stays. */
  returns_to: value.optional(),
  until: z.string(),
  protective: z.boolean(),
  /** A `while` rule holds it, and renews it for as long as its condition is true. */
  standing: z.boolean(),
  priority: z.number().optional(),
  /** The service that renews and ends the lease, whichever source it is listed under. */
  owner: z.literal("planner").optional(),
  /** The lease that it displaced, which resumes when this one ends. */
  displaced: z.object({ source, value, until: z.string() }).optional(),
  /** Whether the lease has ended and the device has not yet confirmed the return. */
  owed: z.boolean(),
});
export type Lease = z.infer<typeof lease>;

export const rehearsal = z.object({
  action: z.string(),
  /** Left out under `dry_run: true`, which only an edit of the policy ends. */
  until: z.string().optional(),
  /** How many requests would have been executed. */
  count: z.number(),
});
export type Rehearsal = z.infer<typeof rehearsal>;

export const standing = z.object({
  /** Names the agent in a call to restore it. */
  id: z.string(),
  source,
  autonomous: z.boolean(),
  strikes: z.array(
    z.object({ at: z.string(), cause: z.enum(["bounds", "rejected", "undone"]), action_id: z.string() }),
  ),
  taint: z.array(taint),
  /** When time alone gives its autonomy back. */
  until: z.string().optional(),
});
export type Standing = z.infer<typeof standing>;

export const killState = z.object({
  engaged: z.boolean(),
  reason: z.string().optional(),
  by: z.string().optional(),
  since: z.string().optional(),
});
export type KillState = z.infer<typeof killState>;

export const pauseState = z.object({
  paused: z.boolean(),
  by: z.string().optional(),
  since: z.string().optional(),
});
export type PauseState = z.infer<typeof pauseState>;

export const clockState = z.object({
  now: z.string(),
  /** The wall clock is well behind the latest time in the audit log. Schedules wait. */
  behind: z.boolean(),
});
export type ClockState = z.infer<typeof clockState>;
