import { own } from "../../src/model/json.js";
import {
  KINDS,
  type Limits,
  type Property,
  roundToStep,
  toCelsius,
  type Value,
} from "../../src/model/kinds.js";
import { UNITS } from "../../src/model/units.js";
import { type Entity, isKnown, listOf, numberOf, onOrOff, tracksPresence } from "./entity.js";

// An entity that holds one value, in the unit that it names.

const PRECISION = 1e-6;

type Scale = readonly [unit: string | undefined, factor: number];

/** For a property with a unit of its own: the usual units, Home Assistant's rarer ones, and what people type into a helper. */
const SCALES: Readonly<Record<string, Scale>> = {
  ...UNITS,
  MW: ["W", 1e6],
  mWh: ["kWh", 1e-6],
  MWh: ["kWh", 1000],
  MJ: ["kWh", 1 / 3.6],
  GJ: ["kWh", 1000 / 3.6],
  w: ["W", 1],
  Watt: ["W", 1],
  kw: ["W", 1000],
  KW: ["W", 1000],
  kwh: ["kWh", 1],
  C: ["°C", 1],
  "℃": ["°C", 1],
};

/** A name means the same on every kind, so also on a sensor. */
function unitNeededFor(property: string): string | undefined {
  return Object.values(KINDS).flatMap(({ properties }) => own(properties, property)?.unit ?? [])[0];
}

function scaleOf({ attributes }: Entity, property: string): Scale {
  const unit = attributes.unit_of_measurement;
  if (typeof unit !== "string" || unit === "") return [undefined, 1];
  return own<Scale>(unitNeededFor(property) ? SCALES : UNITS, unit) ?? [unit, 1];
}

/** A sentence, if the entity's unit cannot be converted to the property's. One that names none is taken as it is. */
export function unitFault(entity: Entity, property: string): string | undefined {
  const needed = unitNeededFor(property);
  const [unit] = scaleOf(entity, property);
  if (!needed || !unit || unit === needed) return undefined;
  const named = JSON.stringify(entity.attributes.unit_of_measurement).slice(0, 40);
  return `${entity.entity_id} counts in ${named}, and ${property} is in ${needed}`;
}

export function readQuantity(entity: Entity, property: string): Value | undefined {
  if (!isKnown(entity)) return undefined;
  if (property === "present" && tracksPresence(entity)) return entity.state === "home";
  const amount = Number(entity.state);
  if (!Number.isFinite(amount)) return onOrOff(entity) ?? entity.state;
  if (entity.attributes.unit_of_measurement === "°F") return toCelsius(amount);
  return roundToStep(amount * scaleOf(entity, property)[1], PRECISION);
}

export function describeQuantity(entity: Entity, property: string): Property | undefined {
  if (property === "present" && tracksPresence(entity)) return { type: "boolean" };
  const [unit] = scaleOf(entity, property);
  if (unit) return { type: "number", unit };
  const value = readQuantity(entity, property);
  if (value === undefined) return undefined;
  if (typeof value !== "string") return { type: typeof value === "number" ? "number" : "boolean" };
  const values = listOf(entity, "options");
  return { type: "string", ...(values.length > 0 && { values }) };
}

/** What a `number` entity accepts, in our unit. */
export function limitsOfQuantity(entity: Entity, property: string): Limits {
  const [, factor] = scaleOf(entity, property);
  const limits: Limits = {};
  for (const name of ["min", "max", "step"] as const) {
    const amount = numberOf(entity, name);
    if (amount !== undefined) limits[name] = roundToStep(amount * factor, PRECISION);
  }
  return limits;
}

export function inUnitOf(entity: Entity, property: string, amount: number): number {
  return roundToStep(amount / scaleOf(entity, property)[1], PRECISION);
}
