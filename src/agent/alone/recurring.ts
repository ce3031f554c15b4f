import type { Cancel, Clock } from "../../model/clock.js";
import type { DoorView } from "../../model/door.js";
import type { Events } from "../../model/events.js";
import type { KeyValueStore } from "../../model/key-value-store.js";
import { latestSlot, type Slots } from "../../model/slots.js";
import { Timer } from "../../model/timer.js";

export interface RecurringParts {
  clock: Clock;
  events: Events;
  view: Pick<DoorView, "clock">;
  /** By a job's name: the wall time up to which its slots are dealt with. */
  doneUntil: KeyValueStore<number>;
}

interface Job {
  name: string;
  slots: Slots;
  /** How late a slot is still worth running, as after a restart. */
  graceMs: number;
  run(): void;
}

/** Runs a job at most once for each slot, also across restarts and steps of the clock. */
export function recur({ name, slots, graceMs, run }: Job, parts: RecurringParts): Cancel {
  const { clock, events, view, doneUntil } = parts;
  const look = (): void => {
    if (view.clock().behind) return;
    const [nowMs, doneMs] = [clock.now(), doneUntil.get(name)];
    const isDue = doneMs !== undefined && latestSlot(slots, Math.max(doneMs, nowMs - graceMs), nowMs);
    if (isDue || doneMs === undefined) doneUntil.putLater(name, nowMs);
    timer.set((slots(nowMs) ?? Infinity) - nowMs);
    if (isDue) run();
  };
  const timer = new Timer(clock, look);
  const stopListening = events.on("clock.changed", look);
  look();
  return () => {
    stopListening();
    timer.clear();
  };
}
