import type { HomeView } from "../model/device.js";
import { HOUR_MS } from "../model/duration.js";
import { type History, readingsOf } from "../model/history.js";
import { convert } from "../model/units.js";
import { hourOf } from "../model/weather.js";
import type { StoredHour } from "./archive.js";
import { tidy } from "./hours.js";

/** The home's own outdoor thermometer. */
export class Thermometer {
  constructor(
    readonly device: string,
    private readonly property: string,
    private readonly context: { home: HomeView; history: History },
  ) {}

  now(): number | undefined {
    const device = this.context.home.device(this.device);
    return device?.available ? this.celsius(device.state[this.property]) : undefined;
  }

  /** The means of the whole hours in a stretch. One with readings for less than half of it is left out. */
  hours(fromMs: number, untilMs: number): StoredHour[] {
    const sums = new Map<number, { degreeMs: number; coveredMs: number }>();
    for (const span of readingsOf(this.context.history, this.device, this.property, { fromMs, untilMs })) {
      const degrees = this.celsius(span.value);
      if (degrees === undefined) continue;
      for (let startMs = hourOf(span.fromMs); startMs < span.untilMs; startMs += HOUR_MS) {
        const lengthMs = Math.min(span.untilMs, startMs + HOUR_MS) - Math.max(span.fromMs, startMs);
        const { degreeMs = 0, coveredMs = 0 } = sums.get(startMs) ?? {};
        sums.set(startMs, { degreeMs: degreeMs + degrees * lengthMs, coveredMs: coveredMs + lengthMs });
      }
    }
    return [...sums]
      .filter(([, { coveredMs }]) => coveredMs >= HOUR_MS / 2)
      .map(([startMs, { degreeMs, coveredMs }]) => ({
        startMs,
        measuredC: tidy({ outdoorC: degreeMs / coveredMs }).outdoorC,
      }));
  }

  private celsius(value: unknown): number | undefined {
    const unit = this.context.home.device(this.device)?.properties[this.property]?.unit ?? "°C";
    return typeof value === "number" ? tidy({ outdoorC: convert(value, unit, "°C") }).outdoorC : undefined;
  }
}
