import type {
  ActionRequest,
  Activity,
  Outcome,
  Reason,
  RequestContext,
  Result,
  UndoPreview,
} from "./action.js";
import type { Allowance, Offer } from "./allowance.js";
import type { Ground } from "./ground.js";
import type {
  Approval,
  ClockState,
  Hold,
  KillState,
  Lease,
  PauseState,
  Plan,
  Rehearsal,
  Standing,
} from "./oversight.js";
import type { Policy } from "./policy.js";
import type { Caller, Source, SourceKind } from "./source.js";

export interface Verdict {
  /** `permitted` means that it would be sent. */
  outcome: Extract<Outcome, "permitted" | "proposed" | "denied" | "dry_run" | "failed">;
  reason: Reason;
  detail: string;
  ground?: Ground;
}

/** The door as one source sees it, already bound to that source's identity. */
export interface DoorClient {
  /** Resolves when the outcome is known. It throws only a `CallError`: a malformed request, or an id reused. */
  submit(request: ActionRequest, context?: RequestContext): Promise<Result>;
  /** What the checks would say now. It logs and reserves nothing, so a rule can tell when to ask again. */
  preview(request: ActionRequest, context?: RequestContext): Verdict;
  /** Ends this source's leases: all, one device's, or some of those. The door then sends their return values. */
  endLeases(device?: string, properties?: readonly string[]): void;
  /** Takes back this source's waiting cards: for one device, or all. */
  withdraw(device?: string): Promise<void>;
  /** Takes back one of this source's waiting cards. Throws a `CallError` if it may not. */
  withdrawCard(id: string, context?: Pick<RequestContext, "taint">): Promise<Result>;
  /** Takes back what this source did in one group, newest first. It starts no hold. */
  undoGroup(group: string): Promise<Result[]>;
}

export type ReportedOutcome = Extract<Outcome, "executed" | "failed" | "unconfirmed">;

/** Decide and report, without the send, for a caller that does the sending itself. */
export interface Permits {
  decide(caller: Caller, request: ActionRequest): Promise<Result>;
  report(caller: Caller, id: string, outcome: ReportedOutcome): Promise<Result>;
}

/** The `maxBytes` of a reader that answers at once, and keeps what it reads. */
export const MAX_READ_BYTES = 2 ** 20;

export interface ActivityQuery {
  /** Only requests with a lower `sequence`. */
  before?: number;
  limit?: number;
  /** It ends early once it has read about this much, since one request can be very large. */
  maxBytes?: number;
  device?: string;
  action?: string;
  group?: string;
  outcome?: Outcome;
  notOutcome?: Outcome;
  sourceKind?: Source["kind"];
  noRoutine?: boolean;
  /** Reads are left out unless this is set. */
  reads?: boolean;
  fromMs?: number;
  toMs?: number;
}

/** What the door knows, read-only. */
export interface DoorView {
  action(id: string): Activity | undefined;
  /** Newest first. */
  activity(query: ActivityQuery): Activity[];
  /** As `activity`, with no limit. Each is read only when it is asked for. */
  eachActivity(query: Omit<ActivityQuery, "limit">): Iterable<Activity>;
  /** Those waiting, oldest first. */
  approvals(): Approval[];
  approval(id: string): Approval | undefined;
  holds(device?: string): Hold[];
  leases(device?: string): Lease[];
  rehearsals(): Rehearsal[];
  /** Every agent with a strike or a taint that still counts. */
  standings(): Standing[];
  offers(): Offer[];
  /** Those in force. */
  allowances(): Allowance[];
  killSwitch(): KillState;
  agentPause(): PauseState;
  clock(): ClockState;
  /** The policy in force, with its overrides applied. Undefined for an unlisted action. */
  policy(action: string, kind: SourceKind, device?: string): Policy | undefined;
  /** The names of the listed actions. */
  listedActions(): string[];
}

export interface Consent {
  /** The revision of the card that the person saw. If the card has changed since, it must be approved again. */
  revision?: number;
  /** Called only if the card asks for a step-up. It resolves to a sentence on why the proof fails, if it does. */
  stepUp?: () => Promise<string | undefined>;
}

export type SeenStep = Plan["steps"][number];

/** What people can do. Each throws a `CallError` for a role that may not, or an id that is unknown. */
export interface DoorControls {
  undo(caller: Caller, id: string, options?: { force?: boolean }): Promise<Result>;
  undoGroup(caller: Caller, group: string, options?: { force?: boolean }): Promise<Result[]>;
  undoMany(
    caller: Caller,
    ids: readonly string[],
    options?: { force?: boolean; hold?: boolean },
  ): Promise<Result[]>;
  /** What `undoMany` would do. It logs and sends nothing. */
  previewUndo(caller: Caller, ids: readonly string[]): UndoPreview[];
  approve(caller: Caller, approvalId: string, consent?: Consent): Promise<Result>;
  reject(caller: Caller, approvalId: string): Promise<Result>;
  approvePlan(caller: Caller, plan: string, seen: readonly SeenStep[]): Promise<Result[]>;
  rejectPlan(caller: Caller, plan: string): Promise<Result[]>;
  /** Makes a request that only rehearsed again, as the person's own. */
  runRehearsed(caller: Caller, id: string): Promise<Result>;
  /** Resolves as soon as the kill switch is engaged and stored. The reversals follow. */
  engage(caller: Caller, options?: { reason?: string; rollback?: boolean | string[] }): Promise<KillState>;
  release(caller: Caller): Promise<KillState>;
  pauseAgents(caller: Caller, paused: boolean): Promise<PauseState>;
  endHold(caller: Caller, device: string, property?: string): Promise<void>;
  endLease(caller: Caller, device: string, property?: string): Promise<void>;
  endRehearsal(caller: Caller, action: string): Promise<void>;
  restoreTrust(caller: Caller, standingId: string): Promise<void>;
  acceptOffer(caller: Caller, offerId: string): Promise<Allowance>;
  declineOffer(caller: Caller, offerId: string): Promise<void>;
  endAllowance(caller: Caller, allowanceId: string): Promise<void>;
  /** Ends the cards, permits and leases of revoked tokens now, instead of when the door next acts for a token. */
  endRevoked(): void;
  acceptClock(caller: Caller): Promise<ClockState>;
}
