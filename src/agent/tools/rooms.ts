import type { Params } from "../../model/action.js";
import { CANCEL_HOLIDAY, type ClimateStatus, SET_HOLIDAY, type Week } from "../../model/climate.js";
import { WEEKDAYS } from "../../model/duration.js";
import { CallError } from "../../model/errors.js";
import { isRecord } from "../../model/json.js";
import { SET_WEEK } from "../../model/kinds/room.js";
import { parseDays } from "../../model/slots.js";
import type { Tool } from "../../model/tool.js";
import { takes, text, toolName, verdictOf } from "./action-tool.js";

export interface RoomToolParts {
  climate(): ClimateStatus;
  timeZone: string;
}

/** `week.set` replaces a whole week, and a model that moves the weekend must not erase the weekdays. */
function withDays(week: Week, changed: Params): Params {
  const named = Object.keys(changed).flatMap((days) => parseDays(days) ?? []);
  const kept = WEEKDAYS.filter((day, index) => week[day] && !named.includes(index));
  const firstDay = ([days]: [string, unknown]): number => parseDays(days)?.[0] ?? 0;
  const entries = [...kept.map((day): [string, unknown] => [day, week[day]]), ...Object.entries(changed)];
  return Object.fromEntries(entries.sort((one, other) => firstDay(one) - firstDay(other)));
}

function weekSet({ climate, timeZone }: RoomToolParts): Tool {
  return {
    name: toolName(SET_WEEK),
    risk: "write_reversible",
    description: "Change a room's weekly schedule for good. Read it with rules_read first.",
    parameters: takes(
      {
        device: text("A room"),
        week: {
          type: "object",
          description:
            'The days that change, each with all its times: {"sat,sun": {"HH:MM": °C, "HH:MM": °C}}',
        },
      },
      ["device", "week"],
    ),
    async run({ device, week }, { submit }) {
      const { rooms } = climate();
      const room = rooms.find(({ id }) => id === device);
      if (!room)
        throw new CallError("not_found", `These have a week: ${rooms.map(({ id }) => id).join(", ")}.`);
      if (!isRecord(week)) throw new CallError("invalid", '"week" must be an object of days.');
      const params = { week: withDays(room.week, week) };
      const result = await submit({ action: SET_WEEK, device: room.id, params });
      return { content: verdictOf(result, timeZone) };
    },
  };
}

function holidayTool(action: string, description: string, parameters: Params, timeZone: string): Tool {
  return {
    name: toolName(action),
    risk: "write_reversible",
    description,
    parameters,
    async run(given, { submit }) {
      // Small models fill an argument that they do not need with nothing.
      const params = Object.fromEntries(Object.entries(given).filter(([, item]) => (item ?? "") !== ""));
      return { content: verdictOf(await submit({ action, params }), timeZone) };
    },
  };
}

/** None in a home with no rooms. */
export function roomTools(parts: RoomToolParts): Tool[] {
  if (parts.climate().rooms.length === 0) return [];
  const dates = takes(
    {
      from: text("YYYY-MM-DD, or with HH:MM. Leave out for now"),
      until: text("The day of return, YYYY-MM-DD, or with HH:MM"),
      setpoint: { type: "number", description: "Only if one is named" },
    },
    ["until"],
  );
  return [
    weekSet(parts),
    holidayTool(SET_HOLIDAY, "Set the whole house back while everyone is away.", dates, parts.timeZone),
    holidayTool(CANCEL_HOLIDAY, "Call off the holiday, or end it.", takes({}), parts.timeZone),
  ];
}
