import { resolve } from "node:path";
import type { Clock } from "../../model/clock.js";
import type { Log } from "../../model/log.js";
import type { AgentSettings } from "../settings.js";
import { download } from "./download.js";
import type { CalendarEvent } from "./events.js";
import type { Period } from "./occurrences.js";
import { CALENDAR_URL, type CalendarSettings, calendarSettings } from "./settings.js";

export interface CalendarParts {
  directory: string;
  clock: Clock;
  log: Log;
  timeZone: string;
}

export function calendarsOf({
  calendar,
  calendars,
}: Pick<AgentSettings, "calendar" | "calendars">): CalendarSettings[] {
  return [...(calendar ? [calendarSettings.parse({ source: calendar })] : []), ...calendars];
}

/** The events of all the calendars, soonest first. `index` says whose each is. It throws if one cannot be read. */
export async function readCalendars(
  calendars: readonly CalendarSettings[],
  period: Period,
  { directory, timeZone }: CalendarParts,
  deadline: AbortSignal,
): Promise<{ events: (CalendarEvent & { index: number })[]; faults: string[] }> {
  const { eventsIn } = await import("./events.js");
  const placeOf = ({ source }: CalendarSettings): string | URL =>
    CALENDAR_URL.test(source) ? new URL(source.replace(/^webcal:/i, "https:")) : resolve(directory, source);
  const found = await Promise.all(
    calendars.map(async (one) =>
      eventsIn(await download(placeOf(one), deadline), one, { ...period, timeZone }, deadline),
    ),
  );
  const events = found
    .flatMap((one, index) => one.events.map((event) => ({ ...event, index })))
    .sort((one, other) => one.fromMs - other.fromMs);
  return { events, faults: found.flatMap((one) => one.faults) };
}
