import type { Activity, RequestContext, Result } from "../model/action.js";
import { fitToDevice } from "../model/behaviour.js";
import type { DeviceChange } from "../model/device.js";
import { HOUR_MS, SECOND_MS } from "../model/duration.js";
import { canonicalJson } from "../model/json.js";
import type { Lease } from "../model/oversight.js";
import type { Source } from "../model/source.js";
import { heldLeases, isOrphan, isOwn, rankOf, rivalOf } from "./claims.js";
import { decide, isKept, isShown, requestOf } from "./decide.js";
import {
  type DeviceRequest,
  type DeviceTargets,
  type Facts,
  FIGHT_WINDOW_MS,
  isLost,
  type Pursuit,
  sets,
  sharedProperties,
  type Target,
  type Troubles,
} from "./target.js";

/** How many times a value that another controller changed back is set again before backing off or pausing. */
const FREE_ROUNDS = 3;
/** The count of rounds restarts after this long without one. It is longer than the default hold. */
const ROUNDS_FORGOTTEN_MS = 2 * HOUR_MS;
/** How many requests in a row the door may stop before the rests between them begin. */
const FREE_STOPS = 3;
const REST_AFTER_REJECTION_MS = HOUR_MS;

export const NO_TARGETS: DeviceTargets = { pursuits: [], troubles: {} };

export type ReconcileEvent =
  /** Adds a target, or changes the one with its id. `last` is the result of its request from before a restart. */
  | { type: "set"; target: Target; last?: Result }
  | { type: "remove"; id: string }
  | { type: "answered"; target: Target; result: Result; tookMs: number }
  | { type: "action_updated"; activity: Activity }
  | { type: "device_changed"; change: DeviceChange }
  /** The owner itself saw a value changed back, as a rule does that watches the value it sets. */
  | { type: "round"; owner: Pick<Target, "owner" | "terms"> }
  | { type: "evaluate" };

export type Effect =
  | { type: "ask"; target: Target; request: DeviceRequest; context: RequestContext }
  | { type: "end_lease"; source: Source; properties?: string[] }
  /** The target has given up some of its properties, or has ended. */
  | { type: "narrowed" | "ended"; target: Pursuit }
  /** A person has overruled a protective target. */
  | { type: "overruled"; target: Target }
  | { type: "deferred"; target: Target; to: Source }
  | { type: "deaf"; target: Target; result: Result }
  | { type: "withdraw"; owner: string }
  /** Another controller keeps changing the owner's values back. With a wait of `Infinity`, the owner must pause. */
  | { type: "contested"; owner: string; waitMs: number; isNews: boolean };

export interface Transition {
  state: DeviceTargets;
  effects: Effect[];
  /** How soon to evaluate again, if no event comes first. Set only for an `evaluate` event. */
  wakeInMs?: number;
}

/** A copy of one device's state, which `next` changes and then gives back. */
interface Draft {
  pursuits: Pursuit[];
  troubles: Record<string, Troubles>;
  effects: Effect[];
  facts: Facts;
}

function troublesOf({ troubles }: Draft, owner: string): Troubles {
  troubles[owner] = { losses: 0, rounds: 0, roundAtMs: -Infinity, ...troubles[owner] };
  return troubles[owner];
}

function remove(draft: Draft, pursuit: Pursuit): void {
  draft.pursuits = draft.pursuits.filter((other) => other !== pursuit);
  draft.effects.push({ type: "ended", target: pursuit });
}

/** Removes these properties from a target, and ends it if none is left. */
function concede(draft: Draft, pursuit: Pursuit, properties: readonly string[]): void {
  const kept = Object.entries(pursuit.request.params).filter(([name]) => !properties.includes(name));
  if (kept.length === 0) remove(draft, pursuit);
  else if (properties.some((name) => sets(pursuit, name))) {
    pursuit.request = { ...pursuit.request, params: Object.fromEntries(kept) };
    draft.effects.push({ type: "narrowed", target: pursuit });
  }
}

