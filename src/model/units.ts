import { own } from "./json.js";
import { toCelsius, toFahrenheit } from "./rounding.js";

// No zod here, so that the phone app can use it.

/** Each convertible unit, with our unit and the factor to it. °F needs an offset, so `convert` handles it separately. */
export const UNITS = {
  "°C": ["°C", 1],
  "°F": ["°C", 1],
  mW: ["W", 0.001],
  W: ["W", 1],
  kW: ["W", 1000],
  Ws: ["kWh", 1 / 3_600_000],
  Wmin: ["kWh", 1 / 60_000],
  Wh: ["kWh", 0.001],
  kWh: ["kWh", 1],
  "%": ["%", 1],
} as const satisfies Record<string, readonly [string, number]>;

export type Unit = keyof typeof UNITS;

/** Units that are never converted. They only tell a number with a unit from other text, such as "2 open". */
const PLAIN_UNITS = "V mV A mA VA var Hz Pa hPa kPa bar mbar ppm ppb lx dB dBm µg/m³ m³ mm km/h m/s".split(
  " ",
);

const SPELLINGS: Readonly<Record<string, Unit>> = {
  c: "°C",
  "°c": "°C",
  f: "°F",
  "°f": "°F",
  w: "W",
  kw: "kW",
  wh: "Wh",
  kwh: "kWh",
  "%rh": "%",
};

const UNITS_BY_NAME: readonly (readonly [RegExp, string])[] = [
  [/(?<!colou?r_?)(temperature|(?<![a-z])temp)(_c|_?\d+)?$/i, "°C"],
  [/humidity$|(^|_)(soc|battery_level)$/i, "%"],
  [/_w$/i, "W"],
  [/_kw$/i, "kW"],
  [/_wh$/i, "Wh"],
  [/_kwh$/i, "kWh"],
  [/^co2$/i, "ppm"],
];

/** The unit that a reading's name implies, such as `temperature` or `grid_w`. */
export function unitByName(name: string): string | undefined {
  return UNITS_BY_NAME.find(([pattern]) => pattern.test(name))?.[1];
}

export function isUnit(symbol: string): boolean {
  return Object.hasOwn(UNITS, symbol) || PLAIN_UNITS.includes(symbol);
}

/** The unit in which we count what this one measures. */
export function ourUnit(unit: string): string {
  return own(UNITS, unit)?.[0] ?? unit;
}

/** `toPrecision` drops the floating-point error of factors such as 0.1, and adding zero turns -0 into 0. */
export function scaled(amount: number, factor: number): number {
  return (factor === 1 ? amount : Number((amount * factor).toPrecision(12))) + 0;
}

/** Undefined if the two units measure different things. */
export function convert(amount: number, from: string, to: string): number | undefined {
  if (from === to) return amount;
  const [source, target] = [own(UNITS, from), own(UNITS, to)];
  if (!source || !target || source[0] !== target[0]) return undefined;
  if (from === "°F") return toCelsius(amount);
  return to === "°F" ? scaled(toFahrenheit(amount), 1) : scaled(amount, source[1] / target[1]);
}

export interface Quantity {
  amount: number;
  unit?: string;
}

const LONGEST_QUANTITY = 64;
const QUANTITY = /^([+-]?(?:\d+(?:[.,]\d+|\.)?|\.\d+)(?:e[+-]?\d+)?)\s*([\p{L}°%][\p{L}°%/²³ ]*)?$/iu;
/** A number that is refused as ambiguous: "1,850" is 1850 in London and 1.85 in Paris. */
const AMBIGUOUS_COMMA = /^[+-]?[1-9]\d{0,2},\d{3}$/;

/** Reads a number, or text such as "21.5", "21,5" and "1.85 kW". An empty text is not zero. */
export function parseQuantity(raw: unknown): Quantity | undefined {
  if (typeof raw === "number") return Number.isFinite(raw) ? { amount: raw } : undefined;
  if (typeof raw !== "string" || raw.length > LONGEST_QUANTITY) return undefined;
  const text = raw.trim().replace("−", "-").replace("º", "°").replace("℃", "°C").replace("℉", "°F");
  const [, digits, suffix] = QUANTITY.exec(text) ?? [];
  if (digits === undefined || AMBIGUOUS_COMMA.test(digits)) return undefined;
  const amount = Number(digits.replace(",", ".")) + 0;
  if (!Number.isFinite(amount)) return undefined;
  const symbol = suffix?.replaceAll(" ", "");
  return symbol ? { amount, unit: own(SPELLINGS, symbol.toLowerCase()) ?? symbol } : { amount };
}

const NO_VALUE = /^\s*(unknown|unavailable|nan|null|n\/a)?\s*$/i;

/** Whether this is one of the ways in which devices say that they have no value. */
export function saysUnknown(raw: unknown): boolean {
  return raw === null || Number.isNaN(raw) || (typeof raw === "string" && NO_VALUE.test(raw));
}
