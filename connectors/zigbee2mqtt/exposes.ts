import type { Abilities } from "../../src/model/connector.js";
import { type DeviceSettings, identifier } from "../../src/model/device.js";
import { own } from "../../src/model/json.js";
import { KINDS, type Limits, type Property } from "../../src/model/kinds.js";
import type { MappedProperty } from "../mapping/settings.js";
import { present } from "../payload.js";
import { type Binding, bindKey, type Message } from "./binding.js";
import { bindCorrection, lapseMinutes } from "./correction.js";
import type { Expose, Feature } from "./device-list.js";
import { bindMode } from "./modes.js";
import { Output, REPORTED } from "./output.js";
import type { Quirks } from "./quirks.js";
import { bindSetpoints } from "./setpoints.js";

export type Wanted = Pick<DeviceSettings, "kind" | "readings" | "events"> & { endpoint?: string };

/** All that is known of how to speak to one output of a device. */
export interface Layout {
  output: Output;
  quirks: Quirks;
  bindings: readonly Binding[];
}

/** Our names for theirs, where they differ. */
const NAMES: Readonly<Record<string, string>> = {
  local_temperature: "temperature",
  running_state: "heating",
  state: "on",
  power: "power_w",
  energy: "energy_kwh",
  battery: "battery_level",
  contact: "open",
};

export const METER_READINGS: readonly string[] = ["power_w", "energy_kwh"];

function propertyFor({ type, name, unit, values }: Feature): Property | undefined {
  if (type === "numeric") return { type: "number", ...present({ unit: ourUnit(name, unit) }) };
  if (type === "binary") return { type: "boolean" };
  // A button may send more actions than it lists.
  if (name === "action") return { type: "string" };
  return type === "enum" && values?.length ? { type: "string", values: values.map(String) } : undefined;
}

function ourUnit(name: Feature["name"], unit: Feature["unit"]): Feature["unit"] {
  if (name === "power" && unit === "kW") return "W";
  return name?.endsWith("temperature") && unit === "°F" ? "°C" : unit;
}

function ruleFor(name: string, feature: Feature, property: Property): MappedProperty {
  const { type, value_on, value_off, value_max, values, unit } = feature;
  if (name === "heating" && type === "enum")
    return { values: { true: "heat", false: ["idle", "off", "cool", "dry", "fan_only"] } };
  if (name === "brightness" && property.unit === "%") return { scale: 100 / (value_max ?? 254), step: 1 };
  // `contact` is true when closed, and names false as its `value_on`, so this also gives `open`.
  if (type === "binary") return { values: { true: value_on ?? true, false: value_off ?? false } };
  if (type === "enum" && property.values) {
    const shared = (values ?? []).map(String).filter((value) => property.values?.includes(value));
    return { values: Object.fromEntries(shared.map((value) => [value, value])) };
  }
  return (unit === "kW" || unit === "°F") && unit !== ourUnit(feature.name, unit) ? { unit } : {};
}

/** Whether a feature that is none of the kind's properties is a reading, or a button, of this entry. */
function isWanted(name: string, { category }: Feature, { kind, readings, events }: Wanted): boolean {
  if (own(readings, name) || events?.includes(name)) return true;
  // The bridge files presses and batteries under "diagnostic", beside what is only noise.
  const isNews = !category || name === "action" || name.startsWith("battery_");
  return kind === "sensor" && isNews && name !== "linkquality";
}

function bind(feature: Feature, wanted: Wanted, inGroup: boolean): Binding | undefined {
  const name = own(NAMES, feature.name ?? "") ?? feature.name ?? "";
  const ofKind = own(KINDS[wanted.kind].properties, name);
  // A floor probe's `external_temperature` is a reading, and not the input that has this name here.
  const known = ofKind?.internal ? undefined : ofKind;
  // A valve's own `position` or `mode` is not the kind's, which stand in its group.
  if (known?.writable && (!inGroup || wanted.kind === "thermostat")) return undefined;
  const property = known ?? (isWanted(name, feature, wanted) ? propertyFor(feature) : undefined);
  if (!property || !feature.property || !(feature.access & REPORTED)) return undefined;
  if (!identifier.safeParse(name).success) return undefined;
  // A brightness of 0 switches the light off and is never reported back.
  const limits = name === "brightness" ? { min: 1 } : {};
  return bindKey(name, property, feature, ruleFor(name, feature, property), limits);
}

function bindClimate(output: Output, quirks: Quirks): Binding[] {
  const mode = bindMode(output, quirks);
  return [
    ...bindSetpoints(output, mode?.limits?.values ?? []),
    ...(mode ? [mode] : []),
    ...bindCorrection(output, quirks),
  ];
}

/** A cover that knows no position can still be opened and closed. */
function bindEnds({ grouped }: Output): Binding[] {
  const state = grouped.find(({ name }) => name === "state");
  if (!state || grouped.some(({ name }) => name === "position")) return [];
  const rule = { values: { 0: "CLOSE", 100: "OPEN" } };
  // It reports nothing on its way, so there is no arrival to wait for.
  const property = { ...(KINDS.cover.properties.position as Property), travels: false };
  return [bindKey("position", property, state, rule, { step: 100 })];
}

/** Finds a kind's properties, and a sensor's readings, in a device's `exposes`. */
export function layoutOf(exposes: readonly Expose[], wanted: Wanted, quirks: Quirks): Layout {
  const output = new Output(exposes, wanted.kind, wanted.endpoint);
  // One meter for several gangs says nothing of any one of them.
  const isShared = (feature: Feature): boolean =>
    output.isOneOfSeveral &&
    !feature.endpoint &&
    METER_READINGS.includes(own(NAMES, feature.name ?? "") ?? "");
  const plain = [
    ...output.grouped.map((feature) => bind(feature, wanted, true)),
    ...output.loose.map((feature) => (isShared(feature) ? undefined : bind(feature, wanted, false))),
  ].filter((binding) => binding !== undefined);
  const bindings = [
    ...(wanted.kind === "thermostat" && output.grouped.length > 0 ? bindClimate(output, quirks) : []),
    ...(wanted.kind === "cover" ? bindEnds(output) : []),
    ...plain.filter((binding) => plain.find(({ name }) => name === binding.name) === binding),
  ];
  return { output, quirks, bindings };
}

/** A setpoint's limits can differ between heating and cooling. */
function widest(one: Limits, other: Limits = one): Limits {
  const [min, max] = [Math.min(one.min ?? NaN, other.min ?? NaN), Math.max(one.max ?? NaN, other.max ?? NaN)];
  return { ...other, ...(!Number.isNaN(min) && { min }), ...(!Number.isNaN(max) && { max }) };
}

/** `latest` is its last message, if there has been one. */
export function abilitiesOf(
  { bindings, output, quirks }: Layout,
  { kind }: Wanted,
  latest: Message = {},
): Abilities {
  const offers: Record<string, Limits> = {};
  for (const { name, limits } of bindings) if (limits) offers[name] = widest(limits, offers[name]);
  if (offers.external_temperature && quirks.external_input)
    offers.external_temperature.lapse_minutes = lapseMinutes(output, quirks.external_input, latest);
  const extra = bindings.filter(({ name, property }) => {
    const ofKind = own(KINDS[kind].properties, name);
    return !ofKind || (ofKind.internal && !property.internal);
  });
  const readOnly = bindings.filter((binding) => !extra.includes(binding) && !binding.property.writable);
  return {
    offers,
    readings: Object.fromEntries(extra.map(({ name, property }) => [name, property])),
    reports: readOnly.map(({ name }) => name),
  };
}
