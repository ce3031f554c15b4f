import type { ActionRequest, Agreement, Params, RequestContext, Taint } from "./action.js";
import type { Ground } from "./ground.js";
import type { State } from "./kinds.js";
import type { LeaseRecord } from "./records.js";
import type { Source } from "./source.js";

/** On what terms a request claims the values that it sets. */
export interface ClaimTerms
  extends Pick<RequestContext, "protective" | "priority" | "standing" | "returnsTo" | "takesOver" | "owner"> {
  leaseMs?: number;
  /** The person who asked for it, approved it, or is being answered by an untainted agent. */
  person?: string;
  /** When a person set it off, in steady time. */
  personAtMs?: number;
}

export interface HandlerCall {
  id: string;
  source: Source;
  action: string;
  device?: string;
  params: Params;
  terms: ClaimTerms;
  group?: string;
  /** Shared by a run of taps on one control. The undo of the newest takes back the whole run. */
  series?: string;
  /** The source had read free text. */
  tainted: boolean;
  taint: readonly Taint[];
  /** The request that this one takes back. */
  reversalOf?: string;
  /** Set once it has waited on a card: when it was asked, on the wall clock. "Tomorrow" is read from then. */
  askedAtMs?: number;
  /** A person approved it, and so its later step. */
  agreement?: Agreement;
}

/** A request that another one leads to, at a time on the wall clock. */
export interface LaterStep {
  atMs: number;
  request: ActionRequest;
  /** It is an estimate of what the planner will do. Only its cost is judged, and an approval lifts that cap. */
  handsOver?: boolean;
}

export type HandlerOutcome =
  | { status: "done"; detail?: string; data?: unknown }
  | { status: "refused" | "not_sent" | "unknown"; detail: string };

/** Carries out an action that no connector does. Only the executor calls `run` and `restore`. */
export interface ActionHandler {
  /** Whether it carries out requests for this device. Left out, it takes only requests that name none. */
  takes?(device: string): boolean;
  /** A built-in read: tier 0 even where no policy lists it. */
  read?: boolean;
  /** Its answer is free text, which taints an outside agent that reads it. */
  freeText?: boolean;
  /** Tier 3 whatever the policy says, and this is who may approve it. */
  approver?: "person" | "owner";
  /** 10 seconds if left out. */
  timeoutMs?: number;
  /** The handler's own bounds: a sentence on what is wrong with the parameters, if anything is. */
  check?(params: Params, device?: string, askedAtMs?: number): string | undefined;
  /** What the call leads to later, so that a person can be asked now. It changes nothing. */
  later?(call: HandlerCall): LaterStep | undefined;
  /** What a request with no device is about. Of one source's cards about one subject, only the newest waits. */
  subject?(params: Params): string;
  /** The parameters of a request that has waited on a card, so that it keeps what has changed since `base` was captured. */
  rebase?(request: ActionRequest, base: Params): Params;
  /** Carries out the action. If it throws it may have acted, so the action is `unconfirmed`. */
  run(call: HandlerCall, deadline: AbortSignal): Promise<HandlerOutcome>;
  /** Makes `undo: restore` possible. */
  undo?: {
    /** What `restore` needs to put things back. It is recorded in the intent. */
    capture(call: HandlerCall): Params;
    /** Whether what the call set has changed since. */
    conflicts?(call: HandlerCall): boolean;
    /** Gets what `capture` returned as its `params`. */
    restore(call: HandlerCall, deadline: AbortSignal): Promise<HandlerOutcome>;
  };
}

export type FindHandler = (action: string) => ActionHandler | undefined;

/** A request to a device that another request amounts to, as a room's target does for each of its valves. */
export interface Move {
  action: string;
  device: string;
  params: Params;
  /** The values that `max_move` measures from. */
  from?: State;
}

/** Why a request would not get its way. */
export interface Objection {
  detail: string;
  ground: Ground;
  /** It would if a person stood behind it. */
  yieldsToPerson: boolean;
}

export interface Consequences {
  objection?: Objection;
  moves: readonly Move[];
  /** When it would first make a difference, on the wall clock, if that can be later than now. */
  neededAtMs?: number;
}

export interface KeptLease {
  device: string;
  property: string;
  lease: LeaseRecord;
}

/** What the door must know of the rooms, whose targets it does not keep itself. */
export interface RoomKeeper {
  /** Asked of every request before it is decided. It changes nothing. */
  consequencesOf(call: HandlerCall): Consequences | undefined;
  /** The running overrides that have an end of their own, strongest first: of one room, or of all. */
  leases(device?: string): KeptLease[];
  endLease(device: string, actionId: string): void;
}

/** What a battery request would cost in the home's currency, or undefined where a price is unknown. */
export type EstimateCost = (request: {
  device: string;
  params: Params;
  fromMs: number;
  untilMs: number;
}) => number | undefined;
