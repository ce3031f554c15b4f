import { describe, expect, test } from "vitest";
import { plug, setpoint, thermostatPolicy } from "../support/house.js";
import { holdFor, ruleHouse } from "./support.js";

const ownTimetable = { living_room: { outside_change: "device" } };
const forms = {
  schedule: { id: "warm", when: { at: "12:01" }, then: [setpoint(20)] },
  timetable: { id: "warm", device: "living_room", timetable: { daily: { "06:00": { setpoint: 20 } } } },
  while: { id: "warm", while: "!home.window.open", then: [setpoint(20)] },
};

describe.each(Object.entries(forms))("a %s rule", (_form, rule) => {
  test("asks again when a valve drops back to its old value, and no hold starts", async () => {
    const house = await ruleHouse({ rules: [rule], settings: ownTimetable, actions: holdFor("1h") });
    await house.advance("18m");
    await house.report("living_room", { setpoint: 19 });
    expect(house.sent("living_room")).toEqual([20, 20]);
    expect(house.view.holds()).toEqual([]);
  });

  test("pauses with one notice after a few rounds against another controller", async () => {
    const house = await ruleHouse({ rules: [rule], settings: ownTimetable });
    for (let round = 0; round < 10; round++) {
      await house.advance("2m");
      await house.report("living_room", { setpoint: 22 });
    }
    expect(house.sent("living_room").filter((value) => value === 20)).toHaveLength(4);
    expect(house.told("rule_paused")).toEqual([expect.stringMatching(/warm.*Living room/i)]);
    expect(house.status("warm").paused?.reason).toContain("keeps changing Living room");
  });

  test("tries a deaf valve a few times, and then tells a person", async () => {
    const house = await ruleHouse({ rules: [] });
    house.device("living_room").respond = () => ({ temperature: 18 });
    await house.reloadRules([rule]);
    await house.advance("20m");
    expect(house.sent("living_room")).toEqual([20, 20, 20, 20]);
    expect(house.asked().every((line) => line.endsWith("unconfirmed/timeout"))).toBe(true);
    expect(house.told("command_lost")).toEqual([expect.stringMatching(/warm.*Living room/i)]);
  });

  test("stops asking once one lost command is made good", async () => {
    const house = await ruleHouse({ rules: [] });
    const valve = house.device("living_room");
    valve.respond = (params) => (valve.received.length > 1 ? params : undefined);
    await house.reloadRules([rule]);
    await house.advance("20m");
    expect(house.sent("living_room")).toEqual([20, 20]);
    expect(house.told("command_lost")).toEqual([]);
  });
});

test.each([
  [0.5, 20.5],
  [1, 21],
])("20.7 for a valve with steps of %d is sent once, as %d", async (step, rounded) => {
  const settings = { living_room: { limits: { setpoint: { step } } } };
  const house = await ruleHouse({
    rules: [{ ...forms.while, then: [setpoint(20.7)] }],
    settings,
    actions: holdFor("1h"),
  });
  await house.report("living_room", { temperature: 19 });
  await house.advance("1h");
  expect(house.sent("living_room")).toEqual([rounded]);
  expect(house.view.holds()).toEqual([]);
});

test("another controller that looks like a person gets a few holds, and then the rule pauses", async () => {
  const house = await ruleHouse({ rules: [forms.while], actions: holdFor("1h") });
  for (let round = 0; round < 6 * 12; round++) {
    await house.advance("5m");
    await house.report("living_room", { setpoint: 22 });
  }
  expect(house.sent("living_room")).toHaveLength(4);
  expect(house.told("rule_paused")).toHaveLength(1);
});

test("a when rule that puts back what it watches pauses too", async () => {
  const rule = {
    id: "limit",
    when: { device: "living_room", property: "setpoint", above: 21 },
    then: [setpoint(20)],
  };
  const house = await ruleHouse({ rules: [rule], settings: ownTimetable });
  for (let round = 0; round < 10; round++) {
    await house.advance("2m");
    await house.report("living_room", { setpoint: 22 });
  }
  expect(house.sent("living_room")).toHaveLength(4);
  expect(house.told("rule_paused")).toHaveLength(1);
});

test("one stubborn device pauses a rule for that device alone", async () => {
  const rule = { id: "both", while: "!home.window.open", then: [plug("lamp", true), setpoint(20)] };
  const house = await ruleHouse({ rules: [rule], settings: ownTimetable });
  for (let round = 0; round < 6; round++) await house.report("living_room", { setpoint: 22 });
  expect(house.status("both")).toMatchObject({ active: true, paused: { devices: ["living_room"] } });
  expect(house.sent("lamp")).toEqual([true]);
});

test("a blind that passes other positions on its way is sent once, and one that jams is tried again", async () => {
  const devices = { blinds: { kind: "cover", timeout: "60s", state: { position: 0 } } };
  const move = (id: string, at: string, position: number) => ({
    id,
    when: { at },
    then: [{ action: "cover.set", device: "blinds", params: { position } }],
  });
  const actions = {
    "cover.set": { ...thermostatPolicy, hold: "1h", params: { position: { min: 0, max: 100 } } },
  };
  const house = await ruleHouse({
    devices,
    actions,
    rules: [move("up", "12:01", 100), move("down", "12:30", 0)],
  });
  house.device("blinds").respond = () => undefined;
  await house.until("12:01");
  for (const position of [1, 40, 100]) await house.report("blinds", { position });
  await house.until("12:30");
  await house.report("blinds", { position: 40 });
  await house.advance("3m");
  expect(house.asked().slice(0, 2)).toEqual([
    "2031-01-14 12:01 executed/ok",
    "2031-01-14 12:30 unconfirmed/timeout",
  ]);
  expect(house.sent("blinds", "position")).toEqual([100, 0, 0]);
  expect(house.view.holds()).toEqual([]);
});

test("when a heater's sensor falls silent, a rule can react and a person is told", async () => {
  const rules = [
    {
      id: "blind",
      when: { device: "window", property: "stale", becomes: true },
      then: [plug("heater", false)],
    },
  ];
  const house = await ruleHouse({ rules, settings: { window: { stale_after: "2h" } } });
  await house.owner.submit(plug("heater", true));
  await house.advance("119m");
  expect(house.sent("heater")).toEqual([true]);
  await house.advance("2m");
  expect(house.sent("heater")).toEqual([true, false]);
  expect(house.told("device_silent")).toEqual([expect.stringContaining("Window")]);
});

test("a sensor that chatters costs a watching rule no write", async () => {
  const rules = [
    {
      id: "edge",
      when: { device: "window", property: "co2", above: 1200, for: "1m" },
      then: [plug("lamp", true)],
    },
    { id: "standing", while: "home.window.co2 < 1000", then: [setpoint(20)] },
  ];
  const house = await ruleHouse({ rules });
  await house.advance("1m");
  const changes = () => house.owned.store.database.prepare("SELECT total_changes()").pluck().get();
  const before = changes();
  for (let report = 0; report < 200; report++) await house.report("window", { co2: 500 + (report % 7) });
  expect(changes()).toBe(before);
});

test("with a full disk a lease still ends, and the rule starts again once there is room", async () => {
  const house = await ruleHouse({ rules: [forms.while] });
  house.failWrites();
  await house.report("window", { open: true });
  await house.advance("1s");
  expect(house.sent("living_room")).toEqual([20, 19]);
  await house.report("window", { open: false });
  await house.advance("10m");
  expect(house.sent("living_room")).toEqual([20, 19]);
  house.failWrites(false);
  await house.advance("31m");
  expect(house.sent("living_room")).toEqual([20, 19, 20]);
});
