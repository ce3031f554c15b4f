import type { Connector } from "../model/connector.js";
import { Heartbeat } from "../notify/heartbeat.js";
import { OutageWatch } from "../notify/outage.js";
import type { Core, Service } from "./service.js";

type Links = Pick<Connector, "lostLinks">;

/** One flat battery is no reason to stop the heartbeat, and nor is the kill switch, which a person chose. */
function hindranceOf({ fault, view, home, settings }: Core, links: Links): string | undefined {
  const [lostLink] = links.lostLinks?.() ?? [];
  const devices = Object.keys(settings.devices);
  const isCutOff = devices.length > 0 && !devices.some((id) => home.device(id)?.available);
  if (view.clock().behind) return "The clock is behind, so schedules wait";
  return fault() ?? lostLink ?? (isCutOff ? "No device can be reached" : undefined);
}

/** The heartbeat, and the notice after an outage. */
export function wireLiveness(core: Core, links: Links): Service {
  const { settings, keyValues, view, home, words, events, notify, clock, log } = core;
  const outages = new OutageWatch({
    signs: keyValues("notify.life"),
    view,
    home,
    words,
    events,
    notify,
    clock,
  });
  const heartbeat =
    settings.heartbeat &&
    new Heartbeat(settings.heartbeat, {
      hindrance: () => hindranceOf(core, links),
      onFaultChange: () => events.emit("channels.changed", {}),
      clock,
      log,
    });
  return {
    channels: () => (heartbeat ? [heartbeat.status()] : []),
    start() {
      outages.start();
      heartbeat?.start();
    },
    stop() {
      heartbeat?.stop();
      outages.stop();
    },
  };
}
