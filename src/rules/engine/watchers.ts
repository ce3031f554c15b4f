import type { Cancel, Clock } from "../../model/clock.js";
import type { ButtonPress, DeviceChange, HomeView } from "../../model/device.js";
import { MINUTE_MS, SECOND_MS } from "../../model/duration.js";
import { Stopwatch, Timer } from "../../model/timer.js";
import { type Reads, TIME } from "../facts.js";

const FIRST_REPORT_MS = 30 * SECOND_MS;

/** Why a rule is being evaluated. */
export interface Cause {
  /** Whether this is a real change. False for a start, a first report or a retained one. */
  crossing: boolean;
  /** A command changed the value, so the rule may be part of a loop. */
  commanded?: boolean;
  /** When a person set it off, on the wall clock. */
  personAtMs?: number;
}

export const AS_IT_STANDS: Cause = { crossing: false };

export interface Watcher {
  evaluate?(cause: Cause): void;
  pressed?(press: ButtonPress): void;
}

/** Finds the rules that read a value, so that a report costs nothing for the rules that do not. */
export class Watchers {
  private readonly byRead = new Map<string, Set<Watcher>>();
  /** The devices that have reported since the start. */
  private readonly heard = new Set<string>();
  private readonly minute: Timer;
  private readonly started: Stopwatch;

  constructor(
    private readonly clock: Clock,
    private readonly home: HomeView,
  ) {
    this.started = new Stopwatch(clock, clock.now());
    for (const { id, available } of home.devices()) if (available) this.heard.add(id);
    this.minute = new Timer(clock, () => this.timeChanged());
  }

  add(reads: Reads, watcher: Watcher): Cancel {
    for (const read of reads) this.byRead.set(read, (this.byRead.get(read) ?? new Set()).add(watcher));
    if (reads.has(TIME)) this.awaitMinute();
    return () => {
      for (const read of reads) this.byRead.get(read)?.delete(watcher);
    };
  }

  deviceChanged({ device, previous, changed, live, outside, personAtMs }: DeviceChange): void {
    const watchers = this.byRead.get(device.id);
    const names = watchers ? Object.keys(changed) : [];
    const returned = !previous.available && names.length === 0 && this.heard.has(device.id);
    if (device.available) this.heard.add(device.id);
    if (!watchers) return;
    const commanded = !outside && names.some((name) => device.properties[name]?.writable);
    this.changed(device.id, { crossing: live || returned || !device.available, commanded, personAtMs });
  }

  changed(read: string, cause: Cause = { crossing: true }): void {
    for (const watcher of this.byRead.get(read) ?? []) watcher.evaluate?.(cause);
  }

  /** How long a device that has not reported since the start is still waited for. */
  awaitedForMs(device: string): number {
    return this.heard.has(device) || !this.home.device(device) ? 0 : this.started.until(FIRST_REPORT_MS);
  }

  pressed(press: ButtonPress): void {
    for (const watcher of this.byRead.get(press.device) ?? []) watcher.pressed?.(press);
  }

  timeChanged(): void {
    if (!this.byRead.get(TIME)?.size) return;
    this.awaitMinute();
    this.changed(TIME);
  }

  stop(): void {
    this.minute.clear();
  }

  private awaitMinute(): void {
    this.minute.set(MINUTE_MS - (this.clock.now() % MINUTE_MS));
  }
}
