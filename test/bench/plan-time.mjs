// How long a plan for 10 rooms, a tank and a battery takes, against one for the battery alone. Run `npm run build` first.
import { firstModel, indoors, withLateWeather } from "../../dist/src/planner/heat/model.js";
import { series } from "../../dist/src/planner/numbers.js";
import { planHouse } from "../../dist/src/planner/optimiser/house.js";
import { makePlan } from "../../dist/src/planner/optimiser/plan.js";
import { solveInWorker } from "../../dist/src/wiring/solver.js";
import { machine, median } from "./support.mjs";

const ROUNDS = 15;
const wave = (slot, period) => Math.sin((2 * Math.PI * slot) / period);
const site = {
  past: {
    slotHours: 0.25,
    loadKw: series(28 * 96, (slot) => 0.7 + 0.3 * wave(slot, 48) + 0.3 * wave(slot, 7.3)),
    pvKw: series(28 * 96, (slot) => Math.max(0, wave(slot - 24, 96)) * (3 + 2 * wave(slot, 413))),
  },
  pastPrices: [],
  prices: series(192, (slot) => ({ import: 0.3 + 0.12 * wave(slot, 48), export: 0.08 })),
  maxImportKw: 17,
};
const battery = {
  battery: {
    capacityKwh: 10,
    floorKwh: 1,
    maxChargeKw: 5,
    maxDischargeKw: 5,
    efficiency: 0.95,
    wearPerKwh: 0.02,
  },
  storedKwh: 5,
  previous: { mode: "auto", powerKw: 0 },
};
const weather = withLateWeather(
  series(192, (slot) => ({ startMs: slot * 900_000, outdoorC: 2 + 4 * wave(slot - 36, 96), sunWM2: 0 })),
);
const common = { allowed: { low: 5, high: 70 }, pace: { every: 1, phase: 0 }, wear: 0 };
const rooms = series(10, (room) => ({
  ...{ ...common, id: `room${room}`, model: { ...firstModel("room", false), fullKw: 0.6 } },
  ...{ warmth: { air: 18, walls: 19 }, drift: { below: 1, max: 23 }, maxLead: 1.4, step: 0.5, present: 17 },
  slots: weather.map((at, slot) => {
    const setpoint = slot % 96 >= 24 + room && slot % 96 < 88 ? 21 : 17;
    return { ...at, setpoint, due: setpoint, freedom: "week" };
  }),
}));
const tank = {
  ...{ ...common, id: "tank", model: { ...firstModel("water_heater", false), fullKw: 3 } },
  ...{ warmth: { air: 50, walls: 50 }, drift: { max: 60 }, maxLead: 12, present: 50 },
  slots: weather.map(({ startMs }) => ({ ...indoors(startMs), setpoint: 50, freedom: "week" })),
};
const alone = { site, battery, zones: [], plugsKw: [], buffered: [] };
const whole = { ...alone, zones: [...rooms, tank] };

const { signal } = new AbortController();
const PAIRS = {
  "In a warm thread": [() => makePlan({ ...site, ...battery }), () => planHouse(whole)],
  "In a fresh worker": [() => solveInWorker(alone, signal), () => solveInWorker(whole, signal)],
};
for (const [name, pair] of Object.entries(PAIRS)) {
  const times = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, plan] of pair.entries()) {
      const startedMs = performance.now();
      await plan();
      times[index].push(performance.now() - startedMs);
    }
  }
  const [batteryMs, houseMs] = times.map(median);
  const ratio = (houseMs / batteryMs).toFixed(2);
  console.log(`${name}: battery ${batteryMs.toFixed(0)} ms, house ${houseMs.toFixed(0)} ms, ratio ${ratio}`);
}
console.log(machine());
