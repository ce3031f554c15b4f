import type { Limits } from "./kinds.js";

// Apart from the schemas, so that the phone app can use these without loading zod.

export function toFahrenheit(celsius: number): number {
  return celsius * 1.8 + 32;
}

/** To a tenth of a degree, which tells whole and half degrees Fahrenheit apart. */
export function toCelsius(fahrenheit: number): number {
  return Math.round(((fahrenheit - 32) / 1.8) * 10) / 10;
}

export function roundToStep(amount: number, step: number): number {
  // `toPrecision` drops the binary dust of steps such as 0.1, and adding zero turns -0 into 0.
  return Number((Math.round(amount / step) * step).toPrecision(12)) + 0;
}

/** The nearest value that a device can take. */
export function roundToDevice(amount: number, { step, fahrenheit_step }: Limits): number {
  if (fahrenheit_step) return toCelsius(roundToStep(toFahrenheit(amount), fahrenheit_step));
  return step ? roundToStep(amount, step) : amount;
}
