import { expect, test } from "vitest";
import { begin } from "./begin.js";
import { entity } from "./fake.js";

const TANK = { kind: "water_heater", entity: "water_heater.tank" };

function tank(state: string, attributes: object = {}) {
  const usual = { min_temp: 35, max_temp: 65, temperature: 50, current_temperature: 47.5 };
  const operations = { supported_features: 3, operation_list: ["off", "eco", "Boost"] };
  return entity(TANK.entity, state, { ...usual, ...operations, ...attributes });
}

test("a water heater takes its limits and modes from the entity, and its setpoint while it is on", async () => {
  const { server, bench } = await begin(TANK, [tank("off")]);
  expect(bench.state).toEqual({ mode: "off", setpoint: 50, temperature: 47.5 });
  expect(bench.abilities.offers).toEqual({
    setpoint: { min: 35, max: 65, step: 1 },
    mode: { values: ["off", "eco"] },
  });
  expect(await bench.send({ setpoint: 55, mode: "eco" })).toMatchObject({ confirmedBy: "device" });
  expect(await bench.send({ setpoint: 40, mode: "off" })).toMatchObject({ confirmedBy: "device" });
  expect(server.calls.map(({ data }) => data)).toEqual([
    { operation_mode: "eco" },
    { temperature: 55 },
    { temperature: 40 },
    { operation_mode: "off" },
  ]);
});

test("an operation with a name of its own can be restored, and one that it lacks sends nothing", async () => {
  const { server, bench } = await begin(TANK, [tank("eco")]);
  expect(await bench.send({ mode: "auto", setpoint: 60 })).toMatchObject({ status: "not_sent" });
  expect(server.calls).toEqual([]);
  expect(await bench.send({ mode: "Boost" })).toMatchObject({ confirmedBy: "device" });
});

test("one with no operations is switched on and off, or has no mode", async () => {
  const switched = await begin(TANK, [tank("on", { supported_features: 9 })]);
  expect(await switched.bench.send({ mode: "off" })).toMatchObject({ confirmedBy: "device" });
  expect(switched.server.calls[0]?.service).toBe("turn_off");
  const { bench } = await begin(TANK, [tank("unknown", { supported_features: 1 })]);
  expect(Object.keys(bench.abilities.offers ?? {})).toEqual(["setpoint"]);
});

test("in a °F home it is read in °C and commanded in whole °F", async () => {
  const degrees = {
    min_temp: 95,
    max_temp: 140,
    temperature: 122,
    current_temperature: 113,
    target_temp_step: 0.5,
  };
  const { server, bench } = await begin(TANK, [tank("eco", degrees)], "°F");
  expect(bench.state).toMatchObject({ setpoint: 50, temperature: 45 });
  expect(bench.abilities.offers?.setpoint).toEqual({ min: 35, max: 60, fahrenheit_step: 1 });
  expect(await bench.send({ setpoint: 55 })).toMatchObject({ confirmedBy: "device" });
  expect(server.calls[0]?.data).toEqual({ temperature: 131 });
});