/** On a shared property, the later of two scheduled targets wins, as does the newer of one owner's `once` targets. */
function supersede(draft: Draft, added: Pursuit, other: Pursuit): void {
  const shared = sharedProperties(added, other);
  const isScheduled = ({ keep }: Target): boolean => keep === "for_an_hour" || keep === "until_replaced";
  const areScheduled = isScheduled(added) && isScheduled(other);
  const isRepeat = added.keep === "once" && other.keep === "once" && added.owner === other.owner;
  if (shared.length === 0 || !(areScheduled || isRepeat)) return;
  const older = areScheduled && added.sinceMs < other.sinceMs ? added : other;
  if (added.owner !== other.owner) draft.effects.push({ type: "withdraw", owner: older.owner });
  concede(draft, older, shared);
}

function add(draft: Draft, target: Target, last: Result | undefined): void {
  const others = draft.pursuits;
  const leasedAtMs = target.resumed ? target.sinceMs : undefined;
  const added: Pursuit = {
    ...target,
    answeredMs: -Infinity,
    restUntilMs: -Infinity,
    stops: 0,
    emptyEchoes: 0,
    leasedAtMs,
  };
  // Reset losses only if the owner has no other target, so that a frequent schedule still notices a silent device.
  if (!others.some(({ owner }) => owner === target.owner)) troublesOf(draft, target.owner).losses = 0;
  if (last) takeResult(draft, added, last);
  // Leased targets go first, by rank and then newest first, because the others wait for them.
  const leased = [added, ...others].filter(({ keep }) => keep === "by_lease");
  const unleased = [...others, added].filter(({ keep }) => keep !== "by_lease");
  draft.pursuits = [...leased.sort((a, b) => rankOf(b.context) - rankOf(a.context)), ...unleased];
  for (const other of others) if (draft.pursuits.includes(added)) supersede(draft, added, other);
}

/** Updates a target. It needs a new request only if its values differ after rounding to the device's steps. */
function change({ facts }: Draft, pursuit: Pursuit, { request, untilMs }: Target): void {
  const valuesOf = ({ params }: DeviceRequest): string => canonicalJson(fitToDevice(params, facts.device));
  pursuit.outdated ||= valuesOf(request) !== valuesOf(pursuit.request);
  Object.assign(pursuit, { request, untilMs });
}

/** Counts a lost command, and says how long to rest. A slow device has a long timeout, and gets longer rests. */
function countLoss(draft: Draft, target: Target, result: Result, tookMs: number): number {
  const { tries, retryMs } = target.terms;
  const losses = ++troublesOf(draft, target.owner).losses;
  if (losses === tries) draft.effects.push({ type: "deaf", target, result });
  return retryMs ?? Math.max(SECOND_MS, tookMs) * 2 ** (Math.min(losses, tries) - 1);
}

function takeAnswer(draft: Draft, target: Target, result: Result, tookMs: number): void {
  const { nowMs } = draft.facts;
  const restMs = isLost(result) ? countLoss(draft, target, result, tookMs) : 0;
  if (result.outcome === "executed") troublesOf(draft, target.owner).losses = 0;
  const pursuit = draft.pursuits.find(({ id }) => id === target.id);
  if (!pursuit) {
    if (!draft.pursuits.some(({ owner }) => owner === target.owner))
      draft.effects.push({ type: "withdraw", owner: target.owner });
    return;
  }
  const stops = result.outcome === "executed" || isLost(result) ? 0 : pursuit.stops + 1;
  // Back off after repeated stops, so that the target cannot ask in a loop if the preview and the door disagree.
  const stopRestMs = stops > FREE_STOPS ? Math.min(HOUR_MS, SECOND_MS * 2 ** (stops - FREE_STOPS - 1)) : 0;
  Object.assign(pursuit, { asking: false, last: result, verdict: result, answeredMs: nowMs, stops });
  pursuit.restUntilMs = nowMs + restMs + stopRestMs;
  pursuit.wasStopped ||= result.outcome === "proposed" || result.outcome === "dry_run";
}

/** Takes a later result of a pursuit's request: a late report, an approval, a rejection, an expiry or a false echo. */
function takeResult(draft: Draft, pursuit: Pursuit, result: Result): void {
  if (pursuit.last?.outcome === "executed" && isLost(result)) {
    troublesOf(draft, pursuit.owner).losses = pursuit.emptyEchoes++;
    takeAnswer(draft, pursuit, result, 0);
  }
  pursuit.last = result;
  pursuit.verdict ??= result;
  if (result.outcome === "executed") troublesOf(draft, pursuit.owner).losses = 0;
  if (result.reason === "rejected") pursuit.restUntilMs = draft.facts.nowMs + REST_AFTER_REJECTION_MS;
}

