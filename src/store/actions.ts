import type { ActivityQuery } from "../model/door.js";
import type { ActionRecord } from "../model/records.js";
import { take } from "../model/sequences.js";
import type { Prepare } from "./database.js";
import { LogIndex } from "./log-index.js";
import type { Usage } from "./usage.js";

/** The latest state of every request. The audit log has how each got there. */
export class ActionTable {
  readonly index: LogIndex;

  constructor(
    private readonly prepare: Prepare,
    private readonly usage: Usage,
  ) {
    this.index = new LogIndex(prepare, "actions", "outcome, source_kind, listed, routine");
  }

  get(id: string): ActionRecord | undefined {
    return this.select("id = ?", id)[0];
  }

  /** From inside a write. */
  put(record: ActionRecord): void {
    const { request } = record;
    const text = JSON.stringify(record);
    // A request that was on a card is decided again, under a new sequence. REPLACE would fire no trigger.
    this.prepare("DELETE FROM actions WHERE id = ?").run(record.id);
    this.prepare("INSERT INTO actions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)").run(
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
      text,
    );
    if (record.outcome === "dry_run")
      this.prepare("INSERT INTO rehearsed VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1").run(
        request.action,
      );
    // A command waits for its intent's commit, and a result follows soon.
    if (record.outcome !== "permitted") this.index.added(record.sequence);
    this.usage.add(record.source, Buffer.byteLength(text));
  }

  /** From inside a write. Cheaper than `put`, for a request that has not been decided again. */
  update(record: ActionRecord): void {
    const text = JSON.stringify(record);
    this.prepare(
      "UPDATE actions SET outcome = ?, awaits = ?, undo_until_ms = ?, record = ? WHERE id = ?",
    ).run(record.outcome, record.awaits, record.undo?.untilMs, text, record.id);
    this.index.changed(record.sequence);
    this.index.added(record.sequence);
    // Only a read's answer makes a record grow much.
    if (record.data !== undefined) this.usage.add(record.source, Buffer.byteLength(text));
  }

  awaiting(what: NonNullable<ActionRecord["awaits"]>): ActionRecord[] {
    return this.select("awaits = ?", what);
  }

  /** Those whose undo window was still open at that steady time, newest first. */
  undoableAt(steadyMs: number): ActionRecord[] {
    return this.select("undo_until_ms > ?", steadyMs).sort((a, b) => b.sequence - a.sequence);
  }

  rehearsedCount(action: string): number {
    const sql = "SELECT count FROM rehearsed WHERE action = ?";
    return this.prepare<number>(sql).pluck().get(action) ?? 0;
  }

  query(query: ActivityQuery): ActionRecord[] {
    return take(this.each(query), query.limit ?? 100);
  }

  /** Newest first, and read one by one. */
  *each(query: ActivityQuery): Generator<ActionRecord> {
    const classes = {
      "outcome = ?": query.outcome,
      "outcome <> ?": query.notOutcome,
      "source_kind = ?": query.sourceKind,
      "routine = ?": query.noRoutine ? 0 : undefined,
      "listed = ?": query.reads ? undefined : 1,
    };
    let bytes = 0;
    for (const sequence of this.index.find({ ...query, classes, name: query.action, thread: query.group })) {
      const text = this.prepare<string>("SELECT record FROM actions WHERE sequence = ?")
        .pluck()
        .get(sequence);
      if (text === undefined) continue;
      yield JSON.parse(text) as ActionRecord;
      bytes += text.length;
      if (bytes >= (query.maxBytes ?? Infinity)) return;
    }
  }

  private select(clause: string, ...values: unknown[]): ActionRecord[] {
    return this.prepare<string>(`SELECT record FROM actions WHERE ${clause}`)
      .pluck()
      .all(...values)
      .map((text) => JSON.parse(text) as ActionRecord);
  }
}
