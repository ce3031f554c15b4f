import type { Properties, State } from "../property.js";
import { nearestAllowed } from "../rounding.js";
import { type KindDefinition, NO_LEASE_LIMIT_MS } from "./definition.js";

const MODES = ["off", "on", "auto", "eco", "electric", "gas", "heat_pump", "high_demand", "performance"];
const BOOST_CELSIUS = 55;
export const WATER = { min: 10, max: 75, step: 1 };

function boost({ setpoint, mode }: State, settable: Properties): State | undefined {
  if (!settable.setpoint || mode === "off") return undefined;
  const wanted = nearestAllowed(BOOST_CELSIUS, settable.setpoint);
  return wanted > Number(setpoint ?? 0) ? { setpoint: wanted } : undefined;
}

export const waterHeater = {
  order: 2,
  virtual: false,
  properties: {
    setpoint: { type: "number", writable: true, unit: "°C", ...WATER },
    mode: { type: "string", writable: true, values: MODES, optional: true },
    temperature: { type: "number", unit: "°C" },
    heating: { type: "boolean" },
  },
  defaults: { safe: {}, outside_change: "person", events: [], maxForMs: NO_LEASE_LIMIT_MS },
  forced: null,
  rest: {},
  // A boost or a hygiene run must not leave the water scalding while nothing can end it.
  putBackOnStop: true,
  gridDraw: null,
  measuredFlags: ["heating"],
  celsiusRange: [-30, 125],
  mainSwitch: { property: "mode", off: "off" },
  words: {
    action: "Setting hot water",
    tool: "Set how hot the water is kept.",
  },
  app: {
    icon: "M7 6a3 3 0 0 1 3-3h4a3 3 0 0 1 3 3v12H7zM9.5 18v3M14.5 18v3M12 8c-1.3 1.7-2 2.7-2 3.7a2 2 0 0 0 4 0c0-1-.7-2-2-3.7z",
    main: () => ["setpoint"],
    hidden: () => ["reason", "until"],
    uncharted: ["reason", "until"],
    summary: ({ mode, heating }, { say }) => [
      say("temperature", " now"),
      mode === "off" && say("mode"),
      mode !== "off" && heating === true && "Heating",
    ],
    boost,
  },
} satisfies KindDefinition;
