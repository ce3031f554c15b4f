import { expect, test } from "vitest";
import { firstModel, indoors, withLateWeather } from "../../src/planner/heat/model.js";
import { Twin } from "../../src/planner/heat/twin.js";
import { planZone, type ZoneInput } from "../../src/planner/heat/zone-plan.js";
import { series, sum } from "../../src/planner/numbers.js";
import { ANY_SLOT } from "../../src/planner/pace.js";
import { QUARTER_MS } from "../../src/planner/quarters.js";

const MORNING = 40;
const onePrice = (_slot: number, kw: number) => kw;

function room(changes: Partial<ZoneInput> = {}): ZoneInput {
  const weather = series(64, (slot) => ({ startMs: slot * QUARTER_MS, outdoorC: 5, sunWM2: 0 }));
  return {
    ...{ id: "room", model: { ...firstModel("room", false), fullKw: 2 }, warmth: { air: 17, walls: 18 } },
    slots: withLateWeather(weather).map((at, slot) => {
      const setpoint = slot < MORNING ? 17 : 21;
      return { ...at, setpoint, due: setpoint, freedom: "week" };
    }),
    ...{ drift: {}, maxLead: 1.4, allowed: { low: 5, high: 75 }, step: 0.5 },
    ...{ pace: ANY_SLOT, present: 17, wear: 0 },
    ...changes,
  };
}

test("a room that may drift far is still warm on time, unless power is dear then", () => {
  const zone = room({ drift: { below: 3 }, maxLead: 5 });
  const dearMorning = (slot: number, kw: number) => (slot < MORNING - 16 ? kw : 3 * kw);
  expect(planZone(zone, onePrice)[MORNING - 1]?.airC).toBeGreaterThan(20.4);
  expect(planZone(zone, dearMorning)[MORNING - 1]?.airC).toBeLessThan(20);
});

test("the warm-up of a room that may not drift keeps under the import limit too", () => {
  const isTaken = (slot: number) => slot >= MORNING - 8 && slot < MORNING - 4;
  const drawn = (plan: { kw: number }[]) => sum(plan.filter((_, slot) => isTaken(slot)).map(({ kw }) => kw));
  expect(drawn(planZone(room(), onePrice))).toBeGreaterThan(4);
  expect(drawn(planZone(room(), onePrice, (slot) => (isTaken(slot) ? 0 : 10)))).toBe(0);
});

test("after a holiday a tank is heated once, by steps in its reach, and shortly before the return", () => {
  const RETURN = 96;
  const plan = planZone(
    room({
      ...{ model: { ...firstModel("water_heater", false), byHour: [] }, warmth: { air: 32, walls: 32 } },
      ...{ maxLead: 12, step: undefined, present: 10 },
      slots: series(112, (slot) => ({
        ...indoors(slot * QUARTER_MS),
        ...(slot < RETURN
          ? { setpoint: 10, freedom: "warm_up" }
          : { setpoint: 50, due: 50, freedom: "week" }),
      })),
    }),
    onePrice,
  );
  const setpoints = plan.map(({ setpoint }) => Number(setpoint));
  expect(setpoints).toEqual(setpoints.toSorted((a, b) => a - b));
  expect(setpoints[RETURN - 16]).toBe(10);
  expect(plan[RETURN - 1]?.airC).toBeGreaterThan(49);
  expect(Math.max(...plan.map(({ airC }, slot) => Number(setpoints[slot + 1] ?? 0) - airC))).toBeLessThan(
    12.1,
  );
});

test("a new model with heavier walls gives back no more heat than was bought", () => {
  const { model, slots } = room();
  const [twin, warm] = [new Twin(), { air: 21, walls: 20 }];
  const [night, day] = [slots[0], slots[MORNING]];
  if (!night || !day) throw new Error("The week is too short.");
  const light = { ...model, wallsFollow: 0.08 };
  const heavy = { ...model, wallsFollow: 0.02 };
  const bought = -sum(series(16, () => twin.follow(light, warm, night, { setpoint: 21, planned: true })));
  const back = sum(series(400, () => twin.follow(heavy, warm, day, { setpoint: 21 })));
  expect(back).toBeGreaterThan(bought / 2);
  expect(back).toBeLessThan(bought);
});
