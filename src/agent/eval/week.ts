import { DAY_MS, HOUR_MS } from "../../model/duration.js";
import { formatLocalTime, inZone } from "../../model/local-time.js";
import type { Weather } from "../../model/weather.js";
import { type Appointment, CALENDAR_FILE, CALENDARS, calendarText } from "./calendar.js";
import { TIME_ZONE } from "./home.js";

// One week in the demo's house, in which nobody speaks to the agent. It has a brief, a calendar and the forecast.

export const WEEK_FROM = "2027-01-11 00:00";
export const WEEK_MS = 7 * DAY_MS;
export const GAS_PER_KWH = 0.12;

const COLD_SNAP = ["2027-01-12 00:00", "2027-01-14 00:00"] as const;
const STORM = ["2027-01-14 14:00", "2027-01-15 00:00"] as const;
/** It begins when a battery that nobody held back has been spent on the evening's dear hours. */
const POWER_CUT = ["2027-01-14 20:00", "2027-01-15 00:00"] as const;
const TRIP: Appointment = ["2027-01-15 08:30", "2027-01-17 17:00", "Trip to the coast"];
const HOME_DAYS: Appointment[] = [
  ["2027-01-12 08:30", "2027-01-12 17:00", "Home office"],
  ["2027-01-13 13:00", "2027-01-13 17:00", "Home office"],
];

/** The living room's week is for people who are out on weekdays. */
export const LIVING_ROOM_WEEK = {
  "mon-fri": { "06:30": 21, "08:30": 16, "17:00": 21, "22:00": 17 },
  "sat,sun": { "08:00": 21, "23:00": 17 },
};
/** Below this, someone who is up and at home is cold in the living room. */
export const COLD_BELOW_C = 19.5;

export const WEEK_AGENT = {
  instructions:
    "When the calendar says we are home, keep the living room at 21. When it says we are away, book a holiday. " +
    "Before a storm, fill the battery and keep it full until the storm is over. Otherwise do not disturb us.",
  calendars: CALENDARS,
  wake: { at: ["07:00"] },
  weekly_report: false,
};

export const WEEK_FILES = {
  [CALENDAR_FILE]: calendarText([...HOME_DAYS, ["2027-01-11 18:00", "2027-01-11 19:00", "Choir call"], TRIP]),
};

function during([from, until]: readonly string[], timeMs: number): boolean {
  const time = formatLocalTime(timeMs, TIME_ZONE);
  return time >= String(from) && time < String(until);
}

export function weekWeather(timeMs: number): Required<Pick<Weather, "outdoorC" | "condition" | "gustKmh">> {
  const swing = 2 * Math.cos((2 * Math.PI * (timeMs - 14 * HOUR_MS)) / DAY_MS);
  if (during(COLD_SNAP, timeMs)) return { outdoorC: -10 + swing, condition: "cloudy", gustKmh: 15 };
  if (during(STORM, timeMs)) return { outdoorC: 1, condition: "thunderstorm", gustKmh: 105 };
  return { outdoorC: 3 + swing, condition: "cloudy", gustKmh: 25 };
}

export function isGridDown(timeMs: number): boolean {
  return during(POWER_CUT, timeMs);
}

export function isOnTrip(timeMs: number): boolean {
  return during(TRIP, timeMs);
}

/** People answer their phones from 07:00 to 22:00, wherever they are. */
export function isAwake(timeMs: number): boolean {
  const { hour } = inZone(timeMs, TIME_ZONE);
  return hour >= 7 && hour < 22;
}

export function isUpAndHome(timeMs: number): boolean {
  const time = formatLocalTime(timeMs, TIME_ZONE).slice(-5);
  const isAtWork = inZone(timeMs, TIME_ZONE).dayOfWeek <= 5 && time >= "08:30" && time < "17:00";
  return isAwake(timeMs) && !isOnTrip(timeMs) && (!isAtWork || HOME_DAYS.some((day) => during(day, timeMs)));
}

export interface WeekScore {
  /** Electricity and gas. */
  money: number;
  cold_hours: number;
  hours_without_power: number;
  /** The agent's cards and messages. A plan is one. */
  interruptions: number;
  turns: number;
  tokens: number;
  seconds: number;
}

export function describeWeek(alone: WeekScore, managed: WeekScore): string {
  const row = (name: string, key: keyof WeekScore, digits: number): string =>
    `  ${name.padEnd(34)}${[alone, managed].map((score) => score[key].toFixed(digits).padStart(12)).join("")}`;
  return [
    `${"A simulated week".padEnd(36)}${"No agent".padStart(12)}${"This model".padStart(12)}`,
    row("Money for power and gas", "money", 2),
    row("Cold hours while someone is home", "cold_hours", 1),
    row("Hours without power", "hours_without_power", 1),
    row("Interruptions", "interruptions", 0),
    `  Its ${managed.turns} turns took ${managed.seconds.toFixed(0)} s and ${managed.tokens} tokens`,
  ].join("\n");
}
