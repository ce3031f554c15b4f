import type { Cancel, Clock } from "./clock.js";

interface Timer {
  dueMs: number;
  callback: () => void;
}

/** A clock that moves only when told to. Replays and tests run the real engine on it. */
export class SimulatedClock implements Clock {
  private elapsedMs = 0;
  /** Soonest last, so that taking the next one is cheap. */
  private readonly timers: Timer[] = [];

  /** Awaited after each timer, so that the work it started ends before time moves on. */
  settle: () => Promise<void> = async () => {};

  constructor(private originMs: number) {}

  /** How many timers are set. */
  get waiting(): number {
    return this.timers.length;
  }

  now(): number {
    return this.originMs + this.elapsedMs;
  }

  monotonic(): number {
    return this.elapsedMs;
  }

  after(delayMs: number, callback: () => void): Cancel {
    const timer = { dueMs: this.elapsedMs + Math.max(0, delayMs), callback };
    this.timers.splice(this.timers.findLastIndex((other) => other.dueMs > timer.dueMs) + 1, 0, timer);
    return () => {
      const index = this.timers.indexOf(timer);
      if (index >= 0) this.timers.splice(index, 1);
    };
  }

  /** Lets time pass, running each timer at its own moment. */
  async advance(durationMs: number): Promise<void> {
    const endMs = this.elapsedMs + durationMs;
    await this.settle();
    for (let next = this.timers.at(-1); next && next.dueMs <= endMs; next = this.timers.at(-1)) {
      this.timers.pop();
      this.elapsedMs = Math.max(this.elapsedMs, next.dueMs);
      next.callback();
      await this.settle();
    }
    this.elapsedMs = endMs;
  }

  /** Lets time pass up to a moment at once, unless a timer is due by then. Gives whether it did. */
  skipTo(atMs: number): boolean {
    const endMs = Math.max(this.elapsedMs, atMs - this.originMs);
    if ((this.timers[this.timers.length - 1]?.dueMs ?? Infinity) <= endMs) return false;
    this.elapsedMs = endMs;
    return true;
  }

  /** Moves the wall clock alone, as a time server does. */
  step(deltaMs: number): void {
    this.originMs += deltaMs;
  }
}
