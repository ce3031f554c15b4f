import { readRecord } from "../../src/planner/backtest/record.js";
import { Sheet } from "../../src/planner/backtest/sheet.js";
import type { Battery } from "../../src/planner/optimiser/battery.js";

export const BATTERY: Battery = {
  capacityKwh: 10,
  floorKwh: 0,
  maxChargeKw: 5,
  maxDischargeKw: 5,
  efficiency: 0.95,
  wearPerKwh: 0,
};

export const HEADER = "start,import_price,export_price,load_kw,pv_kw";

/** A made-up home with changing weather and prices, as the lines of a CSV. The same seed gives the same home. */
export function madeUpLines({ days = 10, seed = 1, minutesOn = (_day: number) => 60 } = {}) {
  let state = seed;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const lines = [];
  for (let day = 0; day < days; day++) {
    const [sky, peak] = [random(), 0.3 + 0.3 * random()];
    for (let minute = 0; minute < 1440; minute += minutesOn(day)) {
      const hour = minute / 60;
      const start = `${new Date(Date.UTC(2027, 0, 5 + day, 0, minute)).toISOString().slice(0, 16)}:00+01:00`;
      const price = (hour < 5 ? 0.15 : hour >= 17 && hour < 21 ? peak : 0.28) + 0.02 * random();
      const pv = Math.max(0, 3 * sky * Math.sin(((hour - 7) / 10) * Math.PI)) * Number(hour > 7 && hour < 17);
      lines.push([start, price.toFixed(4), "0.08", (0.3 + random()).toFixed(3), pv.toFixed(3)].join());
    }
  }
  return lines;
}

export function csvOf(lines: string[]) {
  return [HEADER, ...lines, ""].join("\n");
}

export function readRows(file: Buffer | string, timeZone?: string) {
  return readRecord(new Sheet(file), { timeZone }).rows;
}
