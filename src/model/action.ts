import { z } from "zod";
import { durationText } from "./duration.js";
import { ground } from "./ground.js";
import { isRecord, MAX_NESTING, nestsWithin } from "./json.js";
import type { State } from "./kinds.js";
import { source } from "./source.js";

export type Params = Record<string, unknown>;

/** A request's parameters, checked but not copied: a copy would drop a `__proto__` key before the bounds saw it. */
export const params = z
  .unknown()
  .refine(isRecord, "must be an object")
  .refine((input) => nestsWithin(input), `nests deeper than ${MAX_NESTING} levels`)
  .meta({ type: "object" }) as z.ZodType<Params, Params>;

export const actionName = z
  .string()
  .regex(/^[\w.:/-]{1,200}$/, "must be a name such as thermostat.set: letters, digits and . _ - : /");

export const actionRequest = z.strictObject({
  id: z.string().min(1).max(128).optional().describe("Makes a retry safe"),
  action: actionName,
  device: z.string().min(1).max(128).optional(),
  params: params.default({}),
  reason: z.string().max(2000).optional(),
  for: durationText.optional().describe("A lease: the earlier values return after this long"),
  series: z
    .string()
    .min(1)
    .max(128)
    .optional()
    .describe(
      "A person's requests in a row with the same series are one change, which the newest one's undo takes back",
    ),
});
export type ActionRequest = z.infer<typeof actionRequest>;

export const outcome = z.enum([
  "executed",
  "unconfirmed",
  "failed",
  "observed",
  "dry_run",
  "proposed",
  "denied",
  "permitted",
]);
export type Outcome = z.infer<typeof outcome>;

export const reason = z.enum([
  "ok",
  "kill_switch",
  "paused",
  "default_deny",
  "tier",
  "no_undo",
  "trust",
  "bounds",
  "hold",
  "dry_run",
  "cap",
  "unknown_device",
  "unavailable",
  "timeout",
  "connector_error",
  "interrupted",
  "step_up",
  "rejected",
  "expired",
  "already_resolved",
  "not_undoable",
  "undo_expired",
  "undo_conflict",
  "already_undone",
]);
export type Reason = z.infer<typeof reason>;

export const tier = z.literal([0, 1, 2, 3]);
export type Tier = z.infer<typeof tier>;

export const result = z.object({
  id: z.string(),
  outcome,
  reason,
  detail: z.string(),
  ground: ground.optional(),
  tier,
  before: params.optional(),
  undo_until: z.string().optional(),
  lease_until: z.string().optional(),
  approval_id: z.string().optional(),
  reversal_of: z.string().optional(),
  /** The id of the reversal that took it back. */
  undone_by: z.string().optional(),
  confirmed_by: z.enum(["device", "bridge"]).optional(),
  /** When a gateway's permit lapses. */
  report_by: z.string().optional(),
  data: z.unknown().optional(),
});
export type Result = z.infer<typeof result>;

/** A request with its latest result. */
export const activity = result.extend({
  /** Rises with each request. Pass it as `before` to page. */
  sequence: z.number(),
  at: z.string(),
  source,
  request: actionRequest,
  /** The parameters as decided: rounded to the device's steps. */
  params,
  /** Shared by all that one rule run or agent turn asked for. */
  group: z.string().optional(),
  protective: z.boolean().optional(),
  /** Whether the request only moved the deadline of a running lease. */
  renewal: z.boolean().optional(),
  /** The id of the request whose displaced lease this one resumed. */
  resumes: z.string().optional(),
  approved_by: z.string().optional(),
  /** The id of the allowance that it was decided under. */
  allowance: z.string().optional(),
  /** Set on a reversal that the door built: why it was made. */
  purpose: z.enum(["undo", "rollback", "lease_end"]).optional(),
  /** For the end of a lease: who ended it before its time. */
  ended_by: source.optional(),
  /** The hash of the policy that decided it. */
  policy: z.string(),
});
export type Activity = z.infer<typeof activity>;

/** What the undo of one action would do now. */
export const undoPreview = z.object({
  id: z.string(),
  /** `ok`, or why it would be refused. */
  reason,
  /** What it would send, if need be by force. */
  params,
});
export type UndoPreview = z.infer<typeof undoPreview>;

/** Free text that an agent read before it asked. */
export const taint = z.object({ origin: z.string(), excerpt: z.string() });
export type Taint = z.infer<typeof taint>;

/** A person's yes to a step before it was due, and the rules under which it was given. */
export interface Agreement {
  by: string;
  money: boolean;
  stepUp: boolean;
  ownerOnly: boolean;
}

/** What a source inside the daemon adds to its own request. None of it can come from a request's body. */
export interface RequestContext {
  /** The rule run or agent turn. A group's requests can be undone together, and earn at most one strike. */
  group?: string;
  /** From an agent whose turns cannot be seen. Its cards that come close together make a plan. */
  turnless?: boolean;
  /** From a protective rule. */
  protective?: boolean;
  /** Asks for a standing lease, as a `while` rule does. The door sets its length, in place of `for`. */
  standing?: boolean;
  /** The service that renews this lease by itself, so that the door need not resume it. */
  owner?: "planner";
  /** Of two rules that want the same value, the higher wins. Left out, 0. */
  priority?: number;
  /** The values that the lease returns to, in place of the earlier ones. */
  returnsTo?: State;
  /** The rules that are releasing their standing leases, which therefore do not block this request. */
  takesOver?: readonly string[];
  /** When a person triggered the request, on the wall clock. It passes holds that began before then. */
  personAtMs?: number;
  /** The id of the request whose lease this one resumes. */
  resumes?: string;
  /** The request for a room that this one carries out. A rollback of that one takes this back too. */
  follows?: string;
  taint?: readonly Taint[];
  /** The message that an agent's turn answers. An untainted turn may pass its sender's earlier hold. */
  answers?: { person: string; atMs: number };
  /** Nobody is there to ask, so what would be proposed is denied. */
  unattended?: boolean;
  /** For a one-off that is due: what the door handed over when a person approved its scheduling. */
  agreement?: Agreement;
}

/** `setpoint 21, mode "heat"`, for sentences. */
export function describeParams(values: Params): string {
  return Object.entries(values)
    .map(([name, item]) => `${name} ${JSON.stringify(item)}`)
    .join(", ");
}
