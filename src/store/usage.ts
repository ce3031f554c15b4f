import type { SteadyClock } from "../model/clock.js";
import { DAY_MS } from "../model/duration.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import { type Source, sourceKey } from "../model/source.js";

/** A tally is stored when it has grown by this much, so a restart forgives no more. */
const SAVE_EVERY_BYTES = 1e6;

/** In steady time. */
export interface Tally {
  bytes: number;
  atMs: number;
}

/** How much each token has had stored lately. A day's allowance drains from its tally in a day, evenly. */
export class Usage {
  private readonly tallies = new Map<string, Tally & { unsavedBytes: number }>();

  constructor(
    private readonly saved: KeyValueStore<Tally>,
    private readonly steady: Pick<SteadyClock, "now">,
    readonly bytesPerDay: number,
  ) {}

  /** A source that is no token has no tally. */
  add(source: Source | undefined, bytes: number): void {
    if (!source?.role) return;
    const tally = this.tallyOf(source);
    tally.bytes += bytes;
    tally.unsavedBytes += bytes;
    if (tally.unsavedBytes < SAVE_EVERY_BYTES) return;
    tally.unsavedBytes = 0;
    this.saved.putLater(sourceKey(source), { bytes: tally.bytes, atMs: tally.atMs });
  }

  /** How long it is until the token may store more. 0 if it may now. */
  waitMs(source: Source): number {
    const overBytes = source.role === undefined ? -1 : this.tallyOf(source).bytes - this.bytesPerDay;
    return overBytes < 0 ? 0 : Math.floor((overBytes / this.bytesPerDay) * DAY_MS) + 1;
  }

  private tallyOf(source: Source): Tally & { unsavedBytes: number } {
    const [key, nowMs] = [sourceKey(source), this.steady.now()];
    const tally = this.tallies.get(key) ?? { bytes: 0, atMs: nowMs, ...this.saved.get(key), unsavedBytes: 0 };
    this.tallies.set(key, tally);
    const drained = (this.bytesPerDay * Math.max(0, nowMs - tally.atMs)) / DAY_MS;
    // No debt lasts past a day of quiet by much, however it was run up.
    tally.bytes = Math.max(0, Math.min(tally.bytes, 2 * this.bytesPerDay) - drained);
    tally.atMs = nowMs;
    return tally;
  }
}
