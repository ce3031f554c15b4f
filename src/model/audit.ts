import { z } from "zod";
import { source } from "./source.js";

/**
 * The door writes the kinds `decision`, `intent`, `result`, `approval`, `kill_switch`, `outside_change`, `hold`,
 * `lease`, `trust`, `rehearsal`, `policy`, `clock`, `storage` and `daemon`. Other parts add their own, such as `agent` and `token`.
 */
export const auditEntry = z.object({
  kind: z.string(),
  source: source.optional(),
  action_id: z.string().optional(),
  device: z.string().optional(),
  data: z.record(z.string(), z.unknown()),
});
export type AuditEntry = z.infer<typeof auditEntry>;

export const auditRow = auditEntry.extend({
  sequence: z.number(),
  at: z.string(),
  /** The hash of the policy in force. */
  policy: z.string(),
  hash: z.string(),
});
export type AuditRow = z.infer<typeof auditRow>;

export interface AuditQuery {
  /** Only rows with a lower `sequence`. */
  before?: number;
  limit?: number;
  kind?: string;
  device?: string;
  actionId?: string;
  sourceKind?: string;
  sourceName?: string;
  fromMs?: number;
  toMs?: number;
}

export interface Audit {
  /** Joins the next commit. It never throws: with a full disk the row waits in memory. */
  record(entry: AuditEntry): void;
  /** Newest first. */
  query(query: AuditQuery): AuditRow[];
}
