import { resolve } from "node:path";
import { z } from "zod";
import type { Clock } from "../../model/clock.js";
import { messageOf } from "../../model/errors.js";
import type { HandlerOutcome } from "../../model/handler.js";
import { formatLocalTime, inZone } from "../../model/local-time.js";
import type { Log } from "../../model/log.js";
import { download } from "../calendar/download.js";
import { CALENDAR_URL, type CalendarSettings, calendarSettings } from "../calendar/settings.js";
import type { AgentSettings } from "../settings.js";
import { type ActionTool, handling, takes } from "./action-tool.js";

const MAX_EVENTS = 50;

export interface CalendarParts {
  directory: string;
  clock: Clock;
  log: Log;
  timeZone: string;
}

function calendarTool(
  calendars: readonly CalendarSettings[],
  withTitles: boolean,
  parts: CalendarParts,
): ActionTool {
  const { directory, clock, log, timeZone } = parts;
  const placeOf = ({ source }: CalendarSettings): string | URL =>
    CALENDAR_URL.test(source) ? new URL(source.replace(/^webcal:/i, "https:")) : resolve(directory, source);

  async function read(days: number, deadline: AbortSignal): Promise<HandlerOutcome> {
    const { eventsIn } = await import("../calendar/events.js");
    const from = inZone(clock.now(), timeZone).startOfDay();
    const period = { fromMs: from.epochMilliseconds, toMs: from.add({ days }).epochMilliseconds, timeZone };
    const found = await Promise.all(
      calendars.map(async (one) => eventsIn(await download(placeOf(one), deadline), one, period, deadline)),
    );
    const faults = found.flatMap((one) => one.faults);
    if (faults.length > 0) log.warn(`An event of the calendar is left out: ${faults[0]}`);
    const events = found
      .flatMap((one, index) => one.events.map((event) => ({ ...event, index })))
      .filter(({ busy }) => busy || withTitles)
      .sort((one, other) => one.fromMs - other.fromMs);
    const shown = events.slice(0, MAX_EVENTS).map(({ fromMs, toMs, title, label, index }) => ({
      from: formatLocalTime(fromMs, timeZone),
      to: formatLocalTime(toMs, timeZone),
      label,
      calendar: calendars.length > 1 ? (calendars[index]?.name ?? index + 1) : undefined,
      ...(withTitles && { title }),
    }));
    const data = {
      [withTitles ? "events" : "busy"]: shown,
      known_until: formatLocalTime(events[MAX_EVENTS]?.fromMs ?? period.toMs, timeZone),
      unreadable_events: faults.length || undefined,
    };
    return { status: "done", data };
  }

  const hasLabels = calendars.some(({ label, titles }) => label || Object.keys(titles).length > 0);
  return {
    action: withTitles ? "calendar.titles" : "calendar.busy",
    risk: "read",
    description: withTitles
      ? "Get the titles of calendar events. Afterwards your changes need approval."
      : `Get the times at which the calendar is busy${hasLabels ? ", and when it says home, away or guests" : ""}.`,
    parameters: takes({ days: { type: "integer", description: "1 is today, 2 includes tomorrow" } }),
    origin: () => "the calendar's titles",
    handler: {
      read: true,
      freeText: withTitles,
      ...handling(z.strictObject({ days: z.int().min(1).max(31).default(2) }), ({ days }, _call, deadline) =>
        read(days, deadline).catch((error: unknown) => {
          // A parser's message can quote the calendar, so it goes to the log and not to the model.
          log.warn(`The calendar cannot be read: ${messageOf(error)}`);
          return { status: "refused", detail: "The calendar cannot be read. The log says why." };
        }),
      ),
    },
  };
}

/** Times and the owner's labels are typed facts. Titles are written by whoever sends an invitation. */
export function calendarTools(
  { calendar, calendars }: Pick<AgentSettings, "calendar" | "calendars">,
  parts: CalendarParts,
): ActionTool[] {
  const all = [...(calendar ? [calendarSettings.parse({ source: calendar })] : []), ...calendars];
  return all.length > 0 ? [calendarTool(all, false, parts), calendarTool(all, true, parts)] : [];
}
