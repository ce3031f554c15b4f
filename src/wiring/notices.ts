import { implement } from "../model/api.js";
import { PEOPLE } from "../model/source.js";
import { Buttons } from "../notify/buttons.js";
import type { Channel } from "../notify/channel.js";
import { Notifier } from "../notify/notifier.js";
import { ntfyChannel } from "../notify/ntfy.js";
import { Push } from "../notify/push.js";
import { webhookChannel } from "../notify/webhook.js";
import { Tokens } from "../server/access/tokens.js";
import type { OpenService } from "./server.js";
import type { Core } from "./service.js";

export function wireNotices(core: Core): OpenService {
  const { settings, keyValues, audit, controls, scrub, clock, log } = core;
  const publicUrl = settings.http.public_url;
  const tokens = new Tokens({ keyValues, audit, clock });
  const buttons = new Buttons({ keyValues, tokens, controls, clock, log });
  const onChange = (): void => core.events.emit("channels.changed", {});
  const push = new Push({ keyValues, tokens, buttons, clock, onChange, services: settings.push_services });
  const configured = settings.notify.map((entry) =>
    "webhook" in entry ? webhookChannel(entry) : ntfyChannel(entry, publicUrl, buttons),
  );
  const channels = (): Channel[] => [...configured, ...push.channels()];
  const notifier = new Notifier({
    channels,
    keyValues,
    scrub,
    clock,
    log,
    timeZone: settings.timezone,
    faults: keyValues("notify.faults"),
    onFaultChange: onChange,
  });
  // It listens from before the start until after the stop, because the door raises notices at both.
  core.events.on("notice", (notice) => notifier.take(notice));
  const test = implement("notices.test", {
    summary: "Send a test to every notice channel, and say how each took it",
    route: { method: "POST", path: "/v1/notices/test" },
    roles: PEOPLE,
    run: async (_, caller) => ({ channels: await notifier.test(caller.name) }),
  });
  return {
    channels: () => notifier.status(),
    commands: [...push.commands, test],
    openCommands: [buttons.command],
    stop: () => notifier.stop(),
  };
}
