import { DAY_MS, SECOND_MS } from "../model/duration.js";
import { messageOf } from "../model/errors.js";
import type { Slots } from "../model/slots.js";
import { croner, nodeCron, suncalc } from "./libraries.js";

export interface Location {
  latitude: number;
  longitude: number;
}

/** Why a cron expression cannot be used, if it cannot. */
export function cronFault(expression: string): string | undefined {
  const { errors, fields } = nodeCron().validateDetailed(expression);
  const [error] = errors;
  if (error?.field === "expression")
    return 'Write five fields, such as "30 6 * * 1-5", or six with seconds first';
  if (error) return `Its field ${error.field} cannot be "${error.value}"`;
  if (fields && fields.dayOfMonth.length < 31 && fields.dayOfWeek.length < 7) {
    return 'It names both a day of the month and a weekday, which cron programs read in two ways. Keep one, and test the other in "if"';
  }
  try {
    new (croner().Cron)(expression);
    return undefined;
  } catch (cause) {
    return `${messageOf(cause).replace(/^CronPattern: /, "")}. Write a range past midnight in two parts, such as 22-23,0-2`;
  }
}

/** node-cron counts only from the real clock and loses runs at summer time, so croner finds the slots. */
export function cronSlots(expression: string, timeZone: string): Slots {
  const cron = new (croner().Cron)(expression, { timezone: timeZone });
  return (afterMs) => cron.nextRun(new Date(afterMs))?.getTime();
}

export function singleSlot(atMs: number): Slots {
  return (afterMs) => (atMs > afterMs ? atMs : undefined);
}

export type SunEvent = "sunrise" | "sunset" | "dawn" | "dusk";

export function sunSlots(event: SunEvent, offsetMs: number, { latitude, longitude }: Location): Slots {
  return (afterMs) => {
    const firstDayMs = afterMs - offsetMs - 2 * DAY_MS;
    // Near the poles, the sun neither rises nor sets for months.
    for (let day = 0; day < 370; day++) {
      const moment = suncalc().getTimes(new Date(firstDayMs + day * DAY_MS), latitude, longitude)[event];
      const slotMs = moment && Math.round(moment.getTime() / SECOND_MS) * SECOND_MS + offsetMs;
      if (slotMs && slotMs > afterMs) return slotMs;
    }
    return undefined;
  };
}
