import type { Cancel, Clock } from "../../model/clock.js";
import { HOUR_MS, SECOND_MS } from "../../model/duration.js";
import { latestSlot, type Slots } from "../../model/slots.js";
import { Timer } from "../../model/timer.js";

/** No timer is exact, so a run this late is on time even with `catch_up: 0s`. */
const PUNCTUAL_MS = 10 * SECOND_MS;
/** A clock that is set back by less than this repeats no run. After a larger step, the slots are new ones. */
const REMEMBERED_MS = 6 * HOUR_MS;

export interface Alarm {
  slots: Slots;
  catchUpMs: number;
  /** Every slot up to this time has been handled. Left out for a new rule, which has missed nothing. */
  cursorMs?: number;
  /** The next slot after the cursor, cached by `Alarms`. */
  nextMs?: number;
  /** Stores the cursor. It is called before `ring`, so that the cursor is committed with the run's first request. */
  remember(cursorMs: number): void;
  ring(slotMs: number): void;
}

/** Finds what is due from the wall clock and a stored cursor, so stalls, clock steps and outages need no special case. */
export class Alarms {
  private readonly alarms = new Set<Alarm>();
  private readonly timer: Timer;

  constructor(
    private readonly clock: Clock,
    private readonly clockBehind: () => boolean,
  ) {
    this.timer = new Timer(clock, () => this.wake());
  }

  /** Adds an alarm. It is first checked on the next `wake`. */
  add(alarm: Alarm): Cancel {
    this.alarms.add(alarm);
    return () => this.alarms.delete(alarm);
  }

  wake(): void {
    this.timer.clear();
    if (this.clockBehind()) return;
    const nowMs = this.clock.now();
    const due: { alarm: Alarm; slotMs: number }[] = [];
    let soonestMs = Infinity;
    for (const alarm of this.alarms) {
      const slotMs = advance(alarm, nowMs);
      if (slotMs !== undefined) due.push({ alarm, slotMs });
      soonestMs = Math.min(soonestMs, alarm.nextMs ?? Infinity);
    }
    this.timer.set(soonestMs - this.clock.now());
    // Ring the newest first, so that of two missed steps for one property the older is never sent.
    for (const { alarm, slotMs } of due.sort((a, b) => b.slotMs - a.slotMs)) {
      if (this.alarms.has(alarm)) alarm.ring(slotMs);
    }
  }

  stop(): void {
    this.timer.clear();
  }
}

/** Moves an alarm up to now, and gives the one slot that it should ring for, if there is any. */
function advance(alarm: Alarm, nowMs: number): number | undefined {
  const { slots, catchUpMs, cursorMs } = alarm;
  const moveTo = (timeMs: number): void => {
    alarm.cursorMs = timeMs;
    alarm.nextMs = slots(timeMs) ?? Infinity;
    alarm.remember(timeMs);
  };
  if (cursorMs === undefined || cursorMs > nowMs + REMEMBERED_MS) {
    moveTo(nowMs);
    return undefined;
  }
  alarm.nextMs ??= slots(cursorMs) ?? Infinity;
  if (alarm.nextMs > nowMs) return undefined;
  moveTo(nowMs);
  return latestSlot(slots, Math.max(cursorMs, nowMs - Math.max(catchUpMs, PUNCTUAL_MS) - 1), nowMs);
}
