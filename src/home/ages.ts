import type { Device, DeviceSettings } from "../model/device.js";
import { HOUR_MS } from "../model/duration.js";
import { own } from "../model/json.js";
import { KINDS, type State } from "../model/kinds.js";
import { ourUnit } from "../model/units.js";
import { MAX_PROPERTIES, unitOf } from "./reports.js";

/** A day and a little, so that a daily report is enough. */
const DEFAULT_MAX_AGE_MS = 25 * HOUR_MS;
/** What is stored may lag by this share of the age. A busy meter then costs one write an hour. */
const STORED_LAG_SHARE = 1 / 25;
/** Names that a sensor has stopped using are remembered too, up to here. */
const MAX_MEASUREMENTS = 2 * MAX_PROPERTIES;
/** What a device says of its own cell and radio, and its counters. Many report these only when they change. */
const RESTING_NAME = /batt|voltage|linkquality|rssi|energy|total|count/i;

/** A read-only number, or a flag that its kind says is measured, as it was last believed. This is stored. */
export interface Measurement {
  value: number | boolean;
  /** When it was last reported afresh, or first seen, in steady time. */
  atMs: number;
  /** A person has heard that it is too old. */
  told?: boolean;
}

export type Measurements = Record<string, Measurement>;

/** A device that may be silent for longer than the default keeps its measurements for as long. */
export function maxAgeOf(settings: DeviceSettings | undefined): number {
  if (!settings || settings.max_age === "never") return Infinity;
  return settings.max_age ?? Math.max(DEFAULT_MAX_AGE_MS, settings.stale_after ?? 0);
}

function isMeasurement({ kind }: Device, name: string, value: unknown): value is Measurement["value"] {
  return (
    typeof value === "number" ||
    (typeof value === "boolean" && (KINDS[kind].measuredFlags?.includes(name) ?? false))
  );
}

/** Whether it is normal for this measurement to go unreported. */
function rests(device: Device, name: string, value: Measurement["value"]): boolean {
  if (typeof value === "boolean") return !value;
  const unit = ourUnit(unitOf(name, own(device.properties, name)) ?? "");
  if (unit === "°C" || name.endsWith("soc")) return false;
  const isOff = KINDS[device.kind].readingsRest?.(device.state);
  return value === 0 || isOff || unit === "kWh" || (unit !== "W" && RESTING_NAME.test(name));
}

/** How old each of one device's measurements is. It is told the time, and does no I/O. */
export class Ages {
  private readonly measurements: Map<string, Measurement>;
  /** Each one's `atMs` as it was last handed over for storing. */
  private readonly storedAtMs = new Map<string, number>();
  /** How soon it should be stored. A first sight must outlive a crash, or each start would be another. */
  unsaved: "now" | "soon" | undefined;

  constructor(
    readonly maxAgeMs: number,
    stored: Measurements,
    nowMs: number,
  ) {
    const entries = Object.entries(stored);
    this.measurements = new Map(
      entries.map(([name, one]) => [name, { ...one, atMs: Math.min(one.atMs, nowMs) }]),
    );
    for (const [name, { atMs }] of entries) this.storedAtMs.set(name, atMs);
  }

  get canAge(): boolean {
    return this.maxAgeMs < Infinity && this.measurements.size > 0;
  }

  readonly lastNumber = (name: string): number | undefined => {
    const value = this.measurements.get(name)?.value;
    return typeof value === "number" ? value : undefined;
  };

  atMs(name: string): number | undefined {
    return this.canAge ? this.measurements.get(name)?.atMs : undefined;
  }

  /** Takes up the state that the last run left, which is stored more often than the ages are. */
  resume(device: Device, nowMs: number): void {
    for (const [name, measurement] of this.measurements) {
      const value = own(device.state, name);
      if (isMeasurement(device, name, value)) measurement.value = value;
    }
    this.take(device, device.state, true, nowMs);
  }

  /** Notes a report's measurements. Gives the names of those that are only an old value over again. */
  take(device: Device, values: State, retained: boolean, nowMs: number): string[] {
    const tooOld: string[] = [];
    for (const name in values) {
      const value = values[name];
      const known = this.measurements.get(name);
      if (!isMeasurement(device, name, value)) {
        if (known) this.drop(name);
      } else if (!known) {
        if (!own(device.properties, name)?.writable) this.add(name, { value, atMs: nowMs });
      } else if (retained && value === known.value) {
        if (this.isTooOld(known, nowMs)) tooOld.push(name);
      } else {
        const lagMs = nowMs - (this.storedAtMs.get(name) ?? 0);
        if (known.told || lagMs > Math.min(this.maxAgeMs, DEFAULT_MAX_AGE_MS) * STORED_LAG_SHARE)
          this.unsaved ??= "soon";
        known.value = value;
        known.atMs = nowMs;
        known.told = undefined;
      }
    }
    return tooOld;
  }

  tooOld(nowMs: number): string[] {
    return [...this.measurements].flatMap(([name, one]) => (this.isTooOld(one, nowMs) ? name : []));
  }

  /** How long until the next one is too old. */
  nextInMs(nowMs: number): number {
    const waitsMs = [...this.measurements.values()].map(({ atMs }) => atMs + this.maxAgeMs - nowMs);
    return Math.min(...waitsMs.filter((waitMs) => waitMs > 0));
  }

  /** Those that are too old and that a person has yet to hear of. The ones about to follow count as told with them. */
  takeNews(device: Device, nowMs: number): string[] {
    const untold = [...this.measurements].filter(
      ([name, { told, value }]) => !told && !rests(device, name, value),
    );
    const news = untold.flatMap(([name, one]) => (this.isTooOld(one, nowMs) ? name : []));
    if (news.length === 0) return news;
    for (const [, one] of untold) if (nowMs - one.atMs > this.maxAgeMs / 2) one.told = true;
    this.unsaved = "now";
    return news;
  }

  /** What to store. */
  snapshot(): Measurements {
    this.unsaved = undefined;
    for (const [name, { atMs }] of this.measurements) this.storedAtMs.set(name, atMs);
    return structuredClone(Object.fromEntries(this.measurements));
  }

  private isTooOld({ atMs }: Measurement, nowMs: number): boolean {
    return nowMs - atMs >= this.maxAgeMs;
  }

  private add(name: string, measurement: Measurement): void {
    if (this.measurements.size >= MAX_MEASUREMENTS) {
      const [oldest] = [...this.measurements].reduce((a, b) => (b[1].atMs < a[1].atMs ? b : a));
      this.drop(oldest);
    }
    this.measurements.set(name, measurement);
    this.unsaved = "now";
  }

  private drop(name: string): void {
    this.measurements.delete(name);
    this.storedAtMs.delete(name);
    this.unsaved ??= "soon";
  }
}
