import { z } from "zod";
import { byAnyKey, type Call, dig, fetchJson, instant, quantity, shaped } from "../../feed/answer.js";
import { askOpenMeteo, timesOf } from "../../feed/open-meteo.js";
import { type Place, roughly } from "../../feed/place.js";
import { HOUR_MS } from "../../model/duration.js";
import { sum } from "../numbers.js";
import { byQuarter, QUARTER_MS, quarterOf, type Span } from "../quarters.js";
import type { Roof, SolarSettings } from "../settings.js";
import type { Service } from "./quarter-feed.js";

/** What is left of the sunlight's rated yield after heat, dirt and the inverter. */
const SYSTEM_EFFICIENCY = 0.85;
/** Forecast.Solar lists no nights. Its days begin and end with this much darkness at least. */
const DARK_MARGIN_MS = 3 * HOUR_MS;

/** The power of all the roofs together, in watts. */
export function solarService(solar: SolarSettings, place: Place): Service {
  return {
    async load(call) {
      const window = {
        fromMs: quarterOf(call.nowMs) - 24 * HOUR_MS,
        untilMs: quarterOf(call.nowMs) + 72 * HOUR_MS,
      };
      const roofs: Map<number, number>[] = [];
      for (const roof of solar.roofs) roofs.push(byQuarter(await loadRoof(solar, roof, place, call), window));
      const values = [...new Set(roofs.flatMap((watts) => [...watts.keys()]))].map((fromMs) => ({
        fromMs,
        untilMs: fromMs + QUARTER_MS,
        value: sum(roofs.map((watts) => watts.get(fromMs) ?? 0)),
      }));
      return { values };
    },
    // Forecast.Solar allows 12 calls an hour, and each of up to six roofs is one.
    pauseMs: () => HOUR_MS,
    retryMs: HOUR_MS / 2,
  };
}

async function loadRoof(
  solar: SolarSettings,
  { kwp, tilt, facing }: Roof,
  place: Place,
  call: Call,
): Promise<Span[]> {
  // Both services count from the south.
  const azimuth = facing - 180;
  if (solar.source === "forecast-solar") {
    const base = solar.url.replace(/\/+$/, "");
    const { latitude, longitude } = roughly(place);
    const key = solar.api_key ? `/${encodeURIComponent(solar.api_key)}` : "";
    const url = `${base}${key}/estimate/${latitude}/${longitude}/${tilt}/${azimuth}/${kwp}?time=utc`;
    return readForecastSolar(await fetchJson(url, call));
  }
  const wanted = {
    tilt: String(tilt),
    azimuth: String(azimuth),
    minutely_15: "global_tilted_irradiance",
    forecast_days: "3",
  };
  return readOpenMeteo(await askOpenMeteo(solar.url, place, wanted, call), kwp);
}

const forecastSolar = z.object({ result: z.object({ watt_hours_period: byAnyKey(quantity) }) });

/** Each key ends the period that its energy was made in. */
export function readForecastSolar(answer: unknown): Span[] {
  const periods = Object.entries(shaped(forecastSolar, answer).result.watt_hours_period)
    .map(([end, wattHours]) => ({ untilMs: shaped(instant, end), wattHours }))
    .sort((one, other) => one.untilMs - other.untilMs);
  const last = periods.at(-1);
  if (last) periods.push({ untilMs: last.untilMs + DARK_MARGIN_MS, wattHours: 0 });
  return periods.map(({ untilMs, wattHours }, index) => {
    const fromMs = periods[index - 1]?.untilMs ?? untilMs - DARK_MARGIN_MS;
    return { fromMs, untilMs, value: (wattHours * HOUR_MS) / (untilMs - fromMs) };
  });
}

const openMeteoSeries = z.object({ global_tilted_irradiance: z.array(quantity.nullable()) });

/** Each irradiance is the mean of the slot that ends at its time. */
export function readOpenMeteo(answer: unknown, kwp: number): Span[] {
  const [key, slotMs] = dig(answer, "minutely_15") ? ["minutely_15", QUARTER_MS] : ["hourly", HOUR_MS];
  const { global_tilted_irradiance } = shaped(openMeteoSeries, dig(answer, key));
  return timesOf(answer, key).flatMap((untilMs, index) => {
    const irradiance = global_tilted_irradiance[index];
    return typeof irradiance === "number"
      ? [{ fromMs: untilMs - slotMs, untilMs, value: kwp * irradiance * SYSTEM_EFFICIENCY }]
      : [];
  });
}
