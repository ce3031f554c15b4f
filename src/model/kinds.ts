import { z } from "zod";

export const value = z.union([z.number(), z.boolean(), z.string()]);
export type Value = z.infer<typeof value>;

export const state = z.record(z.string(), value);
export type State = Record<string, Value>;

export const limits = z.strictObject({
  min: z.number().optional(),
  max: z.number().optional(),
  step: z.number().positive().optional(),
  /** For a device that counts in °F. It replaces `step`; values and bounds stay in °C. */
  fahrenheit_step: z.number().positive().optional(),
  values: z.array(z.string()).min(1).optional(),
});
export type Limits = z.infer<typeof limits>;

export const valueType = z.enum(["number", "boolean", "string"]);

export const property = limits.extend({
  type: valueType,
  writable: z.boolean().optional(),
  unit: z.string().optional(),
  /** It passes through other values on its way, as a cover does. */
  travels: z.boolean().optional(),
  /** Few devices have it, so one has it only if its connector offers it or its config gives it limits. */
  optional: z.boolean().optional(),
});
export type Property = z.infer<typeof property>;
export type Properties = Readonly<Record<string, Property>>;

const percent = { type: "number", unit: "%", min: 0, max: 100 } as const;
const degrees = { type: "number", writable: true, unit: "°C", min: 5, max: 35, step: 0.5 } as const;
const onOff = { type: "boolean", writable: true } as const;
/** What a device that runs on cells says of them. */
const cells: Properties = { battery_level: percent, battery_low: { type: "boolean" } };

export const kind = z.enum(["thermostat", "battery", "plug", "light", "cover", "sensor", "variable"]);
export type Kind = z.infer<typeof kind>;

/** Each kind's properties, declared once. The API, the checks, the agent's tools and the app derive from it. */
export const KINDS: Readonly<Record<Kind, Properties>> = {
  thermostat: {
    // The target in the present mode: to heat up to in `heat`, and to cool down to in `cool`.
    setpoint: degrees,
    // A range, for a unit that both heats and cools in `auto`. While it keeps one, `setpoint` is unknown.
    setpoint_low: { ...degrees, optional: true },
    setpoint_high: { ...degrees, optional: true },
    mode: { type: "string", writable: true, values: ["off", "heat", "cool", "auto", "dry", "fan_only"] },
    temperature: { type: "number", unit: "°C" },
    humidity: percent,
    heating: { type: "boolean" },
    ...cells,
  },
  battery: {
    mode: { type: "string", writable: true, values: ["auto", "charge", "discharge", "hold"] },
    power_w: { type: "number", writable: true, unit: "W", min: 0, step: 1 },
    reserve: { ...percent, writable: true, step: 1 },
    soc: percent,
    flow_w: { type: "number", unit: "W" },
  },
  plug: { on: onOff, power_w: { type: "number", unit: "W" }, energy_kwh: { type: "number", unit: "kWh" } },
  light: { on: onOff, brightness: { ...percent, writable: true, step: 1 } },
  cover: { position: { ...percent, writable: true, step: 1, travels: true }, ...cells },
  sensor: {},
  // Its one property, `value`, takes its type from the config.
  variable: {},
};

export function setActionOf(deviceKind: Kind): string {
  return `${deviceKind}.set`;
}

/** The kind of device that an action commands, if it commands one. */
export function kindOfAction(action: string): Kind | undefined {
  return kind.options.find((name) => setActionOf(name) === action);
}

export * from "./rounding.js";
