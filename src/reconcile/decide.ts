import type { Reason, RequestContext } from "../model/action.js";
import { fitToDevice, isDormant, shows, switchOf } from "../model/behaviour.js";
import { formatDuration, HOUR_MS, MINUTE_MS, parseDuration, SECOND_MS } from "../model/duration.js";
import { KINDS } from "../model/kinds.js";
import type { Lease } from "../model/oversight.js";
import type { Source } from "../model/source.js";
import { heldLeases, isOrphan, rivalOf, standingHolder, yieldsToPerson } from "./claims.js";
import {
  type DeviceRequest,
  type Facts,
  isLost,
  type Obstacle,
  type Pursuit,
  type Target,
} from "./target.js";

/** Temporary reasons for a proposal. A polite target waits them out instead of raising a card. */
const PASSING: readonly Reason[] = ["kill_switch", "paused", "hold", "unavailable"];

export type Decision =
  | { type: "ask" }
  /** With a wait of `Infinity`, no timer is set, and only an event evaluates the target again. */
  | { type: "wait"; waitMs: number; obstacle?: Obstacle; deferredTo?: Source; endsOwnLease?: boolean }
  /** The target's values were changed back, so asking again counts as a round of a fight. */
  | { type: "contest" }
  | { type: "finish"; withdraws: boolean };

/** What `decide` needs: one pursuit, all those of its device, and the facts. */
export interface Scene {
  pursuit: Pursuit;
  all: readonly Pursuit[];
  /** How many of the pursuit's owner's commands in a row were lost. */
  losses: number;
  facts: Facts;
}

function askIn(waitMs: number): Decision {
  return waitMs > 0 ? { type: "wait", waitMs } : { type: "ask" };
}

function blocked(obstacle?: Obstacle): Decision & { type: "wait" } {
  return { type: "wait", waitMs: Infinity, obstacle };
}

export function isShown({ request }: Target, { device }: Facts): boolean {
  return shows(device, fitToDevice(request.params, device));
}

/** Whether a leased target holds its lease, and the device shows its values or is not known to have lost them. */
export function isKept(pursuit: Pursuit, facts: Facts): boolean {
  return (pursuit.trusted === true || isShown(pursuit, facts)) && heldLeases(pursuit, facts).length > 0;
}

/** The request that a target makes now. */
export function requestOf({ pursuit, all, facts }: Scene): {
  request: DeviceRequest;
  context: RequestContext;
} {
  const { request, context, keep, untilMs, terms } = pursuit;
  const orphans = facts.leases.filter((lease) => lease.standing && isOrphan(lease, all, facts));
  const takesOver = orphans.length > 0 ? [...new Set(orphans.map(({ source }) => source.name))] : undefined;
  if (keep !== "by_lease" || untilMs === undefined) return { request, context: { ...context, takesOver } };
  // The lease outlasts the target a little, so that the next one takes over with no return in between.
  const leaseMs = Math.min(untilMs + terms.renewMs - facts.wallMs, leaseLengthMs(pursuit, facts));
  const seconds = Math.floor(leaseMs / SECOND_MS);
  return {
    request: { ...request, for: formatDuration(seconds * SECOND_MS) },
    context: { ...context, takesOver },
  };
}

function leaseLengthMs(target: Target, facts: Facts): number {
  return Math.min(parseDuration(target.request.for ?? "") ?? Infinity, facts.maxForMs(target));
}

function renewal({ pursuit, facts }: Scene, held: readonly Lease[]): Decision {
  const endMs = Math.min(...held.map(({ until }) => Date.parse(until)));
  if (endMs > (pursuit.untilMs ?? Infinity)) return blocked();
  const marginMs = Math.min(pursuit.terms.renewMs, leaseLengthMs(pursuit, facts) / 4);
  return askIn(Math.max(endMs - marginMs - facts.wallMs, pursuit.answeredMs + marginMs - facts.nowMs));
}

/** Decides when to ask again after a request that was stopped or lost. */
function retry(scene: Scene): Decision {
  const { pursuit, losses, facts } = scene;
  const { terms, answeredMs, restUntilMs, verdict: before } = pursuit;
  if (!facts.device?.available) return blocked();
  const deafUntilMs = losses >= terms.tries ? answeredMs + (terms.deafRetryMs ?? Infinity) : -Infinity;
  const restMs = Math.max(restUntilMs, deafUntilMs) - facts.nowMs;
  if (restMs > 0 || isLost(pursuit.last) || pursuit.outdated) return askIn(restMs);
  const { request, context } = requestOf(scene);
  const { outcome, reason } = facts.preview(pursuit, request, context);
  if (outcome !== before?.outcome || reason !== before.reason) return askIn(0);
  // A cap or wear limit lifts without an event, so poll it: less often the longer it has blocked, up to a minute.
  const pollMs = Math.min(MINUTE_MS, Math.max(SECOND_MS, (facts.nowMs - answeredMs) / 4));
  return reason === "cap" ? askIn(pollMs) : blocked();
}

/** Whether the device is off, so that nothing that the target wants would have any effect. */
function isAsleep({ request, context, keep }: Target, { device }: Facts): boolean {
  if (!device || keep === "once") return false;
  if (context.protective && (KINDS[device.kind].worthWaking?.(request.params, device.state) ?? true))
    return false;
  return Object.keys(request.params).every((name) => isDormant(device, name));
}

