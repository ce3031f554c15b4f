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

/** These pass by themselves, so a polite target waits and nobody is asked. */
const PASSING: readonly Reason[] = ["kill_switch", "hold", "unavailable"];

export type Decision =
  | { type: "ask" }
  /** With a wait of `Infinity`, only an event can matter. */
  | { type: "wait"; waitMs: number; obstacle?: Obstacle; deferredTo?: Source; endsOwnLease?: boolean }
  /** It has lost its values, and asking again is a round against whatever took them. */
  | { type: "contest" }
  | { type: "finish"; withdraws: boolean };

/** One pursuit among those of its device. */
export interface Scene {
  pursuit: Pursuit;
  all: readonly Pursuit[];
  /** How many of its owner's commands in a row were lost. */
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

/** Whether a leased target has its lease, and no reason to doubt the device. */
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

/** After a request that did not come through: when it is worth asking again. */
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
  // A cap or a wear limit frees up with no event. The longer it has stood, the less often it is looked at.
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

/** Many valves come on with any setpoint, so a target waits while a person or a lease keeps the device off. */
function isKeptOff(target: Target, facts: Facts): boolean {
  const { device, leases, holds } = facts;
  if (!device || !isAsleep(target, facts)) return false;
  // Protection passes every hold, so nothing else would keep it from a device that was switched off on purpose.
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
  // No lease is taken on an unknown condition, but one that is running is kept true.
  return facts.wanted(pursuit) || heldLeases(pursuit, facts).length > 0 ? undefined : blocked();
}

function decideLeased(scene: Scene): Decision {
  const { pursuit, facts } = scene;
  const { last, outdated, context } = pursuit;
  const held = heldLeases(pursuit, facts);
  if (last && (outdated || last.outcome !== "executed"))
    return (held.length === 0 ? givesWay(scene) : undefined) ?? retry(scene);
  if (isKept(pursuit, facts)) return renewal(scene, held);
  // The switch has ended its lease. A card for that would only be noise, unless the house is at risk.
  if (facts.engaged && last && !context.protective) return blocked("kill_switch");
  return givesWay(scene) ?? regain(scene);
}

function isOver({ pursuit, losses, facts }: Scene, keptUntilMs: number): boolean {
  const { last, keep, terms, untilMs = Infinity } = pursuit;
  if (last?.reason === "rejected") return true;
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
  // With no earlier value there would be no undo, and so a card.
  const isUnknown = Object.keys(pursuit.request.params).every(
    (name) => facts.device?.state[name] === undefined,
  );
  if (isDone) return isUnknown ? blocked() : regain(scene);
  return last ? retry(scene) : askIn(0);
}

/** A polite target asks only for what will pass, or once for what needs a person. */
function decidePolitely(scene: Scene): Decision {
  const { request, context } = requestOf(scene);
  const verdict = scene.facts.preview(scene.pursuit, request, context);
  const { outcome, reason } = verdict;
  const isWorthAsking = outcome === "dry_run" || (outcome === "proposed" && !PASSING.includes(reason));
  if (outcome === "permitted" || (isWorthAsking && !scene.pursuit.wasStopped)) return askIn(0);
  // What its last target set is not wanted either, and the device's own way is safer than that.
  return { type: "wait", waitMs: MINUTE_MS, obstacle: verdict, endsOwnLease: true };
}

/** What a pursuit should do now. */
export function decide(scene: Scene): Decision {
  const { pursuit, facts } = scene;
  if (facts.awaitedMs > 0) return askIn(facts.awaitedMs);
  const decision = pursuit.keep === "by_lease" ? decideLeased(scene) : decideUnleased(scene);
  if (decision.type !== "ask") return decision;
  if (isKeptOff(pursuit, facts)) return blocked("switched_off");
  return pursuit.terms.polite ? decidePolitely(scene) : decision;
}
