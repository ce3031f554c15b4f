import type { Activity } from "./action.js";
import type { Cancel } from "./clock.js";
import type { ButtonPress, DeviceChange } from "./device.js";
import type { Notice } from "./notice.js";
import type { Approval, ClockState, Hold, KillState, Lease, PauseState } from "./oversight.js";
import type { Source } from "./source.js";

export interface HouseEvents {
  /** A value, its availability or its abilities changed. The door's holds already reflect it. */
  "device.changed": DeviceChange;
  "device.pressed": ButtonPress;
  /** A change has been permitted, and is on its way. */
  "action.started": Activity;
  /** A request has a new result. */
  "action.concluded": Activity;
  /** A request has a new result, or was undone, or its undo window closed early. */
  "action.updated": Activity;
  "approval.updated": Approval;
  "kill.changed": KillState;
  /** The agents were paused, or resumed. */
  "pause.changed": PauseState;
  /** A hold or lease on this device began, moved or ended. */
  "claims.changed": { device: string; holds: Hold[]; leases: Lease[] };
  /** The policy was loaded again, or a rehearsal ended. */
  "policy.changed": { hash: string };
  /** An agent's standing, offers or allowances changed. */
  "trust.changed": { id: string };
  /** A token was revoked, perhaps while the daemon was down, and the door has ended its cards, permits and leases. */
  "token.revoked": Source;
  /** The wall clock stepped, fell behind, or was accepted. */
  "clock.changed": ClockState;
  notice: Notice;
  /** A notice channel or the heartbeat began to fail, got through again, was added or has gone. */
  "channels.changed": Record<string, never>;
  /** A service's notification for open sockets: for every reader, or for the token named in `to`. */
  broadcast: { method: string; params: object; to?: string };
}

export interface Events {
  on<Name extends keyof HouseEvents>(name: Name, listener: (event: HouseEvents[Name]) => void): Cancel;
}

/** Delivers in order and at once. A listener that throws harms neither the sender nor the others. */
export class EventBus implements Events {
  private readonly listeners = new Map<keyof HouseEvents, Set<(event: never) => void>>();

  constructor(private readonly onError: (error: unknown) => void) {}

  on<Name extends keyof HouseEvents>(name: Name, listener: (event: HouseEvents[Name]) => void): Cancel {
    const listeners = this.listeners.get(name) ?? new Set();
    this.listeners.set(name, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  emit<Name extends keyof HouseEvents>(name: Name, event: HouseEvents[Name]): void {
    for (const listener of this.listeners.get(name) ?? []) {
      try {
        listener(event as never);
      } catch (error) {
        this.onError(error);
      }
    }
  }
}
