import type { Params } from "../model/action.js";
import { isForced, restingValue } from "../model/behaviour.js";
import type { Device } from "../model/device.js";
import { isRecord, mapValues, own } from "../model/json.js";
import { KINDS, type Value } from "../model/kinds.js";
import { ON_ITS_WAY } from "../model/progress.js";
import type { ActionRecord, HoldRecord, LeaseRecord, PutAside, UndoPlan } from "../model/records.js";
import { describeSource } from "../model/source.js";
import { unrestorable } from "../policy/bounds.js";
import { isRenewal } from "../policy/caps.js";
import { standingRival } from "../policy/claims.js";
import { isAgreed } from "../policy/later.js";
import type { Assessment } from "./assessor.js";
import type { DoorContext } from "./context.js";
import { putAsideOf } from "./dormancy.js";
import { type IntentEvent, PENDING_MS } from "./property-record.js";
import { undoTargets } from "./series.js";

/** The record of a request that has just been decided, before it is stored. */
export function draftRecord(
  door: DoorContext,
  { submission, candidate, facts, decision }: Assessment,
): ActionRecord {
  const { id, source, request, context, delegated, approval, reversal } = submission;
  const agreedBy = isAgreed(facts) ? facts.agreement?.by : undefined;
  return {
    id,
    sequence: 0,
    wallMs: Math.floor(door.clock.now()),
    source,
    request,
    context,
    params: candidate.params,
    policy: door.table.hash,
    tier: facts.tier,
    outcome: decision.outcome,
    reason: decision.reason,
    detail: decision.detail,
    ground: decision.ground,
    delegated,
    approvalId: approval?.card.id,
    allowance: facts.allowance,
    approvedBy: decision.outcome === "proposed" ? undefined : (approval?.by ?? agreedBy),
    reversalOf: reversal?.of,
    purpose: reversal?.purpose,
    endedBy: reversal?.endedBy,
    // Keys that are set later are declared now, since V8 is slow to add a key to a copy and quick to change one.
    undo: undefined,
    awaits: undefined,
    deadlineMs: undefined,
    earlier: undefined,
    leaseUntilMs: undefined,
    renewal: undefined,
    spent: undefined,
    confirmedBy: undefined,
  };
}

/** Fills each `{ param: NAME }` from the request that would be undone. */
function compensationParams(template: Params, params: Params): Params {
  const filled = mapValues(template, (value) =>
    isRecord(value) && typeof value.param === "string" ? own(params, value.param) : value,
  );
  return Object.fromEntries(Object.entries(filled).filter(([, value]) => value !== undefined));
}

function undoPlan({ submission, candidate, facts, handler, call }: Assessment): UndoPlan | undefined {
  const { params } = candidate;
  const { undo, undoWindowMs: windowMs } = facts.policy;
  const untilMs = facts.nowMs + windowMs;
  if (submission.reversal || facts.tier === 0 || !undo || undo === "not_needed") return undefined;
  if (undo !== "restore")
    return {
      windowMs,
      untilMs,
      by: "compensation",
      action: undo.action,
      params: compensationParams(undo.params, params),
    };
  if (handler || !facts.device)
    return handler?.undo && { windowMs, untilMs, by: "restore", params: handler.undo.capture(call) };
  return unrestorable(candidate, facts).length === 0
    ? { windowMs, untilMs, by: "restore", params: facts.earlier }
    : undefined;
}

/** The record of a permitted request, with its undo plan and what it now waits for. */
export function intentRecord(door: DoorContext, assessment: Assessment): ActionRecord {
  const { submission, candidate, facts } = assessment;
  const { nowMs, policy } = facts;
  const record = { ...draftRecord(door, assessment), undo: undoPlan(assessment) };
  if (submission.delegated) {
    return submission.approval
      ? {
          ...record,
          awaits: "collection",
          deadlineMs: nowMs + policy.approvalTtlMs,
          detail: "Approved. Its caller may now ask again.",
        }
      : { ...record, awaits: "report", deadlineMs: nowMs + policy.reportWithinMs };
  }
  const targets = facts.device && undoTargets(door, assessment, record.undo);
  if (targets && record.undo?.by === "restore") record.undo.params = mapValues(targets, ({ value }) => value);
  return {
    ...record,
    awaits: "result",
    ...ON_ITS_WAY,
    detail: "It is on its way.",
    earlier: targets,
    leaseUntilMs: candidate.leaseMs && nowMs + candidate.leaseMs,
    renewal: isRenewal(candidate, facts) || undefined,
  };
}

