import { describe, expect, test } from "vitest";
import { KINDS } from "../../src/model/kinds.js";
import { loadHome } from "../../src/wiring/home-files.js";
import { verdict, writeInto } from "../support/house.js";
import { connected, folderWith } from "./bench.js";
import { choice, fakeZigbee2mqtt, type Model, numeric } from "./fakes/zigbee2mqtt.js";
import { liveHouse } from "./live-house.js";

const [HEATING, COOLING] = ["occupied_heating_setpoint", "occupied_cooling_setpoint"];
const degrees = { min: 5, max: 35 };
const params = {
  setpoint: degrees,
  setpoint_low: degrees,
  setpoint_high: degrees,
  mode: { enum: KINDS.thermostat.properties.mode?.values },
};
const actions = { "thermostat.set": { tier: 1, undo: "restore", dry_run: false, hold: "1h", params } };

function valve(model: string, state: object, { access = 7, more = [] as object[] } = {}): Model {
  const features = [numeric(HEATING, access), choice("system_mode", access, ["off", "auto", "heat"])];
  const exposes = [{ type: "climate", features }, ...more];
  return { kind: "thermostat", model, exposes, state: { [HEATING]: 19, system_mode: "heat", ...state } };
}

function airConditioner(system_mode: string): Model {
  const features = [
    numeric(HEATING, 7, { value_min: 5, value_max: 28 }),
    numeric(COOLING, 7, { value_min: 18, value_max: 32 }),
    choice("system_mode", 7, ["off", "heat", "cool", "auto", "dry", "fan_only", "sleep"]),
    choice("running_state", 5, ["idle", "heat", "cool", "fan_only"]),
  ];
  const state = { [HEATING]: 19, [COOLING]: 26, system_mode };
  return { kind: "thermostat", exposes: [{ type: "climate", features }], state };
}

async function start(model: Model, files = {}) {
  const peer = await fakeZigbee2mqtt(model);
  const house = await liveHouse(peer.config, { actions, files });
  await house.until(() => house.subject().state.mode);
  /** The device changes by itself. It gives what is then held. */
  const change = async (values: object) => {
    const before = house.subject();
    peer.report(values);
    await house.until(() => house.subject() !== before);
    return house.holds().map(({ property }) => property);
  };
  return { peer, house, change };
}

describe("a mode whose name lies", () => {
  test.each([
    ["TS0601_thermostat", "forced_open"],
    ["HY368", "forced_open"],
    ["SPZB0001", "boost"],
  ])("on %s our heat regulates, and the forced state is the foreign mode %s", async (model, foreign) => {
    const { peer, house } = await start(valve(model, {}));
    expect(house.subject().state.mode).toBe(foreign);
    const result = await house.set({ mode: "heat" });
    expect([verdict(result), peer.truth.system_mode]).toEqual(["executed/ok", "auto"]);
    expect([verdict(await house.undo(result)), peer.truth.system_mode]).toEqual(["executed/ok", "heat"]);
  });

  test("a rule that asks such a valve for auto still works", async () => {
    const { peer, house } = await start(valve("SPZB0001", { system_mode: "off" }));
    expect(verdict(await house.set({ mode: "auto" }))).toBe("executed/ok");
    expect(peer.commands).toEqual([{ system_mode: "auto" }]);
  });
});

describe("who moved the setpoint", () => {
  test.each([
    ["Z1", { preset: "program" }],
    ["Z1", { programming_operation_mode: "schedule" }],
    ["Z1", { work_mode: "schedule" }],
    ["Z1", { system_mode: "auto" }],
    ["TS0601_thermostat", { system_mode: "auto", preset: "complex" }],
    ["SLR1", { temperature_setpoint_hold: false }],
  ])("on %s with %o it is the timetable", async (model, state) => {
    const { peer, change } = await start(valve(model, state));
    peer.publish(state);
    expect(await change({ [HEATING]: 16 })).toEqual([]);
  });

  test.each([
    ["Z1", { system_mode: "auto", preset: "manual" }],
    ["SPZB0001", { system_mode: "auto" }],
    ["TS0601_thermostat", { system_mode: "auto", preset: "comfort" }],
  ])("on %s with %o it is a person", async (model, state) => {
    const { change } = await start(valve(model, state));
    expect(await change({ [HEATING]: 23 })).toEqual(["setpoint"]);
  });

  test("on a unit that cools, auto is no timetable", async () => {
    const { change } = await start(airConditioner("auto"));
    expect(await change({ [COOLING]: 24 })).toEqual(["setpoint_high"]);
  });

  test("a person who picks the timetable holds the mode", async () => {
    const { change } = await start(valve("Z1", {}));
    expect(await change({ system_mode: "auto", [HEATING]: 16 })).toContain("mode");
  });
});

