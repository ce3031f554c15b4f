import { describe, expect, test } from "vitest";
import type { State } from "../../src/model/kinds.js";
import { OWNER, verdict } from "../support/house.js";
import { atHome, holiday, live, ROOM_DEVICES, type RoomOptions, roomHouse } from "./support.js";

const WEEK = { daily: { "05:00": 50, "22:00": 40 } };
const water = (setpoint: number, more = {}) => ({
  action: "water_heater.set",
  device: "tank",
  params: { setpoint },
  ...more,
});
const BY_PLUG = { plug: "heater", sensor: "probe" };
const NATIVE = { water_heater: "cylinder" };

function tankHouse(tank: object, { actions, ...options }: RoomOptions = {}) {
  return roomHouse({
    rooms: {},
    now: "2031-01-18T12:00:00+01:00",
    devices: {
      ...ROOM_DEVICES,
      probe: { kind: "sensor", state: { temperature: 50 } },
      cylinder: { kind: "water_heater", state: { setpoint: 45, temperature: 49 } },
    },
    actions: { "water_heater.set": { ...live, params: { setpoint: { min: 10, max: 70 } } }, ...actions },
    ...options,
    config: { hot_water: { tank: { first_week: WEEK, ...tank } } },
  });
}
type House = Awaited<ReturnType<typeof tankHouse>>;

/** The sensor speaks every quarter of an hour, as a real one does. */
async function keep(house: House, id: string, state: State, quarters: number) {
  for (let quarter = 0; quarter < quarters; quarter++) {
    await house.report(id, state);
    await house.advance("15m");
  }
}

async function untilSunday(house: House, id = "probe") {
  await house.until("2031-01-19 02:01");
  await house.report(id, {});
}

describe("a plug with a sensor", () => {
  test("heats from 3 °C under the week's target up to it", async () => {
    const house = await tankHouse(BY_PLUG);
    const states = [];
    for (const temperature of [48, 47, 49.5, 50, 48]) {
      await house.report("probe", { temperature });
      states.push(house.isOn("heater"));
    }
    expect(states).toEqual([false, true, true, false, false]);
    expect(house.core.home.device("tank")).toMatchObject({
      kind: "water_heater",
      state: { setpoint: 50, temperature: 48, heating: false, reason: "week" },
    });
  });

  test.each<[string, (house: House) => unknown]>([
    ["under the kill switch", (house) => house.controls.engage(OWNER, {})],
    ["while its sensor is away", (house) => house.device("probe").leave()],
    ["at a stop", (house) => house.stopCleanly()],
  ])("goes off %s", async (_name, happen) => {
    const house = await tankHouse(BY_PLUG, { states: { probe: { temperature: 30 } } });
    await house.advance("1m");
    expect([house.isOn("heater"), house.view.leases("heater").length]).toEqual([true, 1]);
    await happen(house);
    await expect.poll(() => house.isOn("heater")).toBe(false);
  });

  test("goes off when its probe stays silent while it heats", async () => {
    const house = await tankHouse(BY_PLUG, { states: { probe: { temperature: 30 } } });
    await house.advance("44m");
    expect(house.isOn("heater")).toBe(true);
    await house.advance("3m");
    expect([house.isOn("heater"), house.room("tank").temperature]).toEqual([false, undefined]);
  });

  test.each<[string, (house: House) => unknown]>([
    ["at its button", (house) => house.report("heater", { on: true })],
    [
      "for hours",
      (house) => house.ask({ action: "plug.set", device: "heater", params: { on: true }, for: "3h" }),
    ],
  ])("that a person has switched on %s goes off above 60 °C", async (_name, switchOn) => {
    const house = await tankHouse(BY_PLUG);
    await house.advance("1m");
    await switchOn(house);
    await house.report("probe", { temperature: 60 });
    expect(house.isOn("heater")).toBe(true);
    await house.report("probe", { temperature: 61 });
    await house.advance("5m");
    expect(house.isOn("heater")).toBe(false);
  });

  test("takes a boost, a week and their undo, within the range of water", async () => {
    const house = await tankHouse(BY_PLUG);
    const boost = await house.ask(water(58, { for: "1h" }));
    expect([house.target("tank"), house.isOn("heater")]).toEqual(["58 person", true]);
    await house.undo(boost);
    expect([house.target("tank"), house.isOn("heater")]).toEqual(["50 week", false]);

    const week = (setpoint: number) => ({
      action: "week.set",
      device: "tank",
      params: { week: { daily: { "06:00": setpoint } } },
    });
    expect(await house.ask(week(80))).toMatchObject({ detail: expect.stringContaining("from 10 to 75") });
    expect(verdict(await house.ask(week(72)))).toBe("denied/bounds");
    const set = await house.ask(week(55));
    expect(house.target("tank")).toBe("55 week");
    await house.undo(set);
    expect(house.target("tank")).toBe("50 week");
    expect(verdict(await house.ask({ ...water(20), action: "room.set" }))).toBe("denied/bounds");
  });

  test("calls the heat source if it is told to", async () => {
    const climate = { heat_source: { device: "boiler" } };
    const house = await tankHouse({ ...BY_PLUG, calls_heat_source: true }, { climate });
    await house.advance("1m");
    expect(house.isOn("boiler")).toBe(false);
    await house.report("probe", { temperature: 40 });
    expect(house.isOn("boiler")).toBe(true);
  });
});

