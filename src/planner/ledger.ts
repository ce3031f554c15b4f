import { DAY_MS } from "../model/duration.js";
import { type BatteryMode, batteryMode, LEDGER_DAYS } from "../model/energy.js";
import { type History, readingsOf } from "../model/history.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import { flowForKw, type Price } from "./optimiser/battery.js";
import { QuarterBook } from "./quarter-book.js";
import { lengthMs, QUARTER_HOURS, QUARTER_MS, quartersIn, type Stretch } from "./quarters.js";
import { meansOf, numbersOf, valueAt } from "./readings.js";
import type { EnergySettings } from "./settings.js";
import type { Market } from "./sources/market.js";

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
  /** What the rooms and tanks drew, and by their models how much more they would have drawn with no plan. */
  zonesW?: number;
  shiftedW?: number;
}

/** The home's energy by quarter-hour. */
export class Ledger {
  private readonly book: QuarterBook<Entry>;
  private readonly plannedSocs = new Map<number, number>();

  constructor(
    private readonly settings: EnergySettings,
    private readonly history: History,
    keyValues: KeyValueStore<Entry>,
    private readonly market: Pick<Market, "priceAt" | "pvForecastWAt">,
    private readonly zonesAt: (startMs: number) => Pick<Entry, "zonesW" | "shiftedW">,
  ) {
    this.book = new QuarterBook(keyValues, LEDGER_DAYS * DAY_MS);
  }

  at(timeMs: number): Entry | undefined {
    return this.book.at(timeMs);
  }

  /** Notes the charge level that a plan expects at the start of a coming quarter-hour. */
  expect(startMs: number, soc: number): void {
    this.plannedSocs.set(startMs, soc);
  }

  catchUp(nowMs: number): Promise<void> {
    return this.book.catchUp(nowMs, (stretch) => this.enter(stretch));
  }

  private enter(stretch: Stretch): void {
    const { load, pv, grid, battery } = this.settings;
    const [loads, pvs, grids] = [load, pv, grid].map(
      (meter) => meter && meansOf(this.history, meter, stretch),
    );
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
      const beforeRecord = this.book.isEmpty && lengthMs(stretch) > QUARTER_MS;
      if (beforeRecord && loadW === undefined && measured.soc === undefined) continue;
      const forecastW = pvs && this.market.pvForecastWAt(startMs);
      const entry = { price: this.market.priceAt(startMs), loadW, pvW, forecastW, plannedSoc, ...measured };
      this.book.put(startMs, { ...entry, ...this.zonesAt(startMs) });
    }
  }

  private batteryReadings(stretch: Stretch): (startMs: number) => Entry {
    const { battery } = this.settings;
    if (!battery) return () => ({});
    const { device, capacity_kwh } = battery;
    const flows = meansOf(this.history, { device, property: "flow_w", multiply: 1 }, stretch);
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
