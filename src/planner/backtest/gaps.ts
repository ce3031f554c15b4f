import { DAY_MS, HOUR_MS } from "../../model/duration.js";
import { CallError } from "../../model/errors.js";
import type { Figures } from "./cells.js";
import { MOST_MISSING_SHARE, type Slot } from "./timeline.js";

/** So long after a known value, that value still stands. */
const HELD_MS = HOUR_MS;

/** Fills a gap's first hour with the value before it, and the rest from the same time on the nearest day, an earlier one if it can. */
export function filled(name: string, figures: Figures, slots: readonly Slot[]): number[] {
  const gaps = slots.filter((_, index) => figures[index] === undefined);
  if (gaps.length > MOST_MISSING_SHARE * slots.length) {
    const share = `${gaps.length} of ${slots.length} slots, first at ${gaps[0]?.start}`;
    throw new CallError("invalid", `${name} is missing for ${share}. No more than a tenth can be filled in.`);
  }
  const known = new Map(slots.map(({ startMs }, index) => [startMs, figures[index]]));
  const days = Math.ceil((Number(slots.at(-1)?.startMs) - Number(slots[0]?.startMs)) / DAY_MS);
  const onAnotherDay = (startMs: number): number | undefined => {
    for (const direction of [-1, 1]) {
      for (let day = 1; day <= days; day++) {
        const value = known.get(startMs + direction * day * DAY_MS);
        if (value !== undefined) return value;
      }
    }
    return undefined;
  };
  let last = { value: figures.find((figure) => figure !== undefined) ?? 0, startMs: -Infinity };
  return slots.map(({ startMs }, index) => {
    const value = figures[index];
    if (value !== undefined) last = { value, startMs };
    return startMs - last.startMs <= HELD_MS ? last.value : (onAnotherDay(startMs) ?? last.value);
  });
}
