import type { Abilities, Report } from "../src/model/connector.js";
import { numberOf, present } from "./payload.js";

/** Properties as a message gave them: `undefined` where it was silent, and `null` where it had no good value. */
export type Readings = Record<string, unknown>;

/** A number as a reading. Whatever else stands in its place is no value, so the old one does not stay. */
export function amountOf(raw: unknown, factor = 1): number | null | undefined {
  return raw === undefined ? undefined : (numberOf(raw, factor) ?? null);
}

export function reportOf(readings: Readings): Report {
  const unknown = Object.keys(readings).filter((name) => readings[name] === null);
  return { state: present(readings), ...(unknown.length > 0 && { unknown }) };
}

/**
 * A copy of a report, with what is known of how it came. Not a spread: V8 gives a spread copy that gains a key a hidden
 * class of its own, and every later read of that report then takes the slow way.
 */
export function marked(report: Report, marks: Omit<Report, "state">): Report {
  return Object.assign({}, report, marks);
}

/** The properties that a report speaks of, with a value or without. */
export function namesIn({ state, unknown = [] }: Report): string[] {
  return [...Object.keys(state), ...unknown];
}

/** A cover that still runs this close to its target would pass for one that has arrived. */
export function isAlmostAt(position: unknown, target: unknown): boolean {
  return Math.abs(Number(position) - Number(target)) <= 1;
}

/** A battery's reserve that cannot be set is still a reading, since the planner must keep above it. */
export const SHOWS_RESERVE: Abilities = { readings: { reserve: { type: "number", unit: "%" } } };
