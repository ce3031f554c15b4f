import type { ModeEffects } from "../../src/model/battery-flow.js";
import type { Abilities } from "../../src/model/connector.js";
import { mapValues } from "../../src/model/json.js";
import type { Limits, State, Value } from "../../src/model/kinds.js";
import { wordOf } from "../mapping/field.js";
import { numberOf, present } from "../payload.js";
import type { Readings } from "../reading.js";
import type { Condition, Mode, SteeredDevice } from "./settings.js";

// What follows from a battery's `modes` alone, with no device to ask.

export const DEFAULT_POWER_W = 3000;
/** Less can round to nothing, which many inverters take for a hold. */
export const LEAST_POWER_W = 100;
export const POWER_VARIABLES = ["power_w", "power_percent"];

/** A mode that nobody here asked for, and that the mapping does not name. */
const FOREIGN = "other";

export function meets(wanted: Condition, found: unknown): boolean {
  if (Array.isArray(wanted)) return wanted.some((one) => meets(one, found));
  if (typeof wanted === "number") return numberOf(found) === wanted;
  if (typeof wanted !== "object") return wordOf(found) === wordOf(wanted);
  if ("starts_with" in wanted) return wordOf(found)?.startsWith(wanted.starts_with.toLowerCase()) ?? false;
  const amount = numberOf(found);
  return amount !== undefined && ("above" in wanted ? amount > wanted.above : amount < wanted.below);
}

/** `$name` or `-$name`. Undefined for a plain value. */
export function variableIn(value: unknown): { name: string; sign: number } | undefined {
  const [, minus, name] = (typeof value === "string" && /^(-?)\$(\w+)$/.exec(value)) || [];
  return name === undefined ? undefined : { name, sign: minus ? -1 : 1 };
}

/** Undefined for a variable that has no number. */
export function resolved(written: Value, variables: Readings): Value | undefined {
  const variable = variableIn(written);
  if (!variable) return written;
  const amount = variables[variable.name];
  return typeof amount === "number" ? variable.sign * amount + 0 : undefined;
}

export function pointsIn(writes: readonly State[]): string[] {
  return writes.flatMap(Object.keys);
}

/** The point that takes a mode's power, and in which form. */
export function powerPointOf(
  mode: Mode | undefined,
): { point: string; name: string; sign: number } | undefined {
  for (const [point, value] of mode?.write.flatMap(Object.entries) ?? []) {
    const variable = variableIn(value);
    if (variable && POWER_VARIABLES.includes(variable.name)) return { point, ...variable };
  }
  return undefined;
}

export function modesOf({ modes }: SteeredDevice): Record<string, Mode> {
  return present<Mode>(modes ?? {});
}

export function lapses({ watchdog }: SteeredDevice, mode: Mode): boolean {
  return Boolean(watchdog) && mode.lapses !== false;
}

/** `auto`, and the forced modes that either end by themselves or have the owner's consent. */
export function offeredModes(device: SteeredDevice): Record<string, Mode> {
  return Object.fromEntries(
    Object.entries(modesOf(device)).filter(
      ([name, mode]) => name === "auto" || device.allow_no_watchdog || lapses(device, mode),
    ),
  );
}

export function allModesLapse(device: SteeredDevice): boolean {
  const { auto, ...forced } = offeredModes(device);
  return auto !== undefined && Object.values(forced).every((mode) => lapses(device, mode));
}

export function effectsOf(device: SteeredDevice): ModeEffects {
  return mapValues(modesOf(device), ({ charges, discharges }) => ({ charges, discharges }));
}

/** A device's abilities with those of its modes added. */
export function withModes(abilities: Abilities, device: SteeredDevice, fullPowerW?: number): Abilities {
  if (!device.modes) return abilities;
  const offered = offeredModes(device);
  const offers: Record<string, Limits> = { ...abilities.offers, mode: { values: Object.keys(offered) } };
  if (Object.values(offered).some(powerPointOf)) offers.power_w = { min: LEAST_POWER_W, max: fullPowerW };
  return { ...abilities, offers };
}

/** Of the modes that no value contradicts, the first of those that name the most. It is certain if all of those are known. */
export function bestMatch(
  modes: Readonly<Record<string, Pick<Mode, "read"> | undefined>>,
  values: Readings,
  isMet = meets,
): { name: string; isCertain: boolean } | undefined {
  const isKnown = (key: string): boolean => (values[key] ?? undefined) !== undefined;
  const [best] = Object.entries(modes)
    .flatMap(([name, mode]) => (mode?.read ? { name, tests: Object.entries(mode.read) } : []))
    .filter(({ tests }) => tests.every(([key, wanted]) => !isKnown(key) || isMet(wanted, values[key])))
    .sort((a, b) => b.tests.length - a.tests.length);
  return best && { name: best.name, isCertain: best.tests.every(([key]) => isKnown(key)) };
}

/** Undefined while a point that could decide it is unknown. An `auto` with no `read` is whatever is not forced. */
export function shownMode(device: SteeredDevice, points: Readings): string | undefined {
  const { auto, ...forced } = modesOf(device);
  const best = bestMatch({ ...forced, auto }, points);
  if (best) return best.isCertain ? best.name : undefined;
  return auto?.read ? FOREIGN : "auto";
}
