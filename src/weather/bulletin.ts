import { type Cancel, type Clock, isoTime } from "../model/clock.js";
import { HOUR_MS } from "../model/duration.js";
import type { WeatherFacts, WeatherFactsView, WeatherReport } from "../model/weather-facts.js";
import { FORECAST_DAYS } from "./hours.js";
import { STEP_MS, type Station } from "./station.js";
import { momentOf, Summary } from "./summary.js";

export interface BulletinContext {
  clock: Clock;
  timeZone: string;
  credit?: string;
}

/** What rules, agents and the API are told. Rules ask at every evaluation, so the facts are kept. */
export class Bulletin implements WeatherFactsView {
  private readonly listeners = new Set<() => void>();
  private present?: { step: number; facts: WeatherFacts };
  private announced?: string;

  constructor(
    private readonly station: Station,
    private readonly context: BulletinContext,
  ) {}

  facts(): WeatherFacts {
    // A rule for midnight may run just before the station's own timer.
    const step = Math.floor(this.context.clock.now() / STEP_MS);
    if (this.present?.step !== step) this.present = { step, facts: this.summary().facts() };
    return this.present.facts;
  }

  onChange(listener: () => void): Cancel {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Works the facts out again, and tells the listeners if they differ. */
  refresh(): void {
    this.present = undefined;
    const text = JSON.stringify(this.facts());
    if (text === this.announced) return;
    this.announced = text;
    for (const listener of this.listeners) listener();
  }

  report(): WeatherReport {
    const { station, context } = this;
    const summary = this.summary();
    const hasForecast = station.forecast().length > 1;
    const firstMs = Math.ceil(summary.today.epochMilliseconds / HOUR_MS) * HOUR_MS;
    const starts = Array.from({ length: (FORECAST_DAYS + 1) * 24 }, (_, index) => firstMs + index * HOUR_MS);
    const days = Array.from({ length: FORECAST_DAYS }, (_, days) => ({
      date: summary.today.toPlainDate().add({ days }).toString(),
      ...summary.day(days),
    }));
    return {
      status: hasForecast ? "forecast" : "no_forecast",
      detail: station.fault && `The source of weather gave nothing: ${station.fault}.`,
      received_at: station.receivedAtMs === undefined ? undefined : isoTime(station.receivedAtMs),
      facts: this.facts(),
      days: days.filter(({ high }) => high !== undefined),
      hours: starts
        .flatMap((startMs) => station.hour(startMs) ?? [])
        .map((hour) => ({ start: isoTime(hour.startMs), ...momentOf(hour) })),
      credits: context.credit ? [context.credit] : [],
    };
  }

  private summary(): Summary {
    return new Summary(this.station, this.context.clock.now(), this.context.timeZone);
  }
}
