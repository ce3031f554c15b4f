import { isRecord, mapValues } from "../model/json.js";
import type { Scrub } from "../model/log.js";
import type { Chat, Message } from "./chat.js";
import type { Redact } from "./guards/redact.js";
import { isRemote } from "./guards/remote.js";
import { connect } from "./providers.js";
import type { ModelSettings } from "./settings.js";

function cleanValue(value: unknown, clean: Scrub): unknown {
  if (typeof value === "string") return clean(value);
  if (Array.isArray(value)) return value.map((item) => cleanValue(item, clean));
  return isRecord(value) ? mapValues(value, (item) => cleanValue(item, clean)) : value;
}

function cleanMessage(message: Message, clean: Scrub): Message {
  if (message.role === "tool") return { ...message, content: cleanValue(message.content, clean) };
  if (message.role === "user") return { ...message, text: clean(message.text) };
  const calls = message.calls.map((call) => ({ ...call, arguments: cleanValue(call.arguments, clean) }));
  return { ...message, text: clean(message.text), calls };
}

/** A model that reads no secret and, if it is outside the home, no stranger's details. */
export function openModel(settings: ModelSettings, scrub: Scrub, redact: Redact): Chat {
  const chat = connect(settings);
  const clean: Scrub = isRemote(settings) ? (text) => redact(scrub(text)) : scrub;
  return ({ system, messages, tools }, signal) =>
    chat(
      {
        system: clean(system),
        messages: messages.map((message) => cleanMessage(message, clean)),
        tools: tools.map((tool) => ({ ...tool, description: clean(tool.description) })),
      },
      signal,
    );
}