/** Whether an unleased target's command has been sent, so that later changes count as overriding it. */
function isSent({ keep, asking, last }: Pursuit): boolean {
  return keep !== "by_lease" && !asking && (last?.outcome === "executed" || isLost(last));
}

function actionUpdated(draft: Draft, activity: Activity): void {
  const { id, params, outcome, lease_until, purpose, undone_by, sequence } = activity;
  const stands =
    (outcome === "executed" || outcome === "unconfirmed") && !lease_until && purpose !== "lease_end";
  for (const pursuit of draft.pursuits) {
    const lastId = pursuit.last?.id;
    if (lastId === undefined || pursuit.asking) continue;
    if (lastId === id) takeResult(draft, pursuit, activity);
    const isOvertaken =
      lastId === id ? undone_by : stands && sequence > (draft.facts.sequenceOf(lastId) ?? Infinity);
    if (isOvertaken && isSent(pursuit)) concede(draft, pursuit, Object.keys(params));
  }
}

/** Classifies a lost value: it is a fight if it was changed back soon after it was set. */
function lossOf({ answeredMs }: Pursuit, { nowMs }: Facts): Pursuit["loss"] {
  return nowMs - answeredMs < FIGHT_WINDOW_MS ? "fight" : "fair";
}

function deviceChanged(draft: Draft, { device, previous, outside, unknown }: DeviceChange): void {
  const { facts } = draft;
  for (const pursuit of draft.pursuits) {
    const isLeased = pursuit.keep === "by_lease";
    const isBack = device.available && !previous.available;
    const wasChanged = outside?.properties.some((name) => sets(pursuit, name));
    const troubles = troublesOf(draft, pursuit.owner);
    // A device that is available again gets a fresh set of tries.
    if (isBack && troubles.losses >= pursuit.terms.tries) troubles.losses = 0;
    // A value that became unknown may come back as anything, so treat it as lost.
    if (isSent(pursuit) && unknown.some((name) => sets(pursuit, name))) pursuit.loss ??= "side_effect";
    if (!isBack && !wasChanged) continue;
    pursuit.trusted = false;
    if (isShown(pursuit, facts) || !(isLeased || isSent(pursuit))) continue;
    // Values lost while the device was away, as in a power cut, do not count as a fight.
    if (!wasChanged) pursuit.loss = isLeased ? "fair" : pursuit.loss;
    else if (outside?.correction) pursuit.loss = "fair";
    else if (!isLeased && outside?.origin === "person") remove(draft, pursuit);
    else pursuit.loss ??= outside?.sideEffect ? "side_effect" : lossOf(pursuit, facts);
  }
}

/** Counts a round against another controller, and says how long to wait before the next. */
function countRound(
  draft: Draft,
  { owner, terms }: Pick<Target, "owner" | "terms">,
  pauses = terms.pauses,
): number {
  const { nowMs } = draft.facts;
  const troubles = troublesOf(draft, owner);
  troubles.rounds = nowMs - troubles.roundAtMs < ROUNDS_FORGOTTEN_MS ? troubles.rounds + 1 : 1;
  troubles.roundAtMs = nowMs;
  const excess = troubles.rounds - FREE_ROUNDS;
  if (excess <= 0) return 0;
  const { firstMs, longestMs } = terms.backOff;
  const waitMs = pauses ? Infinity : Math.min(longestMs, firstMs * 2 ** (excess - 1));
  if (pauses) troubles.rounds = 0;
  draft.effects.push({ type: "contested", owner, waitMs, isNews: excess === 1 });
  return waitMs;
}

/** Updates `loss`: clears it if the pursuit has its values, and classifies it if a leased one has lost them. */
function takeStock({ pursuits, facts }: Draft, pursuit: Pursuit): void {
  if (pursuit.keep !== "by_lease") {
    if (isShown(pursuit, facts)) pursuit.loss = undefined;
    return;
  }
  if (heldLeases(pursuit, facts).length > 0) pursuit.leasedAtMs ??= facts.wallMs;
  if (isKept(pursuit, facts)) pursuit.loss = undefined;
  else if (facts.engaged || !facts.device?.available || rivalOf(pursuit, pursuits, facts))
    pursuit.loss = "fair";
  else pursuit.loss ??= lossOf(pursuit, facts);
}

