import { setImmediate as letOthersRun } from "node:timers/promises";
import { isoTime } from "../model/clock.js";
import { DAY_MS, HOUR_MS } from "../model/duration.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import { HISTORY_DAYS } from "./optimiser/scenarios.js";
import { QUARTER_MS, quarterOf, type Stretch } from "./quarters.js";

/** History is read this much at a time, so that catching up never stalls the door. */
const BATCH_MS = 6 * HOUR_MS;

function numberOf(timeMs: number): number {
  return Math.floor(timeMs / QUARTER_MS) | 0;
}

/** Stored entries by quarter-hour. Each is summed up once from the history, which is fine-grained and is thinned. */
export class QuarterBook<Entry> {
  /** By the quarter-hour's number, since small integers are much quicker keys than times. */
  private readonly entries: Map<number, Entry>;
  private untilMs: number;

  constructor(
    private readonly keyValues: KeyValueStore<Entry>,
    private readonly keptMs: number,
  ) {
    const stored = keyValues.entries().map(([start, entry]) => [numberOf(Date.parse(start)), entry] as const);
    this.entries = new Map(stored.sort(([one], [other]) => one - other));
    this.untilMs = (Math.max(0, ...this.entries.keys()) + 1) * QUARTER_MS;
  }

  get isEmpty(): boolean {
    return this.entries.size === 0;
  }

  at(timeMs: number): Entry | undefined {
    return this.entries.get(numberOf(timeMs));
  }

  put(startMs: number, entry: Entry): void {
    this.entries.set(numberOf(startMs), entry);
    this.keyValues.putLater(isoTime(startMs), entry);
  }

  /** Has the quarter-hours entered that have ended since the last call, and drops the oldest. */
  async catchUp(nowMs: number, enter: (stretch: Stretch) => void): Promise<void> {
    const endMs = quarterOf(nowMs);
    let fromMs = Math.max(this.untilMs, endMs - HISTORY_DAYS * DAY_MS);
    for (; fromMs < endMs; fromMs += BATCH_MS) {
      enter({ fromMs, untilMs: Math.min(endMs, fromMs + BATCH_MS) });
      if (fromMs + BATCH_MS < endMs) await letOthersRun();
    }
    this.untilMs = endMs;
    for (const number of this.entries.keys()) {
      if (number >= numberOf(endMs - this.keptMs)) break;
      this.entries.delete(number);
      this.keyValues.putLater(isoTime(number * QUARTER_MS), undefined);
    }
  }
}
