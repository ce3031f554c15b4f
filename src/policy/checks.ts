import { isForced } from "../model/behaviour.js";
import type { Verdict } from "../model/door.js";
import { messageOf } from "../model/errors.js";
import type { Source } from "../model/source.js";
import { bounds, lease, limits, target, unrestorable } from "./bounds.js";
import { caps, creep, wear } from "./caps.js";
import { hold, outranked } from "./claims.js";
import { type Candidate, type Check, deny, type Facts, type Grant, propose } from "./facts.js";
import { isLiftedInAdvance, laterVerdicts } from "./later.js";

const killSwitch: Check = (_request, { engaged, approved }) =>
  engaged ? (approved ? deny : propose)("kill_switch", "The kill switch is engaged.") : undefined;

/** A person's yes passes it, also on a card from before the pause. */
const pause: Check = (_request, { paused, approved }) =>
  paused && !approved ? propose("paused", "The agents are paused, so a person decides.") : undefined;

const listed: Check = ({ action }, facts) => {
  if (facts.listed) return undefined;
  const bounded = facts.device ? "Only the device's own limits bound it." : "Nothing bounds it.";
  return propose("default_deny", `No policy lists ${action}. ${bounded}`, { type: "unlisted" });
};

const reversible: Check = (request, facts) => {
  const { action, protective } = request;
  const { tier, policy, device, restorable } = facts;
  if (tier === 3) return undefined;
  if (!policy.undo) return propose("no_undo", `${action} has no undo.`);
  if (policy.undo !== "restore") return undefined;
  if (!device || facts.handled)
    return restorable ? undefined : propose("no_undo", `${action} has no earlier value to restore.`);
  const [unknown] = unrestorable(request, facts);
  return unknown && !protective
    ? propose("no_undo", `${device.id} has not reported its ${unknown}, so it could not be undone.`, {
        type: "unknown_value",
        property: unknown,
      })
    : undefined;
};

const trust: Check = (_request, { distrust }) => (distrust ? propose("trust", distrust) : undefined);

const available: Check = (_request, { device }) =>
  device && !device.available
    ? {
        outcome: "failed",
        reason: "unavailable",
        detail: `${device.id} is unavailable.`,
        ground: { type: "offline" },
      }
    : undefined;

/** A new power for a running charge forces it too. The reason is not `bounds`, which would cost an agent a strike. */
const tried: Check = ({ params, source }, { device }) => {
  if (!device?.untried || source.kind === "person") return undefined;
  if (!isForced(device, { ...device.state, ...params })) return undefined;
  const detail = `Only a person can force ${device.id} until it has passed "hearthgate doctor --try ${device.id}".`;
  return deny("unavailable", detail, { type: "untried" });
};

const tier: Check = ({ action }, facts) =>
  facts.listed && facts.tier === 3
    ? propose("tier", `${action} is tier 3, so a person must confirm it.`)
    : undefined;

/** The room controller only carries out targets that have passed their own rehearsal. A dashboard must work at once. */
const NEVER_REHEARSED: readonly Source["kind"][] = ["person", "controller", "home_assistant"];

const dryRun: Check = ({ action, source, protective }, facts) =>
  (facts.policy.dryRun ??
  (facts.rehearsing && !NEVER_REHEARSED.includes(source.kind) && !facts.approved && !protective))
    ? {
        outcome: "dry_run",
        reason: "dry_run",
        detail: `It would have executed, but ${action} is rehearsing. Nothing was done.`,
      }
    : undefined;

/** In the order in which their reasons are reported. */
const CHECKS: readonly Check[] = [
  killSwitch,
  pause,
  listed,
  reversible,
  trust,
  target,
  limits,
  bounds,
  lease,
  tried,
  available,
  hold,
  outranked,
  tier,
  dryRun,
  caps,
  wear,
  creep,
];

const FOR_READS: readonly Check[] = [target, bounds];
const FOR_MEMBERS: readonly Check[] = [listed, bounds, tier, dryRun, caps, creep];
const AGAINST_AUTONOMY: readonly Check[] = [
  pause,
  reversible,
  trust,
  lease,
  hold,
  tier,
  dryRun,
  caps,
  wear,
  creep,
];

/** The checks that each grant lifts. */
const LIFTS: Readonly<Record<Grant, readonly Check[]>> = {
  compensation: AGAINST_AUTONOMY,
  // The earlier value may lie outside the policy's bounds, as one set by hand can.
  restore: [...AGAINST_AUTONOMY, listed, bounds, tried],
  rollback: [killSwitch],
  // The device itself reported the value that a lease returns to, and nothing may keep a lease from ending.
  lease_end: [...AGAINST_AUTONOMY, listed, bounds, limits, tried, killSwitch],
};

export function passesKillSwitch(grants: readonly Grant[]): boolean {
  return grants.some((grant) => LIFTS[grant].includes(killSwitch));
}

export interface Decision extends Verdict {
  /** Every reason to ask a person, for the card. */
  concerns: Verdict[];
}

function run(check: Check, request: Candidate, facts: Facts): Verdict | undefined {
  try {
    const verdict = check(request, facts);
    return verdict?.ground
      ? { ...verdict, ground: { ...verdict.ground, device: facts.device?.id } }
      : verdict;
  } catch (error) {
    return deny("bounds", `A check failed, so the request is denied: ${messageOf(error)}`);
  }
}

/** What a room's members object to. One verdict stands for all the members that give the same one. */
function membersVerdicts({ implied = [] }: Facts): Verdict[] {
  return implied
    .flatMap(({ request, facts }) =>
      FOR_MEMBERS.flatMap((check) => run(check, request, facts) ?? []).map((verdict) => ({
        ...verdict,
        detail: `It moves ${request.device}. ${verdict.detail}`,
      })),
    )
    .filter(
      (verdict, index, all) =>
        index ===
        all.findIndex(({ outcome, reason }) => outcome === verdict.outcome && reason === verdict.reason),
    );
}

/** The verdict of a rehearsal on a request or its members, which a reason to ask a person can hide. */
export function rehearsalOf(request: Candidate, facts: Facts): Verdict | undefined {
  if (facts.tier === 0) return undefined;
  return run(dryRun, request, facts) ?? membersVerdicts(facts).find(({ outcome }) => outcome === "dry_run");
}

export function decide(request: Candidate, facts: Facts): Decision {
  const later = laterVerdicts(facts);
  const raised = (facts.tier === 0 ? FOR_READS : CHECKS)
    .filter((check) => !facts.grants.some((grant) => LIFTS[grant].includes(check)))
    .flatMap((check) => run(check, request, facts) ?? [])
    .concat(membersVerdicts(facts), later)
    .filter((verdict) => !isLiftedInAdvance(verdict, facts));
  const concerns = raised.filter(({ outcome }) => outcome === "proposed");
  // A denial wins, so nobody is asked to approve what is out of bounds. So does the rehearsal of a later step, which
  // no yes would lift. Approval lifts only what the card showed.
  const verdict = raised.find(({ outcome }) => outcome === "denied" || outcome === "failed") ??
    later.find(({ outcome }) => outcome === "dry_run") ??
    raised.find(({ outcome, reason }) => outcome === "dry_run" || !facts.approved?.includes(reason)) ?? {
      outcome: "permitted",
      reason: "ok",
      detail: "It is within policy.",
    };
  if (verdict.outcome === "proposed" && (facts.unattended || facts.grants.length > 0)) {
    const detail = `${verdict.detail} Nobody can be asked, so the answer is no.`;
    return { ...verdict, outcome: "denied", detail, concerns };
  }
  return { concerns, ...verdict };
}
