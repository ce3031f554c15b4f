import type { Notifications } from "../model/api.js";
import type { Cancel } from "../model/clock.js";
import type { Events } from "../model/events.js";
import { type Caller, READERS } from "../model/source.js";
import { deviceFor, isOwn, maySee, pauseFor, seesAll, switchFor } from "./audience.js";
import type { Publish } from "./sockets.js";

const reads = ({ role }: Caller): boolean => READERS.includes(role);
const everyone = (): boolean => true;

/** Passes the house's events on to the sockets whose role may read them. */
export function feedSockets(events: Events, publish: Publish): Cancel {
  const tell = <Name extends keyof Notifications>(
    method: Name,
    hears: (caller: Caller) => boolean,
    paramsFor: (caller: Caller) => Notifications[Name],
  ): void => publish(method, (caller) => (hears(caller) ? paramsFor(caller) : undefined));
  const stale = (): void => tell("snapshot.stale", reads, () => ({}));

  const cancels = [
    events.on("device.changed", ({ device, previous }) => {
      tell("device.updated", reads, (caller) => deviceFor(caller, device));
      if (device.properties !== previous.properties) stale();
    }),
    events.on("action.started", (action) => tell("action.started", seesAll, () => action)),
    events.on("action.updated", (action) => {
      // A read changes nothing, and what it found is for the one who asked.
      const hears = action.outcome === "observed" ? isOwn : maySee;
      publish("action.updated", (caller) => (hears(caller, action) ? action : undefined));
    }),
    events.on("approval.updated", (card) =>
      publish("approval.updated", (caller) => (maySee(caller, card) ? card : undefined)),
    ),
    events.on("kill.changed", (state) =>
      tell("kill.changed", everyone, (caller) => switchFor(caller, state)),
    ),
    events.on("pause.changed", (state) => tell("pause.changed", reads, (caller) => pauseFor(caller, state))),
    events.on("claims.changed", (claims) => tell("claims.changed", reads, () => claims)),
    events.on("clock.changed", (state) => tell("clock.changed", reads, () => state)),
    events.on("policy.changed", stale),
    events.on("trust.changed", stale),
    events.on("channels.changed", () => tell("snapshot.stale", seesAll, () => ({}))),
    events.on("notice", ({ event, title, message }) =>
      tell("notice", seesAll, () => ({ event, title, message })),
    ),
    events.on("broadcast", ({ method, params, to }) =>
      publish(method, (caller) =>
        (to === undefined ? seesAll(caller) : to === caller.name) ? params : undefined,
      ),
    ),
  ];
  return () => {
    for (const cancel of cancels) cancel();
  };
}
