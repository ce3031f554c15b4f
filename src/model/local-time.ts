import { Temporal } from "temporal-polyfill";

export function inZone(timeMs: number, timeZone: string): Temporal.ZonedDateTime {
  return Temporal.Instant.fromEpochMilliseconds(Math.floor(timeMs)).toZonedDateTimeISO(timeZone);
}

/** `2027-01-14 21:45` in the home's time zone, for sentences that people and models read. */
export function formatLocalTime(timeMs: number, timeZone: string): string {
  return inZone(timeMs, timeZone).toPlainDateTime().toString({ smallestUnit: "minute" }).replace("T", " ");
}

export function machineTimeZone(): string {
  return new Intl.DateTimeFormat().resolvedOptions().timeZone;
}

/** In English, for a model, which is poor at working it out from a date. */
export function weekdayOf(wallMs: number, timeZone: string): string {
  return inZone(wallMs, timeZone).toLocaleString("en", { weekday: "long" });
}
