import { createReadStream } from "node:fs";
import ical, { type EventInstance, type VEvent } from "node-ical";
import { Temporal } from "temporal-polyfill";
import { DAY_MS } from "../../model/duration.js";

const MAX_CALENDAR_BYTES = 4 * 1024 * 1024;
const TOO_FREQUENT = /FREQ=(SECOND|MINUTE)LY|BY(SECOND|MINUTE)=\d+,/i;

export interface CalendarEvent {
  fromMs: number;
  toMs: number;
  title: string;
  busy: boolean;
}

async function open(place: string | URL, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
  if (typeof place === "string") return createReadStream(place, { signal });
  const response = await fetch(place, { signal });
  if (!response.ok || !response.body) throw new Error(`Its server answered ${response.status}.`);
  return response.body;
}

async function load(place: string | URL, signal: AbortSignal): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of await open(place, signal)) {
    bytes += chunk.length;
    if (bytes > MAX_CALENDAR_BYTES) throw new Error("It is larger than 4 MiB.");
    chunks.push(chunk);
  }
  const text = new TextDecoder().decode(Buffer.concat(chunks));
  // A sign-in page would otherwise read as a free week.
  if (!/^BEGIN:VCALENDAR/m.test(text)) throw new Error("It is not an ICS calendar in UTF-8.");
  if (!/^END:VCALENDAR/m.test(text)) throw new Error("It is cut off before END:VCALENDAR.");
  return text;
}

/** The parser reads a whole day, or a time with no zone, in this machine's zone. It is meant in the home's. */
function instantOf(date: Date, { isFullDay, event }: EventInstance, timeZone: string): number {
  if (event.start.tz && !isFullDay) return date.getTime();
  const wall = new Temporal.PlainDateTime(
    date.getFullYear(),
    date.getMonth() + 1,
    date.getDate(),
    date.getHours(),
    date.getMinutes(),
  );
  return wall.toZonedDateTime(timeZone).epochMilliseconds;
}

/** The events that overlap a period, soonest first, with their repeats and exceptions worked out. */
export async function readCalendar(
  place: string | URL,
  { epochMilliseconds: fromMs, timeZoneId }: Temporal.ZonedDateTime,
  { epochMilliseconds: toMs }: Temporal.ZonedDateTime,
  signal: AbortSignal,
): Promise<CalendarEvent[]> {
  const text = await load(place, signal);
  // Anyone can send an invitation, and expanding such a one would stall the daemon.
  if (TOO_FREQUENT.test(text.replace(/\r?\n[ \t]/g, "")))
    throw new Error("An event in it repeats more often than once an hour.");
  const period = { from: new Date(fromMs - DAY_MS), to: new Date(toMs + DAY_MS), expandOngoing: true };
  return Object.values(await ical.async.parseICS(text))
    .filter((entry): entry is VEvent => entry?.type === "VEVENT" && entry.start !== undefined)
    .flatMap((event) => ical.expandRecurringEvent(event, period))
    .filter(({ event }) => event.status !== "CANCELLED")
    .map((instance) => ({
      fromMs: instantOf(instance.start, instance, timeZoneId),
      toMs: instantOf(instance.end, instance, timeZoneId),
      title: typeof instance.summary === "object" ? instance.summary.val : (instance.summary ?? ""),
      busy: instance.event.transparency !== "TRANSPARENT",
    }))
    .filter((event) => event.fromMs < toMs && event.toMs > fromMs)
    .sort((a, b) => a.fromMs - b.fromMs);
}
