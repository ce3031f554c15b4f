import { z } from "zod";
import { state } from "./kinds.js";
import { type Source, source, sourceKey } from "./source.js";
import { DAY_MS } from "./time-units.js";

// What an agent can earn: an offer, which an owner turns into an allowance.

export const ALLOWANCE_MS = 90 * DAY_MS;

/** One sort of request. It sets exactly these properties: a number within its two ends, anything else as given. */
const range = z.object({
  least: state,
  most: state,
  /** If set, the request must have a lease of at most this long. Otherwise it must have none. */
  max_for_ms: z.number().optional(),
});
export type Range = z.infer<typeof range>;

const terms = z.object({
  source,
  action: z.string(),
  device: z.string(),
  ranges: z.array(range),
  count_per_day: z.number(),
  /** For a device that can charge from the grid, in the home's currency. */
  amount_per_day: z.number().optional(),
});
export type Terms = z.infer<typeof terms>;
export type Subject = Pick<Terms, "source" | "action" | "device">;

export const offer = terms.extend({
  /** It changes with the terms, so an owner accepts only what they saw. */
  id: z.string(),
  /** How many cards in a row were approved, and on how many days. */
  approvals: z.number(),
  days: z.number(),
});
export type Offer = z.infer<typeof offer>;

export const allowance = terms.extend({
  id: z.string(),
  by: z.string(),
  since: z.string(),
  until: z.string(),
});
export type Allowance = z.infer<typeof allowance>;

/** Hashes of the policy entry and of the device's address. What was earned under others does not count. */
export interface Basis {
  entry: string;
  address?: string;
}

export interface AllowanceRecord {
  allowance: Allowance;
  basis: Basis;
  /** Steady time. */
  untilMs: number;
}

export type AllowanceEnding = "expired" | "owner" | "changed" | "undone" | "revoked";

export function subjectKey({ source, action, device }: Subject): string {
  return `${subjectsOf(source)}${action} ${device}`;
}

/** What the keys of all of one agent's subjects start with. */
export function subjectsOf(source: Source): string {
  return `${JSON.stringify(sourceKey(source))} `;
}