describe("a unit with two setpoints", () => {
  test("in cool it takes the cooling one, and only within that one's limits", async () => {
    const { peer, house } = await start(airConditioner("cool"));
    expect(house.subject().state.setpoint).toBe(26);
    expect(house.subject().properties.setpoint).toMatchObject({ min: 5, max: 32 });
    expect(verdict(await house.set({ setpoint: 23 }))).toBe("executed/ok");
    expect(await house.set({ setpoint: 10 })).toMatchObject({
      outcome: "failed",
      detail: expect.stringContaining("from 18 to 32"),
    });
    expect(peer.commands).toEqual([{ [COOLING]: 23 }]);
  });

  test("a setpoint is for the mode that comes with it, and goes first", async () => {
    const { peer, house } = await start(airConditioner("heat"));
    expect(verdict(await house.set({ mode: "cool", setpoint: 24 }))).toBe("executed/ok");
    expect(JSON.stringify(peer.commands)).toBe(`[{"${COOLING}":24,"system_mode":"cool"}]`);
    expect(house.holds()).toEqual([]);
  });

  test("in auto it keeps a range, whose ends never cross", async () => {
    const peer = await fakeZigbee2mqtt(airConditioner("auto"));
    const bench = await connected(peer.config);
    expect(bench.state).toEqual({ mode: "auto", setpoint_low: 19, setpoint_high: 26 });
    expect(bench.reports.at(-1)?.unknown).toEqual(["setpoint"]);
    expect(await bench.send({ setpoint: 12 })).toMatchObject({ status: "not_sent" });
    expect(await bench.send({ setpoint_low: 27 })).toMatchObject({ status: "not_sent" });
    expect(await bench.send({ setpoint_low: 27, setpoint_high: 30 })).toMatchObject({
      confirmedBy: "device",
    });
    expect(JSON.stringify(peer.commands)).toBe(`[{"${COOLING}":30,"${HEATING}":27}]`);
  });

  test("dry and fan_only are modes, and only running in heat is heating", async () => {
    const { house, change } = await start(airConditioner("heat"));
    for (const mode of ["dry", "fan_only"]) expect(verdict(await house.set({ mode }))).toBe("executed/ok");
    await change({ running_state: "heat" });
    expect(house.subject().state.heating).toBe(true);
    await change({ running_state: "fan_only" });
    expect(house.subject().state.heating).toBe(false);
  });

  test("a mode that we have no name for is reported, and can be sent back. A null is unknown", async () => {
    const peer = await fakeZigbee2mqtt(airConditioner("sleep"));
    const bench = await connected(peer.config);
    expect(bench.state.mode).toBe("sleep");
    expect(bench.abilities.offers?.mode?.values).not.toContain("sleep");
    expect(bench.abilities.reports).toEqual(["heating"]);
    await bench.send({ mode: "off" });
    expect(await bench.send({ mode: "sleep" })).toMatchObject({ confirmedBy: "device" });
    peer.report({ system_mode: null });
    await bench.until(() => bench.reports.at(-1)?.unknown?.includes("mode"));
    expect(bench.reports.at(-1)?.unknown).toContain("setpoint");
  });
});

test("a Hive receiver gets its hold with a setpoint, and is not switched on by one", async () => {
  const { peer, house } = await start(valve("SLR1", { temperature_setpoint_hold: true }));
  await house.set({ setpoint: 21 });
  await house.set({ mode: "off" });
  await house.set({ setpoint: 18 });
  expect(peer.commands).toEqual([
    { system_mode: "heat", temperature_setpoint_hold: 1, [HEATING]: 21 },
    { system_mode: "off", temperature_setpoint_hold: 0 },
    { [HEATING]: 18 },
  ]);
});

test("a thermostat whose power is a switch of its own is off by that switch", async () => {
  const power = {
    type: "binary",
    name: "state",
    property: "state",
    access: 3,
    value_on: "ON",
    value_off: "OFF",
  };
  const exposes = [{ type: "climate", features: [choice("system_mode", 3, ["heat", "cool"])] }, power];
  const { peer, house } = await start({
    kind: "thermostat",
    exposes,
    state: { state: "OFF", system_mode: "heat" },
  });
  expect(house.subject().state.mode).toBe("off");
  expect(verdict(await house.set({ mode: "heat" }))).toBe("executed/ok");
  expect(peer.truth.state).toBe("ON");
});

test("a mode that a device passes through on its way to ours is not reported", async () => {
  const { peer, house } = await start(valve("Z1", { system_mode: "off" }, { access: 3 }));
  await house.set({ mode: "auto" });
  peer.report({ system_mode: "heat" });
  peer.report({ system_mode: "auto" });
  await house.pass(6000);
  expect([house.subject().state.mode, house.holds()]).toEqual(["auto", []]);
  expect(house.core.audit.query({ kind: "outside_change" })).toEqual([]);
});

