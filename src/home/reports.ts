import type { Device } from "../model/device.js";
import { own } from "../model/json.js";
import { KINDS, type Property, type State, type Value } from "../model/kinds.js";

const MAX_TEXT_LENGTH = 256;
const MAX_SENSOR_PROPERTIES = 64;
const PROPERTY_NAME = /^[A-Za-z][\w-]{0,63}$/;

/**
 * Whether a value is one that the property can have. A device may report a setting that is outside the limits
 * for commands, such as a valve at 4 °C, so the range counts only for a command or a percentage.
 */
export function fits(property: Property | undefined, value: unknown, asCommand = false): value is Value {
  if (property && typeof value !== property.type) return false;
  if (typeof value === "string")
    return value.length <= MAX_TEXT_LENGTH && (property?.values?.includes(value) ?? true);
  if (typeof value !== "number") return typeof value === "boolean";
  if (asCommand) return value >= (property?.min ?? -Infinity) && value <= (property?.max ?? Infinity);
  return property?.unit === "%" ? value >= 0 && value <= 100 : Number.isFinite(value);
}

export interface SortedReport {
  values: State;
  presses: State;
  /** The properties whose values were no good. */
  rubbish: string[];
}

/** Takes from a report what the device can have. A sensor has whatever it reports, within limits. */
export function sortReport(device: Device, reported: Record<string, unknown>): SortedReport {
  const sorted: SortedReport = { values: {}, presses: {}, rubbish: [] };
  let room: number | undefined;
  for (const name in reported) {
    const value = reported[name];
    // A device can be in a mode that we cannot command, or have no name for.
    const declared = own(device.properties, name);
    const isMode = declared?.values && own(KINDS[device.kind], name);
    const property = isMode ? { ...declared, values: undefined } : declared;
    if (device.events.includes(name)) {
      // Bridges clear a button's last press by sending it empty.
      if (value !== "" && fits(undefined, value)) sorted.presses[name] = value;
    } else if (property || Object.hasOwn(device.state, name)) {
      if (fits(property, value)) sorted.values[name] = value;
      else sorted.rubbish.push(name);
    } else if (device.kind === "sensor" && PROPERTY_NAME.test(name) && fits(undefined, value)) {
      room ??= MAX_SENSOR_PROPERTIES - Object.keys(device.state).length;
      if (room-- > 0) sorted.values[name] = value;
      else sorted.rubbish.push("more properties than a sensor may have");
    }
  }
  return sorted;
}
