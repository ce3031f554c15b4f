import { MINUTE_MS } from "../model/duration.js";
import { roundToStep } from "../model/rounding.js";

export const MAX_SHIFT = 5;
const STEP = 0.5;
const INTERVAL_MS = 10 * MINUTE_MS;
/** More than half a step, so that a reading on the edge between two steps does not wear the battery out. */
const WORTH_CORRECTING = 0.5;

/** What is added to a valve's setpoint, since it sits on the radiator and reads warmer than the room. */
export interface Shift {
  degrees: number;
  /** When it was last corrected, in steady time. */
  atMs?: number;
}

export interface Readings {
  valve: number | undefined;
  sensor: number | undefined;
  targetChanged: boolean;
  nowMs: number;
}

export function nextShift(shift: Shift, { valve, sensor, targetChanged, nowMs }: Readings): Shift {
  if (sensor === undefined) return { ...shift, degrees: 0 };
  if (valve === undefined) return shift;
  const error = Math.min(MAX_SHIFT, Math.max(-MAX_SHIFT, valve - sensor));
  const isDue =
    nowMs - (shift.atMs ?? -Infinity) >= INTERVAL_MS && Math.abs(error - shift.degrees) >= WORTH_CORRECTING;
  const degrees = roundToStep(error, STEP);
  return (isDue || targetChanged) && degrees !== shift.degrees ? { degrees, atMs: nowMs } : shift;
}