test("a write that a valve lost can be made again, however often the cache repeated it", async () => {
  const { peer, house, change } = await start(valve("Z1", {}, { access: 3 }));
  const result = await house.set({ setpoint: 21 });
  peer.publish({ linkquality: 80 });
  peer.publish({ linkquality: 70 });
  expect(await change({ [HEATING]: 19 })).toEqual([]);
  await house.until(() => house.core.view.action(result.id)?.outcome !== "executed");
  expect(verdict(await house.set({ setpoint: 21 }))).toBe("executed/ok");
});

test("after a command that only the bridge confirmed, a person's change of mode still holds", async () => {
  const { house, change } = await start(valve("Z1", {}, { access: 3 }));
  await house.set({ setpoint: 21 });
  await house.pass(20_000, 5000);
  expect(await change({ system_mode: "off" })).toEqual(["mode"]);
});

test("a thermostat that keeps whole °F confirms 21 with 21.11", async () => {
  const { peer, house } = await start(valve("Z1", {}));
  peer.asleep = true;
  const answer = house.submit({ setpoint: 21 });
  await house.until(() => peer.commands.length > 0);
  peer.report({ [HEATING]: 21.11 });
  expect([verdict(await house.outcomeOf(answer)), house.holds()]).toEqual(["executed/ok", []]);
});

test("a thermostat that is exposed in °F is read, limited and set in °C", async () => {
  const unit = "°F";
  const features = [
    numeric(HEATING, 7, { unit, value_min: 41, value_max: 86 }),
    numeric("local_temperature", 5, { unit }),
  ];
  const state = { [HEATING]: 68, local_temperature: 59 };
  const peer = await fakeZigbee2mqtt({ kind: "thermostat", exposes: [{ type: "climate", features }], state });
  const bench = await connected(peer.config);
  expect(bench.state).toEqual({ setpoint: 20, temperature: 15 });
  expect(bench.abilities.offers).toEqual({ setpoint: { min: 5, max: 30, fahrenheit_step: 1 } });
  await bench.send({ setpoint: 21.1 });
  expect(peer.commands).toEqual([{ [HEATING]: 70 }]);
});

describe("a home's own quirks", () => {
  const FILE = "config/zigbee-quirks.yaml";

  test("they overrule the shipped row key by key", async () => {
    const modes = { heat: { system_mode: "auto", preset: "manual" }, open: { system_mode: "heat" } };
    const files = { [FILE]: [{ models: ["SPZB0001"], source: "Tried", modes, keys_apart: true }] };
    const { peer, house, change } = await start(valve("SPZB0001", {}), files);
    expect(house.subject().state.mode).toBe("open");
    await house.set({ mode: "heat" });
    expect(peer.commands).toEqual([{ system_mode: "auto" }, { preset: "manual" }]);
    await house.pass(20_000, 5000);
    expect(await change({ preset: "auto", [HEATING]: 23 })).toEqual(["setpoint"]);
  });

  test("a start with the file broken runs on the last one that loaded", async () => {
    const files = { [FILE]: [{ models: ["Z1"], source: "Tried", modes: { heat: { system_mode: "auto" } } }] };
    const { peer, house } = await start(valve("Z1", { system_mode: "off" }), files);
    await house.stop();
    writeInto(house.directory, FILE, "- models: [Z1");
    await (await liveHouse(peer.config, { earlier: house.directory })).set({ mode: "heat" });
    expect(peer.commands).toEqual([{ system_mode: "auto" }]);
  });

  test("each mistake in them is named at its line", () => {
    const directory = folderWith({
      "config/hearthgate.yaml": { timezone: "UTC" },
      [FILE]: "- models: TRVZB\n  source: Tried\n  timetabel: {}\n",
    });
    expect(() => loadHome(directory)).toThrow(/quirks.yaml:1:.*list of model names.*\n.*:3:3:.*"timetable"/);
  });

  test("a mode with a capital is refused, and never taken for a foreign one", () => {
    const directory = folderWith({
      "config/hearthgate.yaml": { timezone: "UTC" },
      [FILE]: "- models: [Z1]\n  source: Tried\n  modes:\n    Heat: { system_mode: auto }\n",
    });
    expect(() => loadHome(directory)).toThrow(/quirks.yaml:4:5:.*Heat has a capital/);
  });
});

test.each(["H10", "FC600", "FC600NH"])(
  "%s, whose cooling setpoint is not exposed, is never asked to cool",
  async (model) => {
    const features = [numeric(HEATING, 7), choice("system_mode", 7, ["off", "heat", "cool"])];
    const { peer, house } = await start({ ...valve(model, {}), exposes: [{ type: "climate", features }] });
    expect((await house.set({ mode: "cool", setpoint: 25 })).outcome).toBe("denied");
    expect(peer.truth).toMatchObject({ system_mode: "heat", [HEATING]: 19 });
    expect(verdict(await house.set({ mode: "off" }))).toBe("executed/ok");
  },
);
