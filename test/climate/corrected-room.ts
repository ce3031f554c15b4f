import type { State } from "../../src/model/kinds.js";
import { wireClimate } from "../../src/wiring/climate.js";
import { testHouse, thermostatPolicy } from "../support/house.js";

/** By method: the limits that give a valve its settings, and their first values. */
export const VALVES = {
  shift: { limits: {}, state: {} },
  calibration: { limits: { calibration: { min: -5, max: 5, step: 0.1 } }, state: { calibration: 0 } },
  input: {
    limits: { external_temperature: { lapse_minutes: 120 }, external_sensor: {} },
    state: { external_sensor: false },
  },
};

export const CORRECTIONS = {
  calibration: { min: -5, max: 5 },
  external_temperature: { min: 0, max: 35 },
  external_sensor: { type: "boolean" },
};

interface Options {
  valves?: string[];
  room?: object;
  params?: object;
}

/** A room at 20 °C that wants 21, whose valves read 23. */
export function correctedRoom(
  { limits, state }: { limits: object; state: State },
  { valves = ["valve"], room = {}, params = CORRECTIONS }: Options = {},
) {
  const valve = {
    kind: "thermostat",
    limits,
    state: { setpoint: 21, mode: "heat", temperature: 23, ...state },
  };
  const first_week = { "mon-sun": { "00:00": 21 } };
  return testHouse({
    now: "2031-01-13T00:00:00+01:00",
    devices: {
      ...Object.fromEntries(valves.map((id) => [id, valve])),
      wall: { kind: "sensor", state: { temperature: 20 } },
    },
    config: { rooms: { lounge: { thermostats: valves, sensor: "wall", first_week, ...room } } },
    actions: {
      "thermostat.set": { ...thermostatPolicy, params: { setpoint: { min: 5, max: 30 }, ...params } },
    },
    wire: (core) => [wireClimate(core)],
  });
}
