import type { ZoneSettings } from "../model/climate.js";
import { HOUR_MS, MINUTE_MS } from "../model/duration.js";
import { type ClimateContext, readNumber } from "./context.js";
import type { Memory } from "./memory.js";

/** A plug that heats for this long moves any working sensor to report. */
const LONGEST_SILENCE_MS = { room: 2 * HOUR_MS, water_heater: 45 * MINUTE_MS };

export interface SensorMemory {
  /** When the plugs' run began, in steady time. It is kept for as long as the sensor then stays silent. */
  heatedSinceMs?: number;
}

/** A zone's thermometer. One with a flat battery keeps its last reading, by which a plug would heat all day. */
export class ZoneSensor {
  constructor(
    private readonly settings: ZoneSettings,
    private readonly context: ClimateContext,
    private readonly memory: Pick<Memory<SensorMemory>, "value" | "update">,
  ) {}

  get reading(): number | undefined {
    return this.isSilent ? undefined : readNumber(this.context.home, this.settings.sensor, "temperature");
  }

  noteHeating(isOn: boolean): void {
    const { heatedSinceMs = this.context.steady.now() } = this.memory.value;
    this.memory.update({ heatedSinceMs: isOn || this.isSilent ? heatedSinceMs : undefined });
  }

  private get isSilent(): boolean {
    const { home, steady } = this.context;
    const { sensor = "", kind } = this.settings;
    const { heatedSinceMs = Infinity } = this.memory.value;
    const sinceMs = Math.max(heatedSinceMs, home.measuredAtMs(sensor, "temperature") ?? Infinity);
    return steady.now() - sinceMs >= LONGEST_SILENCE_MS[kind];
  }
}
