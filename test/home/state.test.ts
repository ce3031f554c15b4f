import { expect, test } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../src/model/duration.js";
import { OWNER, plugPolicy, testHouse, verdict } from "../support/house.js";

test("rubbish changes nothing, is logged once, and leaves the good values of its report alone", async () => {
  const house = await testHouse();
  const valve = house.device("living_room");
  for (const setpoint of ["warm", true, [], {}]) {
    valve.listener?.report(valve.id, { state: { setpoint, temperature: 17, unheard_of: 1 } });
  }
  expect(house.core.home.device(valve.id)?.state).toEqual({ setpoint: 19, mode: "heat", temperature: 17 });
  expect(house.logged.filter(({ level }) => level === "warn")).toHaveLength(1);
});

test("a sensor has whatever it reports, up to 64 properties with plain names", async () => {
  const house = await testHouse();
  const many = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`p${n}`, n]));
  house.device("window").report({ "<b>": 1, long: "x".repeat(300), ...many });
  const names = Object.keys(house.core.home.device("window")?.state ?? {});
  expect([names.length, names.includes("<b>"), names.includes("long")]).toEqual([64, false, false]);
});

test("a silent device becomes unavailable with one notice, and is back with its next report", async () => {
  const house = await testHouse({ settings: { heater: { stale_after: "1h" } } });
  const isAvailable = () => house.core.home.device("heater")?.available;
  await house.advance("59m");
  house.device("heater").report();
  await house.advance("59m");
  expect(isAvailable()).toBe(true);
  await house.advance("5h");
  expect([isAvailable(), house.notices.map(({ event }) => event)]).toEqual([false, ["device_silent"]]);
  house.device("heater").report();
  expect(isAvailable()).toBe(true);
});

test("a device's last state and a variable's value outlive a crash, and the variable can still be undone", async () => {
  const house = await testHouse({
    config: { variables: { away: { initial: false } } },
    actions: { "variable.set": { ...plugPolicy, params: { value: {} } } },
  });
  const { id } = await house
    .rule()
    .submit({ action: "variable.set", device: "away", params: { value: true } });
  house.device("window").report({ co2: 900 });
  await house.advance("31s");
  house.device("window").leave();
  await house.restart();
  expect(house.core.home.device("window")).toMatchObject({ available: false, state: { co2: 900 } });
  expect(house.core.home.device("away")?.state).toEqual({ value: true });
  expect(verdict(await house.controls.undo(OWNER, id))).toBe("executed/ok");
  expect(house.core.home.device("away")?.state).toEqual({ value: false });
});

test("readings cost no write until their batch is due", async () => {
  const house = await testHouse();
  await house.advance("1m");
  const changes = () => house.owned.store.database.prepare("SELECT total_changes()").pluck().get();
  const before = changes();
  for (let co2 = 0; co2 < 100; co2++) house.device("window").report({ co2 });
  await house.advance("29s");
  expect(changes()).toBe(before);
  await house.advance("1s");
  expect(changes()).not.toBe(before);
});

test("old history is thinned, and keeps its energy and every switching", async () => {
  const house = await testHouse();
  const fromMs = house.clock.now();
  for (let minute = 0; minute < 120; minute++) {
    house.device("heater").report({ power_w: (minute * 37) % 1000, on: minute % 10 < 5 });
    await house.advance("1m");
  }
  const read = (property: string) =>
    house.core.history.samples({ device: "heater", property, fromMs, toMs: fromMs + DAY_MS });
  const wattMinutes = () =>
    read("power_w").reduce(
      (sum, { value, atMs }, n, all) =>
        sum + (Number(value) * ((all[n + 1]?.atMs ?? atMs) - atMs)) / MINUTE_MS,
      0,
    );
  const [energy, switchings] = [wattMinutes(), read("on")];
  await house.restart({ after: "16d", clean: true });
  await house.advance("3h");
  expect(read("power_w")).toHaveLength(16);
  expect(wattMinutes()).toBeCloseTo(energy, 0);
  expect(read("on")).toEqual(switchings);
});