/** Does what a pursuit should do now, and says how soon to look at it again. */
function pursue(draft: Draft, pursuit: Pursuit): number {
  const { facts, effects } = draft;
  const scene = { pursuit, all: draft.pursuits, losses: troublesOf(draft, pursuit.owner).losses, facts };
  const decision = decide(scene);
  switch (decision.type) {
    case "contest":
      // Only a fight pauses the owner. The device's own side effects just make it back off.
      pursuit.restUntilMs =
        facts.nowMs + countRound(draft, pursuit, pursuit.terms.pauses === true && pursuit.loss === "fight");
      pursuit.loss = "fair";
      return pursue(draft, pursuit);
    case "finish":
      if (decision.withdraws) effects.push({ type: "withdraw", owner: pursuit.owner });
      remove(draft, pursuit);
      return Infinity;
    case "ask":
      effects.push({ type: "ask", target: pursuit, ...requestOf(scene) });
      if (!isLost(pursuit.last)) pursuit.emptyEchoes = 0;
      Object.assign(pursuit, {
        asking: true,
        trusted: true,
        outdated: false,
        deferred: false,
        loss: undefined,
        obstacle: undefined,
      });
      return Infinity;
    case "wait": {
      const { waitMs, obstacle, deferredTo, endsOwnLease } = decision;
      const isStale = (lease: Lease): boolean =>
        !lease.owed &&
        isOwn(lease, pursuit) &&
        sets(pursuit, lease.property) &&
        heldLeases(pursuit, facts).length === 0;
      const stale = endsOwnLease && facts.leases.find(isStale);
      if (stale) effects.push({ type: "end_lease", source: stale.source });
      if (deferredTo && !pursuit.deferred)
        effects.push({ type: "deferred", target: pursuit, to: deferredTo });
      if (pursuit.context.protective && obstacle === "person" && pursuit.obstacle !== obstacle)
        effects.push({ type: "overruled", target: pursuit });
      pursuit.deferred = deferredTo !== undefined;
      pursuit.obstacle = obstacle ?? (pursuit.last?.outcome === "executed" ? undefined : pursuit.last);
      return waitMs;
    }
  }
}

/** Ends the leases that no target wants, except on a property that a target is taking over, to avoid a flicker. */
function endOrphans({ pursuits, effects, facts }: Draft): void {
  const orphans = facts.leases.filter(
    (lease) =>
      isOrphan(lease, pursuits, facts) && !pursuits.some((one) => one.asking && sets(one, lease.property)),
  );
  for (const actionId of new Set(orphans.map((lease) => lease.action_id))) {
    const leases = orphans.filter((lease) => lease.action_id === actionId);
    effects.push({
      type: "end_lease",
      source: (leases[0] as Lease).source,
      properties: leases.map(({ property }) => property),
    });
  }
}

function evaluate(draft: Draft): number {
  let wakeInMs = Infinity;
  for (const pursuit of draft.pursuits) {
    if (pursuit.asking) continue;
    takeStock(draft, pursuit);
    wakeInMs = Math.min(wakeInMs, pursue(draft, pursuit));
  }
  endOrphans(draft);
  return wakeInMs;
}

/** The pure reducer for one device's targets. It returns the new state, and the effects for the caller to perform. */
export function next(state: DeviceTargets, event: ReconcileEvent, facts: Facts): Transition {
  const pursuits = state.pursuits.map((pursuit) => ({ ...pursuit }));
  const draft: Draft = { pursuits, troubles: { ...state.troubles }, effects: [], facts };
  let wakeInMs: number | undefined;
  switch (event.type) {
    case "set": {
      const known = pursuits.find(({ id }) => id === event.target.id);
      if (known) change(draft, known, event.target);
      else add(draft, event.target, event.last);
      break;
    }
    case "remove":
      for (const pursuit of pursuits) if (pursuit.id === event.id) remove(draft, pursuit);
      break;
    case "answered":
      takeAnswer(draft, event.target, event.result, event.tookMs);
      break;
    case "action_updated":
      actionUpdated(draft, event.activity);
      break;
    case "device_changed":
      deviceChanged(draft, event.change);
      break;
    case "round":
      countRound(draft, event.owner);
      break;
    case "evaluate":
      wakeInMs = evaluate(draft);
  }
  return { state: { pursuits: draft.pursuits, troubles: draft.troubles }, effects: draft.effects, wakeInMs };
}
