import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { backtest } from "../../src/planner/backtest/backtest.js";
import { optimalBill } from "../../src/planner/backtest/optimum.js";
import type { Row } from "../../src/planner/backtest/row.js";
import { formatTable } from "../../src/planner/backtest/table.js";
import { hearthgate } from "../support/process.js";
import { BATTERY, csvOf, madeUpLines, readRows } from "./records.js";

const run = (rows: Row[]) => backtest(rows, { battery: BATTERY, startKwh: 5 });
const rows = readRows(csvOf(madeUpLines()));
const result = run(rows);

test("the bill is what the printed commands cost, and lies between auto and the optimum", () => {
  const scored = rows.slice(7 * 24);
  let [stored, bill] = [5, 0];
  for (const [index, { loadKw, pvKw, price }] of scored.entries()) {
    const { mode, power_w } = result.commands[index];
    const wanted = { auto: pvKw - loadKw, hold: 0, charge: power_w / 1000, discharge: -power_w / 1000 }[mode];
    const flow = Math.max(-5, -stored * 0.95, Math.min(5, (10 - stored) / 0.95, wanted));
    stored += flow > 0 ? flow * 0.95 : flow / 0.95;
    const grid = loadKw - pvKw + flow;
    bill += grid * (grid > 0 ? price.import : price.export);
  }
  const worth =
    (0.95 * scored.reduce((total, { price }) => total + (price.import + price.export) / 2, 0)) /
    scored.length;
  expect(result.bill).toBeCloseTo(bill - (stored - 5) * worth, 6);
  expect(result.bill).toBeGreaterThan(result.optimum);
  expect(result.bill).toBeLessThan(result.self_consumption);
});

test.each([2, 12, 13, 26])(
  "garbling all that is hidden in scored hour %i changes no command until then",
  (hour) => {
    const now = 7 * 24 + hour;
    const pricesEnd = (Math.floor(now / 24) + (now % 24 >= 13 ? 2 : 1)) * 24;
    const garbled = rows.slice(0, pricesEnd + 3).map((row, index) => ({
      ...row,
      ...(index >= now && { loadKw: (index * 7) % 11, pvKw: (index * 5) % 13 }),
      ...(index >= pricesEnd && { price: { import: index % 2 ? -9 : 40, export: index % 3 ? -20 : 30 } }),
    }));
    const { commands } = run(garbled);
    expect(commands.slice(0, hour + 1)).toEqual(result.commands.slice(0, hour + 1));
    expect(commands).not.toEqual(result.commands.slice(0, commands.length));
  },
);

test("a file that goes from hours to quarter-hours and back gets one command for each row", () => {
  const mixed = readRows(csvOf(madeUpLines({ days: 9, minutesOn: (day) => (day === 7 ? 15 : 60) })));
  const { commands, bill, self_consumption } = run(mixed);
  expect(commands).toHaveLength(96 + 24);
  expect(bill).toBeLessThan(self_consumption);
});

test("a file with only a week is refused", () => {
  expect(() => run(rows.slice(0, 7 * 24))).toThrow("covers 7 dates");
});

test("the table calls a loss a loss", () => {
  expect(formatTable({ ...result, bill: result.self_consumption + 1.5 })).toContain("lost 1.50 against auto");
  expect(formatTable(result)).toMatch(/won \d+ %/);
});

test("the optimum equals a search of every whole-kWh path, whatever the signs of the prices", () => {
  const battery = { ...BATTERY, capacityKwh: 4, maxChargeKw: 2, maxDischargeKw: 2, efficiency: 1 };
  const whole = (min: number, max: number) => fc.integer({ min, max });
  const slot = fc.record({
    loadKw: whole(0, 3),
    pvKw: whole(0, 3),
    price: fc.record({ import: whole(-5, 9), export: whole(-5, 9) }),
  });
  fc.assert(
    fc.property(fc.array(slot, { minLength: 1, maxLength: 6 }), (slots) => {
      const search = (index: number, stored: number): number => {
        if (stored < 0 || stored > 4) return Infinity;
        if (index === slots.length) return -(stored - 2) * 3;
        const { loadKw, pvKw, price } = slots[index];
        const costs = [-2, -1, 0, 1, 2].map((flow) => {
          const grid = loadKw - pvKw + flow;
          return grid * (grid > 0 ? price.import : price.export) + search(index + 1, stored + flow);
        });
        return Math.min(...costs);
      };
      const record = slots.map((values) => ({ ...rows[0], ...values }));
      expect(optimalBill(record, battery, 2, 3)).toBeCloseTo(search(0, 2), 6);
    }),
  );
});

const samples = process.env.HEARTHGATE_SAMPLES;

describe.skipIf(!samples)("on the measured homes in HEARTHGATE_SAMPLES", () => {
  test("the reference bills match, and the planner wins its share calmly", { timeout: 180_000 }, async () => {
    const pathOf = (name: string) => join(String(samples), "energy", name);
    const { scenarios } = JSON.parse(readFileSync(pathOf("reference.json"), "utf8"));
    let [won, possible] = [0, 0];
    for (const name of Object.keys(scenarios)) {
      const { stdout } = await hearthgate(["plan", "backtest", pathOf(name), "--json"], {}, 120_000);
      const home = JSON.parse(stdout);
      for (const key of ["no_battery", "self_consumption", "optimum"] as const) {
        expect(home[key]).toBeCloseTo(scenarios[name][key], 3);
      }
      expect(home.bill).toBeLessThan(home.self_consumption);
      expect(home.mode_changes_per_day).toBeLessThanOrEqual(5);
      won += home.self_consumption - home.bill;
      possible += home.self_consumption - home.optimum;
    }
    expect(won / possible).toBeGreaterThan(0.62);
  });
});
