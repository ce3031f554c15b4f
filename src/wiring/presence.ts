import { isDeepStrictEqual } from "node:util";
import type { Presence, PresenceHost } from "../../connectors/home-assistant/presence.js";
import { type Cancel, every } from "../model/clock.js";
import { MINUTE_MS } from "../model/duration.js";
import type { Caller } from "../model/source.js";
import type { Core, Service } from "./service.js";

/** A member, because only an owner can release the switch. */
const HOME_ASSISTANT: Caller = { name: "Home Assistant", role: "member" };

function hostOf({ view, controls, fault, log }: Core): PresenceHost {
  return {
    state() {
      const { engaged } = view.killSwitch();
      const status = fault() ? "fault" : engaged ? "stopped" : "running";
      return { status, engaged, waiting: view.approvals().length };
    },
    engage() {
      if (view.killSwitch().engaged) return;
      controls
        .engage(HOME_ASSISTANT, { reason: "Its button in Home Assistant was pressed." })
        .catch((error) => log.error({ err: error }, "Home Assistant could not engage the kill switch."));
    },
  };
}

export function wirePresence(core: Core): Service {
  const { directory, settings, clock, events, log } = core;
  const { mqtt, show_in_home_assistant: shown } = settings;
  if (!mqtt || !shown) return {};
  let presence: Presence | undefined;
  let cancels: Cancel[] = [];
  const stop = async (isStaying: boolean): Promise<void> => {
    for (const cancel of cancels) cancel();
    await presence?.stop(isStaying);
  };
  return {
    async start() {
      const { Presence } = await import("../../connectors/home-assistant/presence.js");
      const { openBroker } = await import("../../connectors/mqtt/link.js");
      presence = new Presence(
        shown,
        (will) => openBroker(mqtt, { directory, log, will, guest: true }),
        hostOf(core),
      );
      const refresh = (): void => presence?.refresh();
      // The end of a fault raises no event.
      cancels = [every(clock, MINUTE_MS, refresh)];
      for (const name of ["kill.changed", "approval.updated", "notice"] as const) {
        cancels.push(events.on(name, refresh));
      }
    },
    stop: () => stop(false),
    handOver: (next) => stop(isDeepStrictEqual([mqtt, shown], [next.mqtt, next.show_in_home_assistant])),
  };
}
