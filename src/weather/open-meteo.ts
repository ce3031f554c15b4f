import { z } from "zod";
import { dig, shaped } from "../feed/answer.js";
import { askOpenMeteo, OPEN_METEO_CREDIT, timesOf } from "../feed/open-meteo.js";
import type { Place } from "../feed/place.js";
import { DAY_MS, HOUR_MS } from "../model/duration.js";
import type { Condition, WeatherHour } from "../model/weather.js";
import { hourOf } from "../model/weather.js";
import { between, FORECAST_DAYS, hourAt, PAST_DAYS, tidy, type WeatherSource } from "./hours.js";

const column = z.array(z.union([z.number(), z.null().transform(() => undefined)]));
const hourly = z.object({
  temperature_2m: column,
  shortwave_radiation: column.default([]),
  precipitation: column.default([]),
  wind_speed_10m: column.default([]),
  wind_gusts_10m: column.default([]),
  weather_code: column.default([]),
});

/** The WMO codes that it uses. */
const CODES: Readonly<Record<Condition, readonly number[]>> = {
  clear: [0, 1],
  partly_cloudy: [2],
  cloudy: [3],
  fog: [45, 48],
  rain: [51, 53, 55, 56, 57, 61, 63, 65, 66, 67, 80, 81, 82],
  snow: [71, 73, 75, 77, 85, 86],
  thunderstorm: [95, 96, 97, 99],
};
const CONDITIONS = new Map<number | undefined, Condition>(
  Object.entries(CODES).flatMap(([condition, codes]) => codes.map((code) => [code, condition as Condition])),
);

export function openMeteo(url: string, place: Place): WeatherSource {
  return {
    async load(call, sinceMs = 0) {
      const missedDays = Math.ceil((call.nowMs - sinceMs) / DAY_MS);
      const wanted = {
        hourly: Object.keys(hourly.shape).join(","),
        past_days: String(Math.min(PAST_DAYS, Math.max(1, missedDays))),
        forecast_days: String(FORECAST_DAYS),
      };
      return { hours: readHours(await askOpenMeteo(url, place, wanted, call)) };
    },
    pauseMs: HOUR_MS,
    credit: OPEN_METEO_CREDIT,
  };
}

/**
 * Temperature and wind are those of an instant. Sun, rain and gusts are those of the hour before their time, and
 * so is the code, which is made from that rain.
 */
export function readHours(answer: unknown): WeatherHour[] {
  const times = timesOf(answer, "hourly");
  const table = shaped(hourly, dig(answer, "hourly"));
  const instants = times.map((_, index) =>
    tidy({ outdoorC: table.temperature_2m[index], windKmh: table.wind_speed_10m[index] }),
  );
  return times.flatMap((startMs, start) => {
    const end = times[start + 1] === startMs + HOUR_MS ? start + 1 : -1;
    return hourAt(hourOf(startMs), {
      outdoorC: between(instants[start]?.outdoorC, instants[end]?.outdoorC),
      windKmh: between(instants[start]?.windKmh, instants[end]?.windKmh),
      sunWM2: table.shortwave_radiation[end],
      rainMm: table.precipitation[end],
      gustKmh: table.wind_gusts_10m[end],
      condition: CONDITIONS.get(table.weather_code[end]),
    });
  });
}
