import type { Params, Tier } from "../model/action.js";
import { fitToDevice, isForced, isInternal } from "../model/behaviour.js";
import type { Device } from "../model/device.js";
import { HOUR_MS, parseDuration } from "../model/duration.js";
import { messageOf } from "../model/errors.js";
import type { ActionHandler, HandlerCall } from "../model/handler.js";
import { mapValues } from "../model/json.js";
import { KINDS } from "../model/kinds.js";
import type { Policy } from "../model/policy.js";
import type { Earlier } from "../model/records.js";
import { hasControls } from "../model/source.js";
import { type Decision, decide } from "../policy/checks.js";
import type { Candidate, Facts } from "../policy/facts.js";
import { unlistedPolicy } from "../policy/resolve.js";
import type { AgentPause } from "./agent-pause.js";
import type { Allowances } from "./allowances.js";
import { type DoorContext, handlerOf } from "./context.js";
import { agreementOf, type Foreseen, withLater } from "./later.js";
import { withMoves } from "./moves.js";
import { currentLease, earlierOf } from "./property-record.js";
import type { Rehearsals } from "./rehearsals.js";
import { costOf, movesOf, usageOf } from "./spending.js";
import type { Submission } from "./submission.js";
import type { Trust } from "./trust.js";

const STANDING_LEASE_MS = 12 * HOUR_MS;

export interface Assessment {
  submission: Submission;
  candidate: Candidate;
  facts: Facts;
  decision: Decision;
  earlier: Record<string, Earlier>;
  handler?: ActionHandler;
  call: HandlerCall;
  later?: Foreseen;
  /** When it would first make a difference, on the wall clock, if that can be later than now. */
  neededAtMs?: number;
}

type Properties = Pick<Facts, "claims" | "changedAtMs"> & Pick<Assessment, "earlier">;

function leaseOf(
  { request, context }: Submission,
  policy: Policy,
  device: Device | undefined,
): number | undefined {
  const askedMs = request.for === undefined ? undefined : parseDuration(request.for);
  if (context.standing && device) return Math.min(policy.maxForMs, STANDING_LEASE_MS, askedMs ?? Infinity);
  if (request.for !== undefined) return askedMs;
  const forced = device && KINDS[device.kind].forced;
  return forced && isForced(device, request.params) ? Math.min(policy.maxForMs, forced.leaseMs) : undefined;
}

function tierOf(listed: Policy | undefined, handler: ActionHandler | undefined): Tier {
  if (handler?.approver) return 3;
  return listed?.tier ?? (handler?.read ? 0 : 3);
}

function handlerFaultOf(
  handler: ActionHandler | undefined,
  { params, device }: Candidate,
  askedAtMs: number | undefined,
): string | undefined {
  try {
    return handler?.check?.(params, device, askedAtMs);
  } catch (error) {
    return `Its parameters could not be checked: ${messageOf(error)}`;
  }
}

/** Gathers the facts of a request and runs the checks over them. It changes nothing. */
export class Assessor {
  constructor(
    private readonly door: DoorContext,
    private readonly trust: Trust,
    private readonly rehearsals: Rehearsals,
    private readonly agentPause: AgentPause,
    private readonly allowances: Allowances,
  ) {}

