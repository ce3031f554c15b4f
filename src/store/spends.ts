import { DAY_MS, HOUR_MS, MINUTE_MS } from "../model/duration.js";
import type { CapPeriod } from "../model/ground.js";
import type { Prepare } from "./database.js";

export interface Spend {
  scope: string;
  atMs: number;
  actionId: string;
  count: number;
  /** Cents of an amount, or hundredths of a value's move. */
  hundredths: number;
  /** Fixed when it is spent, so that a step of the wall clock cannot begin a new day or month. */
  dayEndsMs: number;
  monthEndsMs: number;
}

/** How far back a period can reach, what else a spend needs to count in it, and when it stops counting. */
const PERIODS: Readonly<Record<CapPeriod, { reachMs: number; condition: string; end: string }>> = {
  minute: { reachMs: MINUTE_MS, condition: "TRUE", end: "at_ms + @reachMs" },
  hour: { reachMs: HOUR_MS, condition: "TRUE", end: "at_ms + @reachMs" },
  day: { reachMs: 2 * DAY_MS, condition: "day_ends_ms > @nowMs", end: "day_ends_ms" },
  month: { reachMs: 32 * DAY_MS, condition: "month_ends_ms > @nowMs", end: "month_ends_ms" },
};

/** `freesAtMs` is when the first of its spends stops counting. */
type Total = { count: number; amount: number; freesAtMs: number | null };

/** What has been reserved against the caps. Times are steady. */
export class SpendTable {
  constructor(private readonly prepare: Prepare) {}

  add(spend: Spend): void {
    this.prepare(
      "INSERT INTO spends VALUES (@scope, @atMs, @actionId, @count, @hundredths, @dayEndsMs, @monthEndsMs)",
    ).run(spend);
  }

  remove(scope: string, atMs: number, actionId: string): void {
    this.prepare("DELETE FROM spends WHERE scope = ? AND at_ms = ? AND action_id = ?").run(
      scope,
      atMs,
      actionId,
    );
  }

  scopeAfter(scope: string): string | undefined {
    const sql = "SELECT min(scope) FROM spends WHERE scope > ?";
    return this.prepare<string | null>(sql).pluck().get(scope) ?? undefined;
  }

  /** Gives how many it deleted. */
  dropBefore(scope: string, atMs: number, most: number): number {
    return this.prepare(
      `DELETE FROM spends WHERE (scope, at_ms, action_id) IN
       (SELECT scope, at_ms, action_id FROM spends WHERE scope = ? AND at_ms < ? LIMIT ?)`,
    ).run(scope, atMs, most).changes;
  }

  total(scope: string, per: CapPeriod, nowMs: number): Total {
    const { reachMs, condition, end } = PERIODS[per];
    return this.prepare(
      `SELECT coalesce(sum(count), 0) AS count, coalesce(sum(hundredths), 0) AS amount, min(${end}) AS freesAtMs
       FROM spends WHERE scope = @scope AND at_ms > @nowMs - @reachMs AND ${condition}`,
    ).get({ scope, nowMs, reachMs }) as Total;
  }

  /** The hundredths of each spend since then, newest first. */
  since(scope: string, fromMs: number): number[] {
    return this.prepare<number>(
      "SELECT hundredths FROM spends WHERE scope = ? AND at_ms > ? ORDER BY at_ms DESC",
    )
      .pluck()
      .all(scope, fromMs);
  }
}
