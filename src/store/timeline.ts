import type { Clock, SteadyClock } from "../model/clock.js";
import { MINUTE_MS, SECOND_MS } from "../model/duration.js";

const STEP_TOLERANCE_MS = SECOND_MS;
const WELL_BEHIND_MS = 5 * MINUTE_MS;

/** Each audit row carries one, and the last row's is where the next start takes up. */
export interface TimeMark {
  steadyMs: number;
  /** The latest wall time that the log has seen. */
  latestMs: number;
}

/**
 * Steady time, in which every deadline is stored. It runs with the monotonic clock while the daemon does,
 * so no step of the wall clock renews or cuts short a cap, a window or a lease. Between two starts it gains
 * what the wall clock gained, and it never goes back.
 */
export class Timeline implements SteadyClock {
  private readonly originMs: number;
  private offsetMs: number;
  private latestMs: number;
  private unreportedStepMs = 0;

  constructor(
    private readonly clock: Clock,
    last: TimeMark | undefined,
  ) {
    const wallMs = Math.floor(clock.now());
    const steadyMs = last ? last.steadyMs + Math.max(0, wallMs - last.latestMs) : wallMs;
    this.originMs = steadyMs - clock.monotonic();
    this.offsetMs = wallMs - steadyMs;
    this.latestMs = Math.max(wallMs, last?.latestMs ?? 0);
  }

  now(): number {
    return Math.round(this.originMs + this.clock.monotonic());
  }

  toWall(steadyMs: number): number {
    return steadyMs + this.offset();
  }

  toSteady(wallMs: number): number {
    return wallMs - this.offset();
  }

  get behind(): boolean {
    return this.clock.now() < this.latestMs - WELL_BEHIND_MS;
  }

  trustedWall(): number {
    return this.behind ? this.latestMs : Math.floor(this.clock.now());
  }

  /** Takes the wall clock as right from here on. */
  accept(): void {
    this.latestMs = Math.floor(this.clock.now());
  }

  /** How far the wall clock has stepped since the last call. */
  takeStep(): number {
    this.offset();
    const stepMs = this.unreportedStepMs;
    this.unreportedStepMs = 0;
    return stepMs;
  }

  mark(): TimeMark & { wallMs: number } {
    const wallMs = Math.floor(this.clock.now());
    this.latestMs = Math.max(this.latestMs, wallMs);
    return { wallMs, steadyMs: this.toSteady(wallMs), latestMs: this.latestMs };
  }

  /** It ignores the jitter between the two clocks, so that one deadline always reads as the same time. */
  private offset(): number {
    const stepMs = Math.floor(this.clock.now()) - this.now() - this.offsetMs;
    if (Math.abs(stepMs) > STEP_TOLERANCE_MS) {
      this.offsetMs += stepMs;
      this.unreportedStepMs += stepMs;
    }
    return this.offsetMs;
  }
}
