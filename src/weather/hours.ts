import { z } from "zod";
import type { Call } from "../feed/answer.js";
import type { Weather, WeatherHour } from "../model/weather.js";

export const PAST_DAYS = 28;
export const FORECAST_DAYS = 7;

/** One answer of a source. */
export interface Outlook {
  /** Oldest first. They may reach into the past. */
  hours: WeatherHour[];
  /** What the source has observed, if it observes. */
  present?: Weather;
}

export interface WeatherSource {
  /** `sinceMs` is when it last answered, so that one which knows the past can fill the gap. */
  load(call: Call, sinceMs: number | undefined): Promise<Outlook>;
  pauseMs: number;
  credit?: string;
}

/** Past the world's records. A value outside is unknown, and does not spoil the rest of its answer. */
const within = (min: number, max: number): z.ZodType<number | undefined> =>
  z.number().min(min).max(max).optional().catch(undefined);

const plausible = z.object({
  outdoorC: within(-90, 60),
  sunWM2: within(0, 1500),
  rainMm: within(0, 500),
  windKmh: within(0, 500),
  gustKmh: within(0, 500),
});

/** Leaves out what is unknown or impossible, and rounds the rest to tenths. */
export function tidy({ condition, ...figures }: Weather): Weather {
  const known = Object.entries(plausible.parse(figures)).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, Math.round(value * 10) / 10 + 0]],
  );
  return { ...Object.fromEntries(known), ...(condition && { condition }) };
}

/** No hour, if nothing is known of it. */
export function hourAt(startMs: number, weather: Weather): WeatherHour[] {
  const known = tidy(weather);
  return Object.keys(known).length > 0 ? [{ startMs, ...known }] : [];
}

/** The value a share of the way from one to the other. With no other, the one. */
export function between(one: number | undefined, other: number | undefined, share = 0.5): number | undefined {
  return one === undefined || other === undefined ? one : one + share * (other - one);
}