function leaseFor(
  { submission, candidate, facts, earlier }: Assessment,
  device: Device,
  property: string,
  putAside: PutAside | undefined,
): LeaseRecord | undefined {
  const { id, source, context, reversal } = submission;
  const value = candidate.params[property] as Value;
  const restored = reversal?.restores?.[property];
  if (restored?.lease) return restored.lease;
  const { forced } = KINDS[device.kind];
  const canBeForced = forced?.property === property;
  // A forced value always gets a lease, even when an undo restores it.
  const leaseMs =
    restored && canBeForced && isForced(device, candidate.params) ? forced.leaseMs : candidate.leaseMs;
  const before = earlier[property];
  if (leaseMs === undefined) return undefined;
  const earlierValue = before?.lease ? before.lease.returnsTo : (putAside ?? before)?.value;
  const returnsTo = canBeForced
    ? forced.rest
    : (context.returnsTo?.[property] ?? earlierValue ?? restingValue(device, property));
  return {
    actionId: id,
    source,
    value,
    returnsTo,
    returnStamp:
      before?.lease?.returnStamp ?? (before && before.value === returnsTo ? before.stamp : `end of ${id}`),
    untilMs: facts.nowMs + leaseMs,
    protective: context.protective ?? false,
    standing: context.standing ?? false,
    priority: context.priority,
    owner: context.owner,
  };
}

/** The name to put on the hold that this request starts, or undefined if it starts none. */
function holderOf({ submission, candidate, facts }: Assessment): string | undefined {
  const { source, context, reversal, approval } = submission;
  if (context.resumes || (reversal && !reversal.startsHold)) return undefined;
  if (source.kind === "person") return source.name;
  // A request that overrides a `while` rule needs a hold, or the rule would revert the value at once.
  const passesRule = !reversal && candidate.leaseMs === undefined && standingRival(candidate, facts);
  return passesRule ? (approval?.by ?? describeSource(source)) : undefined;
}

function holdFor(assessment: Assessment): HoldRecord | undefined {
  const { nowMs, policy } = assessment.facts;
  const by = holderOf(assessment);
  // A hold lasts no longer than the request's lease, so that schedules resume when a boost ends.
  const holdMs = Math.min(policy.holdMs, assessment.candidate.leaseMs ?? Infinity);
  return by !== undefined && holdMs > 0 ? { by, sinceMs: nowMs, untilMs: nowMs + holdMs } : undefined;
}

/** Marks the values as pending, and starts the lease and the hold that come with them. */
export function claimProperties(door: DoorContext, assessment: Assessment): void {
  const { submission, candidate, facts } = assessment;
  const { device } = facts;
  if (!device || facts.handled) return;
  const { source, context, reversal, approval } = submission;
  const byPerson = (source.kind === "person" || approval !== undefined) && !context.resumes;
  const hold = holdFor(assessment);
  const events = mapValues(
    candidate.params,
    (value, property): IntentEvent => ({
      type: "intent",
      actionId: submission.id,
      value: value as Value,
      pendingUntilMs: facts.nowMs + door.timeoutMs(device.id) + PENDING_MS,
      stamp: submission.reversal?.restores?.[property]?.stamp,
      lease: leaseFor(assessment, device, property, putAsideOf(door.records.get(device.id, property))),
      hold,
      keepsDisplaced: reversal?.purpose === "lease_end" || (candidate.leaseMs !== undefined && !byPerson),
      personAtMs: byPerson ? facts.nowMs : facts.personAtMs,
    }),
  );
  door.records.apply(device.id, events);
}
