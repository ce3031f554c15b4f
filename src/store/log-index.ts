import { type Conditions, type Prepare, where } from "./database.js";

/** The index is brought up to date once it lags by this many audit rows. */
const LAG_ROWS = 128;
/** The most rows that one write enters. */
const ROWS_A_WRITE = 4096;
/** How many sequence numbers make a span. It is part of the format. */
const SPAN = 512;
const [FIRST_READ, LARGEST_READ] = [32, 512];

export interface Search {
  /** Conditions on the columns that make up a class. */
  classes: Conditions;
  device?: string;
  name?: string;
  /** An action's id or a group. These have few rows, and an index on the table itself. */
  thread?: string;
  before?: number;
  after?: number;
  fromMs?: number;
  toMs?: number;
}

/** Sequence numbers, without either end. */
type Range = { after: number; before: number };

/**
 * Finds rows of the audit log or the actions by any mix of filters, in a time that does not grow with their number.
 *
 * Indexes on the tables themselves would each add a page to the commit that a command waits for. So rows are
 * entered into a narrow table in batches, and a search reads the few newer ones directly. Columns with a closed set
 * of values are joined into one class. A search then takes the newest rows of each class that fits, so that two
 * common values which never meet cost no more than a rare one. `migrations.ts` has the tables.
 */
export class LogIndex {
  /** Only a hint, since a commit can fail and another process can write. */
  private enteredUpTo = 0;

  constructor(
    private readonly prepare: Prepare,
    private readonly log: "audit" | "actions",
    private readonly classColumns: string,
  ) {}

  /** From inside a write that can afford a batch, with the row that it has just written. */
  added(sequence: number): void {
    if (sequence - this.enteredUpTo >= LAG_ROWS) this.catchUp();
  }

  /** From inside the write that may have changed this row's class. */
  changed(sequence: number): void {
    if (sequence <= this.lastEntered()) this.enter(sequence - 1, sequence);
  }

  /** Whether more rows wait than one write enters, as after a migration. */
  get isFarBehind(): boolean {
    return this.endOfWrite(this.lastEntered()) !== undefined;
  }

  /** From inside a write. */
  catchUp(): void {
    const after = this.lastEntered();
    this.enter(after, this.endOfWrite(after) ?? Number.MAX_SAFE_INTEGER);
    this.enteredUpTo = this.lastEntered();
  }

  /** The sequence numbers of the rows that fit, newest first. It reads only as far as it is followed. */
  *find(search: Search): Generator<number> {
    const { after = 0, before = Number.MAX_SAFE_INTEGER, thread } = search;
    const entered = thread === undefined ? this.lastEntered() : 0;
    yield* this.read(this.amongNewest(search), { after: Math.max(after, entered), before });
    for (const range of this.rangesOf(search, { after, before: Math.min(before, entered + 1) }))
      yield* this.read(this.amongEntered(search), range);
  }

  /** Oldest first: the ranges past `after` in which a row's time can lie outside these two. */
  *mayLieOutside(after: number, fromMs: number, toMs: number): Generator<{ after: number; upTo: number }> {
    const sql = `SELECT min(span) FROM ${this.log}_spans WHERE span >= ? AND (earliest_ms < ? OR latest_ms >= ?)`;
    for (;;) {
      const span = this.number(sql, Math.floor((after + 1) / SPAN), fromMs, toMs);
      if (span === undefined) break;
      const upTo = (span + 1) * SPAN - 1;
      yield { after: Math.max(after, span * SPAN - 1), upTo };
      after = upTo;
    }
    yield { after: Math.max(after, this.lastEntered()), upTo: Number.MAX_SAFE_INTEGER };
  }

  private number(sql: string, ...values: unknown[]): number | undefined {
    return this.prepare<number | null>(sql).pluck().get(values) ?? undefined;
  }

  private lastEntered(): number {
    return this.number(`SELECT max(sequence) FROM ${this.log}_index`) ?? 0;
  }

