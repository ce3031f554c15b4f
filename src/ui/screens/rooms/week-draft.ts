import type { Week } from "../../../model/climate.js";
import { WEEKDAYS } from "../../../model/time-units.js";
import { personalStore } from "../../state/session.js";

export type Day = (typeof WEEKDAYS)[number];
/** In the order in which they are shown, so that a row does not move while its time is being changed. */
export type Slots = readonly (readonly [time: string, setpoint: number])[];
/** Only the days that this person has changed, so that saving keeps what somebody else did to the others. */
export type Changes = Partial<Record<Day, Slots>>;

export const DAY_NAMES: Record<Day, string> = {
  mon: "Monday",
  tue: "Tuesday",
  wed: "Wednesday",
  thu: "Thursday",
  fri: "Friday",
  sat: "Saturday",
  sun: "Sunday",
};

/** By room: the day being edited, and the changes after each step, oldest first. They survive a reload. */
export const weekDrafts = personalStore<Record<string, { day: Day; steps: Changes[] } | undefined>>(
  "weeks",
  sessionStorage,
);

export function inOrder(slots: Slots): Slots {
  return slots.toSorted(([a], [b]) => a.localeCompare(b));
}

export function slotsOf(week: Week, changes: Changes, day: Day): Slots {
  return changes[day] ?? Object.entries(week[day] ?? {});
}

export function withChanges(week: Week, changes: Changes): Week {
  return Object.fromEntries(
    WEEKDAYS.flatMap((day) => {
      const slots = inOrder(slotsOf(week, changes, day)).filter(([time]) => time);
      return slots.length > 0 ? [[day, Object.fromEntries(slots)]] : [];
    }),
  );
}

/** What keeps the changes from being saved. */
export function faultOf(changes: Changes): string | undefined {
  for (const day of WEEKDAYS) {
    const times = changes[day]?.map(([time]) => time) ?? [];
    const twice = times.find((time, index) => times.indexOf(time) !== index);
    if (times.includes("")) return `${DAY_NAMES[day]} has a row with no time.`;
    if (twice) return `${DAY_NAMES[day]} has ${twice} twice.`;
  }
  return undefined;
}

export function minutesOf(time: string): number {
  return Number(time.slice(0, 2)) * 60 + Number(time.slice(3));
}

/** A time for a new slot: the hour in the middle of the day's longest stretch with none. */
export function freeTime(slots: Slots): string {
  const edges = [0, ...inOrder(slots).map(([time]) => minutesOf(time)), 24 * 60];
  const gaps = edges.slice(1).map((end, index) => ({ start: edges[index] ?? 0, end }));
  const [{ start = 0, end = 0 } = {}] = gaps.sort((a, b) => b.end - b.start - (a.end - a.start));
  return slots.length === 0 ? "06:30" : `${String(Math.floor((start + end) / 120)).padStart(2, "0")}:00`;
}
