import type { Abilities } from "../../src/model/connector.js";
import { type DeviceSettings, identifier } from "../../src/model/device.js";
import { own } from "../../src/model/json.js";
import { KINDS, type Limits, type Property } from "../../src/model/kinds.js";
import { Field } from "../mapping/field.js";
import type { MappedProperty } from "../mapping/settings.js";
import { present } from "../payload.js";
import type { Expose, Feature } from "./device-list.js";

const REPORTED = 1;
const SETTABLE = 2;
const GETTABLE = 4;

/** One of our properties, and the key that carries it in Zigbee2MQTT's messages. */
export interface Binding {
  name: string;
  key: string;
  field: Field;
  property: Property;
  gettable: boolean;
  /** Undefined if it cannot be set. */
  limits: Limits | undefined;
}

export type Wanted = Pick<DeviceSettings, "kind" | "readings"> & { endpoint?: string };

/** The type of expose that holds each kind's own features. */
export const GROUP_TYPES = { thermostat: "climate", light: "light", cover: "cover", plug: "switch" } as const;

/** Our names for theirs, where they differ. Of two for one name, the first that a device has wins. */
const NAMES: Readonly<Record<string, string>> = {
  occupied_heating_setpoint: "setpoint",
  current_heating_setpoint: "setpoint",
  system_mode: "mode",
  local_temperature: "temperature",
  running_state: "heating",
  state: "on",
  power: "power_w",
  energy: "energy_kwh",
  battery: "battery_level",
  contact: "open",
};

function propertyFor({ type, unit, values }: Feature): Property | undefined {
  if (type === "numeric") return { type: "number", ...present({ unit }) };
  if (type === "binary") return { type: "boolean" };
  return type === "enum" && values?.length ? { type: "string", values: values.map(String) } : undefined;
}

function ruleFor(name: string, feature: Feature, property: Property): MappedProperty {
  const { type, value_on, value_off, value_max, values, unit } = feature;
  if (name === "heating" && type === "enum")
    return { values: { true: "heat", false: ["idle", "cool", "fan_only"] } };
  if (name === "brightness" && property.unit === "%") return { scale: 100 / (value_max ?? 254), step: 1 };
  // `contact` is true when closed, and names false as its `value_on`, so this also gives `open`.
  if (type === "binary") return { values: { true: value_on ?? true, false: value_off ?? false } };
  // A button may send more actions than it lists.
  if (type === "enum" && name !== "action") {
    const shared = (values ?? []).map(String).filter((value) => property.values?.includes(value));
    return { values: Object.fromEntries(shared.map((value) => [value, value])) };
  }
  return name === "power_w" && unit === "kW" ? { unit } : {};
}

function limitsFor(name: string, { value_min, value_max, value_step }: Feature, field: Field): Limits {
  if (name === "setpoint") return present({ min: value_min, max: value_max, step: value_step });
  // A brightness of 0 switches the light off and is never reported back.
  return name === "brightness" ? { min: 1 } : field.limits();
}

function bind(feature: Feature, { kind, readings }: Wanted, inGroup: boolean): Binding | undefined {
  const theirs = feature.name ?? "";
  const name = own(NAMES, theirs) ?? theirs;
  const known = own(KINDS[kind], name);
  const isNews = !feature.category || name.startsWith("battery_");
  const wanted = own(readings, name) || (kind === "sensor" && isNews && theirs !== "linkquality");
  // A valve's own `position` or `mode` is not the kind's, which stand in its group.
  const property =
    known && (inGroup || !known.writable) ? known : wanted && !known ? propertyFor(feature) : undefined;
  if (!property || !feature.property || !(feature.access & REPORTED)) return undefined;
  if (!identifier.safeParse(name).success) return undefined;
  const field = new Field(ruleFor(name, feature, property), property);
  const limits = property.writable && feature.access & SETTABLE ? limitsFor(name, feature, field) : undefined;
  return {
    name,
    key: feature.property,
    field,
    property,
    gettable: Boolean(feature.access & GETTABLE),
    limits: limits?.values?.length === 0 ? undefined : limits,
  };
}

/** Finds a kind's properties, and a sensor's readings, in a device's `exposes`. */
export function bindingsOf(exposes: readonly Expose[], wanted: Wanted): Binding[] {
  const groups = exposes.filter(({ type }) => type === own(GROUP_TYPES, wanted.kind));
  const group = wanted.endpoint ? groups.find(({ endpoint }) => endpoint === wanted.endpoint) : groups[0];
  const endpoint = wanted.endpoint ?? group?.endpoint;
  const loose = exposes.filter(
    (one) => !one.features && (!one.endpoint || !endpoint || one.endpoint === endpoint),
  );
  const bindings = [
    ...(group?.features ?? []).map((feature) => bind(feature, wanted, true)),
    ...loose.map((feature) => bind(feature, wanted, false)),
  ].filter((binding) => binding !== undefined);
  return bindings.filter((binding) => bindings.find(({ name }) => name === binding.name) === binding);
}

export function abilitiesOf(bindings: readonly Binding[], { kind }: Wanted): Abilities {
  const extra = bindings.filter(({ name }) => !own(KINDS[kind], name));
  return {
    offers: Object.fromEntries(bindings.flatMap(({ name, limits }) => (limits ? [[name, limits]] : []))),
    readings: Object.fromEntries(extra.map(({ name, property }) => [name, property])),
  };
}
