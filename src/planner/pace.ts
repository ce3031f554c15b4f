import { mostADay, type Policy } from "../model/policy.js";
import { changesIn } from "./numbers.js";
import { QUARTER_MS } from "./quarters.js";

/**
 * A wear limit, as the slots at which a device may change. They are fixed to the clock, so one plan cannot change it
 * just before the next one does.
 */
export interface Pace {
  every: number;
  /** How many slots of its block have passed when the plan's first begins. */
  phase: number;
}

export const ANY_SLOT: Pace = { every: 1, phase: 0 };

export function paceOf(policies: readonly (Policy | undefined)[], startMs: number): Pace {
  const longestMs = Math.max(0, ...policies.map((policy) => policy?.minIntervalMs ?? 0));
  const every = Math.max(1, Math.ceil(longestMs / QUARTER_MS));
  return { every, phase: (startMs / QUARTER_MS) % every };
}

export function isOnPace({ every, phase }: Pace, slot: number): boolean {
  return (phase + slot) % every === 0;
}

/**
 * How much of a day's allowance of changes these values, of the last 24 hours, have used. Renewals count against a cap
 * too, so half of one is left for them.
 */
export function wearOf(
  values: readonly unknown[],
  usual: number,
  policies: readonly (Policy | undefined)[] = [],
): number {
  const capped = policies.map((policy) => mostADay(policy?.caps ?? [], "count") / 2);
  return changesIn(values) / Math.max(1, Math.min(usual, ...capped));
}
