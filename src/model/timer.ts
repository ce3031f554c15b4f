import type { Cancel, Clock } from "./clock.js";

/** One pending call at most. */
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

/** How long something has been so. No step of the wall clock moves it, but time between two starts counts. */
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

  /** How long until it shows `durationMs`: none once it does, and for ever while it is not running. */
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
