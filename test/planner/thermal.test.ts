import fc from "fast-check";
import { expect, test } from "vitest";
import { type Lesson, learn } from "../../src/planner/heat/learn.js";
import { firstModel, holdAt, leakOf, withLateWeather } from "../../src/planner/heat/model.js";
import { storedC } from "../../src/planner/heat/tank-store.js";
import { planZone, type ZoneInput } from "../../src/planner/heat/zone-plan.js";
import { series } from "../../src/planner/numbers.js";
import { ANY_SLOT } from "../../src/planner/pace.js";
import { QUARTER_MS } from "../../src/planner/quarters.js";

const weather = (quarters: number, meanC: number) =>
  withLateWeather(
    series(quarters, (quarter) => ({
      startMs: quarter * QUARTER_MS,
      outdoorC: meanC - 4 * Math.cos((quarter * Math.PI) / 48) + 4 * Math.sin(quarter / 70),
      sunWM2: Math.max(0, -Math.cos((quarter * Math.PI) / 48)) * (300 + 250 * Math.sin(quarter / 110)),
    })),
  );

test.each([
  ["heating", false, 3, [21, 17]],
  ["cooling", true, 31, [22, 26]],
])(
  "a room learns its %s from the weather and its history, from a first model that is far off",
  (_name, cools, meanC, [day, night]) => {
    const first = { ...firstModel("room", cools), fullKw: 2 };
    const real = {
      ...first,
      atFull: 2 * first.atFull,
      toLateOutside: 0.016,
      bySun: 0.5,
      wallsFollow: 0.04,
      offset: cools ? 0.3 : -0.3,
    };
    let warmth = { air: 20, walls: 20 };
    const lessons = weather(14 * 96, meanC).map((at, quarter): Lesson => {
      const [before, setpoint] = [warmth.air, quarter % 96 >= 26 && quarter % 96 < 88 ? day : night];
      const { share, ...after } = holdAt(real, warmth, at, setpoint);
      warmth = after;
      return { ...at, before, after: after.air, share, setpoint };
    });
    const { model, errorC } = learn(lessons, { first, maxLead: 30 });
    expect(model.atFull / Number(model.fullKw) / (real.atFull / 2)).toBeCloseTo(1, 0.5);
    expect(leakOf(model) / leakOf(real)).toBeCloseTo(1, 0.5);
    expect(model.offset).toBeCloseTo(real.offset, 1);
    expect(errorC).toBeLessThan(0.2);
  },
);

const zones = fc.record({
  cools: fc.boolean(),
  air: fc.integer({ min: 12, max: 30 }),
  meanC: fc.integer({ min: -15, max: 35 }),
  below: fc.constantFrom(0, 0.5, 2),
  above: fc.constantFrom(0, 1, 3),
  week: fc.array(fc.constantFrom(16, 17, 20.3, 21, 24, undefined), { minLength: 6, maxLength: 6 }),
  prices: fc.array(fc.integer({ min: -2, max: 6 }), { minLength: 12, maxLength: 12 }),
});

test("whatever the prices, a plan leaves its drift only to get ready for a later slot, and the same input gives the same plan", () => {
  fc.assert(
    fc.property(zones, ({ cools, air, meanC, below, above, week, prices }) => {
      const slots = weather(96, meanC).map((at, slot) => {
        const setpoint = week[Math.floor(slot / 16)];
        return { ...at, setpoint, due: setpoint, freedom: setpoint ? ("week" as const) : ("none" as const) };
      });
      const zone: ZoneInput = {
        ...{
          id: "room",
          model: { ...firstModel("room", cools), fullKw: 2 },
          warmth: { air, walls: air },
          slots,
        },
        ...{
          drift: { below, above },
          maxLead: cools ? Infinity : 1.2,
          allowed: { low: 5, high: 26 },
          step: 0.5,
        },
        ...{ pace: ANY_SLOT, present: week[0], wear: 0 },
      };
      const costOf = (slot: number, kw: number) => kw * Number(prices[Math.floor(slot / 8)]);
      const plan = planZone(zone, costOf);
      for (const [slot, { setpoint, kw }] of plan.entries()) {
        const plain = slots[slot]?.setpoint;
        if (plain === undefined) {
          expect([setpoint, kw]).toEqual([undefined, 0]);
          continue;
        }
        const later = slots.slice(slot).flatMap((one) => one.setpoint ?? []);
        expect(setpoint).toBeGreaterThanOrEqual(Math.min(plain - below, ...(cools ? later : [])));
        expect(setpoint).toBeLessThanOrEqual(Math.min(26, Math.max(plain + above, ...(cools ? [] : later))));
      }
      expect(planZone(zone, costOf)).toEqual(plan);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("a tank is not taken to be full because its top is hot", () => {
  const model = firstModel("water_heater", false);
  const after = (...quarters: object[]) =>
    storedC(
      model,
      [{ setpoint: 50, endC: 50 }, ...quarters].map((draw, at) => ({ ...draw, startMs: at * QUARTER_MS })),
      60,
    );
  const raised = { setpoint: 60, endC: 60, kw: 3, planned: true };
  expect(after(raised)).toBeLessThan(54);
  expect(after(...Array(5).fill(raised), { setpoint: 50, endC: 60, kw: 0 })).toBeGreaterThan(59);
  expect(after(...Array(5).fill(raised), { setpoint: 50, endC: 60, kw: 3 })).toBe(50);
});
