import { type Cancel, every, isoTime } from "../model/clock.js";
import { SECOND_MS } from "../model/duration.js";
import type { ClockState } from "../model/oversight.js";
import { type Caller, sourceOf } from "../model/source.js";
import type { DoorContext } from "./context.js";
import { requireOwner } from "./roles.js";

const CHECK_EVERY_MS = 5 * SECOND_MS;

/** Notices when the wall clock steps, or is well behind the audit log, as on a Pi that has just booted. */
export class ClockWatch {
  private wasBehind = false;
  private cancel: Cancel | undefined;

  constructor(private readonly door: DoorContext) {}

  start(): void {
    this.check();
    this.cancel = every(this.door.clock, CHECK_EVERY_MS, () => this.check());
  }

  stop(): void {
    this.cancel?.();
    // Record any last clock step, or the next start would count it as time that passed.
    this.check();
  }

  state(): ClockState {
    return { now: isoTime(this.door.clock.now()), behind: this.door.timeline.behind };
  }

  accept(caller: Caller): ClockState {
    requireOwner(caller, "accept the clock");
    this.door.timeline.accept();
    this.door.store.audit.record({ kind: "clock", source: sourceOf(caller), data: { accepted: true } });
    this.check();
    return this.state();
  }

  private check(): void {
    const { timeline, store, events } = this.door;
    const stepMs = timeline.takeStep();
    const { behind } = timeline;
    if (stepMs === 0 && behind === this.wasBehind) return;
    const state = this.state();
    store.audit.record({ kind: "clock", data: { behind, step_ms: stepMs } });
    if (behind && !this.wasBehind) {
      events.emit("notice", {
        event: "clock_behind",
        subject: "clock",
        title: "The clock looks wrong",
        message: `The clock reads ${state.now}, which is well before the latest time in the audit log. Schedules wait until it is set, or an owner accepts it.`,
      });
    }
    this.wasBehind = behind;
    events.emit("clock.changed", state);
  }
}
