import type { Properties, State } from "../property.js";
import { nearestAllowed } from "../rounding.js";
import {
  cells,
  type DeviceFacts,
  type KindDefinition,
  NO_LEASE_LIMIT_MS,
  percent,
  type Values,
} from "./definition.js";

const MODES = ["off", "heat", "cool", "auto", "dry", "fan_only"];
const RANGE = ["setpoint_low", "setpoint_high"];
const BOOST_DEGREES = 2;
const internal = { writable: true, optional: true, internal: true } as const;
export const degrees = { type: "number", writable: true, unit: "°C", min: 5, max: 35, step: 0.5 } as const;

function keepsRange({ setpoint, setpoint_low, mode }: State): boolean {
  return setpoint === undefined && setpoint_low !== undefined && mode !== "off";
}

function conflict(params: Values, state: State): string | undefined {
  const { setpoint_low: low, setpoint_high: high } = { ...state, ...params };
  const setsRange = "setpoint_low" in params || "setpoint_high" in params;
  if (setsRange && "setpoint" in params) return "It takes a setpoint or a range, not both at once.";
  if (setsRange && Number(low) > Number(high)) return `Its range cannot run from ${low} down to ${high}.`;
  return keepsRange(state) && "setpoint" in params && (params.mode ?? state.mode) === state.mode
    ? "It keeps a range in this mode. Set setpoint_low and setpoint_high, or change its mode."
    : undefined;
}

/** Whether a lower setpoint could make it cool. In `auto` a radiator valve only heats, and an air conditioner does both. */
export function cools({ state: { mode = "heat", setpoint_high }, properties }: DeviceFacts): boolean {
  if (mode === "heat" || mode === "off") return false;
  if (mode === "cool" || mode === "dry" || mode === "fan_only" || setpoint_high !== undefined) return true;
  const modes = properties.mode?.values;
  // If the modes are still the kind's default list, the device has not said whether it can cool.
  return modes !== MODES && (modes?.includes("cool") ?? false);
}

/** The values for a boost. There is none for a range, or for a mode that neither heats nor cools. */
export function boost(state: State, settable: Properties): State | undefined {
  const { mode = "heat" } = state;
  const known = [state.setpoint, state.temperature].filter((value) => typeof value === "number");
  if (!settable.setpoint || known.length === 0) return undefined;
  const wanted = mode === "cool" ? Math.min(...known) - BOOST_DEGREES : Math.max(...known) + BOOST_DEGREES;
  const setpoint = nearestAllowed(wanted, settable.setpoint);
  if (mode === "off") return settable.mode?.values?.includes("heat") ? { setpoint, mode: "heat" } : undefined;
  const rise = setpoint - Number(state.setpoint);
  return (mode === "cool" ? rise < 0 : (mode === "heat" || mode === "auto") && rise > 0)
    ? { setpoint }
    : undefined;
}

export const thermostat = {
  order: 1,
  virtual: false,
  properties: {
    // The target in the present mode: to heat up to in `heat`, and to cool down to in `cool`.
    setpoint: degrees,
    // A range, for a unit that both heats and cools in `auto`. While it keeps one, `setpoint` is unknown.
    setpoint_low: { ...degrees, optional: true },
    setpoint_high: { ...degrees, optional: true },
    mode: { type: "string", writable: true, values: MODES },
    temperature: { type: "number", unit: "°C" },
    humidity: percent,
    heating: { type: "boolean" },
    // What is added to its own reading. `temperature` includes it.
    calibration: { ...internal, type: "number", unit: "°C", min: -5, max: 5, step: 0.1 },
    // The room's temperature as another sensor has it, and whether the valve goes by that.
    external_temperature: { ...internal, type: "number", unit: "°C", min: 0, max: 35, step: 0.1 },
    external_sensor: { ...internal, type: "boolean" },
    ...cells,
  },
  defaults: { safe: {}, outside_change: "person", events: [], maxForMs: NO_LEASE_LIMIT_MS },
  forced: null,
  rest: {},
  putBackOnStop: false,
  gridDraw: null,
  // `heating` expires, so that a dead valve cannot keep the boiler on for ever.
  measuredFlags: ["heating"],
  celsiusRange: [-60, 125],
  mainSwitch: { property: "mode", off: "off" },
  // Only a setpoint above the room's temperature, as for frost, needs the heating on. An open window's does not.
  worthWaking: ({ setpoint }, { temperature = -Infinity }) => Number(setpoint) > Number(temperature),
  implied: { mode: "heat" },
  derived: { cools },
  conflict,
  words: {
    action: "Setting thermostats",
    tool: "Set a room's heating.",
    hints: {
      setpoint_low: "A unit that shows setpoint_low and setpoint_high takes those in place of setpoint.",
    },
    labels: { setpoint: "Target", setpoint_low: "Heat to", setpoint_high: "Cool to" },
  },
  app: {
    icon: "M9.5 13.7V5.5a2.5 2.5 0 0 1 5 0v8.2a4.1 4.1 0 1 1-5 0zM12 10v7",
    main: (state) =>
      keepsRange(state) ? RANGE : "mode" in state && !("setpoint" in state) ? ["mode"] : ["setpoint"],
    hidden: (state) => (keepsRange(state) ? ["setpoint"] : RANGE.filter((name) => !(name in state))),
    summary: ({ mode, heating }, { say }) => [
      say("temperature", " now"),
      mode !== "heat" && mode !== "auto" && say("mode"),
      mode !== "off" && heating === true && "Heating",
    ],
    boost,
  },
} satisfies KindDefinition;
