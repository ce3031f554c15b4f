import { z } from "zod";
import { messageOf } from "../../model/errors.js";
import type { HandlerOutcome } from "../../model/handler.js";
import { formatLocalTime, inZone, weekdayOf } from "../../model/local-time.js";
import { type CalendarParts, calendarsOf, readCalendars } from "../calendar/read.js";
import type { CalendarSettings } from "../calendar/settings.js";
import type { AgentSettings } from "../settings.js";
import { type ActionTool, handling, takes } from "./action-tool.js";

const MAX_EVENTS = 50;

function calendarTool(
  calendars: readonly CalendarSettings[],
  withTitles: boolean,
  parts: CalendarParts,
): ActionTool {
  const { clock, log, timeZone } = parts;

  async function read(days: number, deadline: AbortSignal): Promise<HandlerOutcome> {
    const from = inZone(clock.now(), timeZone).startOfDay();
    const period = { fromMs: from.epochMilliseconds, toMs: from.add({ days }).epochMilliseconds };
    const { events: all, faults } = await readCalendars(calendars, period, parts, deadline);
    if (faults.length > 0) log.warn(`An event of the calendar is left out: ${faults[0]}`);
    const events = all.filter(({ busy }) => busy || withTitles);
    const shown = events.slice(0, MAX_EVENTS).map(({ fromMs, toMs, title, label, index }) => ({
      weekday: weekdayOf(fromMs, timeZone),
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
  settings: Pick<AgentSettings, "calendar" | "calendars">,
  parts: CalendarParts,
): ActionTool[] {
  const all = calendarsOf(settings);
  return all.length > 0 ? [calendarTool(all, false, parts), calendarTool(all, true, parts)] : [];
}
