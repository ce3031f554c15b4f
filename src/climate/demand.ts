/** A plain on and off thermostat, for what has none of its own. It starts `band` under the target, and stops at it. */
export function needsHeat(temperature: number, setpoint: number, wasHeating: boolean, band = 0.3): boolean {
  return wasHeating ? temperature < setpoint : temperature <= setpoint - band + 1e-9;
}