/** Whether a target must wait because its device is kept off. Many valves switch on when sent any setpoint. */
function isKeptOff(target: Target, facts: Facts): boolean {
  const { device, leases, holds } = facts;
  if (!device || !isAsleep(target, facts)) return false;
  // A protective request passes every hold, so only this stops it from waking a device that was switched off.
  if (target.context.protective) return true;
  return Object.keys(target.request.params).some(
    (name) =>
      device.state[name] === undefined ||
      [...leases, ...holds].some(({ property }) => property === switchOf(device, name)),
  );
}

function regain({ pursuit, facts }: Scene): Decision {
  const { loss, restUntilMs } = pursuit;
  if (loss === "side_effect" && isAsleep(pursuit, facts)) return blocked();
  return loss === "fight" || loss === "side_effect" ? { type: "contest" } : askIn(restUntilMs - facts.nowMs);
}

/** Why a leased target must leave the device alone for now, if it must. */
function givesWay({ pursuit, all, facts }: Scene): Decision | undefined {
  const rival = rivalOf(pursuit, all, facts);
  if (rival) return blocked({ rival });
  if (yieldsToPerson(pursuit, facts)) return blocked("person");
  // While the target's condition is unknown, it keeps a running lease but takes no new one.
  return facts.wanted(pursuit) || heldLeases(pursuit, facts).length > 0 ? undefined : blocked();
}

function decideLeased(scene: Scene): Decision {
  const { pursuit, facts } = scene;
  const { last, outdated, context, untilMs = Infinity } = pursuit;
  if (facts.wallMs > untilMs) return blocked();
  const held = heldLeases(pursuit, facts);
  if (last && (outdated || last.outcome !== "executed"))
    return (held.length === 0 ? givesWay(scene) : undefined) ?? retry(scene);
  if (isKept(pursuit, facts)) return renewal(scene, held);
  // The kill switch ended the lease. Asking again would only raise a card, which only a protective target should.
  if (facts.engaged && last && !context.protective) return blocked("kill_switch");
  return givesWay(scene) ?? regain(scene);
}

function isOver({ pursuit, losses, facts }: Scene, keptUntilMs: number): boolean {
  const { last, keep, terms, untilMs = Infinity } = pursuit;
  if (last?.reason === "rejected") return true;
  // A person's setting or a holiday ends where the week takes over, and a step that had waited would then beat the week.
  if (last?.ground?.type === "outranked" && !["window", "frost", "hygiene"].includes(last.ground.by))
    return true;
  if (last?.outcome === "executed") return last.lease_until !== undefined || keptUntilMs <= facts.nowMs;
  if (keep === "once") return !isLost(last) || losses >= terms.tries || !facts.device?.available;
  return facts.wallMs > untilMs;
}

function decideUnleased(scene: Scene): Decision {
  const { pursuit, all, facts } = scene;
  const { last, keep, obstacle, loss, answeredMs } = pursuit;
  if (!last && keep === "once") return askIn(0);
  const wanted = last || obstacle ? facts.wanted(pursuit) : true;
  const keptUntilMs = answeredMs + (keep === "once" ? 0 : keep === "for_an_hour" ? HOUR_MS : Infinity);
  if (wanted === false || isOver(scene, keptUntilMs)) return { type: "finish", withdraws: wanted === false };
  const isDone = last?.outcome === "executed";
  if (isDone && !loss) return askIn(keptUntilMs - facts.nowMs);
  const deferredTo = standingHolder(pursuit, all, facts);
  if (deferredTo) return { ...blocked({ rival: deferredTo }), deferredTo };
  if (wanted === undefined) return blocked();
  // Wait while the values are unknown: the request could not be undone, so it would raise a card.
  const isUnknown = Object.keys(pursuit.request.params).every(
    (name) => facts.device?.state[name] === undefined,
  );
  if (isDone) return isUnknown ? blocked() : regain(scene);
  return last ? retry(scene) : askIn(0);
}

/** A polite target asks only if the door would permit it, or once for a card or a rehearsal. */
function decidePolitely(scene: Scene): Decision {
  const { request, context } = requestOf(scene);
  const verdict = scene.facts.preview(scene.pursuit, request, context);
  const { outcome, reason } = verdict;
  const isWorthAsking = outcome === "dry_run" || (outcome === "proposed" && !PASSING.includes(reason));
  if (outcome === "permitted" || (isWorthAsking && !scene.pursuit.wasStopped)) return askIn(0);
  // End the lease left from the owner's previous target: it is unwanted, and the device's own control is safer.
  return { type: "wait", waitMs: MINUTE_MS, obstacle: verdict, endsOwnLease: true };
}

/** What a pursuit should do now. */
export function decide(scene: Scene): Decision {
  const { pursuit, facts } = scene;
  if (facts.awaitedMs > 0) return askIn(facts.awaitedMs);
  const decision = pursuit.keep === "by_lease" ? decideLeased(scene) : decideUnleased(scene);
  if (decision.type !== "ask") return decision;
  if (isKeptOff(pursuit, facts)) return blocked("switched_off");
  // In the door's queue it could not be replaced, and a slow device would be sent every value that has passed.
  if (pursuit.keep === "until_replaced" && facts.isOwnerWaiting(pursuit)) return blocked();
  return pursuit.terms.polite ? decidePolitely(scene) : decision;
}