describe("a water heater with its own thermostat", () => {
  const setpointOf = (house: House) => house.device("cylinder").state.setpoint;

  test("follows the week, and a person's change at it stands until the next slot", async () => {
    const house = await tankHouse(NATIVE);
    await house.advance("1m");
    expect(setpointOf(house)).toBe(50);
    await house.report("cylinder", { setpoint: 46 });
    await house.until("21:59");
    expect([house.target("tank"), setpointOf(house)]).toEqual(["46 person", 46]);
    await house.advance("2m");
    expect(setpointOf(house)).toBe(40);
  });

  test("is not left hotter than its week by a stop", async () => {
    const house = await tankHouse(NATIVE);
    await house.advance("1m");
    await house.ask(water(68));
    await house.advance("3h");
    expect(setpointOf(house)).toBe(68);
    await house.stopCleanly();
    expect(setpointOf(house)).toBe(50);
  });

  test("with an empty week it is left alone, and gets its setpoint back after a hygiene run", async () => {
    const house = await tankHouse({ ...NATIVE, first_week: {} });
    await untilSunday(house, "cylinder");
    await keep(house, "cylinder", { temperature: 61 }, 3);
    expect([...new Set(house.device("cylinder").received.map(({ setpoint }) => setpoint))]).toEqual([62, 45]);
    expect(house.target("tank")).toBe("45 manual");
  });

  test("that is switched off stays off, and the tank says so", async () => {
    const house = await tankHouse(NATIVE, {
      settings: { cylinder: { limits: { mode: {} } } },
      states: { cylinder: { mode: "off" } },
    });
    await house.advance("1h");
    expect(house.device("cylinder").state.mode).toBe("off");
    expect(house.room("tank").problems).toContain("Cylinder is switched off, so the water gets cold.");
  });
});

