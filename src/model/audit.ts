import { z } from "zod";
import type { ActionRequest, Activity, Params, Reason, Result } from "./action.js";
import type { Allowance, AllowanceEnding, Basis, Offer } from "./allowance.js";
import type { Origin } from "./connector.js";
import { type Value, value } from "./kinds.js";
import type { CardRecord } from "./records.js";
import type { ConfigChange } from "./setup.js";
import { source } from "./source.js";

/** A request with the door's verdict. The outcome `permitted` means that it was sent. */
export type Decision = Omit<Result, "id" | "data" | "detail"> &
  Pick<Activity, "group" | "protective" | "approved_by" | "allowance" | "purpose"> & {
    request: ActionRequest;
    /** As rounded for the device. Left out where there is no device. */
    params?: Params;
    detail?: string;
    standing?: boolean;
    /** The origins of the free text that an agent had read. */
    read?: string[];
    joins?: string;
  };

/** What each kind of row holds. Rows are never rewritten, so a new field is optional. */
export interface AuditData {
  decision: Decision;
  intent: Decision;
  result: Pick<Result, "outcome" | "reason" | "detail" | "confirmed_by">;
  /** `outcome` and `reason` are set only when an approval or rejection was refused, which leaves the card as it was. */
  approval: {
    approval_id: string;
    status: CardRecord["status"];
    reasons?: Reason[];
    outcome?: "denied";
    reason?: Reason;
  };
  allowance:
    | { event: "accepted"; allowance: Allowance; basis: Basis }
    | { event: "ended"; allowance: Allowance; why: AllowanceEnding }
    | { event: "declined"; offer: Offer };
  agent_pause: { paused: boolean };
  kill_switch: { engaged: boolean; reason?: string; rollback?: boolean | string[] };
  outside_change: {
    property: string;
    from: Value;
    to: Value;
    by: Origin | "unknown";
    /** The person's name in the system where they made the change. */
    user?: string;
    follows?: string;
  };
  hold: { ended: string[] };
  lease: { ended: string[] };
  trust: { strike: string; strikes: number } | { restored: string };
  rehearsal: { action: string; ended: true };
  policy: { files?: Readonly<Record<string, string>> };
  clock: { accepted: true } | { behind: boolean; step_ms?: number };
  storage: { fault: string } | { archived: string; last_sequence: number };
  daemon: { event: "started" | "stopped" };
  restore: { replaced?: { sequence: number; hash: string }; complete: boolean };
  token: { event: string; name: string; role?: string };
  agent: { turn: string; step: string; tool?: string; arguments?: unknown; tainted_by?: string };
  /** `note` is the end of a sentence that starts with the rule. */
  rule: { event: "deferred" | "skipped" | "let_go" | "paused"; note: string };
  /** An owner changed the config through the API. */
  config: ConfigChange;
  rule_pause: { rule: string; paused: boolean };
  one_off: { event: "cancelled" | "missed" };
}
export type AuditKind = keyof AuditData;

/** A row in the public API. `kind` and `data` are loosely typed, so that kinds can be added. */
export const auditRow = z.object({
  kind: z.string(),
  source: source.optional(),
  action_id: z.string().optional(),
  device: z.string().optional(),
  data: z.record(z.string(), z.unknown()),
  sequence: z.number(),
  at: z.string(),
  /** The hash of the policy in force. */
  policy: z.string(),
  hash: z.string(),
});
type Envelope = Omit<z.infer<typeof auditRow>, "kind" | "data">;
type Content<Kind extends AuditKind> = { [One in Kind]: { kind: One; data: AuditData[One] } }[Kind];

export type AuditEntry = Content<AuditKind> & Pick<Envelope, "source" | "action_id" | "device">;
export type AuditRow<Kind extends AuditKind = AuditKind> = Content<Kind> & Envelope;

/** A change that nobody asked the door for, as Activity shows it. It is ordered with requests by `sequence`. */
export const outsideChange = z.object({
  sequence: z.number(),
  at: z.string(),
  device: z.string(),
  property: z.string(),
  from: value,
  to: value,
  /** `unknown`: it was found changed, after the device or the daemon had been away. */
  by: z.enum(["person", "automation", "device", "unknown"]),
  /** The Home Assistant user who made it. */
  user: z.string().optional(),
});
export type OutsideChange = z.infer<typeof outsideChange>;

export interface AuditQuery<Kind extends AuditKind = AuditKind> {
  /** Only rows with a lower `sequence`. */
  before?: number;
  /** Only rows with a higher `sequence`. */
  after?: number;
  /** Leaves out the outside changes that have one of these as `by`. */
  notBy?: string[];
  limit?: number;
  kind?: Kind;
  device?: string;
  actionId?: string;
  sourceKind?: string;
  sourceName?: string;
  fromMs?: number;
  toMs?: number;
}

export interface Audit {
  /** Adds a row with the next commit. It never throws: with a full disk the row waits in memory. */
  record(entry: AuditEntry): void;
  /** Newest first. */
  query<Kind extends AuditKind>(query: AuditQuery<Kind>): AuditRow<Kind>[];
  /** As `query`, with no limit. Each is read only when it is asked for. */
  each<Kind extends AuditKind>(query: Omit<AuditQuery<Kind>, "limit">): Iterable<AuditRow<Kind>>;
  /** Tells of each row of one kind that this process writes, once it is committed. */
  watch<Kind extends AuditKind>(kind: Kind, listener: (row: AuditRow<Kind>) => void): void;
}
