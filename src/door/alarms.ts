import type { Cancel } from "../model/clock.js";
import type { DoorContext } from "./context.js";

/** At most one timer for each key, set in steady time. */
export class Alarms {
  private readonly timers = new Map<string, { atMs: number; cancel: Cancel }>();
  private stopped = false;

  constructor(
    private readonly door: Pick<DoorContext, "clock" | "timeline">,
    private readonly ring: (key: string) => void,
  ) {}

  /** Sets the key's timer for the earliest of `timesMs`, or clears it if none is given. */
  set(key: string, ...timesMs: number[]): void {
    const atMs = Math.min(...timesMs);
    if (this.timers.get(key)?.atMs === atMs) return;
    this.timers.get(key)?.cancel();
    this.timers.delete(key);
    if (atMs === Infinity || this.stopped) return;
    const cancel = this.door.clock.after(atMs - this.door.timeline.now(), () => {
      this.timers.delete(key);
      // A timer can fire a millisecond early.
      if (this.door.timeline.now() < atMs) this.set(key, atMs);
      else this.ring(key);
    });
    this.timers.set(key, { atMs, cancel });
  }

  stop(): void {
    this.stopped = true;
    for (const { cancel } of this.timers.values()) cancel();
  }
}
