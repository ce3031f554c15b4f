// The home with rooms that the fault simulation runs. Its checker reads the same numbers.
import { configOf, type Devices, live, MINUTE_MS, NO_BROKER } from "../terms.js";

export const LEAST_MS = { on: 10 * MINUTE_MS, off: 5 * MINUTE_MS };
/** The air is always one of these, each far from any target, so that demand is beyond doubt. */
export const AIR = { freezing: 3, cool: 13, hot: 30 };
export const WATER = { cold: 20, hot: 70 };
export const ASKED = { min: 17, max: 23 };

/** By room: how much too warm each valve reads, and its own sensor. */
export const ROOMS: Record<string, { valves: Record<string, number>; sensor?: string }> = {
  lounge: { valves: { left: 3, right: 0 }, sensor: "wall" },
  hall: { valves: { porch: 0 } },
};
/** By plug: the sensor that regulates it, and what that reads when it must be off. */
export const HEATERS = {
  den_heater: { sensor: "desk", hot: AIR.hot },
  immersion: { sensor: "tank_probe", hot: WATER.hot },
};

const valve = (error: number) => ({
  kind: "thermostat",
  state: { setpoint: 19, mode: "heat", temperature: AIR.cool + error },
});
const plug = { kind: "plug", state: { on: false } };

export const DEVICES: Devices = {
  ...{ left: valve(3), right: valve(0), porch: valve(0), den_heater: plug, immersion: plug },
  boiler: { ...plug, settings: { safe: { on: false } } },
  wall: { kind: "sensor", state: { temperature: AIR.cool } },
  desk: { kind: "sensor", state: { temperature: AIR.cool } },
  tank_probe: { kind: "sensor", state: { temperature: WATER.hot } },
  window: { kind: "sensor", state: { open: false } },
  phone: { kind: "sensor", state: { present: true } },
};

const first_week = {
  daily: { "06:00": 21, "09:30": 18, "11:00": 20, "22:00": 17, "23:30": 19, "02:30": 18 },
};
const degrees = { min: 5, max: 33 };
const modes = { enum: ["heat", "off"] };

export const FILES = {
  "config/hearthgate.yaml": configOf(
    DEVICES,
    {
      ...NO_BROKER,
      rooms: {
        lounge: { thermostats: ["left", "right"], sensor: "wall", windows: ["window"], first_week },
        hall: { thermostats: ["porch"], first_week },
        den: { heaters: ["den_heater"], sensor: "desk", first_week },
      },
      hot_water: { tank: { plug: "immersion", sensor: "tank_probe" } },
      climate: {
        setback: 10,
        heat_source: { device: "boiler", min_on: `${LEAST_MS.on}ms`, min_off: `${LEAST_MS.off}ms` },
        presence: { devices: ["phone"], after: "2m" },
      },
    },
    "10s",
  ),
  "policies/home.yaml": {
    actions: {
      "thermostat.set": { ...live, params: { setpoint: degrees, mode: modes } },
      "plug.set": { ...live, params: { on: { type: "boolean" } } },
      "room.set": { ...live, params: { setpoint: ASKED, mode: modes } },
      "water_heater.set": { ...live, params: { setpoint: { min: 40, max: 60 } } },
      "room.resume": live,
      "week.set": { ...live, params: { week: {} } },
      "holiday.set": { ...live, params: { from: {}, until: {}, setpoint: degrees } },
      "holiday.cancel": live,
      "presence.set": { ...live, params: { home: { type: "boolean" } } },
    },
  },
  "rules/home.yaml": [
    {
      id: "company",
      while: "home.phone.present",
      then: [{ action: "room.set", device: "hall", params: { setpoint: 22 } }],
    },
  ],
};
