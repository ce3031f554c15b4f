import type { Limits, Property } from "./property.js";

// Apart from the schemas, so that the phone app can use these without loading zod.

export function toFahrenheit(celsius: number): number {
  return celsius * 1.8 + 32;
}

/** To a tenth of a degree, which tells whole and half degrees Fahrenheit apart. */
export function toCelsius(fahrenheit: number): number {
  return Math.round(((fahrenheit - 32) / 1.8) * 10) / 10;
}

export function roundToStep(amount: number, step: number): number {
  // `toPrecision` drops the floating-point error of steps such as 0.1, and adding zero turns -0 into 0.
  return Number((Math.round(amount / step) * step).toPrecision(12)) + 0;
}

/** The nearest value that a device can take. */
export function roundToDevice(amount: number, { step, fahrenheit_step }: Limits): number {
  if (fahrenheit_step) return toCelsius(roundToStep(toFahrenheit(amount), fahrenheit_step));
  return step ? roundToStep(amount, step) : amount;
}

/** The nearest value that a device can take within these limits, or the nearest of `enum`. */
export function nearestAllowed(wanted: number, limits: Limits & { enum?: readonly unknown[] }): number {
  const { min = -Infinity, max = Infinity, fahrenheit_step } = limits;
  const [listed] = (limits.enum ?? [])
    .map(Number)
    .sort((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted));
  if (listed !== undefined) return listed;
  const step = fahrenheit_step ? fahrenheit_step / 1.8 : (limits.step ?? 0);
  const rounded = roundToDevice(Math.min(max, Math.max(min, wanted)), limits);
  if (rounded > max) return roundToDevice(rounded - step, limits);
  return rounded < min ? roundToDevice(rounded + step, limits) : rounded;
}

/** How far from its target a position may be and still match, since a motor does not stop exactly. */
const TRAVEL_TOLERANCE = 1;
/** The tolerance for °C converted from whole °F, which devices round to tenths or hundredths. */
const DEGREE_DUST = 0.06;

/** Whether a reported value is the wanted one, as nearly as the device can show it. */
export function sameValue(wanted: unknown, reported: unknown, property: Partial<Property> = {}): boolean {
  if (wanted === reported) return true;
  if (typeof wanted !== "number" || typeof reported !== "number") return false;
  const { step = 0, fahrenheit_step, travels, unit } = property;
  const distance = Math.abs(wanted - reported);
  if (travels) return distance <= TRAVEL_TOLERANCE;
  if (distance < (fahrenheit_step ? fahrenheit_step / 1.8 : step) / 2 - 1e-9) return true;
  // Many thermostats speak °C and keep whole °F, so they answer 21 with 21.11.
  if (unit !== "°C" || fahrenheit_step) return false;
  return Math.abs((Math.round(toFahrenheit(wanted)) - 32) / 1.8 - reported) < DEGREE_DUST;
}
