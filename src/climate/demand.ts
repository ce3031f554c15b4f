/** Heating starts this far below the target, and stops at it. */
const HYSTERESIS = 0.3;

/** A plain on and off thermostat, for what has none of its own. */
export function needsHeat(temperature: number, setpoint: number, wasHeating: boolean): boolean {
  return wasHeating ? temperature < setpoint : temperature <= setpoint - HYSTERESIS + 1e-9;
}
