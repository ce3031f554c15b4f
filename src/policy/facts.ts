import type { Agreement, Params, Reason, Tier } from "../model/action.js";
import { isoTime } from "../model/clock.js";
import type { Device } from "../model/device.js";
import type { Verdict } from "../model/door.js";
import type { Ground } from "../model/ground.js";
import type { Objection } from "../model/handler.js";
import type { State } from "../model/kinds.js";
import type { Cap, Policy } from "../model/policy.js";
import type { HoldRecord, LeaseRecord } from "../model/records.js";
import type { Source } from "../model/source.js";

/** A request as the checks see it. */
export interface Candidate {
  action: string;
  device?: string;
  /** Rounded to the device's steps. */
  params: Params;
  /** Asked for, or given by default. */
  leaseMs?: number;
  source: Source;
  /** Where its lease is to end, in place of the earlier values. */
  returnsTo?: State;
  protective: boolean;
  priority?: number;
  /** The rules that are releasing their standing leases, which therefore do not block this request. */
  takesOver?: readonly string[];
  /** The caller asks for a permit, and would send for itself. */
  delegated: boolean;
}

/** A grant exempts a request from some checks. Only the door's own modules can attach one. */
export type Grant = "restore" | "compensation" | "rollback" | "lease_end";

/** All that the checks may know. The door gathers it, the time included; times are steady. */
export interface Facts {
  nowMs: number;
  /** What to add to a steady time to get the wall clock's. */
  wallOffsetMs: number;
  grants: readonly Grant[];
  /** The reasons on the card that a person approved. */
  approved?: readonly Reason[];
  /** A person's yes from before the request was due. */
  agreement?: Agreement;
  /** What the checks say of the step that the request leads to later. */
  later?: { verdict: Verdict; concerns: readonly Verdict[]; rehearsal?: Verdict; handsOver: boolean };
  /** Its handler lets only an owner approve it. */
  ownerOnly?: boolean;
  /** Nobody is there to answer a card. */
  unattended: boolean;
  engaged: boolean;
  /** The source is an agent, and a person has paused the agents. */
  paused?: boolean;
  listed: boolean;
  /** The action's policy, or the defaults if it is not listed. */
  policy: Policy;
  tier: Tier;
  /** The id of the allowance that `policy` and `tier` come from. */
  allowance?: string;
  device?: Device;
  /** A handler carries it out, and no connector. */
  handled?: boolean;
  objection?: Objection;
  /** The requests to a room's members that it amounts to, under its own source's policy. */
  implied?: readonly { request: Candidate; facts: Facts }[];
  /** The values that an undo would restore. A pending value counts. */
  earlier: State;
  /** Whether the action's handler can capture and restore what it changes. */
  restorable: boolean;
  /** What the action's handler says is wrong with the parameters. */
  handlerFault?: string;
  /** Why this agent has no autonomy now. */
  distrust?: string;
  /** The holds and leases now running on the properties that the request sets. */
  claims: readonly { property: string; hold?: HoldRecord; lease?: LeaseRecord }[];
  /** Who sent the message that this agent turn answers, and when. Unset if the turn is tainted. */
  answers?: { person: string; atMs: number };
  /** When a person triggered the request. It passes holds that began before then. */
  personAtMs?: number;
  /** Whether the action is still in its 14-day rehearsal. */
  rehearsing: boolean;
  /** Whole cents. `unknown` is a grid charge at an unknown price. */
  cost: number | "unknown" | "unreadable";
  usage: readonly { cap: Cap; spent: number; freesAtMs?: number }[];
  /** When any writable property of the device last changed. */
  changedAtMs?: number;
  /** By property: how this kind of source has moved it within its `max_move` period, in hundredths, newest first. */
  moves: Readonly<Record<string, readonly number[]>>;
}

export type Check = (request: Candidate, facts: Facts) => Verdict | undefined;

export function deny(reason: Reason, detail: string, ground?: Ground): Verdict {
  return { outcome: "denied", reason, detail, ground };
}

export function propose(reason: Reason, detail: string, ground?: Ground): Verdict {
  return { outcome: "proposed", reason, detail, ground };
}

export function wallTime({ wallOffsetMs }: Facts, steadyMs: number | undefined): string | undefined {
  return steadyMs === undefined ? undefined : isoTime(steadyMs + wallOffsetMs);
}
