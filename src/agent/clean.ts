import { isRecord, mapValues } from "../model/json.js";
import type { Scrub } from "../model/log.js";
import type { Message, Original, Part } from "./chat.js";

function cleanValue(value: unknown, clean: Scrub): unknown {
  if (typeof value === "string") return clean(value);
  if (Array.isArray(value)) return value.map((item) => cleanValue(item, clean));
  return isRecord(value) ? mapValues(value, (item) => cleanValue(item, clean)) : value;
}

function cleanPart(part: Part, clean: Scrub): Part {
  if (part.type === "call") return part;
  const text = clean(part.text);
  // A provider refuses a signature over words that have changed.
  return text === part.text ? part : { type: part.type, text };
}

function cleanOriginal({ parts, fields, ...rest }: Original, clean: Scrub): Original {
  return {
    ...rest,
    parts: parts.map((part) => cleanPart(part, clean)),
    fields: fields && mapValues(fields, (field) => cleanValue(field, clean)),
  };
}

/** A message with `clean` applied to all of its words, a model's reasoning among them. */
export function cleanMessage(message: Message, clean: Scrub): Message {
  if (message.role === "tool") return { ...message, content: cleanValue(message.content, clean) };
  if (message.role === "user") return { ...message, text: clean(message.text) };
  return {
    ...message,
    text: clean(message.text),
    calls: message.calls.map((call) => ({ ...call, arguments: cleanValue(call.arguments, clean) })),
    original: message.original && cleanOriginal(message.original, clean),
  };
}
