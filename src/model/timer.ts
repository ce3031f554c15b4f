import type { Cancel, Clock } from "./clock.js";

/** A timer with at most one pending call. */
export class Timer {
  private cancel?: Cancel;

  constructor(
    private readonly clock: Clock,
    private readonly callback: () => void,
  ) {}

  /** Replaces what was pending. A delay of `Infinity` only clears it. */
  set(delayMs: number): void {
    this.cancel?.();
    this.cancel = Number.isFinite(delayMs) ? this.clock.after(Math.ceil(delayMs), this.callback) : undefined;
  }

  clear(): void {
    this.set(Infinity);
  }
}

/** Measures elapsed time. Steps of the wall clock do not affect it, but time while the daemon is down counts. */
export class Stopwatch {
  private startedMs?: number;

  constructor(
    private readonly clock: Clock,
    storedMs: number | undefined,
  ) {
    if (storedMs !== undefined) this.startedMs = clock.monotonic() - Math.max(0, clock.now() - storedMs);
  }

  get running(): boolean {
    return this.startedMs !== undefined;
  }

  /** Starts it if it is not running. */
  start(): void {
    this.startedMs ??= this.clock.monotonic();
  }

  reset(): void {
    this.startedMs = undefined;
  }

  /** The time left until `durationMs` has elapsed: zero once it has, and `Infinity` while not running. */
  until(durationMs: number): number {
    return Math.max(0, (this.startedMs ?? Infinity) + durationMs - this.clock.monotonic());
  }

  /** When it started on the wall clock, for the next start's constructor. */
  stored(): number | undefined {
    return this.startedMs === undefined
      ? undefined
      : Math.round(this.clock.now() - (this.clock.monotonic() - this.startedMs));
  }
}
