import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { OWNER } from "../support/house.js";
import { examplesIn } from "../support/manual.js";
import { filesOf, ruleHouse } from "./support.js";

const FILES = filesOf(fileURLToPath(new URL("../../docs/examples/rules", import.meta.url)));

const valve = { setpoint: 21, mode: "heat", temperature: 20, heating: false, battery_low: false };
const STATES = {
  living_room: valve,
  bathroom: valve,
  boiler: { on: false },
  water_heater: { on: false },
  washing_machine: { on: true, power_w: 1 },
  battery: { mode: "auto", power_w: 0, reserve: 10, soc: 50 },
  blinds: { position: 100 },
  window: { open: false },
  bathroom_button: { linkquality: 1 },
  first_phone: { present: true },
  second_phone: { present: true },
  meter: { power_w: 100 },
  wallbox: { power_w: 0 },
  weather: { storm_warning: false },
};

/** The manual's example home, at noon on Tuesday 14 January 2031. Its valves report every hour unless told not to. */
async function exampleHouse(now?: string) {
  const devices = Object.fromEntries(Object.entries(STATES).map(([id, state]) => [id, { kind: "", state }]));
  const house = await ruleHouse({ devices, files: FILES, now });
  const silent = new Set<string>();
  const beat = () => {
    for (const id of ["living_room", "bathroom"]) if (!silent.has(id)) house.device(id).report();
    house.clock.after(3_600_000, beat);
  };
  beat();
  const value = (id: string, property: string) => house.device(id).state[property];
  const setpoints = () => [value("living_room", "setpoint"), value("bathroom", "setpoint")];
  return { house, silent, value, setpoints };
}

test("the manual's rules are those of the example home", () => {
  const written = Object.values(FILES).join("\n");
  expect(examplesIn("rules.md", "yaml").filter((block) => !written.includes(block))).toEqual([]);
});

test("the living room is warm by day, and later at weekends", async () => {
  const { house, setpoints } = await exampleHouse("2031-01-17T21:00:00+01:00");
  const seen = [];
  for (const time of ["21:59", "22:00", "07:59", "08:00", "22:59", "23:00"]) {
    await house.until(time);
    seen.push(setpoints()[0]);
  }
  expect(seen).toEqual([21, 17, 17, 21, 21, 17]);
});

test("an open window turns the valve down, and shutting it gives what should be so by then", async () => {
  const { house, setpoints } = await exampleHouse("2031-01-14T21:50:00+01:00");
  await house.report("window", { open: true });
  await house.advance("119s");
  expect(house.sent("living_room")).not.toContain(10);
  await house.until("22:10");
  const [meanwhile] = setpoints();
  await house.report("window", { open: false });
  await house.advance("1m");
  expect([meanwhile, setpoints()[0]]).toEqual([10, 17]);
});

test("a freezing room is heated past a person's hold, until it has thawed", async () => {
  const { house, setpoints } = await exampleHouse();
  await house.report("bathroom", { setpoint: 5 });
  const seen = [];
  for (const temperature of [7, 6.9, 8.9, 9]) {
    await house.report("bathroom", { temperature });
    seen.push(setpoints()[1]);
  }
  expect(seen).toEqual([5, 18, 18, 5]);
});

test("half an hour after the last one leaves, the rooms go down, and the first one back restores them", async () => {
  const { house, setpoints } = await exampleHouse();
  await house.report("first_phone", { present: false });
  await house.advance("1h");
  await house.report("second_phone", { present: false });
  await house.advance("29m");
  expect(setpoints()).toEqual([21, 21]);
  await house.advance("1m");
  expect(setpoints()).toEqual([17, 17]);
  await house.report("first_phone", { present: true });
  expect(setpoints()).toEqual([21, 21]);
});

