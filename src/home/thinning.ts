import { DAY_MS, HOUR_MS, MINUTE_MS } from "../model/duration.js";
import type { Series } from "../store/samples.js";
import type { Store } from "../store/store.js";
import { condense } from "./condense.js";

/** Past each age, a series keeps two numbers, or at most a dozen other values, for each stretch of this length. */
const STAGES = [
  { ageMs: 14 * DAY_MS, stretchMs: 15 * MINUTE_MS },
  { ageMs: 90 * DAY_MS, stretchMs: HOUR_MS },
  { ageMs: 730 * DAY_MS, stretchMs: DAY_MS },
] as const;
/** One commit thins about this many samples, so that a request never waits long behind it. */
const SAMPLES_A_COMMIT = 5000;

interface Piece extends Series {
  fromMs: number;
  toMs: number;
}

/** Thins the pieces, last first, until it has done enough for one commit. What is left of them stays in the list. */
function thinSome({ samples }: Store, pieces: Piece[], stretchMs: number): void {
  for (let room = SAMPLES_A_COMMIT; room > 0 && pieces.length > 0; ) {
    const piece = pieces.pop() as Piece;
    const old = samples.folded({ ...piece, limit: SAMPLES_A_COMMIT });
    const kept = condense(old, { stretchMs, mostNumbers: 2, mostOthers: 12, keepsExtremes: false });
    if (kept !== old) samples.replace(old, kept);
    if (old.length === SAMPLES_A_COMMIT) pieces.push({ ...piece, fromMs: (old.at(-1)?.atMs ?? 0) + 1 });
    room -= old.length;
  }
}

/** An hour's maintenance. Each stage does a little, so a wrong clock cannot thin a week at once. */
export async function thinHistory(store: Store, nowMs: number, stop: AbortSignal): Promise<void> {
  const { committer, samples } = store;
  const progress = store.keyValues("thinning");
  await committer.commit(() => samples.fold());
  for (const { ageMs, stretchMs } of STAGES) {
    if (stop.aborted) return;
    const dueMs = Math.floor((nowMs - ageMs) / stretchMs) * stretchMs;
    const doneMs = progress.get(String(stretchMs));
    // The oldest sample that is left shows where to go on, however long the daemon or its clock was away.
    const oldestMs = samples.firstAtOrAfter(doneMs ?? 0);
    if (oldestMs === undefined || oldestMs >= dueMs) continue;
    const fromMs = Math.floor(oldestMs / stretchMs) * stretchMs;
    const toMs = Math.min(dueMs, fromMs + Math.max(stretchMs, 3 * HOUR_MS));
    const pieces = samples.series().map((series) => ({ ...series, fromMs, toMs }));
    while (pieces.length > 0) {
      await committer.commit(() => thinSome(store, pieces, stretchMs));
      if (stop.aborted) return;
    }
    progress.putLater(String(stretchMs), toMs);
  }
}
