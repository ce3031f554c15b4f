import type { Device } from "../model/device.js";
import { MINUTE_MS } from "../model/duration.js";
import type { State } from "../model/kinds.js";
import { nearestAllowed, roundToStep } from "../model/rounding.js";
import type { Bounds } from "./valve-values.js";

// A valve sits on the radiator and reads warmer than the room. These pure functions say how to put that right.

export const INTERVAL_MS = 10 * MINUTE_MS;
export const MAX_SHIFT = 5;
const SHIFT_STEP = 0.5;
/** A smaller error is left alone, since each command wakes a valve that runs on batteries. */
const WORTH = { shift: 0.5, calibration: 0.4, input: 0.4 };
/** This far from its setpoint, a valve is fully open or shut whatever the exact reading. */
const SATURATED_DEGREES = 0.7;
/** An input is sent again this long before it lapses, which leaves time for two more tries. */
const REFRESH_MARGIN_MS = 25 * MINUTE_MS;
/** Readings have two decimals at most, so this only absorbs the error of a subtraction. */
const DUST = 1e-6;

export type Method = "input" | "calibration" | "shift";

/**
 * The best way to correct a valve, of those that it has and the policy allows. A calibration comes first: the valve
 * then follows the room between commands, which takes far fewer of them, and nothing goes stale if the daemon dies.
 * Undefined while the valve has not reported the setting that its way would change.
 */
export function methodOf({ properties, state }: Device, bounds: Bounds): Method | undefined {
  if (bounds.calibration) return state.calibration === undefined ? undefined : "calibration";
  // An input that never lapses would keep a room cold, or hot, for as long as the daemon is down.
  const lapses = bounds.external_temperature && properties.external_temperature?.lapse_minutes;
  if (!lapses || (properties.external_sensor && !bounds.external_sensor)) return "shift";
  return properties.external_sensor && state.external_sensor === undefined ? undefined : "input";
}

function limited(degrees: number): number {
  return Math.min(MAX_SHIFT, Math.max(-MAX_SHIFT, degrees));
}

/** What is added to a valve's setpoint. */
export interface Shift {
  degrees: number;
  /** When it was last corrected, in steady time. */
  atMs?: number;
}

/** `error` is how much too warm the valve reads. */
export function nextShift(shift: Shift, error: number, targetChanged: boolean, nowMs: number): Shift {
  const isDue =
    nowMs - (shift.atMs ?? -Infinity) >= INTERVAL_MS &&
    Math.abs(limited(error) - shift.degrees) + DUST >= WORTH.shift;
  const degrees = roundToStep(limited(error), SHIFT_STEP);
  return (isDue || targetChanged) && degrees !== shift.degrees ? { degrees, atMs: nowMs } : shift;
}

/**
 * The calibration for a valve that would read too warm by `error` with none, if it is worth a command.
 * `rest` is the part of the error that lies beyond the valve's range, and is left to a shift.
 */
export function calibrationFor(
  { properties, state }: Device,
  bounds: Bounds,
  error: number,
): { values?: State; rest: number } {
  const limits = { ...properties.calibration, ...bounds.calibration };
  const { min = -Infinity, max = Infinity, step = 0 } = limits;
  const reachable = Math.min(max, Math.max(min, limited(-error)));
  const calibration = nearestAllowed(reachable, limits);
  // More than half a step, so that a reading on the edge between two steps does not send it to and fro.
  const isWorth =
    Math.abs(reachable - Number(state.calibration)) + DUST >= Math.max(WORTH.calibration, 0.75 * step);
  return {
    values: isWorth && calibration !== state.calibration ? { calibration } : undefined,
    rest: limited(error) + reachable,
  };
}

/** What to send to a valve's input, if anything. `ageMs` is the time since it last took a value. */
export function inputFor(
  { properties, state }: Device,
  bounds: Bounds,
  sensor: number,
  ageMs: number,
): State | undefined {
  const limits = { ...properties.external_temperature, ...bounds.external_temperature };
  const external_temperature = nearestAllowed(sensor, limits);
  if (properties.external_sensor && state.external_sensor !== true)
    return { external_temperature, external_sensor: true };
  const fed = state.external_temperature;
  const lapseMs = (limits.lapse_minutes ?? 0) * MINUTE_MS;
  if (typeof fed !== "number" || ageMs >= Math.max(lapseMs - REFRESH_MARGIN_MS, lapseMs / 2))
    return { external_temperature };
  const gaps = [fed, sensor].map((degrees) => degrees - Number(state.setpoint));
  const isSaturated = Math.min(...gaps) >= SATURATED_DEGREES || Math.max(...gaps) <= -SATURATED_DEGREES;
  return !isSaturated && Math.abs(external_temperature - fed) + DUST >= WORTH.input
    ? { external_temperature }
    : undefined;
}
