import type { Control } from "../../../model/api.js";
import { nearestAllowed, roundToStep, toCelsius, toFahrenheit } from "../../../model/rounding.js";

/** Nobody taps their way to 3 kW a watt at a time. */
const POWER_STEP_W = 250;

/** One tap up or down. Undefined at the end of the range. */
export function stepFrom(
  value: number,
  direction: 1 | -1,
  property: Control["params"][string],
  fahrenheit: boolean,
): number | undefined {
  const listed = property.enum?.map(Number).sort((a, b) => (a - b) * direction);
  if (listed) return listed.find((next) => (next - value) * direction > 0);
  const { fahrenheit_step, step = 1, unit } = property;
  const stride = unit === "W" ? Math.max(step, POWER_STEP_W) : step;
  // A whole degree Fahrenheit can fall between two steps of the device, so go on until it moves.
  const candidates = [1, 2, 3].map((taps) =>
    fahrenheit || fahrenheit_step
      ? toCelsius(Math.round(toFahrenheit(value)) + taps * direction)
      : roundToStep(value + taps * direction * stride, stride),
  );
  return candidates
    .map((wanted) => nearestAllowed(wanted, property))
    .find((next) => (next - value) * direction > 0);
}