  private endOfWrite(after: number): number | undefined {
    const sql = `SELECT sequence FROM ${this.log} WHERE sequence > ? ORDER BY sequence LIMIT 1 OFFSET ${ROWS_A_WRITE}`;
    return this.number(sql, after);
  }

  private enter(after: number, upTo: number): void {
    const { log, classColumns } = this;
    const range = "sequence > ? AND sequence <= ?";
    for (const sql of [
      `INSERT OR IGNORE INTO ${log}_classes (${classColumns}) SELECT DISTINCT ${classColumns} FROM ${log}_facets WHERE ${range}`,
      `INSERT OR REPLACE INTO ${log}_index SELECT sequence, at_ms, class, device, name
       FROM ${log}_facets CROSS JOIN ${log}_classes USING (${classColumns}) WHERE ${range}`,
      `INSERT INTO ${log}_spans SELECT sequence / ${SPAN}, min(at_ms), max(at_ms) FROM ${log}_index WHERE ${range} GROUP BY 1
       ON CONFLICT DO UPDATE SET earliest_ms = min(earliest_ms, excluded.earliest_ms), latest_ms = max(latest_ms, excluded.latest_ms)`,
    ])
      this.prepare(sql).run(after, upTo);
  }

  private amongNewest(search: Search): Selection {
    const { clause, values } = where({
      ...search.classes,
      ...ownConditions(search),
      "thread = ?": search.thread,
    });
    return { from: `${this.log}_facets WHERE ${clause}`, values };
  }

  private amongEntered(search: Search): Selection {
    const { log } = this;
    const [own, classes] = [where(ownConditions(search)), where(search.classes)];
    const keys = (["device", "name"] as const).filter((key) => search[key] !== undefined);
    if (keys.length + classes.values.length === 0)
      return { from: `${log}_index WHERE ${own.clause}`, values: own.values };
    return {
      from: `${log}_index INDEXED BY ${log}_index_by_${keys.join("_") || "class"}
             WHERE ${own.clause} AND class IN (SELECT class FROM ${log}_classes WHERE ${classes.clause})`,
      values: [...own.values, ...classes.values],
    };
  }

  private *read({ from, values }: Selection, { after, before }: Range): Generator<number> {
    const sql = `SELECT sequence FROM ${from} AND sequence > ? AND sequence < ? ORDER BY sequence DESC LIMIT ?`;
    for (let limit = FIRST_READ; after + 1 < before; limit = Math.min(LARGEST_READ, 4 * limit)) {
      const found = this.prepare<number>(sql).pluck().all(values, after, before, limit);
      yield* found;
      before = found[limit - 1] ?? after;
    }
  }

  /** The parts of a range that have rows of the wanted time, newest first. A clock that was wrong makes several. */
  private *rangesOf({ fromMs, toMs }: Search, { after, before }: Range): Generator<Range> {
    if (fromMs === undefined && toMs === undefined) return yield { after, before };
    const newest = (fits: boolean, upTo: number): number | undefined =>
      this.number(
        `SELECT max(span) FROM ${this.log}_spans WHERE span <= ? AND (latest_ms >= ? AND earliest_ms < ?) = ?`,
        ...[upTo, fromMs ?? -Infinity, toMs ?? Infinity, Number(fits)],
      );
    while (after + 1 < before) {
      const last = newest(true, Math.floor((before - 1) / SPAN));
      if (last === undefined) return;
      const first = ((newest(false, last) ?? -1) + 1) * SPAN;
      yield { after: Math.max(after, first - 1), before: Math.min(before, (last + 1) * SPAN) };
      before = first;
    }
  }
}

/** What follows FROM, up to the end of a WHERE clause, and its values. */
type Selection = { from: string; values: unknown[] };

function ownConditions({ device, name, fromMs, toMs }: Search): Conditions {
  return { "device = ?": device, "name = ?": name, "at_ms >= ?": fromMs, "at_ms < ?": toMs };
}
