import { expect, test } from "vitest";
import { typedState } from "../../src/agent/guards/facts.js";
import { settable } from "../../src/model/settable.js";
import { verdict } from "../support/house.js";
import { choice, fakeZigbee2mqtt, numeric } from "./fakes/zigbee2mqtt.js";
import { liveHouse } from "./live-house.js";

const HEATING = "occupied_heating_setpoint";
const params = {
  setpoint: { min: 5, max: 35 },
  calibration: { min: -5, max: 5 },
  external_temperature: { min: 0, max: 35 },
  external_sensor: { type: "boolean" },
};

async function start(model: string, more: object[], state: object, { policy = {}, device = {} } = {}) {
  const features = [numeric(HEATING, 7), numeric("local_temperature_calibration", 7, { value_step: 0.2 })];
  const exposes = [{ type: "climate", features }, ...more];
  const all = { [HEATING]: 19, local_temperature_calibration: 0, ...state };
  const peer = await fakeZigbee2mqtt({ kind: "thermostat", model, exposes, state: all }, device);
  const entry = { tier: 1, undo: "restore", dry_run: false, hold: "1h", params, ...policy };
  const house = await liveHouse(peer.config, { actions: { "thermostat.set": entry } });
  await house.until(() => house.subject().state.setpoint);
  return { peer, house };
}

function sonoff(words: string[], options = {}) {
  const more = [numeric("external_temperature_input", 7), choice("temperature_sensor_select", 7, words)];
  return start(
    "TRVZB",
    more,
    { external_temperature_input: 0, temperature_sensor_select: words[0] },
    options,
  );
}

test.each([
  ["local_temperature", "remote_temperature", "remote_source_offline"],
  ["internal", "external", "external_2"],
])("a valve whose sensor is %s gets its input before it is told to use it", async (own, fed, lapsed) => {
  const { peer, house } = await sonoff([own, fed, lapsed]);
  expect(verdict(await house.set({ external_sensor: true, external_temperature: 19.4 }))).toBe("executed/ok");
  expect(Object.entries(peer.commands[0] as object)).toEqual([
    ["external_temperature_input", 19.4],
    ["temperature_sensor_select", fed],
  ]);
  await house.pass(60_000, 10_000);
  peer.report({ temperature_sensor_select: lapsed });
  await house.until(() => house.subject().state.external_sensor === false);
  expect(house.holds()).toEqual([]);
});

test("an input in hundredths is in °C here, has no value at -8000, and lapses sooner behind a cover", async () => {
  const key = "external_measured_room_sensor";
  const { peer, house } = await start("014G2461", [numeric(key, 7, { value_min: -8000, value_max: 3500 })], {
    [key]: -8000,
  });
  const input = () => house.subject().properties.external_temperature;
  expect(input()).toMatchObject({ min: 0, max: 35, step: 0.1, lapse_minutes: 180 });
  expect(house.subject().state).toEqual({ setpoint: 19, calibration: 0, external_sensor: false });
  expect(verdict(await house.set({ external_sensor: true }))).toBe("failed/unavailable");
  expect(verdict(await house.set({ external_temperature: 20.1, external_sensor: true }))).toBe("executed/ok");
  expect(verdict(await house.set({ external_sensor: false }))).toBe("executed/ok");
  expect(peer.commands).toEqual([{ [key]: 2010 }, { [key]: -8000 }]);
  peer.report({ radiator_covered: true });
  await house.until(() => input()?.lapse_minutes === 30);
});

test("a correction is no dial, hides none, and starts no rest between changes", async () => {
  const { peer, house } = await sonoff(["internal", "external"], { policy: { min_interval: "10m" } });
  peer.report({ local_temperature_calibration: -1 });
  await house.until(() => house.subject().state.calibration === -1);
  expect(house.holds()).toEqual([]);
  expect(verdict(await house.set({ calibration: -2.4 }))).toBe("executed/ok");

  peer.behaviour = "ignore";
  const feeding = house.submit({ external_temperature: 20 });
  await house.until(() => peer.commands.length === 2);
  peer.report({ external_temperature_input: 20, [HEATING]: 23 });
  await house.outcomeOf(feeding);
  expect(house.holds().map(({ property }) => property)).toEqual(["setpoint"]);
});

test("people and agents are offered and shown none of it", async () => {
  const { house } = await sonoff(["internal", "external"]);
  expect(Object.keys(settable(house.subject(), undefined))).toEqual(["setpoint"]);
  expect(typedState(house.subject())).toEqual({ setpoint: 19 });
});

test("a floor probe that is called external_temperature stays a reading", async () => {
  const device = { readings: { external_temperature: "number" } };
  const { house } = await start(
    "Z1",
    [numeric("external_temperature", 1)],
    { external_temperature: 24 },
    { device },
  );
  expect(typedState(house.subject())).toEqual({ setpoint: 19, external_temperature: 24 });
});
