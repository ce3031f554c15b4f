import type { ActionRequest, Activity, Outcome, Params, Reason, RequestContext, Tier } from "./action.js";
import type { Ground } from "./ground.js";
import type { Value } from "./kinds.js";
import type { Approval } from "./oversight.js";
import type { Source } from "./source.js";

// What the door stores, as JSON. A change here needs a migration.
// Times are steady (see `Timeline`) unless their name says `wall`.

export interface LeaseRecord {
  actionId: string;
  source: Source;
  value: Value;
  /** Left out if the earlier value was not known. */
  returnsTo?: Value;
  returnStamp: string;
  untilMs: number;
  protective: boolean;
  standing: boolean;
  priority?: number;
  owner?: RequestContext["owner"];
  /** Who ended it before its time. */
  endedBy?: Source;
}

export interface HoldRecord {
  /** Left out for a change made at the device. */
  by?: string;
  sinceMs: number;
  untilMs: number;
}

/** A value that was sent and has not been reported yet. */
export interface PendingValue {
  actionId: string;
  value: Value;
  stamp: string;
  untilMs: number;
  /** A later value has been reported. This one may still land, but is no longer expected. */
  overtaken?: boolean;
  /** A later command has been confirmed, so a change to this value may be counted as a person's. */
  superseded?: boolean;
  /** When a person triggered the command. */
  personAtMs?: number;
  /** The value has been reported, but is kept because a slow device may report it again after an overtaken one. */
  confirmed?: boolean;
  /** The lease that it started. */
  starts?: LeaseRecord;
  /** The action whose lease is over once this value arrives. */
  ends?: string;
  /** The state to restore if the command fails. */
  replaced: { lease?: LeaseRecord; hold?: HoldRecord; displaced?: LeaseRecord[]; lastCommand?: LastCommand };
}

/** The latest command for a property, which may change the device's other values too. */
export interface LastCommand {
  actionId: string;
  /** When the command was sent or, once confirmed, when it was confirmed. */
  atMs: number;
  /** Whether the command asked for a different value than the property had. */
  moves: boolean;
  /** Its lease's `returnStamp`, which stays the same through renewals. */
  returnStamp?: string;
}

/** A change that followed from our command to another property. */
export interface SideEffect extends Pick<LastCommand, "actionId" | "returnStamp"> {
  /** The property that was commanded. */
  of: string;
  before: Pick<Earlier, "value" | "stamp">;
}

/** The value that a setting is to have again once its device is on. */
export interface PutAside extends Pick<Earlier, "value" | "stamp"> {
  /** The request whose side effect or lease took the value away. */
  actionId: string;
  /** The values that the device may show instead, and that nobody has chosen. */
  leftAt: Value[];
  /** The property's latest command when the value was put aside. A later command cancels the put-aside value. */
  lastActionId?: string;
}

/** All that is known of one writable property. */
export interface PropertyRecord {
  reported?: Value;
  /** Identifies the change that gave the reported value, so that 19, 21, 19 is not mistaken for no change. */
  stamp: string;
  changedAtMs?: number;
  /** Oldest first. */
  pending: PendingValue[];
  hold?: HoldRecord;
  lease?: LeaseRecord;
  putAside?: PutAside;
  /** The leases that wait to resume, oldest first. */
  displaced?: LeaseRecord[];
  lastCommand?: LastCommand;
  /** Set while the reported value is the side effect of a command to another property. */
  sideEffect?: SideEffect;
  /** The commands that only a bridge has confirmed since the device's own last report, oldest first. */
  echoes?: Echo[];
}

export interface Echo {
  actionId: string;
  untilMs: number;
  /** The state to restore if the command was lost. */
  before: Omit<Earlier, "value"> & Partial<Pick<Earlier, "value">>;
}

/** A property just before a request set it. */
export interface Earlier {
  value: Value;
  stamp: string;
  lease?: LeaseRecord;
  /** Kept only for a person's request. */
  hold?: HoldRecord;
}

export type UndoPlan = { windowMs: number; untilMs: number } & (
  | { by: "restore"; params: Params }
  | { by: "compensation"; action: string; params: Params }
);

/** A request, and what has come of it so far. */
export interface ActionRecord {
  id: string;
  /** The audit row of its latest decision. */
  sequence: number;
  wallMs: number;
  source: Source;
  request: ActionRequest;
  /** The hash of the parameters as they were asked for, if a secret in them has been hidden. */
  paramsHash?: string;
  context: RequestContext;
  params: Params;
  policy: string;
  tier: Tier;
  outcome: Outcome;
  reason: Reason;
  detail: string;
  ground?: Ground;
  /** The caller gets a permit and sends for itself, as a gateway does. */
  delegated?: boolean;
  /** Set while it waits: for a connector, to be collected by its gateway, or for that gateway's report. */
  awaits?: "result" | "collection" | "report";
  deadlineMs?: number;
  earlier?: Record<string, Earlier>;
  undo?: UndoPlan;
  undoneBy?: string;
  reversalOf?: string;
  purpose?: Activity["purpose"];
  endedBy?: Source;
  leaseUntilMs?: number;
  renewal?: boolean;
  spent?: { atMs: number; scopes: string[] };
  approvalId?: string;
  approvedBy?: string;
  allowance?: string;
  /** The request whose card or permit it joined, and whose result is its own from then on. */
  joins?: string;
  /** The id under which its gateway collected the approved permit. */
  collectedAs?: string;
  confirmedBy?: "device" | "bridge";
  data?: unknown;
}

export interface CardRecord {
  id: string;
  actionId: string;
  status: Approval["status"];
  sourceKey: string;
  /** A key that is equal for identical proposals, so that they share one card. */
  content: string;
  action: string;
  device?: string;
  reasons: Reason[];
  details: string[];
  grounds?: Ground[][];
  revision: number;
  money: boolean;
  stepUp: boolean;
  /** Set if it leads to a later step. Steady times drift from the wall clock, on which "tomorrow" is read. */
  askedWallMs?: number;
  /** When its one-off is due. */
  dueWallMs?: number;
  /** Its source had read free text. */
  tainted?: boolean;
  /** What it is about, if it has no device. */
  subject?: string;
  /** What it would have replaced when it was asked, if its handler can rebase it. */
  base?: Params;
  /** Shared by the cards that an agent with no turns raised close together. */
  batch?: string;
  createdAtMs: number;
  expiresAtMs: number;
}
