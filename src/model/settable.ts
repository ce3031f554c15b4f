import { type Bound, firstViolation, typeOfBound } from "./bound.js";
import type { Device } from "./device.js";
import { own } from "./json.js";
import type { Policy } from "./policy.js";
import type { Property } from "./property.js";
import { roundToDevice } from "./rounding.js";

/** The values that pass both a device's limits and a policy's bound. Undefined if none does. */
function intersect(property: Property, bound: Bound): Bound | undefined {
  const type = typeOfBound(bound) ?? property.type;
  if ((type === "integer" ? "number" : type) !== property.type) return undefined;
  const min = Math.max(property.min ?? -Infinity, bound.min ?? -Infinity);
  const max = Math.min(property.max ?? Infinity, bound.max ?? Infinity);
  const both = { ...bound, type, ...(min > -Infinity && { min }), ...(max < Infinity && { max }) };
  const choices = (property.values ?? bound.enum ?? (type === "boolean" ? [true, false] : undefined))?.filter(
    // The door rounds a number before it checks it.
    (value) =>
      !firstViolation({ value }, { value: both }) &&
      (typeof value !== "number" || roundToDevice(value, property) === value),
  );
  return min > max || choices?.length === 0 ? undefined : { ...both, enum: choices };
}

/**
 * What a source with this policy may set on a device. Only the device's own limits bound an unlisted action.
 * Internal settings are left out unless they are asked for.
 */
export function settable(
  device: Device,
  policy: Policy | undefined,
  withInternal = false,
): Record<string, Bound> {
  return Object.fromEntries(
    Object.entries(device.properties).flatMap(([name, property]) => {
      const bound = policy ? own(policy.params, name) : {};
      const allowed =
        property.writable && (withInternal || !property.internal) && bound && intersect(property, bound);
      return allowed ? [[name, allowed]] : [];
    }),
  );
}
