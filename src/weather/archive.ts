import { isDeepStrictEqual } from "node:util";
import { isoTime } from "../model/clock.js";
import { HOUR_MS } from "../model/duration.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import type { WeatherHour } from "../model/weather.js";
import { PAST_DAYS } from "./hours.js";

/** Counted and not dated, so that a clock which is years ahead for a moment deletes one day and not all. */
const KEPT_DAYS = PAST_DAYS + 2;

export interface StoredHour extends WeatherHour {
  /** By the home's own thermometer. */
  measuredC?: number;
}

/** The hours that have begun. All are in memory, and a change writes only its own day. */
export class Archive {
  private readonly hours = new Map<number, StoredHour>();
  private readonly dates = new Set<string>();

  constructor(private readonly days: KeyValueStore<StoredHour[]>) {
    for (const [date, hours] of days.entries()) {
      this.dates.add(date);
      for (const hour of hours) this.hours.set(hour.startMs, hour);
    }
  }

  at(startMs: number): WeatherHour | undefined {
    const stored = this.hours.get(startMs);
    if (stored?.measuredC === undefined) return stored;
    const { measuredC, ...hour } = stored;
    return { ...hour, outdoorC: measuredC };
  }

  /** The end of the last hour that the thermometer measured before a time, or zero. */
  measuredUntilMs(beforeMs: number): number {
    const measured = [...this.hours.values()].filter(
      ({ startMs, measuredC }) => measuredC !== undefined && startMs < beforeMs,
    );
    return Math.max(0, ...measured.map(({ startMs }) => startMs + HOUR_MS));
  }

  /** Lays these over what is known of their hours. */
  add(hours: readonly StoredHour[]): void {
    const changed = new Set<string>();
    for (const hour of hours) {
      const known = this.hours.get(hour.startMs);
      const merged = { ...known, ...hour };
      if (isDeepStrictEqual(known, merged)) continue;
      this.hours.set(hour.startMs, merged);
      changed.add(isoTime(hour.startMs).slice(0, 10));
    }
    for (const date of changed) {
      this.dates.add(date);
      this.days.putLater(
        date,
        startsOf(date).flatMap((startMs) => this.hours.get(startMs) ?? []),
      );
    }
    for (const date of [...this.dates].sort().slice(0, -KEPT_DAYS)) this.forget(date);
  }

  private forget(date: string): void {
    this.dates.delete(date);
    this.days.putLater(date, undefined);
    for (const startMs of startsOf(date)) this.hours.delete(startMs);
  }
}

function startsOf(date: string): number[] {
  return Array.from({ length: 24 }, (_, hour) => Date.parse(date) + hour * HOUR_MS);
}
