import type { Params } from "../../model/action.js";
import { CANCEL_HOLIDAY, type ClimateStatus, SET_HOLIDAY } from "../../model/climate.js";
import type { DoorView } from "../../model/door.js";
import { WEEKDAYS } from "../../model/duration.js";
import { CallError } from "../../model/errors.js";
import { isRecord } from "../../model/json.js";
import { SET_WEEK } from "../../model/kinds/room.js";
import type { Approval } from "../../model/oversight.js";
import { parseDays } from "../../model/slots.js";
import { type Source, sourceKey } from "../../model/source.js";
import type { Tool } from "../../model/tool.js";
import { TAKEN_BACK, takes, text, toolName, verdictOf } from "./action-tool.js";

export interface RoomToolParts {
  climate(): ClimateStatus;
  view: Pick<DoorView, "approvals">;
  timeZone: string;
}

function waitingCards({ view }: RoomToolParts, source: Source, action: string): Approval[] {
  return view
    .approvals()
    .filter((card) => card.request.action === action && sourceKey(card.source) === sourceKey(source));
}

/** `week.set` replaces a whole week, and a model that moves the weekend must not erase the weekdays. */
function withDays(week: Params, changed: Params): Params {
  const named = Object.keys(changed).flatMap((days) => parseDays(days) ?? []);
  const kept = WEEKDAYS.filter((day, index) => week[day] && !named.includes(index));
  const firstDay = ([days]: [string, unknown]): number => parseDays(days)?.[0] ?? 0;
  const entries = [...kept.map((day): [string, unknown] => [day, week[day]]), ...Object.entries(changed)];
  return Object.fromEntries(entries.sort((one, other) => firstDay(one) - firstDay(other)));
}

function weekSet(parts: RoomToolParts): Tool {
  const { climate, timeZone } = parts;
  return {
    name: toolName(SET_WEEK),
    risk: "write_reversible",
    description:
      "Change a room's weekly schedule for good. Read it with rules_read first. What changes must be within room_set's range.",
    parameters: takes(
      {
        device: text("A room"),
        week: {
          type: "object",
          description:
            'The days that change, each with all its times: {"sat,sun": {"HH:MM": °C, "HH:MM": °C}}',
          additionalProperties: { type: "object", additionalProperties: { type: "number" } },
        },
      },
      ["device", "week"],
    ),
    async run({ device, week }, { source, submit }) {
      const { rooms } = climate();
      const room = rooms.find(({ id }) => id === device);
      if (!room)
        throw new CallError("not_found", `These have a week: ${rooms.map(({ id }) => id).join(", ")}.`);
      if (!isRecord(week)) throw new CallError("invalid", '"week" must be an object of days.');
      // The new card takes the place of one that waits, and must not drop its days. Free text's days stay apart.
      const waiting = waitingCards(parts, source, SET_WEEK).find(
        ({ request, taint }) => request.device === room.id && taint.length === 0,
      );
      const params = { week: withDays((waiting?.params.week as Params) ?? room.week, week) };
      const result = await submit({ action: SET_WEEK, device: room.id, params });
      const note = waiting && "It includes the days of your earlier request that was still waiting.";
      return { content: { ...verdictOf(result, timeZone), note } };
    },
  };
}

function holidaySet({ timeZone }: RoomToolParts): Tool {
  return {
    name: toolName(SET_HOLIDAY),
    risk: "write_reversible",
    description: "Set the whole house back while everyone is away.",
    parameters: takes(
      {
        from: text("When they leave: YYYY-MM-DD HH:MM. A date alone is its 00:00"),
        until: text("When they return, likewise. It is later, and may be in the next month"),
        setpoint: { type: "number", description: "Only if one is named" },
      },
      ["from", "until"],
    ),
    run: async (params, { submit }) => ({
      content: verdictOf(await submit({ action: SET_HOLIDAY, params }), timeZone),
    }),
  };
}

/** A trip can be off before its card has been answered. */
function holidayCancel(parts: RoomToolParts): Tool {
  return {
    name: toolName(CANCEL_HOLIDAY),
    risk: "write_reversible",
    description: "Call off the holiday, or end it.",
    parameters: takes({}),
    async run(params, { source, submit, withdraw }) {
      const waiting = waitingCards(parts, source, SET_HOLIDAY);
      for (const { id } of waiting) await withdraw(id);
      if (parts.climate().holiday)
        return { content: verdictOf(await submit({ action: CANCEL_HOLIDAY, params }), parts.timeZone) };
      if (waiting.length === 0) throw new CallError("not_found", "There is no holiday to cancel.");
      return { content: TAKEN_BACK };
    },
  };
}

/** None in a home with no rooms. */
export function roomTools(parts: RoomToolParts): Tool[] {
  return parts.climate().rooms.length > 0 ? [weekSet(parts), holidaySet(parts), holidayCancel(parts)] : [];
}
