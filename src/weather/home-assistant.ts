import { getPosition } from "suncalc";
import { z } from "zod";
import { instant, shaped } from "../feed/answer.js";
import type { Place } from "../feed/place.js";
import { HOUR_MS, MINUTE_MS } from "../model/duration.js";
import { own } from "../model/json.js";
import { convert } from "../model/units.js";
import type { Condition, ReadWeatherEntity, Weather, WeatherEntity } from "../model/weather.js";
import { hourOf } from "../model/weather.js";
import { between, hourAt, type Outlook, tidy, type WeatherSource } from "./hours.js";

/** Its conditions, with the share of cloud that each suggests where an integration gives none. */
const CONDITIONS: Readonly<Record<string, readonly [Condition, cloudPercent: number]>> = {
  sunny: ["clear", 5],
  "clear-night": ["clear", 5],
  windy: ["clear", 20],
  partlycloudy: ["partly_cloudy", 50],
  cloudy: ["cloudy", 95],
  "windy-variant": ["cloudy", 90],
  fog: ["fog", 100],
  rainy: ["rain", 95],
  pouring: ["rain", 100],
  snowy: ["snow", 95],
  "snowy-rainy": ["snow", 95],
  hail: ["thunderstorm", 95],
  lightning: ["thunderstorm", 90],
  "lightning-rainy": ["thunderstorm", 95],
};

const KMH_PER: Readonly<Record<string, number>> = {
  "km/h": 1,
  "m/s": 3.6,
  mph: 1.609344,
  kn: 1.852,
  "ft/s": 1.09728,
};
const MM_PER: Readonly<Record<string, number>> = { mm: 1, cm: 10, in: 25.4 };
/** Some integrations call a forecast hourly that has an entry for every third or sixth hour. */
const LONGEST_ENTRY_MS = 6 * HOUR_MS;

const figure = z.number().optional().catch(undefined);
const text = z.string().optional().catch(undefined);
const figures = z.object({
  condition: text,
  temperature: figure,
  cloud_coverage: figure,
  precipitation: figure,
  wind_speed: figure,
  wind_gust_speed: figure,
});
const units = z.object({ temperature_unit: text, wind_speed_unit: text, precipitation_unit: text });
const entries = z.object({ forecast: z.array(figures.extend({ datetime: instant })) });

type Entry = Weather & { cloudPercent?: number };

export function homeAssistant(read: ReadWeatherEntity, place: Place): WeatherSource {
  return {
    load: async ({ nowMs, stop }) => readEntity(await read(stop), place, nowMs),
    pauseMs: 20 * MINUTE_MS,
  };
}

export function readEntity(
  { state, attributes, forecast }: WeatherEntity,
  place: Place,
  nowMs: number,
): Outlook {
  const unitsUsed = units.parse(attributes);
  const observed = entryOf(figures.parse({ ...attributes, condition: state }), unitsUsed);
  const listed = shaped(entries, { forecast }).forecast.map((entry): [number, Entry] => [
    hourOf(entry.datetime),
    entryOf(entry, unitsUsed),
  ]);
  // Many forecasts begin with the next hour, so the entity's own state stands for this one.
  const all = [...new Map([[hourOf(nowMs), observed], ...listed])].sort(([one], [other]) => one - other);
  const hours = all.flatMap(([fromMs, entry], index) => {
    const [untilMs = Infinity, following] = all[index + 1] ?? [];
    const next = untilMs - fromMs <= LONGEST_ENTRY_MS ? following : undefined;
    const count = next ? (untilMs - fromMs) / HOUR_MS : 1;
    return Array.from({ length: count }, (_, hour) =>
      hourAt(fromMs + hour * HOUR_MS, {
        ...entry,
        outdoorC: between(entry.outdoorC, next?.outdoorC, (hour + 0.5) / count),
        rainMm: entry.rainMm && entry.rainMm / count,
        sunWM2: sunshine(fromMs + hour * HOUR_MS, place, entry.cloudPercent),
      }),
    ).flat();
  });
  return { hours, present: tidy(observed) };
}

function entryOf(given: z.infer<typeof figures>, used: z.infer<typeof units>): Entry {
  const { temperature_unit = "°C", wind_speed_unit = "km/h", precipitation_unit = "mm" } = used;
  const [condition, usualCloud] = own(CONDITIONS, given.condition ?? "") ?? [];
  const inKmh = (speed = Number.NaN): number =>
    // The Beaufort scale's own definition, in m/s.
    wind_speed_unit === "Beaufort"
      ? 0.836 * speed ** 1.5 * 3.6
      : speed * Number(own(KMH_PER, wind_speed_unit));
  const weather = tidy({
    condition,
    outdoorC: convert(Number(given.temperature), temperature_unit, "°C"),
    rainMm: Number(given.precipitation) * Number(own(MM_PER, precipitation_unit)),
    windKmh: inKmh(given.wind_speed),
    gustKmh: inKmh(given.wind_gust_speed),
  });
  return { ...weather, cloudPercent: given.cloud_coverage ?? usualCloud };
}

/** An hour's mean on level ground, from the sun's height and the cloud, by Kasten and Czeplak's formula. */
function sunshine(startMs: number, { latitude, longitude }: Place, cloudPercent = Number.NaN): number {
  const clearWM2 = [10, 30, 50].map((minute) => {
    const { altitude } = getPosition(new Date(startMs + minute * MINUTE_MS), latitude, longitude);
    return Math.max(0, 910 * Math.sin((altitude * Math.PI) / 180) - 30);
  });
  const meanWM2 = clearWM2.reduce((total, value) => total + value) / clearWM2.length;
  return meanWM2 && meanWM2 * (1 - 0.75 * (Math.min(100, cloudPercent) / 100) ** 3.4);
}
