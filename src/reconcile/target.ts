import type { ActionRequest, RequestContext, Result } from "../model/action.js";
import type { Device } from "../model/device.js";
import type { Verdict } from "../model/door.js";
import { MINUTE_MS } from "../model/duration.js";
import type { Hold, Lease } from "../model/oversight.js";
import type { Source } from "../model/source.js";

/** A value that is put back this soon after it was set counts as a round of a fight. */
export const FIGHT_WINDOW_MS = 30 * MINUTE_MS;

export type DeviceRequest = ActionRequest & { device: string };

/** How hard a source pursues its targets. */
export interface Terms {
  /** How often a lost command is asked for before a person is told, the first time included. */
  tries: number;
  /** The rest after a lost command. Left out, it is as long as that try took, and doubles each time. */
  retryMs?: number;
  /** How often a device that has lost every try is still asked. Left out, only when it comes back. */
  deafRetryMs?: number;
  /** After too many rounds against another controller it waits this long, and twice as long each time. */
  backOff: { firstMs: number; longestMs: number };
  /** It pauses instead of backing off. */
  pauses?: boolean;
  /** A lease is renewed this long before its end. */
  renewMs: number;
  /** It leaves every other lease alone, asks only for what will pass, and raises at most one card. */
  polite?: boolean;
}

export const USUAL_TERMS: Terms = {
  tries: 4,
  backOff: { firstMs: MINUTE_MS, longestMs: 15 * MINUTE_MS },
  renewMs: MINUTE_MS,
};

/** Values that a source wants on one device, and goes on wanting when the answer is no. */
export interface Target {
  id: string;
  /** Equal for the targets of one rule, one plan or one room. */
  owner: string;
  source: Source;
  request: DeviceRequest;
  context: RequestContext;
  terms: Terms;
  /**
   * `once` asks again only for a lost command. `for_an_hour` also does once an obstacle is gone, and if the device
   * drops the value within the hour. `until_replaced` does so for good. `by_lease` holds a lease until it is removed.
   */
  keep: "once" | "for_an_hour" | "until_replaced" | "by_lease";
  /** When it came due, on the wall clock. Of two scheduled targets for one property, the later counts. */
  sinceMs: number;
  /** On the wall clock. It is not worth asking for after this, and its lease is not renewed past it. */
  untilMs?: number;
  /** It was already running before this start. */
  resumed?: boolean;
}

/** What a target waits for: another's claim, a verdict to change, or one of these states to end. */
export type Obstacle = { rival: Source } | Verdict | Result | "person" | "kill_switch" | "switched_off";

/** A target, and what has come of it so far. Times are monotonic unless they say otherwise. */
export interface Pursuit extends Target {
  asking?: boolean;
  /** The latest result of its latest request. */
  last?: Result;
  /** What the door said when it was asked, which a rejection or an expiry does not change. */
  verdict?: Result;
  answeredMs: number;
  restUntilMs: number;
  /** How many requests in a row the door has stopped. */
  stops: number;
  /** How many in a row a bridge confirmed and the device then denied. */
  emptyEchoes: number;
  /** How it lost its values, if it has: to a side effect, in a fight, or to something that is neither. */
  loss?: "side_effect" | "fight" | "fair";
  /** When it first held its lease, on the wall clock. */
  leasedAtMs?: number;
  /** The device has not lost the values since they were last asked for. */
  trusted?: boolean;
  /** It wants other values than it last asked for. */
  outdated?: boolean;
  /** It has had a card or a rehearsal. */
  wasStopped?: boolean;
  /** It waits for a standing lease to end. */
  deferred?: boolean;
  obstacle?: Obstacle;
}

/** One owner's troubles with a device, which outlast any one target. */
export interface Troubles {
  /** How many commands in a row were lost. */
  losses: number;
  /** How often another controller has put a value back, and when it last did. */
  rounds: number;
  roundAtMs: number;
}

/** All that is wanted of one device. */
export interface DeviceTargets {
  /** In the order in which they get to ask. */
  pursuits: readonly Pursuit[];
  /** By owner. */
  troubles: Readonly<Record<string, Troubles>>;
}

/** All that the reducer may know of the world. Its functions only look things up. */
export interface Facts {
  nowMs: number;
  wallMs: number;
  device: Device | undefined;
  leases: readonly Lease[];
  holds: readonly Hold[];
  /** The kill switch is engaged. */
  engaged: boolean;
  /** How long a device that has not reported since the start is still waited for. */
  awaitedMs: number;
  /** Whether this reconciler ends a lease that no target wants. */
  manages(lease: Lease): boolean;
  /** Whether the conditions behind a target still hold. Undefined while they are unknown. */
  wanted(target: Target): boolean | undefined;
  preview(target: Target, request: DeviceRequest, context: RequestContext): Verdict;
  /** The longest lease that the policy gives it. */
  maxForMs(target: Target): number;
  /** Where a request stands in the order of all requests. */
  sequenceOf(actionId: string): number | undefined;
}

export function sets({ request }: Target, property: string): boolean {
  return Object.hasOwn(request.params, property);
}

export function sharedProperties(one: Target, other: Target): string[] {
  return Object.keys(one.request.params).filter((name) => sets(other, name));
}

/** Whether a command left, or may have, and did not come through. */
export function isLost(result: Result | undefined): boolean {
  return (
    result?.outcome === "unconfirmed" || (result?.outcome === "failed" && result.reason !== "unavailable")
  );
}
