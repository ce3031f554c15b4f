import type { Params } from "../model/action.js";
import { CANCEL_HOLIDAY, SET_HOLIDAY, SET_PRESENCE, SET_ROOM, type Week } from "../model/climate.js";
import { isoTime } from "../model/clock.js";
import { DAY_MS } from "../model/duration.js";
import type { HandlerCall } from "../model/handler.js";
import { own } from "../model/json.js";
import { RESUME_ROOM, type RoomMode, SET_WEEK } from "../model/kinds/room.js";
import { degrees } from "../model/kinds/thermostat.js";
import { setActionOf } from "../model/kinds.js";
import { parseMoment } from "../model/moment.js";
import type { ClimateContext } from "./context.js";
import { withOverride, withoutOverrides } from "./overrides.js";
import { type Moment, type Plans, planOf, withPlan } from "./plans.js";
import { modeOfSetpoint } from "./target.js";
import { BadParams, isSetpoint, parseWeek, rebaseWeek } from "./week.js";
import type { Zone } from "./zone.js";

const LONGEST_HOLIDAY_DAYS = 366;
/** For a week that was read before. Its room's range, which may have changed since, is checked afterwards. */
const ANY_SETPOINT = { min: -Infinity, max: Infinity };
const DATE_FORMS = '"2027-01-14", "2027-01-14 17:00" or "tomorrow 17:00"';

export interface Scene {
  plans: Plans;
  now: Moment;
  settings: ClimateContext["settings"];
}

/** What one action does to the plans. Nothing here changes anything, so the door can ask before it decides. */
export interface Change<Subject> {
  /** The names of its parameters. The door itself checks those of `room.set`. */
  takes?: readonly string[];
  /** Throws `BadParams` for a request that makes no sense. */
  apply(scene: Scene, call: HandlerCall, subject: Subject): Plans;
  /** What it replaces, as parameters that people can read in the record of an undo. */
  earlier(scene: Scene, call: HandlerCall, subject: Subject): Params;
  /** What it is about, if it is for the whole house. */
  about?: string;
  /** Its parameters after a wait on a card, given what `earlier` was when it was asked. */
  rebase?(scene: Scene, params: Params, base: Params, subject: Subject): Params;
  /** The id of the request that last changed what this action changes. */
  stamp(plans: Plans, subject: Subject): string | undefined;
}

const ofRoomPlan = {
  earlier({ plans, now }: Scene, { params }: HandlerCall, room: Zone): Params {
    const { setpoint, mode } = room.target(plans, now);
    return Object.fromEntries(
      Object.entries({ setpoint, mode }).filter(([name, value]) => name in params && value !== undefined),
    );
  },
  stamp: (plans: Plans, { id }: Zone) => planOf(plans, id).stamp,
};

/** Moves the end of a room's plain overrides to the next slot of its week, which may have changed. */
export function withSlots(plans: Plans, room: Zone, now: Moment): Plans {
  const slotMs = room.scheduleIn(plans).at(now.wallMs)?.nextMs;
  const { overrides } = planOf(plans, room.id);
  return withPlan(plans, room.id, {
    overrides: overrides.map((one) => (one.untilMs === undefined ? { ...one, slotMs } : one)),
  });
}

const override: Change<Zone> = {
  ...ofRoomPlan,
  apply({ plans, now }, call, room) {
    const slotMs = room.scheduleIn(plans).at(now.wallMs)?.nextMs;
    const setpointFor = modeOfSetpoint(plans, room.id, now, call.params.mode as RoomMode | undefined);
    const plan = withOverride(planOf(plans, room.id), call, now, { slotMs, setpointFor });
    const changed = withPlan(plans, room.id, plan);
    const stays =
      call.terms.leaseMs === undefined && room.target(changed, now).setBy.mode?.actionId === call.id;
    return stays ? withPlan(changed, room.id, { mode: call.params.mode as RoomMode }) : changed;
  },
};

