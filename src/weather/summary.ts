import type { Temporal } from "temporal-polyfill";
import { HOUR_MS } from "../model/duration.js";
import { inZone } from "../model/local-time.js";
import { roundToStep } from "../model/rounding.js";
import type { Weather } from "../model/weather.js";
import { hourOf } from "../model/weather.js";
import type { WeatherDay, WeatherFacts, WeatherMoment } from "../model/weather-facts.js";
import type { Station } from "./station.js";

const EVENING_HOUR = 18;
/** In winter the coldest hour is this late. */
const MORNING_HOUR = 9;
/** Until this hour, tonight is the night that is under way. */
const WAKING_HOUR = 6;
/** A figure for a stretch with no hour ahead needs this share of its hours. */
const ENOUGH_SHARE = 0.75;

type Figure = Exclude<keyof Weather, "condition">;
type Reduce = (values: number[]) => number;

const highest: Reduce = (values) => Math.max(...values);
const lowest: Reduce = (values) => Math.min(...values);
const total: Reduce = (values) => values.reduce((sum, value) => sum + value);
const mean: Reduce = (values) => total(values) / values.length;

function known<Facts extends object>(facts: Facts): Facts {
  return Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined)) as Facts;
}

export function momentOf({ outdoorC, sunWM2, rainMm, windKmh, gustKmh, condition }: Weather): WeatherMoment {
  return known({
    temperature: outdoorC,
    sun_w_m2: sunWM2,
    rain_mm: rainMm,
    wind_kmh: windKmh,
    gust_kmh: gustKmh,
    condition,
  });
}

/** The figures of days and nights, as they stand at one time. */
export class Summary {
  readonly today: Temporal.ZonedDateTime;

  constructor(
    private readonly station: Pick<Station, "now" | "hour">,
    private readonly nowMs: number,
    private readonly timeZone: string,
  ) {
    this.today = inZone(nowMs, timeZone).startOfDay();
  }

  day(daysAhead: number): WeatherDay {
    const over = this.stretch(this.midnight(daysAhead), this.midnight(daysAhead + 1));
    return known({
      high: over("outdoorC", highest),
      low: over("outdoorC", lowest),
      sun_kwh_m2: over("sunWM2", (values) => total(values) / 1000),
      rain_mm: over("rainMm", total),
      gust_kmh: over("gustKmh", highest),
    });
  }

  facts(): WeatherFacts {
    const named = (name: string, day: WeatherDay): WeatherFacts =>
      Object.fromEntries(Object.entries(day).map(([key, value]) => [`${name}_${key}`, value]));
    const hourMs = hourOf(this.nowMs);
    const evening = this.today
      .subtract({ days: inZone(this.nowMs, this.timeZone).hour < WAKING_HOUR ? 1 : 0 })
      .with({ hour: EVENING_HOUR });
    const morning = evening.add({ days: 1 }).with({ hour: MORNING_HOUR });
    const soon = this.stretch(hourMs, this.nowMs + 3 * HOUR_MS);
    const lately = this.stretch(hourMs - 24 * HOUR_MS, hourMs);
    return known({
      ...momentOf(this.station.now()),
      ...named("today", this.day(0)),
      ...named("tomorrow", this.day(1)),
      tonight_low: this.stretch(evening.epochMilliseconds, morning.epochMilliseconds)("outdoorC", lowest),
      next_3h_rain_mm: soon("rainMm", total),
      next_3h_gust_kmh: soon("gustKmh", highest),
      past_24h_mean: lately("outdoorC", mean),
      past_24h_rain_mm: lately("rainMm", total),
    });
  }

  private midnight(daysAhead: number): number {
    return this.today.add({ days: daysAhead }).startOfDay().epochMilliseconds;
  }

  /** A figure is unknown if an hour ahead is, since that hour could be the coldest. Hours behind may be missing. */
  private stretch(fromMs: number, untilMs: number): (figure: Figure, reduce: Reduce) => number | undefined {
    const firstMs = Math.ceil(fromMs / HOUR_MS) * HOUR_MS;
    const starts = Array.from(
      { length: Math.ceil((untilMs - firstMs) / HOUR_MS) },
      (_, index) => firstMs + index * HOUR_MS,
    );
    const hours = starts.map((startMs) => ({ startMs, ...this.station.hour(startMs) }));
    const ahead = hours.filter(({ startMs }) => startMs > this.nowMs);
    return (figure, reduce) => {
      const values = hours.flatMap((hour) => hour[figure] ?? []);
      const isKnown =
        ahead.length > 0
          ? ahead.every((hour) => hour[figure] !== undefined)
          : values.length >= ENOUGH_SHARE * hours.length;
      return isKnown ? roundToStep(reduce(values), 0.1) : undefined;
    };
  }
}
