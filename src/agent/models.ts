import type { Clock } from "../model/clock.js";
import type { Scrub } from "../model/log.js";
import type { Chat, Message } from "./chat.js";
import { cleanMessage } from "./clean.js";
import { fit } from "./context/fit.js";
import type { Redact } from "./guards/redact.js";
import { isRemote } from "./guards/remote.js";
import { connect } from "./providers/connect.js";
import type { ModelSettings } from "./settings.js";

/** A model that reads no more than it can hold, no secret and, if it is outside the home, no stranger's details. */
export function openModel(
  settings: ModelSettings,
  { scrub, redact, clock }: { scrub: Scrub; redact: Redact; clock: Clock },
): Chat {
  const chat = connect(settings, clock);
  const clean: Scrub = isRemote(settings) ? (text) => redact(scrub(text)) : scrub;
  const cleanAll = (messages: readonly Message[]): Message[] =>
    messages.map((one) => cleanMessage(one, clean));
  return async ({ system, briefing, memory = [], messages, tools }, signal) => {
    // Cleaned first, because half of a secret would not be found.
    const cleaned = {
      system: clean(system),
      briefing: briefing && clean(briefing),
      memory: memory.map(cleanAll),
      messages: cleanAll(messages),
      tools: tools.map((tool) => ({ ...tool, description: clean(tool.description) })),
    };
    return chat(fit(cleaned, settings), signal);
  };
}
