import type { ActivityQuery } from "../model/door.js";
import type { ActionRecord } from "../model/records.js";
import { ZONE_ACTIONS } from "../model/routine.js";
import { type Prepare, where } from "./database.js";

/** As `isRoutine`. */
const IS_ROUTINE = `(source_kind = 'controller' OR (source_kind = 'planner' AND action IN ('${ZONE_ACTIONS.join("', '")}')))`;

/** The latest state of every request. The audit log has how each got there. */
export class ActionTable {
  constructor(private readonly prepare: Prepare) {}

  get(id: string): ActionRecord | undefined {
    return this.select("id = ?", id)[0];
  }

  /** From inside a write. */
  put(record: ActionRecord): void {
    const { request } = record;
    this.prepare("INSERT OR REPLACE INTO actions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)").run(
      record.sequence,
      record.id,
      record.wallMs,
      request.action,
      request.device,
      record.context.group,
      record.source.kind,
      record.outcome,
      Number(record.tier > 0 && !record.joins),
      record.awaits,
      record.undo?.untilMs,
      JSON.stringify(record),
    );
  }

  /** From inside a write. Cheaper than `put`, for a request that has not been decided again. */
  update(record: ActionRecord): void {
    this.prepare(
      "UPDATE actions SET outcome = ?, awaits = ?, undo_until_ms = ?, record = ? WHERE id = ?",
    ).run(record.outcome, record.awaits, record.undo?.untilMs, JSON.stringify(record), record.id);
  }

  awaiting(what: NonNullable<ActionRecord["awaits"]>): ActionRecord[] {
    return this.select("awaits = ?", what);
  }

  /** Those whose undo window was still open at that steady time, newest first. */
  undoableAt(steadyMs: number): ActionRecord[] {
    return this.select("undo_until_ms > ?", steadyMs).sort((a, b) => b.sequence - a.sequence);
  }

  rehearsedCount(action: string): number {
    const sql = "SELECT count(*) FROM actions WHERE outcome = 'dry_run' AND action = ?";
    return this.prepare<number>(sql).pluck().get(action) ?? 0;
  }

  query(query: ActivityQuery): ActionRecord[] {
    const { clause, values } = where({
      "sequence < ?": query.before,
      "device = ?": query.device,
      "action = ?": query.action,
      "group_id = ?": query.group,
      "outcome = ?": query.outcome,
      "source_kind = ?": query.sourceKind,
      [`${IS_ROUTINE} = ?`]: query.noRoutine ? 0 : undefined,
      "listed = ?": query.reads ? undefined : 1,
      "at_ms >= ?": query.fromMs,
      "at_ms < ?": query.toMs,
    });
    return this.select(`${clause} ORDER BY sequence DESC LIMIT ?`, ...values, query.limit ?? 100);
  }

  private select(clause: string, ...values: unknown[]): ActionRecord[] {
    return this.prepare<string>(`SELECT record FROM actions WHERE ${clause}`)
      .pluck()
      .all(...values)
      .map((text) => JSON.parse(text) as ActionRecord);
  }
}
