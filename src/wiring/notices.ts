import { Buttons } from "../notify/buttons.js";
import { Notifier } from "../notify/notifier.js";
import { ntfyChannel } from "../notify/ntfy.js";
import { Push } from "../notify/push.js";
import { webhookChannel } from "../notify/webhook.js";
import { Tokens } from "../server/access/tokens.js";
import type { Core } from "./part.js";
import type { OpenPart } from "./server.js";

export function wireNotices(core: Core): OpenPart {
  const { settings, shelf, audit, controls, scrub, clock, log } = core;
  const publicUrl = settings.http.public_url;
  const tokens = new Tokens({ shelf, audit, clock });
  const buttons = new Buttons({ shelf, tokens, controls, clock, log });
  const push = new Push({ shelf, tokens, buttons, clock, publicUrl, services: settings.push_services });
  const configured = settings.notify.map((entry) =>
    "webhook" in entry ? webhookChannel(entry) : ntfyChannel(entry, publicUrl, buttons),
  );
  const notifier = new Notifier({ channels: () => [...configured, ...push.channels()], scrub, clock, log });
  // It listens before anything starts, because the door raises notices as it recovers.
  const stopListening = core.events.on("notice", (notice) => notifier.take(notice));
  return {
    commands: push.commands,
    openCommands: [buttons.command],
    stop() {
      stopListening();
      notifier.stop();
    },
  };
}
