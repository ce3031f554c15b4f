import type { ActionRequest } from "../model/action.js";
import { CANCEL_HOLIDAY, type ClimateStatus, SET_HOLIDAY } from "../model/climate.js";
import { inZone } from "../model/local-time.js";
import type { DashboardContext } from "./context.js";
import { type Group, shows, showsWhether, withAttributes } from "./discovery.js";
import type { Commands, Refusal } from "./requests.js";

export const HOLIDAY_PATH = "holiday";
/** A switch names no end, and a holiday needs one. */
const USUAL_DAYS = 30;
const MAX_DAYS = 366;

function dateOf({ timeZone }: DashboardContext, timeMs: number) {
  return inZone(timeMs, timeZone).toPlainDate();
}

/** Until the day on which a running holiday ends. Its last day still counts as one. */
function daysLeft(context: DashboardContext, holiday: ClimateStatus["holiday"]): number {
  if (!holiday?.running) return 0;
  const today = dateOf(context, context.clock.now());
  return Math.max(1, today.until(dateOf(context, Date.parse(holiday.until))).days);
}

export function holidayGroup(
  context: DashboardContext,
  { holiday }: ClimateStatus,
  refusal?: Refusal,
): Group {
  const moment = (name: string, key: string) => ({
    ...{ platform: "sensor", name, device_class: "timestamp" },
    ...shows(key),
  });
  return {
    path: HOLIDAY_PATH,
    entities: {
      running: {
        ...{ platform: "switch", name: "Holiday", icon: "mdi:bag-suitcase", command_topic: "~/running" },
        ...showsWhether("running"),
        ...withAttributes("details"),
      },
      // Not a `datetime`: a Home Assistant that lacks that platform would refuse the whole message.
      days: {
        ...{ platform: "number", name: "Holiday days", command_topic: "~/days" },
        ...{ min: 0, max: MAX_DAYS, mode: "box", unit_of_measurement: "d" },
        ...shows("days"),
        ...withAttributes("details"),
      },
      from: moment("Holiday starts", "starts"),
      until: moment("Holiday ends", "ends"),
    },
    state: {
      running: holiday?.running ?? false,
      days: daysLeft(context, holiday),
      starts: holiday?.from,
      ends: holiday?.until,
      details: { refused: refusal?.why, refused_at: refusal?.at },
    },
  };
}

export function holidayCommands(context: DashboardContext): Commands {
  const booked = (): ClimateStatus["holiday"] => context.climate().holiday;
  const cancel = { action: CANCEL_HOLIDAY, params: {} };
  const inDays = (days: number): string => dateOf(context, context.clock.now()).add({ days }).toString();
  const startNow = (until: string): ActionRequest => {
    const holiday = booked();
    return { action: SET_HOLIDAY, params: { until, ...(holiday && { setpoint: holiday.setpoint }) } };
  };
  return {
    read: {
      running(text) {
        if (text === "OFF") return cancel;
        return text === "ON" ? startNow(booked()?.until ?? inDays(USUAL_DAYS)) : undefined;
      },
      days(text) {
        if (!/^\d{1,3}(\.0+)?$/.test(text)) return undefined;
        return Number(text) === 0 ? cancel : startNow(inDays(Number(text)));
      },
    },
    isMoot({ action, params }) {
      const holiday = booked();
      // An automation that ends the holiday whenever somebody comes home must not cancel next month's.
      if (action === CANCEL_HOLIDAY) return !holiday?.running;
      if (!holiday?.running) return false;
      return [holiday.until, dateOf(context, Date.parse(holiday.until)).toString()].includes(
        String(params.until),
      );
    },
  };
}
