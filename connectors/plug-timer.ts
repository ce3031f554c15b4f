import type { Clock } from "../src/model/clock.js";
import type { LeaseTimer } from "../src/model/connector.js";
import { DAY_MS, SECOND_MS } from "../src/model/duration.js";

/** The plug's timer runs this much longer than the lease, so the door ends it first whenever it can. */
export const TIMER_GRACE_MS = 5 * SECOND_MS;
const TOLERANCE_MS = 2 * SECOND_MS;
/** Tasmota counts milliseconds in a signed 32-bit number. */
const LONGEST_MS = 24 * DAY_MS;

interface Flip {
  /** What the plug is until it flips back. */
  on: boolean;
  atMs: number;
}

/** Keeps a plug's own flip-back timer in step with its lease, so that a dead daemon leaves nothing on. */
export class PlugTimer {
  private wanted: Flip | undefined;
  private armed: Flip | undefined;

  constructor(private readonly clock: Clock) {}

  follow(timer: LeaseTimer | undefined): void {
    const on = timer?.values.on;
    // A lease that returns to the same value needs no flip.
    const flips =
      timer && typeof on === "boolean" && timer.returnsTo.on === !on && timer.remainingMs < LONGEST_MS;
    this.wanted = flips
      ? { on, atMs: this.clock.monotonic() + timer.remainingMs + TIMER_GRACE_MS }
      : undefined;
  }

  /** For a command that sets `on`: the time to send with it, or undefined if it must clear the timer. */
  arm(on: unknown): number | undefined {
    this.armed = this.wanted?.on === on ? this.wanted : undefined;
    return this.armed && Math.ceil(this.armed.atMs - this.clock.monotonic());
  }

  /** Whether a plug that has just reported `on` lacks the timer for its lease, as after a reboot or a renewal. */
  needsArming(on: unknown): boolean {
    const { wanted, armed } = this;
    if (!wanted || wanted.on !== on || wanted.atMs - TIMER_GRACE_MS <= this.clock.monotonic()) return false;
    return armed?.on !== on || Math.abs(armed.atMs - wanted.atMs) > TOLERANCE_MS;
  }

  /** Whether someone has already flipped the plug back, which leaves its timer with nothing to do. */
  isOvertaken(on: unknown): boolean {
    return this.armed?.on === !on;
  }

  /** The plug has lost its timer, or may have. */
  forget(): void {
    this.armed = undefined;
  }
}
