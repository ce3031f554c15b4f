import type { Draw } from "../draws.js";
import { holdAt, indoors, type ThermalModel } from "./model.js";

/** A heater that draws less than this is only standing by. */
const STANDBY_KW = 0.1;

/**
 * How hot a tank is as a whole, after some quarter-hours. Its sensor sits in the top layer, which heats first and cools
 * last, so the model is followed wherever that says less.
 */
export function storedC(
  model: ThermalModel,
  past: readonly (Draw & { startMs: number })[],
  readingC: number,
): number {
  let air = past[0]?.endC ?? readingC;
  for (const { startMs, setpoint, endC = Infinity, kw, share = 0, planned } of past) {
    air = Math.min(endC, holdAt(model, { air, walls: air }, indoors(startMs), setpoint).air);
    // Its thermostat found the water under its week's setpoint, so whatever the plan had stored is gone.
    const hasRun = kw === undefined ? share > 0 : kw > STANDBY_KW;
    if (hasRun && !planned && setpoint !== undefined) air = Math.min(air, setpoint + model.offset);
  }
  return Math.min(air, readingC);
}
