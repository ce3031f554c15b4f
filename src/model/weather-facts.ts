import { z } from "zod";
import type { Cancel } from "./clock.js";
import { CONDITIONS } from "./weather.js";

// The weather as rules, agents and the API read it. What is unknown is left out.

const figure = z.number().optional();
const celsius = figure.describe("°C");
const condition = z.enum(CONDITIONS).optional();

const moment = z.object({
  temperature: celsius,
  sun_w_m2: figure.describe("On level ground"),
  rain_mm: figure.describe("In the hour. Snow counts as its water"),
  wind_kmh: figure,
  gust_kmh: figure,
  condition,
});
export type WeatherMoment = z.infer<typeof moment>;

const day = z.object({
  high: celsius,
  low: celsius,
  sun_kwh_m2: figure,
  rain_mm: figure,
  gust_kmh: figure,
});
export type WeatherDay = z.infer<typeof day>;

/** What a rule's condition can read under `weather`. */
export const weatherFacts = moment.extend({
  today_high: celsius,
  today_low: celsius,
  today_sun_kwh_m2: figure,
  today_rain_mm: figure,
  today_gust_kmh: figure,
  tomorrow_high: celsius,
  tomorrow_low: celsius,
  tomorrow_sun_kwh_m2: figure,
  tomorrow_rain_mm: figure,
  tomorrow_gust_kmh: figure,
  tonight_low: celsius,
  next_3h_rain_mm: figure,
  next_3h_gust_kmh: figure,
  past_24h_mean: celsius,
  past_24h_rain_mm: figure,
});
export type WeatherFacts = z.infer<typeof weatherFacts>;

export interface WeatherFactsView {
  facts(): WeatherFacts;
  onChange(listener: () => void): Cancel;
}

export const NO_WEATHER_FACTS: WeatherFactsView = { facts: () => ({}), onChange: () => () => {} };

export const weatherReport = z.object({
  /** `off`: no `weather` section. */
  status: z.enum(["off", "forecast", "no_forecast"]),
  /** Why there is no forecast, or no newer one. */
  detail: z.string().optional(),
  received_at: z.string().optional(),
  facts: weatherFacts,
  /** By local date, from today to the last that is forecast to its end. */
  days: z.array(day.extend({ date: z.string() })),
  /** From today's first. */
  hours: z.array(moment.extend({ start: z.string() })),
  /** To be shown wherever the forecast is. */
  credits: z.array(z.string()),
});
export type WeatherReport = z.infer<typeof weatherReport>;
