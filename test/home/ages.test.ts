import { expect, test } from "vitest";
import { DAY_MS } from "../../src/model/duration.js";
import { ruleHouse } from "../rules/support.js";
import { type HouseOptions, plug, type TestHouse, testHouse } from "../support/house.js";
import { hearthgate } from "../support/process.js";

const devices = {
  hall: { kind: "thermostat", state: { setpoint: 19, mode: "heat", temperature: 5, humidity: 40 } },
  heater: { kind: "plug", state: { on: false, power_w: 0.4, energy_kwh: 12 } },
  door: { kind: "sensor", state: { open: true, battery_level: 80 } },
};
const frost = { id: "frost", while: "home.hall.temperature < 7", then: [plug("heater", true)] };

const coldHouse = (options: HouseOptions = {}) => testHouse({ devices, ...options });
const stateOf = (house: TestHouse, id = "hall") => house.core.home.device(id)?.state ?? {};
const told = ({ notices }: TestHouse) =>
  notices.flatMap(({ event, message }) => (event === "device_silent" ? message : []));
const say = (house: TestHouse, state: Record<string, unknown>, retained = false) =>
  house.device("hall").listener?.report("hall", { state, retained });

test("measurements are unknown after 25 hours, settings and contacts stay, and only what matters is told, once", async () => {
  const house = await coldHouse();
  await house.advance("20m");
  say(house, { humidity: 40 });
  await house.advance("24h");
  expect(stateOf(house)).toEqual(devices.hall.state);
  await house.advance("2h");
  expect(house.core.home.devices().map(({ available, state }) => [available, state])).toEqual([
    [true, { setpoint: 19, mode: "heat" }],
    [true, { on: false }],
    [true, { open: true }],
  ]);
  await house.restart();
  await house.advance("1h");
  expect(told(house)).toEqual([
    expect.stringContaining("Hall has given no fresh temperature for 1 day 1 hour"),
  ]);
});

test("each measurement ages on its own, and a daily report is enough, across crashes", async () => {
  const house = await coldHouse();
  for (let day = 0; day < 2; day++) {
    await house.restart({ after: "24h" });
    expect(stateOf(house).temperature).toBe(5);
    say(house, { temperature: 5 });
    await house.advance("1m");
  }
  expect(stateOf(house)).toEqual({ setpoint: 19, mode: "heat", temperature: 5 });
});

test("a retained value ages from first sight, and only another value or a fresh report revives it", async () => {
  const house = await coldHouse();
  await house.restart({ after: "13h" });
  await house.restart({ after: "13h" });
  expect([stateOf(house).temperature, told(house).length]).toEqual([undefined, 1]);
  await house.restart();
  expect(house.core.home.device("hall")).toMatchObject({ available: true });
  expect([stateOf(house).temperature, told(house).length]).toEqual([undefined, 1]);
  say(house, { temperature: 6, humidity: 40 }, true);
  expect(stateOf(house)).toEqual({ setpoint: 19, mode: "heat", temperature: 6 });
  say(house, { humidity: 40 });
  expect(stateOf(house).humidity).toBe(40);
});

test("after a long stop, a device that soon reports troubles nobody", async () => {
  const house = await coldHouse();
  house.device("hall").leave();
  await house.restart({ after: "3d" });
  expect(stateOf(house).temperature).toBeUndefined();
  await house.advance("5m");
  house.device("hall").report();
  await house.advance("1h");
  expect(told(house)).toEqual([]);
});

test.each([DAY_MS * 30, -DAY_MS * 30])(
  "a clock step of %d ms neither ages nor renews a value",
  async (stepMs) => {
    const house = await coldHouse();
    house.clock.step(stepMs);
    await house.advance("24h");
    await house.restart({ clean: true });
    expect(stateOf(house).temperature).toBe(5);
    await house.advance("61m");
    expect(stateOf(house).temperature).toBeUndefined();
  },
);

test.each([
  [{ max_age: "2h" }, "2h", undefined],
  [{ max_age: "never" }, "30h", 5],
  [{ stale_after: "3d" }, "30h", 5],
])("with %j, a measurement after %s is %s", async (hall, time, temperature) => {
  const house = await coldHouse({ settings: { hall } });
  await house.advance(time);
  expect(stateOf(house).temperature).toBe(temperature);
});

test("a device that repeats itself every minute costs about one write an hour", async () => {
  const house = await coldHouse();
  await house.advance("90m");
  const changes = () => Number(house.owned.store.database.prepare("SELECT total_changes()").pluck().get());
  const before = changes();
  for (let minute = 0; minute < 180; minute++) {
    house.device("hall").report();
    await house.advance("1m");
  }
  expect(changes() - before).toBeLessThanOrEqual(3);
});

test("a dead thermometer lets go of its heater, `why` says since when, and a replay finds no difference", async () => {
  const house = await ruleHouse({ now: "2024-01-15T12:00:00+01:00", devices, rules: [frost] });
  await house.advance("20h");
  await house.report("hall", {});
  await house.advance("24h");
  expect(house.device("heater").state.on).toBe(true);
  await house.advance("2h");
  expect(house.device("heater").state.on).toBe(false);
  const sent = house.sent("heater").length;
  await house.restart({ after: "1h" });
  await house.advance("1h");
  expect(house.sent("heater")).toHaveLength(sent);
  await house.report("hall", {});
  expect(house.device("heater").state.on).toBe(true);
  await house.advance("1m");
  await house.stop();
  const cli = async (...words: string[]) => (await hearthgate([...words, "--home", house.directory])).stdout;
  expect(await cli("why", "hall", "--at", "2024-01-17 09:30")).toMatch(
    /temperature had been unknown since .*09:00/,
  );
  expect(await cli("replay", "--since", "2024-01-15")).toContain("Nothing would differ.");
});

test("a dead valve stops saying that it heats", async () => {
  const house = await testHouse();
  house.device("living_room").report({ heating: true });
  await house.advance("26h");
  await house.restart();
  expect(house.core.home.device("living_room")?.state).toEqual({ setpoint: 19, mode: "heat" });
});
