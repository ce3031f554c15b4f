import { own } from "../../src/model/json.js";
import { type Limits, type Property, roundToStep, toCelsius, type Value } from "../../src/model/kinds.js";
import { UNITS } from "../../src/model/units.js";
import { type Entity, listOf, numberOf, onOrOff } from "./entity.js";

// An entity that holds one value, in the unit that it names.

const PRECISION = 1e-6;

function scaleOf({ attributes }: Entity): readonly [unit: string | undefined, factor: number] {
  const unit = attributes.unit_of_measurement;
  return typeof unit === "string" ? (own(UNITS, unit) ?? [unit, 1]) : [undefined, 1];
}

export function readQuantity(entity: Entity): Value | undefined {
  if (entity.state === "unknown" || entity.state === "unavailable" || entity.state.trim() === "")
    return undefined;
  const amount = Number(entity.state);
  if (!Number.isFinite(amount)) return onOrOff(entity) ?? entity.state;
  if (entity.attributes.unit_of_measurement === "°F") return toCelsius(amount);
  return roundToStep(amount * scaleOf(entity)[1], PRECISION);
}

export function describeQuantity(entity: Entity): Property | undefined {
  const [unit] = scaleOf(entity);
  if (unit) return { type: "number", unit };
  const value = readQuantity(entity);
  if (value === undefined) return undefined;
  if (typeof value !== "string") return { type: typeof value === "number" ? "number" : "boolean" };
  const values = listOf(entity, "options");
  return { type: "string", ...(values.length > 0 && { values }) };
}

/** What a `number` entity accepts, in our unit. */
export function limitsOfQuantity(entity: Entity): Limits {
  const [, factor] = scaleOf(entity);
  const limits: Limits = {};
  for (const name of ["min", "max", "step"] as const) {
    const amount = numberOf(entity, name);
    if (amount !== undefined) limits[name] = roundToStep(amount * factor, PRECISION);
  }
  return limits;
}

export function inUnitOf(entity: Entity, amount: number): number {
  return roundToStep(amount / scaleOf(entity)[1], PRECISION);
}
