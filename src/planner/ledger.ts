import { setImmediate as letOthersRun } from "node:timers/promises";
import { isoTime } from "../model/clock.js";
import { DAY_MS, HOUR_MS } from "../model/duration.js";
import { type BatteryMode, batteryMode, LEDGER_DAYS } from "../model/energy.js";
import type { History } from "../model/history.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import { flowForKw, type Price } from "./optimiser/battery.js";
import { HISTORY_DAYS } from "./optimiser/scenarios.js";
import {
  byQuarter,
  lengthMs,
  QUARTER_HOURS,
  QUARTER_MS,
  quarterOf,
  quartersIn,
  type Stretch,
} from "./quarters.js";
import { numbersOf, readingsOf, valueAt } from "./readings.js";
import type { EnergySettings, MeterSettings } from "./settings.js";
import type { Market } from "./sources/market.js";

/** History is read this much at a time, so that catching up never stalls the door. */
const BATCH_MS = 6 * HOUR_MS;

/** What happened in one quarter-hour. What was not measured is left out. */
export interface Entry {
  price?: Price;
  loadW?: number;
  pvW?: number;
  /** What the weather service last expected of the panels. */
  forecastW?: number;
  flowW?: number;
  /** In %, at its start and end. */
  soc?: number;
  endSoc?: number;
  plannedSoc?: number;
  /** `auto` only if it was so throughout. */
  mode?: BatteryMode;
}

/** The home's energy by quarter-hour. It is summed up once from the history, which is fine-grained and is thinned. */
export class Ledger {
  private readonly entries: Map<number, Entry>;
  private readonly plannedSocs = new Map<number, number>();
  private untilMs: number;

  constructor(
    private readonly settings: EnergySettings,
    private readonly history: History,
    private readonly keyValues: KeyValueStore<Entry>,
    private readonly market: Pick<Market, "priceAt" | "pvForecastWAt">,
  ) {
    this.entries = new Map(keyValues.entries().map(([start, entry]) => [Date.parse(start), entry]));
    this.untilMs = Math.max(0, ...this.entries.keys()) + QUARTER_MS;
  }

  at(timeMs: number): Entry | undefined {
    return this.entries.get(quarterOf(timeMs));
  }

  /** Notes the charge level that a plan expects at the start of a coming quarter-hour. */
  expect(startMs: number, soc: number): void {
    this.plannedSocs.set(startMs, soc);
  }

  /** Enters the quarter-hours that have ended since the last call, and drops the oldest. */
  async catchUp(nowMs: number): Promise<void> {
    const endMs = quarterOf(nowMs);
    let fromMs = Math.max(this.untilMs, endMs - HISTORY_DAYS * DAY_MS);
    for (; fromMs < endMs; fromMs += BATCH_MS) {
      this.enter({ fromMs, untilMs: Math.min(endMs, fromMs + BATCH_MS) });
      if (fromMs + BATCH_MS < endMs) await letOthersRun();
    }
    this.untilMs = endMs;
    for (const startMs of this.entries.keys()) {
      if (startMs >= endMs - LEDGER_DAYS * DAY_MS) break;
      this.entries.delete(startMs);
      this.keyValues.putLater(isoTime(startMs), undefined);
    }
  }

  private enter(stretch: Stretch): void {
    const { load, pv, grid, battery } = this.settings;
    const [loads, pvs, grids] = [load, pv, grid].map((meter) => meter && this.means(meter, stretch));
    const batteryAt = this.batteryReadings(stretch);
    for (const startMs of quartersIn(stretch)) {
      const measured = batteryAt(startMs);
      // NaN, if either of its parts is unknown.
      const netW = Number(grids?.get(startMs)) - (battery ? Number(measured.flowW) : 0);
      // With no meter on the panels, their surplus is all that is seen of them.
      const pvW = pvs ? pvs.get(startMs) : loads ? 0 : Math.max(0, -netW) || 0;
      const derivedW = netW + Number(pvW);
      const loadW = loads?.get(startMs) ?? (Number.isNaN(derivedW) ? undefined : derivedW);
      const plannedSoc = this.plannedSocs.get(startMs);
      this.plannedSocs.delete(startMs);
      // The month before the first start holds nothing, and a tariff alone is no record of it.
      const beforeRecord = this.entries.size === 0 && lengthMs(stretch) > QUARTER_MS;
      if (beforeRecord && loadW === undefined && measured.soc === undefined) continue;
      const forecastW = pvs && this.market.pvForecastWAt(startMs);
      const entry = { price: this.market.priceAt(startMs), loadW, pvW, forecastW, plannedSoc, ...measured };
      this.entries.set(startMs, entry);
      this.keyValues.putLater(isoTime(startMs), entry);
    }
  }

  private means({ device, property, multiply }: MeterSettings, stretch: Stretch): Map<number, number> {
    const spans = numbersOf(this.history, device, property, stretch);
    return byQuarter(
      spans.map((span) => ({ ...span, value: span.value * multiply })),
      stretch,
    );
  }

  private batteryReadings(stretch: Stretch): (startMs: number) => Entry {
    const { battery } = this.settings;
    if (!battery) return () => ({});
    const { device, capacity_kwh } = battery;
    const flows = this.means({ device, property: "flow_w", multiply: 1 }, stretch);
    const socs = numbersOf(this.history, device, "soc", { ...stretch, untilMs: stretch.untilMs + 1 });
    const modes = readingsOf(this.history, device, "mode", stretch);
    return (startMs) => {
      const [soc, endSoc] = [valueAt(socs, startMs), valueAt(socs, startMs + QUARTER_MS)];
      const during = modes.filter((span) => span.untilMs > startMs && span.fromMs < startMs + QUARTER_MS);
      const mode = batteryMode.safeParse(
        (during.findLast(({ value }) => value !== "auto") ?? during[0])?.value,
      ).data;
      if (flows.has(startMs) || soc === undefined || endSoc === undefined) {
        return { soc, endSoc, mode, flowW: flows.get(startMs) };
      }
      return {
        soc,
        endSoc,
        mode,
        flowW: 1000 * flowForKw(battery, ((endSoc - soc) / 100) * capacity_kwh, QUARTER_HOURS),
      };
    };
  }
}
