import type { Limits, Property, State } from "./kinds.js";

/** Who is behind a change that was not ours. An `automation` is one of another system, such as Home Assistant. */
export type Origin = "person" | "device" | "automation";

/** What a device said of itself, under its kind's property names and units. Never an echo of a command. */
export interface Report {
  /**
   * Any of the device's properties. The home checks each value, and logs an invalid one once. An unrecognised mode keeps
   * the device's own name for it, which an undo may send back.
   */
  state: Record<string, unknown>;
  /** The properties, readings or settings, that the device says it has no value for. */
  unknown?: readonly string[];
  /** Retained or cached, so of unknown age. It never counts as a person's change, and confirms only a changed value. */
  retained?: boolean;
  /** The device has just started, as after a power cut. What that changed is nobody's hand, in this report or soon after. */
  restarted?: boolean;
  /** Who made a change that was not ours, where the device says so. It overrules `outside_change`. */
  origin?: Origin;
  /** The name of that person, where another system knows it. */
  user?: string;
  /**
   * The values come from a bridge, not the device, and a result that they confirm says so. Until a report without this
   * flag repeats such a value, a return to the previous value means that the command was lost.
   */
  bridgeOnly?: boolean;
}

/** What a connector knows of a device's abilities. Each call of `describe` replaces the last. */
export interface Abilities {
  /** The writable properties that it offers, with their limits. Left out: all of its kind's. */
  offers?: Readonly<Record<string, Limits>>;
  /** Read-only properties beyond its kind's. */
  readings?: Readonly<Record<string, Property>>;
  /** Those of its kind's read-only properties that it can report. Left out: it may report any of them. */
  reports?: readonly string[];
  /** How long a change can take to show, for a device that is polled. */
  pollMs?: number;
  /** Whether the device has a timer or watchdog that the connector arms for a lease. */
  failsSafe?: boolean;
}

export interface DeviceListener {
  /** A report with at least one good value also makes the device available. */
  report(device: string, report: Report): void;
  /** The device can be commanded, though it has not reported. It is available with its last known state. */
  reachable(device: string): void;
  /** The device or its link is gone. It is unavailable until its next report. */
  lost(device: string): void;
  describe(device: string, abilities: Abilities): void;
}

/** A running lease, for a device that can end it by itself. */
export interface LeaseTimer {
  values: State;
  returnsTo: State;
  remainingMs: number;
}

export interface DeviceCommand {
  params: State;
  /** The device's lease once this command takes effect. If there is none, the device's timer must be cleared. */
  timer?: LeaseTimer;
}

export type SendOutcome =
  | { status: "sent" } // It left. Only the device's reports can make it `executed`.
  | { status: "refused"; detail: string } // The device said no to all of it: `failed`.
  | { status: "not_sent"; detail: string } // Nothing left this machine: `failed`.
  | { status: "unknown"; detail: string }; // It may have happened, or a part did: `unconfirmed`.

/** The half of a connector that only the executor holds. */
export interface Sender {
  /**
   * One attempt, never queued or repeated. `done` aborts when the door has its answer or its timeout passes;
   * until then the connector may poll the device, or wait for a refusal.
   */
  send(device: string, command: DeviceCommand, done: AbortSignal): Promise<SendOutcome>;
  /**
   * Says which lease runs on a device, whenever that changes and once after a start.
   * A watchdog is fed for `remainingMs` at most, and not at all after `undefined`.
   */
  sustain?(device: string, timer: LeaseTimer | undefined): void;
}

export interface Connector extends Sender {
  /** Does not wait for the link, which comes up and back by itself. */
  start(listener: DeviceListener): Promise<void>;
  /** A clause for each broker, bridge or hub that cannot be reached. */
  lostLinks?(): string[];
  stop(): Promise<void>;
}
