import { KINDS, type Kind } from "../model/kinds.js";
import { convert, ourUnit } from "../model/units.js";

type Range = readonly [min: number, max: number];

/** What can be measured in a home, by our unit. A sensor may sit in a freezer or a flue. */
const RANGES: Readonly<Record<string, Range>> = {
  "°C": [-90, 900],
  "%": [-5, 110],
  W: [-1e6, 1e6],
  kWh: [-1e9, 1e9],
};

/** The ends of 16-bit and 32-bit registers, which Modbus and Zigbee devices send for "no value". */
const REGISTER_ENDS = [2 ** 15 - 1, 2 ** 15, 2 ** 16 - 1, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1];
const SCALES = [0.0001, 0.001, 0.01, 0.1, 1, 10, 100, 1000];
/** A meter or a counter can pass through such a number. It is believed if it came from this close. */
const NEAR_SHARE = 0.05;

/** A DS18B20 probe reads exactly this after a loss of power. A tank gets there from a heat that no room has. */
const PROBE_RESET_CELSIUS = 85;
const HOT_CELSIUS = 60;

/** Without its sign, and without the binary dust of a scaling. */
function digitsOf(amount: number): number {
  return Math.round(Math.abs(amount) * 1e4);
}

const ERROR_CODES = new Set(REGISTER_ENDS.flatMap((end) => SCALES.map((scale) => digitsOf(end * scale))));

export interface Circumstances {
  kind: Kind;
  unit: string | undefined;
  /** The last number that was believed, however long ago. */
  last: number | undefined;
}

/** The number to believe, or undefined for one that is impossible or an error code. */
export function plausible(amount: number, { kind, unit, last }: Circumstances): number | undefined {
  if (!Number.isFinite(amount)) return undefined;
  const isNear = last !== undefined && Math.abs(amount - last) <= Math.abs(amount) * NEAR_SHARE;
  if (!isNear && ERROR_CODES.has(digitsOf(amount))) return undefined;
  if (unit === undefined) return amount;

  const base = ourUnit(unit);
  const ours = convert(amount, unit, base) ?? amount;
  const { celsiusRange } = KINDS[kind];
  if (base === "°C" && ours === PROBE_RESET_CELSIUS) {
    const before = last === undefined ? undefined : convert(last, unit, base);
    if (before === undefined ? celsiusRange : before < HOT_CELSIUS) return undefined;
  }
  const range = (base === "°C" && celsiusRange) || (Object.hasOwn(RANGES, base) && RANGES[base]);
  if (range && (ours < range[0] || ours > range[1])) return undefined;
  return unit === "%" ? Math.min(100, Math.max(0, amount)) : amount;
}
