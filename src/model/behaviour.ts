import type { Params } from "./action.js";
import type { Device } from "./device.js";
import { mapValues, own } from "./json.js";
import { KINDS } from "./kinds/index.js";
import type { Value } from "./property.js";
import { roundToDevice, sameValue } from "./rounding.js";

/** Whether these values take a device out of its own control, as a battery's `charge` does. */
export function isForced(device: Device | undefined, params: Params): boolean {
  const forced = device && KINDS[device.kind].forced;
  return !!forced && (params[forced.property] ?? forced.rest) !== forced.rest;
}

/** Where a setting is left when nothing better is known: at the device's safe value, or else at its kind's rest. */
export function restingValue({ kind, safe }: Device, property: string): Value | undefined {
  return safe[property] ?? KINDS[kind].rest[property];
}

/** The property that switches this one on and off, if there is one. */
export function switchOf({ kind }: Device, property: string): string | undefined {
  const main = KINDS[kind].mainSwitch?.property;
  return main === property ? undefined : main;
}

/** Whether a setting has no effect, because the device is off or `changes` would leave it so. */
export function isDormant(device: Device, property: string, changes: Params = {}): boolean {
  const main = switchOf(device, property);
  return main !== undefined && (changes[main] ?? device.state[main]) === KINDS[device.kind].mainSwitch?.off;
}

/** Rounds a request's values to the device's steps, and drops implied ones, such as `heat` if it has no modes. */
export function fitToDevice(params: Params, device: Device | undefined): Params {
  if (!device) return params;
  const fitted = mapValues(params, (given, name) => {
    const property = own(device.properties, name);
    return property && typeof given === "number" && Number.isFinite(given)
      ? roundToDevice(given, property)
      : given;
  });
  for (const [name, always] of Object.entries(KINDS[device.kind].implied ?? {})) {
    const saysNothing = fitted[name] === always && !device.properties[name] && !(name in device.state);
    if (saysNothing && Object.keys(fitted).length > 1) delete fitted[name];
  }
  return fitted;
}

/** Whether a device reports all of these values, within its resolution. */
export function shows(device: Device | undefined, values: Params): boolean {
  return Object.entries(values).every(([name, value]) =>
    sameValue(value, device?.state[name], own(device?.properties, name)),
  );
}

export function isInternal(device: Pick<Device, "properties"> | undefined, property: string): boolean {
  return own(device?.properties, property)?.internal === true;
}

/** Whether the daemon itself keeps its state, with no connector. */
export function isVirtual({ kind, has_week }: Pick<Device, "kind" | "has_week">): boolean {
  return KINDS[kind].virtual || has_week === true;
}
