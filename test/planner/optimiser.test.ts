import { expect, test } from "vitest";
import { series } from "../../src/planner/numbers.js";
import { AUTO } from "../../src/planner/optimiser/battery.js";
import { makePlan, nextCommand, type PlanInput } from "../../src/planner/optimiser/plan.js";
import { solveInWorker } from "../../src/wiring/solver.js";
import { BATTERY } from "./records.js";

const hourly = <Item>(hours: number, at: (hour: number) => Item) => series(hours, (index) => at(index % 24));
const cheapNights = hourly(48, (hour) => ({ import: hour < 5 ? 0.1 : 0.4, export: 0.05 }));
const sunny = {
  slotHours: 1,
  loadKw: hourly(168, () => 0.3),
  pvKw: hourly(168, (hour) => (hour >= 8 && hour < 17 ? 4 : 0)),
};

/** Midnight in a home with a steady load and no sun. */
function input(change: Partial<PlanInput> = {}): PlanInput {
  const past = { slotHours: 1, loadKw: hourly(168, () => 1), pvKw: hourly(168, () => 0) };
  return {
    past,
    pastPrices: [],
    prices: cheapNights,
    battery: BATTERY,
    storedKwh: 1,
    previous: AUTO,
    ...change,
  };
}

const modesOf = (change: Partial<PlanInput>) =>
  new Set(
    makePlan(input(change))
      .slots.slice(0, 24)
      .map(({ command }) => command.mode),
  );

test("it fills the battery in a cheap night, and leaves the day to auto", () => {
  const { slots } = makePlan(input());
  expect(slots[5].storedKwh).toBeCloseTo(10, 1);
  expect(slots.slice(5, 24).every(({ command }) => command.mode === "auto")).toBe(true);
  expect(slots[0].command).toEqual(nextCommand(input()));
});

test("a flat price, or wear above the spread, leaves the battery in auto", () => {
  expect(modesOf({ prices: hourly(48, () => ({ import: 0.3, export: 0.05 })) })).toEqual(new Set(["auto"]));
  expect(modesOf({ battery: { ...BATTERY, wearPerKwh: 0.3 } })).not.toContain("charge");
});

test("missing prices are unknown, never free", () => {
  expect(modesOf({ prices: hourly(6, () => ({ import: 0.3, export: 0.05 })) })).toEqual(new Set(["auto"]));
  expect(() => makePlan(input({ prices: [] }))).toThrow("No price is known");
});

test("when export costs money from 13:00 in strong sun, room is left for those slots", () => {
  const prices = hourly(48, (hour) => ({ import: 0.25, export: hour >= 13 && hour < 16 ? -0.083 : 0.06 }));
  const { slots } = makePlan(input({ past: sunny, prices, storedKwh: 5 }));
  expect(slots[13].storedKwh).toBeLessThan(1);
  expect(slots[16].storedKwh).toBeGreaterThan(9.5);
});

test("from under the reserve it plans from the true level, and goes no lower", () => {
  const { slots } = makePlan(input({ battery: { ...BATTERY, floorKwh: 1.5 }, storedKwh: 1.4 }));
  expect(slots[0].storedKwh).toBe(1.4);
  expect(Math.min(...slots.map(({ storedKwh }) => storedKwh))).toBe(1.4);
  expect(slots.at(-1)?.storedKwh).toBeGreaterThan(1.499);
});

test("a forced charge fits under the grid limit, and a mode that is not allowed is not used", () => {
  const powers = makePlan(input({ maxImportKw: 3 })).slots.map(({ command }) => command.powerKw);
  expect(Math.max(...powers)).toBeCloseTo(2);
  expect(modesOf({ allowed: { chargeKw: 0, dischargeKw: 0, leastKw: 0, hold: true } })).toEqual(
    new Set(["auto", "hold"]),
  );
});

test("a target is met and priced, and an impossible one still gives a plan", () => {
  const { slots, target } = makePlan(input({ target: { slot: 23, kwh: 8 } }));
  expect(slots[23].storedKwh).toBeGreaterThan(7.95);
  expect(target?.extraCost).toBeGreaterThan(1.5);
  expect(makePlan(input({ target: { slot: 5, kwh: 8 } })).target?.extraCost).toBeCloseTo(0, 1);
  expect(makePlan(input({ target: { slot: 1, kwh: 10 } })).slots[0].command).toEqual({
    mode: "charge",
    powerKw: 5,
  });
});

test("a forecast of sun after a dull week spares most of the night's charge", () => {
  const past = { ...sunny, pvKw: hourly(168, () => 0) };
  const morningKwh = (pvForecastKw: number[]) => makePlan(input({ past, pvForecastKw })).slots[5].storedKwh;
  expect(morningKwh(sunny.pvKw)).toBeLessThan(morningKwh([]) / 2);
});

test("the worker thread gives the same plan for the same input, and reports a failure", async () => {
  const { signal } = new AbortController();
  const solve = (plan: PlanInput) =>
    solveInWorker({ site: plan, battery: plan, zones: [], plugsKw: [], buffered: [] }, signal);
  expect((await solve(input())).battery).toEqual(makePlan(input()));
  await expect(solve(input({ prices: [] }))).rejects.toThrow("No price is known");
});
