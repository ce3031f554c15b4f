import { Temporal } from "temporal-polyfill";
import { inZone } from "./local-time.js";

export const MOMENT_FORMS = '"17:00", "tomorrow 17:00" or "2027-01-14 17:00"';

const TIME_OF_DAY = /^([01]?\d|2[0-3]):([0-5]\d)(?::00)?$/;
const DAY_OFFSETS = new Map(Object.entries({ yesterday: -1, today: 0, tomorrow: 1 }));

/** Reads `6:30` or `06:30`. */
export function parseTimeOfDay(text: string): { hour: number; minute: number } | undefined {
  const [, hour, minute] = TIME_OF_DAY.exec(text.trim()) ?? [];
  return hour ? { hour: Number(hour), minute: Number(minute) } : undefined;
}

/** A local time as an instant. One that summer time skips becomes the end of the gap; a repeated one, the first. */
export function resolveLocal(local: Temporal.PlainDateTime, timeZone: string): number {
  const earlier = local.toZonedDateTime(timeZone, { disambiguation: "earlier" });
  const skipped = !earlier.toPlainDateTime().equals(local);
  return ((skipped && earlier.getTimeZoneTransition("next")) || earlier).epochMilliseconds;
}

/** Reads `2027-01-14 17:00` in the home's time zone, or an ISO time with its own offset. */
export function parseDateTime(text: string, timeZone: string): number | undefined {
  const written = text.trim().replace(/ +(?=\d:)/, " 0");
  if (!/^\d{4}-\d\d-\d\d[T ]\d\d:/i.test(written)) return undefined;
  try {
    return /:.*(z|[+-][\d:]+)$/i.test(written)
      ? Temporal.Instant.from(written).epochMilliseconds
      : resolveLocal(Temporal.PlainDateTime.from(written), timeZone);
  } catch {
    return undefined;
  }
}

/** Reads any of `MOMENT_FORMS`. A bare time of day is the next one, or the latest one. */
export function parseMoment(
  text: string,
  nowMs: number,
  timeZone: string,
  bare: "next" | "latest" = "next",
): number | undefined {
  const [, day, clockText = ""] = /^(?:([a-z]+) +)?(\S+)$/.exec(text.trim().toLowerCase()) ?? [];
  const time = parseTimeOfDay(clockText);
  if (!time) return parseDateTime(text, timeZone);
  const today = inZone(nowMs, timeZone).toPlainDate();
  const on = (days: number): number => resolveLocal(today.add({ days }).toPlainDateTime(time), timeZone);
  if (day) {
    const offset = DAY_OFFSETS.get(day);
    return offset === undefined ? undefined : on(offset);
  }
  if (bare === "next") return on(on(0) > nowMs ? 0 : 1);
  return on(on(0) <= nowMs ? 0 : -1);
}