export const ROOM_CHANGES: Readonly<Record<string, Change<Zone>>> = {
  [SET_ROOM]: override,
  [setActionOf("water_heater")]: override,
  [RESUME_ROOM]: {
    ...ofRoomPlan,
    takes: [],
    apply: ({ plans }, call, { id }) => withPlan(plans, id, withoutOverrides(planOf(plans, id), call)),
  },
  [SET_WEEK]: {
    takes: ["week"],
    apply({ plans, now }, { id, params }, room) {
      const weeks = { ...plans.weeks, [room.id]: { stamp: id, week: parseWeek(params.week, room.range) } };
      return withSlots({ ...plans, weeks }, room, now);
    },
    earlier: ({ plans }, _call, room) => ({ week: room.scheduleIn(plans).week }),
    rebase: ({ plans }, { week }, base, room) => ({
      week: rebaseWeek(parseWeek(week, ANY_SETPOINT), base.week as Week, room.scheduleIn(plans).week),
    }),
    stamp: (plans, { id }) => own(plans.weeks, id)?.stamp,
  },
};

/** A date with no time is the start of that day, so a house is warm for those who return on it. */
function parseDate(name: string, written: unknown, { now, settings }: Scene): number {
  const text = typeof written === "string" ? written.trim().toLowerCase() : "";
  const withTime = /^(\d{4}-\d\d-\d\d|today|tomorrow)$/.test(text) ? `${text} 00:00` : text;
  const wallMs = text === "now" ? now.wallMs : parseMoment(withTime, now.wallMs, settings.timezone);
  if (wallMs === undefined) throw new BadParams(`"${name}" needs a date, as in ${DATE_FORMS}.`);
  return wallMs;
}

const ofHoliday = {
  about: "holiday",
  earlier({ plans: { holiday } }: Scene): Params {
    const { fromMs, untilMs, setpoint } = holiday.booked ?? {};
    return fromMs && untilMs ? { from: isoTime(fromMs), until: isoTime(untilMs), setpoint } : {};
  },
  stamp: ({ holiday }: Plans) => holiday.stamp,
};

export const HOUSE_CHANGES: Readonly<Record<string, Change<unknown>>> = {
  [SET_HOLIDAY]: {
    ...ofHoliday,
    takes: ["from", "until", "setpoint"],
    apply(scene, { id, source, params }) {
      const { plans, now, settings } = scene;
      const { from = "now", until, setpoint = settings.climate.setback } = params;
      const [askedMs, untilMs] = [parseDate("from", from, scene), parseDate("until", until, scene)];
      const fromMs = Math.max(askedMs, Math.floor(now.wallMs));
      if (untilMs <= fromMs)
        throw new BadParams(
          `The holiday ends ${untilMs <= askedMs && from !== "now" ? "before it starts" : "in the past"}.`,
        );
      if (untilMs - fromMs > LONGEST_HOLIDAY_DAYS * DAY_MS)
        throw new BadParams(`A holiday can last ${LONGEST_HOLIDAY_DAYS} days at most.`);
      if (!isSetpoint(setpoint))
        throw new BadParams(`"setpoint" needs a number from ${degrees.min} to ${degrees.max} °C.`);
      return {
        ...plans,
        holiday: { stamp: id, booked: { fromMs, untilMs, setpoint, by: source, begun: false } },
      };
    },
  },
  [CANCEL_HOLIDAY]: {
    ...ofHoliday,
    takes: [],
    apply({ plans }, { id }) {
      if (!plans.holiday.booked) throw new BadParams("There is no holiday to cancel.");
      return { ...plans, holiday: { stamp: id } };
    },
  },
  [SET_PRESENCE]: {
    takes: ["home"],
    about: "presence",
    apply({ plans }, { id, source, params: { home } }) {
      if (typeof home !== "boolean") throw new BadParams('"home" needs true or false.');
      return { ...plans, presence: { ...plans.presence, stamp: id, said: { home, by: source } } };
    },
    earlier: ({ plans }) => ({ home: !plans.presence.away }),
    stamp: ({ presence }) => presence.stamp,
  },
};
