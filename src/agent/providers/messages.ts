import { createHash } from "node:crypto";
import type { AssistantContent, ContentPart, JSONValue, ModelMessage, ToolSet } from "ai";
import { isRecord } from "../../model/json.js";
import type { ChatRequest, Message, Original, Part, Said } from "../chat.js";
import type { ProviderOptions } from "./provider.js";

// Between our messages, which are stored, and the AI SDK's.

export function digest(...values: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(values)).digest("base64url").slice(0, 16);
}

export function partsOf(content: readonly ContentPart<ToolSet>[]): Part[] {
  return content.flatMap((part): Part[] => {
    if (part.type === "tool-call") return [{ type: "call", seal: part.providerMetadata }];
    if (part.type !== "text" && part.type !== "reasoning") return [];
    return [{ type: part.type, text: part.text, seal: part.providerMetadata }];
  });
}

function contentOf({ text, calls }: Said, original: Original | undefined): AssistantContent {
  const parts = original?.parts ?? [{ type: "text", text }, ...calls.map((): Part => ({ type: "call" }))];
  const left = [...calls];
  return parts.flatMap((part): Exclude<AssistantContent, string> => {
    const providerOptions = part.seal as ProviderOptions;
    if (part.type !== "call") return [{ type: part.type, text: part.text, providerOptions }];
    // A turn that was stopped keeps only the calls that were answered.
    const call = left.shift();
    if (!call) return [];
    // An endpoint refuses a history in which a call's arguments are no object.
    const input = isRecord(call.arguments) ? call.arguments : {};
    return [{ type: "tool-call", toolCallId: call.id, toolName: call.name, input, providerOptions }];
  });
}

function toModelMessage(message: Message, original: Original | undefined): ModelMessage {
  if (message.role === "user") return { role: "user", content: message.text };
  if (message.role === "assistant") {
    const providerOptions = original?.fields && ({ openaiCompatible: original.fields } as ProviderOptions);
    return { role: "assistant", content: contentOf(message, original), providerOptions };
  }
  const output = { type: "json", value: message.content as JSONValue } as const;
  return {
    role: "tool",
    content: [{ type: "tool-result", toolCallId: message.id, toolName: message.name, output }],
  };
}

/** A request's messages for the model `by`, and the digest of all that it is sent. */
export function toModelMessages(
  { system, briefing, tools, memory = [], messages }: ChatRequest,
  by: string,
  bindsReasoning = false,
): { messages: ModelMessage[]; after: string } {
  let after = digest(
    system,
    briefing,
    tools.map(({ name, description, parameters }) => [name, description, parameters]),
  );
  const converted = [...memory.flat(), ...messages].map((message) => {
    const original = message.role === "assistant" ? message.original : undefined;
    const holds = original?.by === by && (!bindsReasoning || original.after === after);
    const sent = toModelMessage(message, holds ? original : undefined);
    after = digest(after, sent);
    return sent;
  });
  return { messages: converted, after };
}