describe("the hygiene run", () => {
  test("passes only once the water has stayed at 60 °C for half an hour", async () => {
    const house = await tankHouse(BY_PLUG);
    await untilSunday(house);
    expect([house.target("tank"), house.isOn("heater")]).toEqual(["62 hygiene", true]);
    await keep(house, "probe", { temperature: 60.5 }, 1);
    await keep(house, "probe", { temperature: 59 }, 1);
    await keep(house, "probe", { temperature: 61 }, 1);
    expect(house.room("tank")).toMatchObject({ reason: "hygiene", hygiene: {} });
    await keep(house, "probe", { temperature: 61 }, 2);
    expect([house.target("tank"), house.isOn("heater"), house.told()]).toEqual(["40 week", false, []]);
    expect(house.room("tank").hygiene).toEqual({
      passed_at: expect.stringMatching(/^2031-01-19T02:0/),
      next_at: "2031-01-26T01:00:00.000Z",
    });
  });

  test("that falls short ends after six hours, and a person is told what it reached", async () => {
    const house = await tankHouse(BY_PLUG);
    await untilSunday(house);
    await keep(house, "probe", { temperature: 54 }, 25);
    expect([house.target("tank"), house.told()]).toEqual(["50 week", ["Hot water missed its hygiene run"]]);
    await house.restart();
    expect(house.room("tank").problems).toEqual([expect.stringMatching(/It reached 54\s°C/)]);
  });

  test("outlasts a crash, and waits under the kill switch and for a tank that a person has left cold", async () => {
    const house = await tankHouse(BY_PLUG);
    await untilSunday(house);
    await house.restart();
    await house.advance("1m");
    expect(house.target("tank")).toBe("62 hygiene");
    expect(verdict(await house.ask(water(50)))).toBe("denied/hold");
    await house.ask(water(10, { for: "7h" }));
    await keep(house, "probe", { temperature: 20 }, 27);
    expect([house.target("tank"), house.isOn("heater")]).toEqual(["10 person", false]);
    await house.controls.engage(OWNER, {});
    await keep(house, "probe", { temperature: 50 }, 28);
    await house.controls.release(OWNER);
    await house.advance("1m");
    expect([house.target("tank"), house.told()]).toEqual(["62 hygiene", []]);
  });

  test("is skipped if the water has passed within the day", async () => {
    const house = await tankHouse(BY_PLUG);
    await house.until("2031-01-18 14:00");
    await keep(house, "probe", { temperature: 63 }, 3);
    await house.report("probe", { temperature: 52 });
    await house.until("2031-01-19 02:05");
    expect(house.target("tank")).toBe("40 week");
  });

  test("can be switched off", async () => {
    const house = await tankHouse({ ...BY_PLUG, hygiene: { enabled: false } });
    await untilSunday(house);
    expect([house.target("tank"), house.room("tank").hygiene]).toEqual(["40 week", undefined]);
  });
});

test("an empty house keeps its hot water, and a holiday rests it until a run just before the return", async () => {
  const house = await tankHouse(BY_PLUG);
  await house.ask(atHome(false));
  expect(house.target("tank")).toBe("50 week");
  await house.ask(holiday({ until: "2031-01-19 18:00", setpoint: 12 }));
  await untilSunday(house);
  await house.until("2031-01-19 13:59");
  expect([house.target("tank"), house.device("heater").received]).toEqual(["10 holiday", []]);
  await keep(house, "probe", { temperature: 18 }, 1);
  expect([house.target("tank"), house.isOn("heater")]).toEqual(["62 hygiene", true]);
  await keep(house, "probe", { temperature: 61 }, 3);
  expect(house.target("tank")).toBe("10 holiday");
  await house.until("2031-01-19 18:01");
  expect(house.target("tank")).toBe("50 week");
});

test.each<[object, string]>([
  [{}, 'needs either a "water_heater", or a "plug" and a "sensor"'],
  [{ plug: "heater" }, 'Give the tank a "sensor"'],
  [{ water_heater: "heater" }, "which is a plug"],
  [{ ...BY_PLUG, first_week: { daily: { "06:00": 5 } } }, "from 10 to 75"],
  [{ ...BY_PLUG, hygiene: { days: "someday" } }, "is not a day"],
  [{ ...BY_PLUG, hygiene: { at: "25:00" } }, "is not a time"],
])("the tank %j is refused", async (tank, sentence) => {
  await expect(async () => tankHouse(tank)).rejects.toThrow(sentence);
});
