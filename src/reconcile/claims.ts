import { fitToDevice } from "../model/behaviour.js";
import type { Lease } from "../model/oversight.js";
import { type Source, sourceKey } from "../model/source.js";
import { type Facts, type Pursuit, sets, sharedProperties, type Target } from "./target.js";

// How the targets of one device relate to its leases and holds.

/** The priority of a `while` rule's `otherwise` values: below any rule's, so that they give way to all others. */
export const OFF_STATE_PRIORITY = -1000;
/** Added to a protective claim's priority, so that it outranks every ordinary one. */
const PROTECTIVE_RANK = 1000;

export function rankOf({ protective, priority = 0 }: { protective?: boolean; priority?: number }): number {
  return priority + (protective ? PROTECTIVE_RANK : 0);
}

function isOffState({ priority }: { priority?: number }): boolean {
  return priority === OFF_STATE_PRIORITY;
}

export function isOwn(lease: Lease, { source, context }: Target): boolean {
  return context.owner ? lease.owner === context.owner : sourceKey(lease.source) === sourceKey(source);
}

/** Whether no target wants a lease any more. A lease with an `owner` is wanted while that owner has a leased target. */
export function isOrphan(lease: Lease, targets: readonly Target[], facts: Facts): boolean {
  const wants = (target: Target): boolean =>
    target.keep === "by_lease" &&
    isOwn(lease, target) &&
    (lease.owner !== undefined || sets(target, lease.property)) &&
    isOffState(target.context) === isOffState(lease);
  return facts.manages(lease) && !lease.owed && !targets.some(wants);
}

/** Whether a lease will continue. An ordinary orphan will not, so another target can take it over directly. */
function continues(lease: Lease, targets: readonly Target[], facts: Facts): boolean {
  return !lease.owed && (lease.protective || !isOrphan(lease, targets, facts));
}

/** The target's own leases, if they cover all that it wants, on the terms that it wants. */
export function heldLeases(target: Target, { device, leases }: Facts): Lease[] {
  const { request, context } = target;
  const values = fitToDevice(request.params, device);
  const held = leases.filter(
    (lease) =>
      !lease.owed &&
      isOwn(lease, target) &&
      lease.value === values[lease.property] &&
      rankOf(lease) === rankOf(context) &&
      lease.returns_to === (context.returnsTo?.[lease.property] ?? lease.returns_to),
  );
  return held.length === Object.keys(values).length ? held : [];
}

/**
 * The source that a leased target must wait for, if any. At equal rank a new target takes the lease over, and one that
 * has already asked waits, so that the two never fight.
 */
export function rivalOf(pursuit: Pursuit, all: readonly Pursuit[], facts: Facts): Source | undefined {
  const { context, terms } = pursuit;
  const waits = pursuit.last !== undefined || pursuit.resumed === true || isOffState(context);
  const comesFirst = (rank: number): boolean => rank > rankOf(context) || (rank === rankOf(context) && waits);
  const waitsForBoost = waits && !context.protective;
  const isInTheWay = (lease: Lease): boolean => {
    if (isOwn(lease, pursuit) || !sets(pursuit, lease.property)) return false;
    if (terms.polite) return true;
    if (!continues(lease, all, facts)) return waitsForBoost && lease.displaced !== undefined;
    return lease.standing || lease.protective ? comesFirst(rankOf(lease)) : waitsForBoost;
  };
  const isAskingFirst = (other: Pursuit): boolean =>
    isTakingLease(other, pursuit) && comesFirst(rankOf(other.context));
  return (facts.leases.find(isInTheWay) ?? all.find(isAskingFirst))?.source;
}

/** The source whose standing lease an unleased target must wait for, since that source would revert it at once. */
export function standingHolder(target: Target, all: readonly Pursuit[], facts: Facts): Source | undefined {
  if (target.context.protective) return undefined;
  const lease = facts.leases.find(
    (one) => one.standing && sets(target, one.property) && continues(one, all, facts),
  );
  return (lease ?? all.find((other) => isTakingLease(other, target)))?.source;
}

function isTakingLease(other: Pursuit, target: Target): boolean {
  return other.keep === "by_lease" && other.asking === true && sharedProperties(other, target).length > 0;
}

/** Whether a person has taken a hold since the target got its lease. Even a protective target yields to that. */
export function yieldsToPerson(pursuit: Pursuit, { holds }: Facts): boolean {
  const { leasedAtMs = Infinity } = pursuit;
  return holds.some(({ property, since }) => sets(pursuit, property) && Date.parse(since) >= leasedAtMs);
}
