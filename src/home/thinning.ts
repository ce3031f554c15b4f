import { DAY_MS, HOUR_MS, MINUTE_MS } from "../model/duration.js";
import type { Sample } from "../model/history.js";
import type { Store } from "../store/store.js";

/** Past each age, a series keeps at most two numbers for each stretch of this length. */
const STAGES = [
  { ageMs: 14 * DAY_MS, stretchMs: 15 * MINUTE_MS },
  { ageMs: 90 * DAY_MS, stretchMs: HOUR_MS },
  { ageMs: 730 * DAY_MS, stretchMs: DAY_MS },
] as const;

/** The mean over time, and then the last value. Energy worked out from a power stays the same. */
function condense(stretch: readonly Sample[]): Sample[] {
  const [first, last] = [stretch[0] as Sample, stretch.at(-1) as Sample];
  let area = 0;
  for (const [index, { value, atMs }] of stretch.entries())
    area += Number(value) * ((stretch[index + 1]?.atMs ?? atMs) - atMs);
  return [{ ...first, value: Number((area / (last.atMs - first.atMs)).toPrecision(6)) }, last];
}

function thinSpan(store: Store, fromMs: number, toMs: number, stretchMs: number): void {
  for (const series of store.samples.series()) {
    const stretches = new Map<string, Sample[]>();
    let gaps = 0;
    for (const sample of store.samples.samples({ ...series, fromMs, toMs })) {
      // A gap is kept, and no mean reaches across it.
      const key = `${Math.floor(sample.atMs / stretchMs)} ${gaps}`;
      if (sample.value === null) gaps++;
      else if (!stretches.get(key)?.push(sample)) stretches.set(key, [sample]);
    }
    for (const stretch of stretches.values()) {
      if (stretch.length > 2 && stretch.every(({ value }) => typeof value === "number")) {
        store.samples.replace(stretch, condense(stretch));
      }
    }
  }
}

/** An hour's maintenance, inside a write. Each stage does a little, so a wrong clock cannot thin a week at once. */
export function thinHistory(store: Store, nowMs: number): void {
  store.samples.fold();
  const progress = store.keyValues("thinning");
  for (const { ageMs, stretchMs } of STAGES) {
    const dueMs = Math.floor((nowMs - ageMs) / stretchMs) * stretchMs;
    const doneMs = progress.get(String(stretchMs));
    // The oldest sample that is left shows where to go on, however long the daemon or its clock was away.
    const oldestMs = store.samples.firstAtOrAfter(doneMs ?? 0);
    if (oldestMs === undefined || oldestMs >= dueMs) continue;
    const fromMs = Math.floor(oldestMs / stretchMs) * stretchMs;
    const toMs = Math.min(dueMs, fromMs + Math.max(stretchMs, 3 * HOUR_MS));
    thinSpan(store, fromMs, toMs, stretchMs);
    progress.putLater(String(stretchMs), toMs);
  }
}
