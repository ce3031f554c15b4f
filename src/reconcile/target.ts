import type { ActionRequest, RequestContext, Result } from "../model/action.js";
import type { Device } from "../model/device.js";
import type { Verdict } from "../model/door.js";
import { MINUTE_MS } from "../model/duration.js";
import type { Hold, Lease } from "../model/oversight.js";
import type { Source } from "../model/source.js";

/** A value that is put back this soon after it was set counts as a round of a fight. */
export const FIGHT_WINDOW_MS = 30 * MINUTE_MS;

export type DeviceRequest = ActionRequest & { device: string };

/** A source's settings for retries, back-off and lease renewal. */
export interface Terms {
  /** How many times a lost command is tried, the first included, before a person is told. */
  tries: number;
  /** The rest after a lost command. Left out, it is as long as that try took, and doubles each time. */
  retryMs?: number;
  /** The retry interval once all `tries` were lost. Left out, the device is asked again only when it comes back. */
  deafRetryMs?: number;
  /** The wait after too many rounds against another controller. It doubles each round, up to `longestMs`. */
  backOff: { firstMs: number; longestMs: number };
  /** Whether the owner pauses instead of backing off. */
  pauses?: boolean;
  /** A lease is renewed this long before its end. */
  renewMs: number;
  /** A polite target never displaces a lease, asks only for what the door would permit, and raises at most one card. */
  polite?: boolean;
}

export const USUAL_TERMS: Terms = {
  tries: 4,
  backOff: { firstMs: MINUTE_MS, longestMs: 15 * MINUTE_MS },
  renewMs: MINUTE_MS,
};

/** Values that a source wants on one device, and keeps asking for after a refusal or a lost command. */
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
  /** Whether the target was already running before the daemon started. */
  resumed?: boolean;
}

/** What a target waits for: another's claim, a verdict to change, or one of these states to end. */
export type Obstacle = { rival: Source } | Verdict | Result | "person" | "kill_switch" | "switched_off";

/** A target, and what has come of it so far. Times are monotonic unless they say otherwise. */
export interface Pursuit extends Target {
  asking?: boolean;
  /** The latest result of its latest request. */
  last?: Result;
  /** The door's first answer to the latest request. Unlike `last`, a rejection or an expiry does not change it. */
  verdict?: Result;
  answeredMs: number;
  restUntilMs: number;
  /** How many requests in a row the door has stopped. */
  stops: number;
  /** How many commands in a row a bridge confirmed and the device then contradicted. */
  emptyEchoes: number;
  /** Why the target lost its values, if it has. `fair` is any cause that does not count as a round of a fight. */
  loss?: "side_effect" | "fight" | "fair";
  /** When it first held its lease, on the wall clock. */
  leasedAtMs?: number;
  /** The device has not lost the values since they were last asked for. */
  trusted?: boolean;
  /** Whether the target's values have changed since it last asked. */
  outdated?: boolean;
  /** Whether a request of this target has been proposed or rehearsed. */
  wasStopped?: boolean;
  /** Whether the target is waiting for a standing lease to end. */
  deferred?: boolean;
  obstacle?: Obstacle;
}

/** One owner's counts of lost commands and fights on a device. They outlast any one target. */
export interface Troubles {
  /** How many commands in a row were lost. */
  losses: number;
  /** How often another controller has put a value back, and when it last did. */
  rounds: number;
  roundAtMs: number;
}

/** The reconciler's state for one device. */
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
  /** Whether a request of the target's owner to this device has no answer yet. */
  isOwnerWaiting(target: Target): boolean;
  /** Whether this reconciler ends a lease that no target wants. */
  manages(lease: Lease): boolean;
  /** Whether the conditions behind a target still hold. Undefined while they are unknown. */
  wanted(target: Target): boolean | undefined;
  preview(target: Target, request: DeviceRequest, context: RequestContext): Verdict;
  /** The longest lease that the policy gives it. */
  maxForMs(target: Target): number;
  /** A request's sequence number, to tell which of two came later. */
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
