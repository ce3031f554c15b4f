import type { Consequences } from "../model/handler.js";
import type { Candidate, Facts } from "../policy/facts.js";
import { unlistedPolicy } from "../policy/resolve.js";
import type { DoorContext } from "./context.js";
import type { Rehearsals } from "./rehearsals.js";
import { costOf, movesOf, usageOf } from "./spending.js";

/**
 * The facts that a request gains from what it does to a room's members. Each move is judged under the policy of the
 * request's own source, so that a room is no way round the limits of its valves.
 */
export function withMoves(
  door: DoorContext,
  rehearsals: Rehearsals,
  asked: Candidate,
  facts: Facts,
  { objection, moves }: Consequences,
): Pick<Facts, "objection" | "implied" | "policy"> {
  const { source, protective } = asked;
  /** By the scope of a cap: the members that count against it so far. */
  const counted = new Map<string, Set<string>>();
  const implied = moves.map(({ action, device, params, from = {} }) => {
    const listed = door.table.resolve(action, source.kind === "system" ? undefined : source.kind, device);
    const policy = listed ?? unlistedPolicy(action);
    const request: Candidate = { action, device, params, source, protective, delegated: false };
    const usage = usageOf(door, request, policy, facts.nowMs).map((one) => {
      const members = (counted.get(one.cap.scope) ?? new Set()).add(device);
      counted.set(one.cap.scope, members);
      return one.cap.unit === "count" ? { ...one, spent: one.spent + members.size - 1 } : one;
    });
    const ofMember: Facts = {
      ...facts,
      listed: listed !== undefined,
      policy,
      tier: policy.tier,
      device: door.home.device(device),
      earlier: from,
      claims: [],
      rehearsing: rehearsals.applies(action, policy, facts.nowMs),
      cost: costOf(door, request, policy, facts.nowMs),
      usage,
      moves: movesOf(door, request, policy),
    };
    return { request, facts: ofMember };
  });
  const policies = [facts, ...implied.map((one) => one.facts)].map(({ policy }) => policy);
  const [stepUp, money] = [policies.some(({ stepUp }) => stepUp), policies.some(({ money }) => money)];
  return { objection, implied, policy: { ...facts.policy, stepUp, money } };
}
