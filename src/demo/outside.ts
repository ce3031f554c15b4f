import { inZone } from "../model/local-time.js";

/** What the simulated house cannot control: the weather, and the people who live in it. */
export interface Outside {
  temperatureC: number;
  solarW: number;
  /** Cooking, washing and all else that is not one of its devices. */
  householdW: number;
  airing: boolean;
  /** The house then runs on its battery, down to the last of it. */
  gridDown?: boolean;
}

const SOLAR_PEAK_W = 4200;
const SUNRISE_HOUR = 7;
const DAYLIGHT_HOURS = 11;
const AIRING_HOURS = [7.5, 21.5];

function bump(hour: number, peakHour: number, widthHours: number): number {
  return Math.exp(-(((hour - peakHour) / widthHours) ** 2));
}

/** Between 0 and 1. Two waves that never line up look like chance, and are the same in every run. */
function wobble(timeMs: number): number {
  return 0.5 + (Math.sin(timeMs / 1_130_000) + Math.sin(timeMs / 170_000)) / 4;
}

/** Every day is a bright one in early spring. */
export function outsideAt(timeMs: number, timeZone: string): Outside {
  const local = inZone(timeMs, timeZone);
  const hour = local.hour + local.minute / 60;
  const daylight = Math.max(0, Math.sin((Math.PI * (hour - SUNRISE_HOUR)) / DAYLIGHT_HOURS));
  return {
    temperatureC: 7 + 4 * Math.cos((Math.PI * (hour - 15)) / 12),
    solarW: SOLAR_PEAK_W * daylight ** 2 * (0.65 + 0.35 * wobble(timeMs)),
    householdW:
      220 +
      120 * wobble(timeMs * 7) +
      900 * bump(hour, 7.25, 0.8) +
      600 * bump(hour, 12.5, 0.7) +
      1700 * bump(hour, 18.75, 1.6),
    airing: AIRING_HOURS.some((from) => hour >= from && hour < from + 0.25),
  };
}
