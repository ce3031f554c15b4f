import type { Params } from "../model/action.js";
import type { Allowance, Range, Terms } from "../model/allowance.js";
import { canonicalJson, mapValues, own } from "../model/json.js";
import { KINDS, type State } from "../model/kinds.js";
import { type Cap, GRID_CHARGE, type Policy } from "../model/policy.js";
import type { Candidate, Facts } from "./facts.js";

const APPROVALS_NEEDED = 8;
const DAYS_NEEDED = 3;

/** One request that a person approved. */
export interface Approved {
  atMs: number;
  /** The date in the home's time zone. */
  day: string;
  params: State;
  leaseMs?: number;
  /** Set for a device that can charge from the grid. */
  cents?: number;
}

/**
 * Whether an allowance could stand in for a person here. Only a command to one real device qualifies: what a handler
 * carries out, a variable and a switch that moves rooms all lead to other requests.
 */
export function isEarnable({ source, delegated, returnsTo }: Candidate, facts: Facts): boolean {
  const { listed, tier, policy, device, handled, implied = [] } = facts;
  const isDirect = device && !KINDS[device.kind].virtual && !handled && implied.length === 0;
  const isGuarded = policy.money || policy.stepUp || (policy.cost ?? GRID_CHARGE) !== GRID_CHARGE;
  const isPlain = source.kind === "agent" && !delegated && !returnsTo;
  return Boolean(listed && tier === 3 && isPlain && isDirect && policy.undo && !isGuarded);
}

/** An allowance prices a grid charge even where the policy, which had a person look at each, does not. */
export function priced({ policy, device }: Facts): Policy {
  return device && KINDS[device.kind].gridDraw ? { ...policy, cost: GRID_CHARGE } : policy;
}

/** Requests of one sort differ only in their numbers, and in the length of their lease. */
function sortOf(params: Params, leaseMs: number | undefined): string {
  const fixed = mapValues(params, (value) => (typeof value === "number" ? 0 : value));
  return canonicalJson([fixed, leaseMs === undefined]);
}

function widened(end: State, params: State, pick: (a: number, b: number) => number): State {
  return mapValues(end, (value, name) =>
    typeof value === "number" ? pick(value, Number(params[name])) : value,
  );
}

/** A range for each sort, so that "on for an hour" and "off" do not add up to "on for good". */
function rangesOf(approved: readonly Approved[]): Range[] {
  const ranges = new Map<string, Range>();
  for (const { params, leaseMs } of approved) {
    const sort = sortOf(params, leaseMs);
    const { least = params, most = params, max_for_ms = 0 } = ranges.get(sort) ?? {};
    ranges.set(sort, {
      least: widened(least, params, Math.min),
      most: widened(most, params, Math.max),
      max_for_ms: leaseMs && Math.max(leaseMs, max_for_ms),
    });
  }
  return [...ranges.values()];
}

export type Earned = Pick<Terms, "ranges" | "count_per_day" | "amount_per_day"> & {
  approvals: number;
  days: number;
};

/** What a run of approvals has earned, if anything. The caps are those of a mean day among the days that had any. */
export function earnedBy(approved: readonly Approved[]): Earned | undefined {
  const days = new Set(approved.map(({ day }) => day)).size;
  if (approved.length < APPROVALS_NEEDED || days < DAYS_NEEDED) return undefined;
  const costs = approved.flatMap(({ cents }) => cents ?? []);
  const meanCents = Math.ceil(costs.reduce((sum, cents) => sum + cents, 0) / days);
  return {
    ranges: rangesOf(approved),
    count_per_day: Math.ceil(approved.length / days),
    amount_per_day: costs.length > 0 ? meanCents / 100 : undefined,
    approvals: approved.length,
    days,
  };
}

export function covers({ ranges }: Pick<Terms, "ranges">, { params, leaseMs }: Candidate): boolean {
  return ranges.some(
    ({ least, most, max_for_ms }) =>
      sortOf(least, max_for_ms) === sortOf(params, leaseMs) &&
      (leaseMs ?? 0) <= (max_for_ms ?? 0) &&
      Object.entries(params).every(
        ([name, value]) =>
          typeof value !== "number" ||
          (value >= Number(own(least, name)) && value <= Number(own(most, name))),
      ),
  );
}

/** The policy at tier 2, with the allowance's caps beside its own. They have a new scope, so they start unspent. */
export function policyUnder({ id, count_per_day, amount_per_day }: Allowance, facts: Facts): Policy {
  const daily = { scope: `allowance ${id}`, per: "day" } as const;
  const caps: Cap[] = [...facts.policy.caps, { ...daily, unit: "count", limit: count_per_day }];
  if (amount_per_day !== undefined)
    caps.push({ ...daily, unit: "amount", limit: Math.round(amount_per_day * 100) });
  return { ...priced(facts), tier: 2, caps };
}
