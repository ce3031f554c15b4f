import type { Device } from "../../model/device.js";
import { own } from "../../model/json.js";
import { SHARED_WORDS } from "../../model/kinds/definition.js";
import { KIND_NAMES, KINDS } from "../../model/kinds/index.js";
import type { Property } from "../../model/kinds.js";
import { toFahrenheit } from "../../model/rounding.js";
import { unitByName } from "../../model/units.js";
import { temperatureUnit } from "../state/preferences.js";
import { LOCALE } from "./time.js";

const ONE_LINE = 40;

/** A device's own kind has the first word. A reading that it does not know may be known to another kind. */
function wordsFor(device: Device | undefined): (typeof SHARED_WORDS)[] {
  return [...(device ? [device.kind] : []), ...KIND_NAMES]
    .map((kind): typeof SHARED_WORDS => KINDS[kind].words)
    .concat(SHARED_WORDS);
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** `morning_warm_up` as `Morning warm up`. */
export function nameWords(name: string): string {
  return capitalise(name.replaceAll("_", " "));
}

export function labelOf(name: string, device?: Device): string {
  const label = wordsFor(device)
    .map(({ labels }) => own(labels, name))
    .find(Boolean);
  return label ?? nameWords(name.replace(/_(w|kwh)$/, ""));
}

export function unitOf(device: Device | undefined, name: string): string | undefined {
  return own(device?.properties, name)?.unit ?? unitByName(name);
}

/** A sensor may report more than it declares. */
export function propertiesOf(device: Device): string[] {
  return [...new Set([...Object.keys(device.properties), ...Object.keys(device.state)])].filter(
    (name) => !device.events.includes(name),
  );
}

export function showsFahrenheit(unit: Property["unit"]): boolean {
  return unit === "°C" && temperatureUnit() === "fahrenheit";
}

function digits(amount: number, maximumFractionDigits: number): string {
  return amount.toLocaleString(LOCALE, { maximumFractionDigits, signDisplay: "negative" });
}

export function amountWords(amount: number, unit?: string): string {
  if (showsFahrenheit(unit)) return `${digits(toFahrenheit(amount), 0)}\u00a0°F`;
  if (unit === "W" && Math.abs(amount) >= 1000) return `${digits(amount / 1000, 2)}\u00a0kW`;
  if (!unit) return digits(amount, 3);
  return `${digits(amount, unit === "°C" || unit === "kWh" ? 1 : 0)}\u00a0${unit}`;
}

export function valueWords(device: Device | undefined, name: string, value: unknown): string {
  if (value === undefined) return "Unknown";
  if (typeof value === "number") return amountWords(value, unitOf(device, name));
  if (typeof value === "boolean") {
    const pair = wordsFor(device)
      .map(({ yesAndNo }) => own(yesAndNo, name))
      .find(Boolean);
    return (pair ?? ["Yes", "No"])[value ? 0 : 1];
  }
  return typeof value === "string" ? nameWords(value) : JSON.stringify(value);
}

export function moneyWords(amount: number, currency?: string): string {
  const style = currency ? { style: "currency" as const, currency } : { minimumFractionDigits: 2 };
  return amount.toLocaleString(LOCALE, { ...style, signDisplay: "negative" });
}

/** The value as it would be sent, with characters that hide or reorder text made visible. */
export function exactWords(value: unknown): string {
  const indent = JSON.stringify(value).length > ONE_LINE ? 2 : 0;
  const text = typeof value === "string" ? value : JSON.stringify(value, undefined, indent);
  return text.replace(/(?!\n)[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
}
