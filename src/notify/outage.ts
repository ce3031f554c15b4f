import { type Cancel, type Clock, every } from "../model/clock.js";
import type { HomeView } from "../model/device.js";
import type { DoorView } from "../model/door.js";
import { MINUTE_MS } from "../model/duration.js";
import type { Events } from "../model/events.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import type { Notify } from "../model/notice.js";
import type { Lease } from "../model/oversight.js";
import { durationWords } from "../model/words/names.js";
import type { PeopleWords } from "../model/words/people.js";

const SIGN_EVERY_MS = MINUTE_MS;
/** A clean stop that is shorter is a restart or an upgrade, and no news. */
const LONG_MS = 5 * MINUTE_MS;
/** A Pi has no battery for its clock, and starts at about the time at which it died until the network sets it. */
const CLOCK_SET_WITHIN_MS = 5 * MINUTE_MS;
const KEY = "last";

/** What a run leaves for the next start. */
export interface LifeSign {
  /** On the wall clock. */
  atMs: number;
  stopped: boolean;
  /** An outage that it had yet to tell of. */
  untold?: Outage;
}

interface Outage {
  sinceMs: number;
  crashed: boolean;
  /** For how long the daemon has run since. Counting back by this dates its return after a step of the clock too. */
  upMs: number;
  /** A clause for each value that stayed leased. */
  leftRunning: string[];
}

export interface OutageParts {
  signs: KeyValueStore<LifeSign>;
  view: Pick<DoorView, "leases" | "clock">;
  home: Pick<HomeView, "device">;
  words: PeopleWords;
  events: Events;
  notify: Notify;
  clock: Clock;
}

/** Leaves a sign of life each minute, and after an outage says once how long it lasted and what was left running. */
export class OutageWatch {
  private outage?: Outage;
  /** The last run also ended before it could tell, and this one may too. */
  private readonly isOverdue: boolean;
  private readonly startedMs: number;
  private readonly cancels: Cancel[] = [];

  /** Make it before the door starts, which ends the leases that ran out meanwhile. */
  constructor(private readonly parts: OutageParts) {
    const last = parts.signs.get(KEY);
    const leftRunning = parts.view.leases().map((lease) => this.describe(lease));
    this.outage =
      last && (last.untold ?? { sinceMs: last.atMs, crashed: !last.stopped, upMs: 0, leftRunning });
    this.isOverdue = last?.untold !== undefined && !last.stopped;
    this.startedMs = parts.clock.monotonic() - (this.outage?.upMs ?? 0);
  }

  start(): void {
    const { clock, events } = this.parts;
    this.cancels.push(
      every(clock, SIGN_EVERY_MS, () => this.review()),
      events.on("clock.changed", () => this.review()),
    );
    this.review();
  }

  stop(): void {
    for (const cancel of this.cancels) cancel();
    this.sign(true);
  }

  private review(): void {
    const { outage, parts } = this;
    const upMs = parts.clock.monotonic() - this.startedMs;
    const backMs = parts.clock.now() - upMs;
    const hasWaited = upMs >= CLOCK_SET_WITHIN_MS;
    if (outage && (backMs - outage.sinceMs >= LONG_MS || (outage.crashed && (hasWaited || this.isOverdue))))
      this.tell(outage, backMs);
    else if (hasWaited) this.outage = undefined;
    this.sign(false);
  }

  private sign(stopped: boolean): void {
    const untold = this.outage?.crashed
      ? { ...this.outage, upMs: this.parts.clock.monotonic() - this.startedMs }
      : undefined;
    this.parts.signs.putLater(KEY, { atMs: this.parts.clock.now(), stopped, untold });
  }

  private tell({ sinceMs, crashed, leftRunning }: Outage, backMs: number): void {
    const { words, view, notify } = this.parts;
    this.outage = undefined;
    const [from, to] = [words.time(sinceMs), words.time(backMs)];
    const lasted =
      backMs - sinceMs < MINUTE_MS
        ? `under a minute, at ${to}`
        : `about ${durationWords(backMs - sinceMs)}, from ${from} to ${to}`;
    const span = view.clock().behind
      ? `from ${from}. Its clock is behind, so it cannot say for how long`
      : `for ${lasted}`;
    const message = [
      `Hearthgate was not running ${span}.`,
      crashed ? "It ended without warning, as in a power cut or a crash." : "It had been stopped.",
      leftRunning.length > 0
        ? `Left running: ${leftRunning.join("; ")}.`
        : "No boost or other timed change was left running.",
      "Other devices kept their last settings.",
    ].join(" ");
    notify({ event: "outage", subject: "back", title: "Hearthgate is back", message });
  }

  private describe({ device, property, value, source, until, standing }: Lease): string {
    const { words, home } = this.parts;
    const held = `${words.state(device, { [property]: value })}, for ${words.source(source)}`;
    const due = `${held}, due to end at ${words.time(until)}`;
    if (home.device(device)?.fails_safe) return `${due} by the device's own timer`;
    // The time of these is only that of their next renewal.
    return standing || source.kind === "controller" ? held : due;
  }
}
