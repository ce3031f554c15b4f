import type { Policy } from "../model/policy.js";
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
