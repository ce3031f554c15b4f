import { addressOf } from "../../connectors/settings.js";
import type { Contact } from "../home/home.js";
import { type Clock, waitAtMost } from "../model/clock.js";
import type { Connector } from "../model/connector.js";
import { SECOND_MS } from "../model/duration.js";
import { own } from "../model/json.js";
import type { Settings } from "./settings.js";

// How the devices get from the run on one config to the run on the next.

/** A device that only speaks when it has news gives no sign that its link is up. By then it is. */
const LINK_UP_MS = 2 * SECOND_MS;

/** A device's id in the next config, which knows it by its address. Undefined if that no longer has it. */
export function idAfter(id: string, before: Settings, next: Settings): string | undefined {
  const device = own(before.devices, id);
  const ids = Object.entries(next.devices).flatMap(([other, one]) =>
    device && addressOf(one) === addressOf(device) ? other : [],
  );
  return ids.includes(id) ? id : ids[0];
}

/** The devices and variables that the next config no longer has. */
export function leavers(before: Settings, next: Settings): string[] {
  return [
    ...Object.keys(before.devices).filter((id) => idAfter(id, before, next) === undefined),
    ...Object.keys(before.variables).filter((id) => !own(next.variables, id)),
  ];
}

export function contactsThatLast(
  contacts: ReadonlyMap<string, Contact>,
  before: Settings,
  next: Settings,
): Map<string, Contact> {
  return new Map([...contacts].filter(([id]) => idAfter(id, before, next) === id));
}

/** These devices count as available before their new links are up, so a command to one waits for that. */
export function awaitingLinks(connector: Connector, devices: readonly string[], clock: Clock): Connector {
  const links = new Map<string, { up: Promise<void>; markUp(): void }>();
  for (const id of devices) {
    let markUp = (): void => {};
    const up = new Promise<void>((resolve) => {
      markUp = resolve;
    });
    links.set(id, { up, markUp });
  }
  const untilMs = clock.monotonic() + LINK_UP_MS;
  const hear =
    <Rest extends unknown[]>(pass: (id: string, ...rest: Rest) => void) =>
    (id: string, ...rest: Rest): void => {
      pass(id, ...rest);
      links.get(id)?.markUp();
      links.delete(id);
    };
  return {
    ...connector,
    start: (listener) =>
      connector.start({
        ...listener,
        report: hear(listener.report),
        reachable: hear(listener.reachable),
        lost: hear(listener.lost),
      }),
    async send(id, command, done) {
      const [link, leftMs] = [links.get(id), untilMs - clock.monotonic()];
      if (link && leftMs > 0) await waitAtMost(clock, leftMs, link.up);
      return done.aborted
        ? { status: "not_sent", detail: "Its connector was starting." }
        : connector.send(id, command, done);
    },
  };
}
