import type { Device } from "../../model/device.js";
import { own } from "../../model/json.js";
import type { Value } from "../../model/kinds.js";
import type { ConditionPart } from "../../model/rules.js";
import type { Facts } from "../facts.js";

export function rounded(value: Value | undefined): Value | undefined {
  return typeof value === "number" ? Number(value.toFixed(3)) : value;
}

/** A value that a condition reads, for its explanation. There is none for a device's own text, which an agent must not read. */
export function readingOf(
  { id, properties }: Device,
  property: string,
  facts: Facts,
): ConditionPart["readings"] {
  const value = own(facts.device(id), property);
  const isFreeText = typeof value === "string" && !own(properties, property)?.values?.includes(value);
  return isFreeText ? [] : [{ name: `${id}.${property}`, value: rounded(value) }];
}