  /** `dueMs` is given for a later step, whose cost, caps and rehearsal are those of its own time. */
  assess(submission: Submission, dueMs?: number): Assessment {
    const { door } = this;
    const nowMs = dueMs ?? door.timeline.now();
    const { id, source, request, context, reversal, delegated = false, grants = [] } = submission;
    const { action } = request;
    const { askedAtMs } = submission;
    const device = request.device === undefined ? undefined : door.home.device(request.device);
    const handler = delegated ? undefined : handlerOf(door, request);
    const listed = door.table.resolve(
      action,
      source.kind === "system" ? undefined : source.kind,
      request.device,
    );
    const policy = listed ?? unlistedPolicy(action);
    // What goes back is what the device itself reported, so it is neither rounded nor given a new lease.
    const exact = reversal?.restores !== undefined;
    const asked = (submission.base && handler?.rebase?.(request, submission.base)) ?? request.params;
    const params = exact ? request.params : fitToDevice(asked, device);
    const candidate: Candidate = {
      action,
      device: request.device,
      params,
      leaseMs: exact ? undefined : leaseOf(submission, policy, device),
      source,
      returnsTo: context.returnsTo,
      protective: context.protective ?? false,
      priority: context.priority,
      takesOver: context.takesOver,
      delegated,
    };
    const taint = [...(context.taint ?? []), ...this.trust.taintOf(source)];
    const { earlier, claims, changedAtMs } = handler
      ? this.keptBy(device, params)
      : this.propertiesOf(device, params);
    const facts: Facts = {
      claims,
      changedAtMs,
      nowMs,
      wallOffsetMs: door.timeline.toWall(0),
      grants,
      approved: submission.approval?.card.reasons,
      agreement: context.agreement,
      ownerOnly: handler?.approver === "owner",
      unattended: context.unattended ?? false,
      engaged: door.switchState.engaged,
      listed: listed !== undefined,
      policy,
      tier: tierOf(listed, handler),
      device,
      handled: handler !== undefined,
      earlier: mapValues(earlier, ({ value }) => value),
      restorable: handler?.undo !== undefined,
      handlerFault: grants.includes("restore") ? undefined : handlerFaultOf(handler, candidate, askedAtMs),
      paused: source.kind === "agent" && this.agentPause.state().paused,
      distrust: this.trust.distrust(source, taint),
      answers:
        context.answers && taint.length === 0
          ? { person: context.answers.person, atMs: door.timeline.toSteady(context.answers.atMs) }
          : undefined,
      personAtMs: context.personAtMs === undefined ? undefined : door.timeline.toSteady(context.personAtMs),
      rehearsing: this.rehearsals.applies(action, policy, nowMs),
      cost: reversal ? 0 : costOf(door, candidate, policy, nowMs),
      usage: usageOf(door, candidate, policy, nowMs),
      moves: movesOf(door, candidate, policy),
    };
    const { protective, priority, standing, returnsTo, takesOver, owner } = context;
    const person =
      source.kind === "person" ? source.name : (submission.approval?.by ?? facts.answers?.person);
    const { leaseMs } = candidate;
    const call: HandlerCall = {
      id,
      source,
      action,
      device: request.device,
      params,
      terms: {
        protective,
        priority,
        standing,
        returnsTo,
        takesOver,
        owner,
        leaseMs,
        person,
        personAtMs: facts.personAtMs,
      },
      group: context.group,
      series: hasControls(source) ? request.series : undefined,
      taint,
      tainted: taint.length > 0,
      reversalOf: reversal?.of,
      askedAtMs,
    };
    // A reversal only goes back to what had been permitted.
    const looksAhead = grants.length === 0 && !facts.handlerFault;
    const consequences = looksAhead ? door.rooms()?.consequencesOf(call) : undefined;
    if (consequences) Object.assign(facts, withMoves(door, this.rehearsals, candidate, facts, consequences));
    Object.assign(facts, this.allowances.factsFor(candidate, facts, dueMs !== undefined));
    const later = looksAhead ? this.foresee(handler, call) : undefined;
    if (later) {
      Object.assign(facts, withLater(facts, later));
      call.agreement = agreementOf(submission, later.assessment);
    }
    const neededAtMs = later?.atMs ?? consequences?.neededAtMs;
    return {
      submission,
      candidate,
      facts,
      decision: decide(candidate, facts),
      earlier,
      handler,
      call,
      later,
      neededAtMs,
    };
  }

  private foresee(handler: ActionHandler | undefined, call: HandlerCall): Foreseen | undefined {
    const step = handler?.later?.(call);
    if (!step) return undefined;
    const { id, source, taint } = call;
    const submission = { id, source, request: step.request, context: { taint }, askedAtMs: step.atMs };
    return { ...step, assessment: this.assess(submission, this.door.timeline.toSteady(step.atMs)) };
  }

  /** As `propertiesOf`, for a device whose values and leases a handler keeps. */
  private keptBy(device: Device | undefined, params: Params): Properties {
    if (!device) return { earlier: {}, claims: [] };
    const leases = this.door.rooms()?.leases(device.id) ?? [];
    const known = Object.entries(device.state).filter(([property]) => Object.hasOwn(params, property));
    return {
      earlier: Object.fromEntries(known.map(([property, value]) => [property, { value, stamp: "" }])),
      claims: this.propertiesOf(device, params).claims.map((claim) => ({
        ...claim,
        lease: leases.find(({ property }) => property === claim.property)?.lease,
      })),
    };
  }

  private propertiesOf(device: Device | undefined, params: Params): Properties {
    if (!device) return { earlier: {}, claims: [] };
    const nowMs = this.door.timeline.now();
    const running = <Claim extends { untilMs: number }>(claim: Claim | undefined): Claim | undefined =>
      claim && claim.untilMs > nowMs ? claim : undefined;
    const records = Object.keys(params).map((property) => ({
      property,
      record: this.door.records.get(device.id, property),
    }));
    return {
      earlier: Object.fromEntries(
        records.flatMap(({ property, record }) => {
          const earlier = earlierOf(record);
          return earlier ? [[property, earlier]] : [];
        }),
      ),
      claims: records.map(({ property, record }) => ({
        property,
        hold: running(record.hold),
        lease: running(currentLease(record)),
      })),
      changedAtMs: Math.max(
        ...Object.entries(this.door.records.of(device.id)).map(([name, { changedAtMs = -Infinity }]) =>
          isInternal(device, name) ? -Infinity : changedAtMs,
        ),
      ),
    };
  }
}
