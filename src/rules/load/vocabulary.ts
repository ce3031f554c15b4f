import type { Environment } from "@marcbachmann/cel-js";
import type { Device } from "../../model/device.js";
import { batteryMode, ENERGY_FACTS } from "../../model/energy.js";
import { mapValues, own } from "../../model/json.js";
import { KINDS, type Property } from "../../model/kinds.js";
import { WEEKDAYS } from "../../model/time-units.js";
import { CONDITIONS } from "../../model/weather.js";
import { weatherFacts } from "../../model/weather-facts.js";
import { cel } from "../libraries.js";
import { absent } from "./house.js";

// The names and types that conditions can use.

export interface Field extends Pick<Property, "type" | "values"> {
  /** The form that compared text must have, since any other would silently compare wrongly. */
  form?: { pattern: RegExp; example: string };
}
export type Fields = Readonly<Record<string, Field>>;

const number = { type: "number" } as const;
const boolean = { type: "boolean" } as const;
const string = { type: "string" } as const;

export const HOUSE_FIELDS = {
  now: {
    date: { ...string, form: { pattern: /^\d{4}-\d\d-\d\d$/, example: "2027-01-14" } },
    time: { ...string, form: { pattern: /^([01]\d|2[0-4]):[0-5]\d$/, example: "06:30" } },
    weekday: { ...string, values: [...WEEKDAYS] },
    month: number,
    day: number,
    hour: number,
    minute: number,
  },
  sun: { up: boolean, elevation: number },
  energy: {
    ...mapValues(ENERGY_FACTS, (type) => ({ type })),
    planned_mode: { ...string, values: batteryMode.options },
  },
  weather: {
    ...mapValues(weatherFacts.shape, () => number),
    condition: { ...string, values: [...CONDITIONS] },
  },
} satisfies Record<string, Fields>;

const EVERY_DEVICE: Fields = { id: string, name: string, room: string, available: boolean, stale: boolean };

/** A sensor that declares no readings can report anything, so its names cannot be checked. */
export function isOpen({ kind, properties }: Device): boolean {
  return kind === "sensor" && Object.keys(properties).length === 0;
}

export function fieldsOf(devices: readonly Device[]): Fields {
  const derived = devices.map(({ kind }) => mapValues(KINDS[kind].derived ?? {}, () => boolean));
  return Object.assign({}, ...devices.map(({ properties }) => properties), ...derived, EVERY_DEVICE);
}

/** Why a device's property cannot be read, if it cannot. */
export function propertyFault(device: Device, property: string): string | undefined {
  const fields = fieldsOf([device]);
  if (device.events.includes(property))
    return `"${property}" is a button's event, not a value. Use "pressed".`;
  if (own(fields, property) || isOpen(device)) return undefined;
  return `${absent(`property of ${device.id} called`, property, Object.keys(fields))} If the device reports it, list it under its "readings".`;
}

export const CEL_TYPES = { number: "double", boolean: "bool", string: "string" } as const;

export function celFields(fields: Fields): Record<string, string> {
  return mapValues(fields, ({ type }) => CEL_TYPES[type]);
}

/** The fields that any of some devices has. One whose type differs among them is checked only when it is read. */
export function celShape(devices: readonly Device[]): Record<string, string> | undefined {
  if (devices.some(isOpen)) return undefined;
  const shape: Record<string, string> = {};
  for (const [name, type] of devices.flatMap((device) => Object.entries(celFields(fieldsOf([device]))))) {
    shape[name] = (own(shape, name) ?? type) === type ? type : "dyn";
  }
  return shape;
}

const ARITHMETIC: Readonly<Record<string, (left: number, right: number) => number>> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
};

let base: Environment | undefined;

/** CEL with one kind of number. Literals are made doubles, so only `size()` and `int()` still give integers. */
export function baseEnvironment(): Environment {
  if (base) return base;
  base = new (cel().Environment)({ limits: { maxAstNodes: 1000, maxDepth: 50 } })
    .registerOperator("double == int", (left, right) => Number(left) === Number(right))
    .registerOperator("double % double: double", (left, right) => left % right)
    .registerFunction("min(double, double): double", Math.min)
    .registerFunction("max(double, double): double", Math.max)
    .registerFunction("abs(double): double", Math.abs)
    .registerFunction("round(double): double", Math.round);
  for (const [operator, apply] of Object.entries(ARITHMETIC)) {
    for (const operands of [`double ${operator} int`, `int ${operator} double`]) {
      base.registerOperator(`${operands}: double`, (left, right) => apply(Number(left), Number(right)));
    }
  }
  return base;
}
