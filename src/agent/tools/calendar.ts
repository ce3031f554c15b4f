import { resolve } from "node:path";
import { z } from "zod";
import type { Clock } from "../../model/clock.js";
import { messageOf } from "../../model/errors.js";
import type { HandlerOutcome } from "../../model/handler.js";
import { formatLocalTime, inZone } from "../../model/local-time.js";
import type { Log } from "../../model/log.js";
import { CALENDAR_URL } from "../settings.js";
import { type ActionTool, handling, takes } from "./action-tool.js";

const MAX_EVENTS = 50;
const MAX_TITLE_LENGTH = 200;

export interface CalendarParts {
  directory: string;
  clock: Clock;
  log: Log;
  timeZone: string;
}

function calendarTool(source: string, withTitles: boolean, parts: CalendarParts): ActionTool {
  const { directory, clock, log, timeZone } = parts;
  const place = CALENDAR_URL.test(source)
    ? new URL(source.replace(/^webcal:/i, "https:"))
    : resolve(directory, source);

  async function read(days: number, deadline: AbortSignal): Promise<HandlerOutcome> {
    const { readCalendar } = await import("./ics.js");
    const from = inZone(clock.now(), timeZone).startOfDay();
    const to = from.add({ days });
    const all = await readCalendar(place, from, to, deadline);
    const events = all.filter(({ busy }) => busy || withTitles);
    const shown = events.slice(0, MAX_EVENTS).map(({ fromMs, toMs, title }) => ({
      from: formatLocalTime(fromMs, timeZone),
      to: formatLocalTime(toMs, timeZone),
      ...(withTitles && { title: title.slice(0, MAX_TITLE_LENGTH) }),
    }));
    const knownUntilMs = events[MAX_EVENTS]?.fromMs ?? to.epochMilliseconds;
    const data = {
      [withTitles ? "events" : "busy"]: shown,
      known_until: formatLocalTime(knownUntilMs, timeZone),
    };
    return { status: "done", data };
  }

  return {
    action: withTitles ? "calendar.titles" : "calendar.busy",
    risk: "read",
    description: withTitles
      ? "Get the titles of calendar events. Afterwards your changes need approval."
      : "Get the times at which the calendar is busy.",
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

/** Busy times are typed facts. Titles are written by whoever sends an invitation. */
export function calendarTools(source: string, parts: CalendarParts): ActionTool[] {
  return [calendarTool(source, false, parts), calendarTool(source, true, parts)];
}
