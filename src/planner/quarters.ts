import { MINUTE_MS } from "../model/duration.js";
import { series } from "./numbers.js";

// The daemon counts in quarter-hours, keyed by their instant. Days of 92 or 100 of them then need no special care.

export const QUARTER_MS = 15 * MINUTE_MS;
export const QUARTER_HOURS = 0.25;
export const QUARTERS_PER_DAY = 96;

export interface Stretch {
  fromMs: number;
  untilMs: number;
}

/** A value that stands for a stretch of time. */
export interface Span extends Stretch {
  value: number;
}

export function quarterOf(timeMs: number): number {
  return Math.floor(timeMs / QUARTER_MS) * QUARTER_MS;
}

/** The starts of the quarter-hours that a stretch touches. */
export function quartersIn({ fromMs, untilMs }: Stretch): number[] {
  const firstMs = quarterOf(fromMs);
  return series(Math.ceil((untilMs - firstMs) / QUARTER_MS), (index) => firstMs + index * QUARTER_MS);
}

/** A stretch, cut at each quarter-hour. */
export function piecesOf(stretch: Stretch): Stretch[] {
  return quartersIn(stretch).map((startMs) => ({
    fromMs: Math.max(startMs, stretch.fromMs),
    untilMs: Math.min(startMs + QUARTER_MS, stretch.untilMs),
  }));
}

export function lengthMs({ fromMs, untilMs }: Stretch): number {
  return untilMs - fromMs;
}

/** The mean of each quarter-hour in a window. One that the spans cover by less than half is left out. */
export function byQuarter(spans: readonly Span[], window: Stretch): Map<number, number> {
  const sums = new Map<number, { mean: number; coveredMs: number }>();
  for (const { fromMs, untilMs, value } of spans) {
    const shown = { fromMs: Math.max(fromMs, window.fromMs), untilMs: Math.min(untilMs, window.untilMs) };
    for (const piece of lengthMs(shown) > 0 ? piecesOf(shown) : []) {
      const { mean, coveredMs } = sums.get(quarterOf(piece.fromMs)) ?? { mean: 0, coveredMs: 0 };
      const share = lengthMs(piece) / (coveredMs + lengthMs(piece));
      sums.set(quarterOf(piece.fromMs), {
        mean: mean + share * (value - mean),
        coveredMs: coveredMs + lengthMs(piece),
      });
    }
  }
  const covered = [...sums].filter(([, { coveredMs }]) => coveredMs >= QUARTER_MS / 2);
  return new Map(covered.map(([startMs, { mean }]) => [startMs, mean]));
}

/** Makes one of stretches that touch and are alike. The first one's other keys stand for all. */
export function joined<Item extends Stretch>(
  items: readonly Item[],
  alike: (one: Item, other: Item) => boolean = () => true,
): Item[] {
  const runs: Item[] = [];
  for (const item of items) {
    const last = runs.at(-1);
    if (last && last.untilMs === item.fromMs && alike(last, item)) last.untilMs = item.untilMs;
    else runs.push({ ...item });
  }
  return runs;
}
