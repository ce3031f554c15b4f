import { expect, test } from "vitest";
import { battery, batteryPolicy, verdict } from "../support/house.js";
import { energyHome } from "./home.js";
import { priceList } from "./service.js";

/** The agent may spend 3 EUR a day, and the planner keeps its hands off. */
async function cappedHome(slots: [minutes: number, price: number][]) {
  const { source } = await priceList("2031-01-14T02:00+01:00", slots);
  const sources = {
    agent: { tier: 2, cost: "grid_charge", caps: [{ amount: 3, per: "day" }] },
    planner: { params: { mode: { enum: ["auto"] } } },
  };
  const home = await energyHome({
    energy: { import_price: source },
    actions: { "battery.set": { ...batteryPolicy, sources } },
  });
  await home.advance(0);
  return async (params: Record<string, string | number>, time: string) =>
    verdict(await home.agent().submit(battery(params, { for: time })));
}

test("a charge costs its power over its lease at each slot's price, and a longer one only its new part", async () => {
  const ask = await cappedHome([
    [60, 0.2],
    [60, 0.4],
    [60, 0.01],
  ]);
  const charge = { mode: "charge", power_w: 5000 };
  expect([await ask(charge, "1h"), await ask(charge, "2h"), await ask(charge, "121m")]).toEqual([
    "executed/ok",
    "executed/ok",
    "proposed/cap",
  ]);
});

test("a charge with no power counts at full power, and a negative price gives the cap nothing back", async () => {
  const ask = await cappedHome([
    [60, -1],
    [60, 0.7],
  ]);
  expect([await ask({ mode: "charge" }, "2h"), await ask({ mode: "charge" }, "1h")]).toEqual([
    "proposed/cap",
    "executed/ok",
  ]);
});

test("a charge that runs into an unknown price is a proposal, and a hold is not", async () => {
  const ask = await cappedHome([[60, 0.01]]);
  expect(await ask({ mode: "charge", power_w: 100 }, "61m")).toMatch(/^proposed/);
  expect(await ask({ mode: "hold" }, "2h")).toBe("executed/ok");
});
