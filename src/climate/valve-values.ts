import type { Bound } from "../model/bound.js";
import type { Device } from "../model/device.js";
import type { RoomMode } from "../model/kinds/room.js";
import { degrees } from "../model/kinds/thermostat.js";
import type { State } from "../model/kinds.js";
import { nearestAllowed } from "../model/rounding.js";
import { type Target, WINDOW } from "./target.js";

export type Bounds = Readonly<Record<string, Bound>>;

/** The nearest setpoint that a device takes within these bounds. */
export function within(setpoint: number, device: Device, bounds: Bounds): number {
  return nearestAllowed(setpoint, { ...device.properties.setpoint, ...bounds.setpoint });
}

/** The mode that a thermostat needs for its room's: `off` if it can only do the opposite. Undefined if it has none. */
export function modeFor(mode: RoomMode, { properties, state }: Device): string | undefined {
  const modes = state.mode === undefined ? [] : (properties.mode?.values ?? []);
  const choices = { heat: ["heat", ...(modes.includes("cool") ? [] : ["auto"])], cool: ["cool"], off: [] };
  return [...choices[mode], "off"].find((choice) => modes.includes(choice));
}

/** What a thermostat is to be set to for its room's target, within the bounds that the controller has on it. */
export function valveValues(target: Target, device: Device, bounds: Bounds, shift: number): State {
  const allowed = (mode: string | undefined): State =>
    mode !== undefined && bounds.mode?.enum?.includes(mode) ? { mode } : {};
  const mode = modeFor(target.mode, device);
  const off = allowed(modeFor("off", device));
  if (target.mode === "off" || mode === "off" || (target.mode === "cool" && mode === undefined)) {
    const idle = device.state.mode === "cool" ? degrees.max : degrees.min;
    return "mode" in off ? off : { setpoint: within(idle, device, bounds) };
  }
  // A unit that ignored the new mode would take the other mode's setpoint, and work hard the wrong way.
  const turnsOver = device.state.mode !== mode && (mode === "cool" || device.state.mode === "cool");
  if (target.setpoint === undefined || turnsOver) return allowed(mode);
  if (target.reason === "window") {
    if (device.state.mode === "off") return {};
    const setpoint = within(target.setpoint, device, bounds);
    return setpoint > WINDOW.atMost && "mode" in off ? off : { setpoint };
  }
  const shifted = target.setpoint + (target.reason === "frost" ? Math.max(0, shift) : shift);
  return { setpoint: within(shifted, device, bounds), ...allowed(mode) };
}
