import type { Params } from "../model/action.js";
import type { Device } from "../model/device.js";
import { MINUTE_MS } from "../model/duration.js";
import { isRecord, mapValues, own } from "../model/json.js";
import type { Value } from "../model/kinds.js";
import type { ActionRecord, HoldRecord, LeaseRecord, UndoPlan } from "../model/records.js";
import { isRenewal } from "../policy/caps.js";
import { type Assessment, FORCED_MODE_LEASE_MS, isForcedMode } from "./assessor.js";
import type { DoorContext } from "./context.js";
import type { IntentEvent } from "./property-record.js";

const PENDING_MS = 10 * MINUTE_MS;

/** A request as it was just decided. */
export function draftRecord(
  door: DoorContext,
  { submission, candidate, facts, decision }: Assessment,
): ActionRecord {
  const { id, source, request, context, delegated, approval, reversal } = submission;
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
    delegated,
    approvalId: approval?.card.id,
    approvedBy: decision.outcome === "proposed" ? undefined : approval?.by,
    reversalOf: reversal?.of,
    purpose: reversal?.purpose,
    // What is filled in later has its place already. V8 is slow to add a key to a copy, and quick to change one.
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

function undoPlan({
  submission,
  candidate: { params },
  facts,
  handler,
  call,
}: Assessment): UndoPlan | undefined {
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
  if (!facts.device)
    return handler?.undo && { windowMs, untilMs, by: "restore", params: handler.undo.capture(call) };
  const known = Object.keys(params).every((name) => facts.earlier[name] !== undefined);
  return known ? { windowMs, untilMs, by: "restore", params: facts.earlier } : undefined;
}

/** What a permitted request becomes. Until its result is in, it reads as it would after a crash. */
export function intentRecord(door: DoorContext, assessment: Assessment): ActionRecord {
  const { submission, candidate, facts, earlier } = assessment;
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
  return {
    ...record,
    awaits: "result",
    outcome: "unconfirmed",
    detail: "It is on its way.",
    earlier: facts.device && earlier,
    leaseUntilMs: candidate.leaseMs && nowMs + candidate.leaseMs,
    renewal: isRenewal(candidate, facts) || undefined,
  };
}

function leaseFor(
  { submission, candidate, facts, earlier }: Assessment,
  device: Device,
  property: string,
): LeaseRecord | undefined {
  const { id, source, context, reversal } = submission;
  const value = candidate.params[property] as Value;
  const restored = reversal?.restores?.[property];
  if (restored?.lease) return restored.lease;
  const isMode = device.kind === "battery" && property === "mode";
  // Even an undo cannot leave a battery in a forced mode with no end.
  const leaseMs =
    restored && isMode && isForcedMode(device, candidate.params) ? FORCED_MODE_LEASE_MS : candidate.leaseMs;
  const before = earlier[property];
  const returnsTo = isMode ? "auto" : (before?.lease?.returnsTo ?? before?.value ?? device.safe[property]);
  if (leaseMs === undefined || returnsTo === undefined) return undefined;
  return {
    actionId: id,
    source,
    value,
    returnsTo,
    returnStamp: before?.lease?.returnStamp ?? (before?.value === returnsTo ? before.stamp : `end of ${id}`),
    untilMs: facts.nowMs + leaseMs,
    protective: context.protective ?? false,
    standing: context.standing ?? false,
  };
}

function holdFor({
  submission: { source, reversal },
  candidate,
  facts: { nowMs, policy },
}: Assessment): HoldRecord | undefined {
  if (source.kind !== "person" || (reversal && !reversal.startsHold)) return undefined;
  // A boost is over when its lease is, and the schedule should not wait any longer than that.
  const holdMs = Math.min(policy.holdMs, candidate.leaseMs ?? Infinity);
  return holdMs > 0 ? { by: source.name, sinceMs: nowMs, untilMs: nowMs + holdMs } : undefined;
}

/** Marks the values as pending, and starts the lease and the hold that come with them. */
export function claimProperties(door: DoorContext, assessment: Assessment): void {
  const { submission, candidate, facts } = assessment;
  const { device } = facts;
  if (!device) return;
  const events = mapValues(
    candidate.params,
    (value, property): IntentEvent => ({
      type: "intent",
      actionId: submission.id,
      value: value as Value,
      pendingUntilMs: facts.nowMs + door.timeoutMs(device.id) + PENDING_MS,
      stamp: submission.reversal?.restores?.[property]?.stamp,
      lease: leaseFor(assessment, device, property),
      hold: holdFor(assessment),
    }),
  );
  door.records.apply(device.id, events);
}
