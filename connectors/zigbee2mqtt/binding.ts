import type { Limits, Property, Value } from "../../src/model/kinds.js";
import { Field } from "../mapping/field.js";
import type { MappedProperty } from "../mapping/settings.js";
import type { Feature } from "./device-list.js";
import { GETTABLE, SETTABLE } from "./output.js";

export type Message = Record<string, unknown>;

/** One of our properties, and how Zigbee2MQTT's messages carry it. */
export interface Binding {
  name: string;
  property: Property;
  /** Undefined if it cannot be set. */
  limits: Limits | undefined;
  keys: readonly string[];
  /** Those of its keys that the device can be asked for. */
  gettable: readonly string[];
  /** Null if the device says that it has no value. Where a message fits several, the first `likely` one wins. */
  read(message: Message, likely?: readonly unknown[]): Value | null | undefined;
  /** Undefined for a value that it cannot take. */
  write(value: Value): Message | undefined;
  /** For a setpoint that counts only in some of a thermostat's modes. */
  countsIn?(mode: Value): boolean;
}

/** A property that one key carries. `limits` are added to those that the rule implies. */
export function bindKey(
  name: string,
  property: Property,
  feature: Feature,
  rule: MappedProperty,
  limits: Limits = {},
): Binding {
  const key = feature.property ?? "";
  const field = new Field(rule, property);
  const offered = { ...field.limits(), ...limits };
  return {
    name,
    property,
    limits: property.writable && feature.access & SETTABLE ? offered : undefined,
    keys: [key],
    gettable: feature.access & GETTABLE ? [key] : [],
    read: (message) => (message[key] === null ? null : field.read(message[key])),
    write(value) {
      const wire = field.write(value);
      return wire === undefined ? undefined : { [key]: wire };
    },
  };
}