test("a holiday keeps every room at 12 with no schedule, and the house is warm on return", async () => {
  const { house, setpoints } = await exampleHouse("2031-02-12T23:00:00+01:00");
  await house.owner.submit({ action: "variable.set", device: "away", params: { value: true } });
  await house.settle();
  house.device("living_room").received.length = 0;
  await house.until("2031-02-14 11:59");
  expect([setpoints(), new Set(house.sent("living_room"))]).toEqual([[12, 12], new Set([12])]);
  await house.advance("2m");
  expect(setpoints()).toEqual([21, 21]);
});

test("each press of the button gives half an hour of warmth", async () => {
  const { house, setpoints } = await exampleHouse();
  for (const _press of [1, 2]) {
    house.device("bathroom_button").press("single");
    await house.advance("29m");
    expect(setpoints()[1]).toBe(23);
  }
  await house.advance("1m");
  expect(setpoints()[1]).toBe(21);
});

test("a surplus heats water after 5 minutes, for at least 15, and until the house imports", async () => {
  const { house, value } = await exampleHouse();
  const seen = [];
  for (const [power_w, time] of [
    [-1600, "4m"],
    [-1600, "1m"],
    [400, "14m"],
    [-200, "10m"],
    [1, "1s"],
  ] as const) {
    await house.report("meter", { power_w });
    await house.advance(time);
    seen.push(value("water_heater", "on"));
  }
  expect(seen).toEqual([false, true, true, true, false]);
});

test.each([
  ["a charging car", "wallbox", { power_w: 7000 }, { power_w: 0 }, "mode", ["hold", "auto"]],
  ["a storm warning", "weather", { storm_warning: true }, { storm_warning: false }, "reserve", [80, 10]],
])("%s has the battery for as long as it lasts", async (_name, sensor, begins, ends, property, values) => {
  const { house } = await exampleHouse();
  await house.report(sensor, begins);
  await house.advance("9h");
  await house.report(sensor, ends);
  expect([...new Set(house.sent("battery", property))]).toEqual(values);
  expect(house.sent("battery", property).indexOf(values[1] as never)).toBe(
    house.sent("battery", property).length - 1,
  );
});

test("the boiler follows the valves, with three starts an hour", async () => {
  const { house, value } = await exampleHouse();
  const seen = [];
  for (const _start of [1, 2, 3, 4]) {
    await house.report("bathroom", { heating: false });
    await house.report("bathroom", { heating: true });
    await house.advance("5m");
    seen.push(value("boiler", "on"));
  }
  await house.advance("42m");
  expect([...seen, value("boiler", "on")]).toEqual([true, true, true, false, true]);
});

test("the washing is announced after a run, and not for standby or a pause", async () => {
  const { house } = await exampleHouse();
  for (const [power_w, time] of [
    [20, "5m"],
    [2, "5m"],
    [1800, "30m"],
    [3, "2m"],
    [400, "10m"],
  ] as const) {
    await house.report("washing_machine", { power_w });
    await house.advance(time);
  }
  expect(house.told("message")).toEqual([]);
  await house.report("washing_machine", { power_w: 2 });
  await house.advance("3m");
  expect(house.told("message")).toEqual(['The washing is done. (rule "washing_done")']);
});

test("a person hears of a valve with low cells, and of one that falls silent", async () => {
  const { house, silent } = await exampleHouse();
  await house.report("living_room", { battery_low: true });
  silent.add("bathroom");
  await house.advance("121m");
  expect(house.told("message")).toEqual([
    'Living room valve needs new cells. (rule "valve_care")',
    'Bathroom valve has fallen silent. (rule "valve_care")',
  ]);
});

test("the blinds go down 20 minutes after sunset, which is at 16:21, and that can be undone", async () => {
  const { house, value } = await exampleHouse();
  await house.until("16:38");
  expect(value("blinds", "position")).toBe(100);
  await house.until("16:44");
  expect(value("blinds", "position")).toBe(0);
  await house.controls.undo(OWNER, house.view.activity({ device: "blinds" })[0]?.id as string);
  expect(value("blinds", "position")).toBe(100);
});
