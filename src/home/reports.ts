import { isVirtual } from "../model/behaviour.js";
import type { Device } from "../model/device.js";
import { own } from "../model/json.js";
import { KINDS, type Property, type State, type Value } from "../model/kinds.js";
import { convert, isUnit, ourUnit, parseQuantity, saysUnknown, unitByName } from "../model/units.js";
import { plausible } from "./plausible.js";

const MAX_TEXT_LENGTH = 256;
export const MAX_PROPERTIES = 64;
const STARTS_AS_NUMBER = /^\s*[+\-−]?\.?\d/;
const PROPERTY_NAME = /^[A-Za-z][\w-]{0,63}$/;
/** A code such as "007", or more digits than a number can hold. */
const SERIAL_NUMBER = /^(0\d+|\d{16,})$/;

/** Whether a property can be set to a value. A device may report one beyond these limits, such as a valve at 4 °C. */
export function fits(property: Property | undefined, value: unknown): value is Value {
  if (property && typeof value !== property.type) return false;
  if (typeof value === "string")
    return value.length <= MAX_TEXT_LENGTH && (property?.values?.includes(value) ?? true);
  if (typeof value !== "number") return typeof value === "boolean";
  return (
    Number.isFinite(value) && value >= (property?.min ?? -Infinity) && value <= (property?.max ?? Infinity)
  );
}

/** Why a reported value is not taken. */
const NO_VALUE = Symbol("the device has none");
const NONSENSE = Symbol("a number that is not believed");
const UNREADABLE = Symbol("not of the property's type");
type Judgement = Value | typeof NO_VALUE | typeof NONSENSE | typeof UNREADABLE;

/** Saves a report the patterns of `unitByName`. It is emptied if a device keeps inventing names. */
const unitsByName = new Map<string, string | undefined>();

export function unitOf(name: string, property: Property | undefined): string | undefined {
  if (property?.unit) return property.unit;
  if (unitsByName.size > 1000) unitsByName.clear();
  if (!unitsByName.has(name)) unitsByName.set(name, unitByName(name));
  return unitsByName.get(name);
}

/** Text for a property that is a number, or has no declared type. */
function readNumberText(text: string, unit: string | undefined, property: Property | undefined): Judgement {
  const quantity = parseQuantity(text);
  if (!property && !unit) {
    const isNumber = quantity && (quantity.unit ? isUnit(quantity.unit) : !SERIAL_NUMBER.test(text));
    if (!isNumber) return text;
  }
  if (!quantity) {
    // Probes say "error" or "--" in place of a reading.
    if (STARTS_AS_NUMBER.test(text) || (property && !property.writable)) return NONSENSE;
    return property ? UNREADABLE : text;
  }
  if (!quantity.unit) return quantity.amount;
  return convert(quantity.amount, quantity.unit, unit ?? ourUnit(quantity.unit)) ?? NONSENSE;
}

function judge(
  device: Device,
  name: string,
  property: Property | undefined,
  raw: unknown,
  last?: number,
): Judgement {
  if (isVirtual(device)) return fits(property, raw) ? raw : UNREADABLE;
  if (saysUnknown(raw)) {
    const isText = property?.type === "string" && !property.writable && typeof raw === "string";
    if (!isText || !(property.values?.includes(raw) ?? raw === "")) return NO_VALUE;
  }
  if (property && property.type !== "number") {
    // A device can be in a mode that we cannot command, or have no name for.
    const isMode = property.values && own(KINDS[device.kind].properties, name);
    return fits(isMode ? { type: property.type } : property, raw) ? raw : UNREADABLE;
  }
  if (typeof raw !== "number" && !fits(undefined, raw)) return UNREADABLE;
  const unit = unitOf(name, property);
  const value = typeof raw === "string" ? readNumberText(raw, unit, property) : raw;
  if (typeof value === "boolean" && property) return UNREADABLE;
  return typeof value === "number"
    ? (plausible(value, { kind: device.kind, unit, last }) ?? NONSENSE)
    : value;
}

/** One of its kind's readings is taken even from a device that was not thought to report it. */
function propertyOf({ kind, properties }: Device, name: string): Property | undefined {
  const ofKind = own(KINDS[kind].properties, name);
  return own(properties, name) ?? (ofKind?.writable ? undefined : ofKind);
}

export interface SortedReport {
  values: State;
  presses: State;
  /** The properties that have no value now: the device says so, or its number is not believed. */
  unknown: string[];
  /** The properties whose values were no good. */
  invalidProperties: string[];
}

/**
 * Takes from a report what the device can have. A sensor has whatever it reports, within limits.
 * `lastNumber` gives the last number that was believed of a property.
 */
export function sortReport(
  device: Device,
  reported: Record<string, unknown>,
  lastNumber?: (name: string) => number | undefined,
): SortedReport {
  const sorted: SortedReport = { values: {}, presses: {}, unknown: [], invalidProperties: [] };
  let room: number | undefined;
  for (const name in reported) {
    const raw = reported[name];
    if (raw === undefined) continue;
    if (device.events.includes(name)) {
      // Bridges clear a button's last press by sending it empty.
      if (raw !== "" && fits(undefined, raw)) sorted.presses[name] = raw;
      continue;
    }
    const property = propertyOf(device, name);
    const isNew = !property && !Object.hasOwn(device.state, name);
    if (isNew && (!KINDS[device.kind].takesAnyReading || !PROPERTY_NAME.test(name))) continue;
    const value = judge(device, name, property, raw, lastNumber?.(name));
    if (typeof value === "symbol") {
      if (value !== UNREADABLE && !isNew) sorted.unknown.push(name);
      if (value === NONSENSE || (value === UNREADABLE && !isNew)) sorted.invalidProperties.push(name);
      continue;
    }
    room ??= isNew ? MAX_PROPERTIES - Object.keys(device.state).length : undefined;
    if (!isNew || (room !== undefined && room-- > 0)) sorted.values[name] = value;
    else sorted.invalidProperties.push("more properties than a device may have");
  }
  return sorted;
}
