import { DAY_MS, HOUR_MS, SECOND_MS } from "../model/duration.js";
import { outsideAt } from "./outside.js";

/** What the demo's roof makes of each W/m² of sun. */
const ROOF_M2 = 7;
const CLEAR_CODE = 1;

/** The simulated weather, as Open-Meteo would answer this query. */
export function forecastFor(query: URLSearchParams, nowMs: number, timeZone: string): object {
  const [past = 0, ahead = 0] = ["past_days", "forecast_days"].map((name) =>
    Math.min(31, Number(query.get(name))),
  );
  const firstMs = (Math.floor(nowMs / DAY_MS) - past) * DAY_MS;
  const times = Array.from({ length: (past + ahead) * 24 }, (_, hour) => firstMs + hour * HOUR_MS);
  return {
    hourly: {
      time: times.map((timeMs) => timeMs / SECOND_MS),
      temperature_2m: times.map((timeMs) => outsideAt(timeMs, timeZone).temperatureC),
      shortwave_radiation: times.map((timeMs) => outsideAt(timeMs - HOUR_MS / 2, timeZone).solarW / ROOF_M2),
      precipitation: times.map(() => 0),
      wind_speed_10m: times.map(() => 9),
      wind_gusts_10m: times.map(() => 20),
      weather_code: times.map(() => CLEAR_CODE),
    },
  };
}
