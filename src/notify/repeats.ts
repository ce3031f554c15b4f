import type { Cancel, Clock } from "../model/clock.js";
import { HOUR_MS, MINUTE_MS } from "../model/duration.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import { repeatKey } from "./channel.js";
import { type Raised, storedKey } from "./waiting.js";

const FIRST_QUIET_MS = 10 * MINUTE_MS;
const LONGEST_QUIET_MS = 6 * HOUR_MS;

/** The repeats that are held back. */
export interface Held {
  count: number;
  newest: Raised;
}

/** Passes a notice on at once, and its repeats later as one. While they go on, each wait is twice the last. */
export class Repeats {
  private readonly waits = new Map<string, Cancel>();
  private isStopped = false;

  constructor(
    private readonly held: KeyValueStore<Held>,
    private readonly clock: Clock,
    private readonly pass: (notice: Raised) => void,
  ) {}

  /** Passes on what the last run held back. */
  start(): void {
    for (const [key] of this.held.entries()) this.release(key, FIRST_QUIET_MS);
  }

  take(notice: Raised): void {
    const key = storedKey(repeatKey(notice));
    if (this.waits.has(key))
      this.held.putLater(key, { count: (this.held.get(key)?.count ?? 0) + 1, newest: notice });
    else this.passAndWait(notice, key, FIRST_QUIET_MS);
  }

  /** From here on nothing more is held back. */
  stop(): void {
    this.isStopped = true;
    for (const cancel of this.waits.values()) cancel();
    this.waits.clear();
  }

  private passAndWait(notice: Raised, key: string, quietMs: number): void {
    const end = (): void => this.release(key, Math.min(2 * quietMs, LONGEST_QUIET_MS));
    if (!this.isStopped) this.waits.set(key, this.clock.after(quietMs, end));
    this.pass(notice);
  }

  private release(key: string, nextQuietMs: number): void {
    this.waits.delete(key);
    const held = this.held.get(key);
    if (!held) return;
    this.held.putLater(key, undefined);
    const { count, newest } = held;
    const message = count > 1 ? `${newest.message} (${count} times since the last notice)` : newest.message;
    this.passAndWait({ ...newest, message }, key, nextQuietMs);
  }
}
