import type { Params } from "./action.js";
import type { Device } from "./device.js";
import { mapValues, own } from "./json.js";
import { KINDS, type Kind, roundToDevice, type State, sameValue, type Value } from "./kinds.js";

/** How the values of a kind of device bear on each other. */
interface Behaviour {
  /** The property that switches it. While that is at `off`, its other settings have no effect. */
  mainSwitch?: { property: string; off: Value };
  /** What a device that lacks one of these properties is always at, so that asking for it asks nothing. */
  implied?: State;
  /** Where a lease ends if the earlier value is not known. */
  rest?: State;
  /** Facts that conditions can read beside its properties. */
  derived?: Readonly<Record<string, (device: Device) => boolean>>;
  /** Why these values cannot go together, or with its present ones. */
  conflict?(params: Params, state: State): string | undefined;
}

function thermostatConflict(params: Params, state: State): string | undefined {
  const { setpoint_low: low, setpoint_high: high } = { ...state, ...params };
  const setsRange = "setpoint_low" in params || "setpoint_high" in params;
  if (setsRange && "setpoint" in params) return "It takes a setpoint or a range, not both at once.";
  if (setsRange && Number(low) > Number(high)) return `Its range cannot run from ${low} down to ${high}.`;
  const keepsRange = state.setpoint === undefined && low !== undefined && state.mode !== "off";
  return keepsRange && "setpoint" in params && (params.mode ?? state.mode) === state.mode
    ? "It keeps a range in this mode. Set setpoint_low and setpoint_high, or change its mode."
    : undefined;
}

/** Whether a lower setpoint could make it cool. In `auto` a radiator valve only heats, and an air conditioner does both. */
function cools({ state: { mode = "heat", setpoint_high }, properties }: Device): boolean {
  if (mode === "heat" || mode === "off") return false;
  if (mode === "cool" || mode === "dry" || mode === "fan_only" || setpoint_high !== undefined) return true;
  const modes = properties.mode?.values;
  return modes !== KINDS.thermostat.mode?.values && (modes?.includes("cool") ?? false);
}

export const BEHAVIOUR: Readonly<Record<Kind, Behaviour>> = {
  thermostat: {
    mainSwitch: { property: "mode", off: "off" },
    implied: { mode: "heat" },
    derived: { cools },
    conflict: thermostatConflict,
  },
  battery: { rest: { mode: "auto" } },
  plug: { rest: { on: false } },
  light: { mainSwitch: { property: "on", off: false }, rest: { on: false } },
  cover: {},
  sensor: {},
  variable: {},
};

/** The property that switches this one on and off, if there is one. */
export function switchOf({ kind }: Device, property: string): string | undefined {
  const main = BEHAVIOUR[kind].mainSwitch?.property;
  return main === property ? undefined : main;
}

/** Whether a setting has no effect, because the device is off or `changes` would leave it so. */
export function isDormant(device: Device, property: string, changes: Params = {}): boolean {
  const main = switchOf(device, property);
  return (
    main !== undefined && (changes[main] ?? device.state[main]) === BEHAVIOUR[device.kind].mainSwitch?.off
  );
}

/** A request's values as the device would take them: rounded to its steps, and without what it always is. */
export function fitToDevice(params: Params, device: Device | undefined): Params {
  if (!device) return params;
  const fitted = mapValues(params, (given, name) => {
    const property = own(device.properties, name);
    return property && typeof given === "number" && Number.isFinite(given)
      ? roundToDevice(given, property)
      : given;
  });
  for (const [name, always] of Object.entries(BEHAVIOUR[device.kind].implied ?? {})) {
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
