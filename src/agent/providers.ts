import { generateText, type JSONValue, jsonSchema, type LanguageModel, type ModelMessage, tool } from "ai";
import { isRecord } from "../model/json.js";
import type { Chat, Message } from "./chat.js";
import type { ModelSettings } from "./settings.js";

const CHARACTERS_PER_TOKEN = 4;
/** Some local servers leave a model's reasoning in its answer. */
const REASONING = /^\s*<think>[\s\S]*?(<\/think>|$)/;

// The library would print its warnings on stdout, which is for results.
globalThis.AI_SDK_LOG_WARNINGS = false;

async function languageModel({ provider, base_url, api_key, name }: ModelSettings): Promise<LanguageModel> {
  const options = { baseURL: base_url, apiKey: api_key };
  if (provider === "anthropic") return (await import("@ai-sdk/anthropic")).createAnthropic(options)(name);
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({ name: "model", ...options })(name);
}

function toModelMessage(message: Message): ModelMessage {
  if (message.role === "user") return { role: "user", content: message.text };
  if (message.role === "tool") {
    const output = { type: "json", value: message.content as JSONValue } as const;
    return {
      role: "tool",
      content: [{ type: "tool-result", toolCallId: message.id, toolName: message.name, output }],
    };
  }
  const calls = message.calls.map((call) => ({
    type: "tool-call" as const,
    toolCallId: call.id,
    toolName: call.name,
    // An endpoint refuses a history in which a call's arguments are no object.
    input: isRecord(call.arguments) ? call.arguments : {},
  }));
  return { role: "assistant", content: [{ type: "text", text: message.text }, ...calls] };
}

/** One call to a model. The tools carry no code and no validator, so the library runs none and drops no argument. */
export function connect(settings: ModelSettings): Chat {
  return async (request, abortSignal) => {
    const { text, toolCalls, usage } = await generateText({
      model: await languageModel(settings),
      system: request.system,
      messages: request.messages.map(toModelMessage),
      tools: Object.fromEntries(
        request.tools.map(({ name, description, parameters }) => [
          name,
          tool({ description, inputSchema: jsonSchema(parameters) }),
        ]),
      ),
      temperature: settings.temperature,
      maxOutputTokens: settings.max_output_tokens,
      maxRetries: 1,
      abortSignal,
    });
    return {
      text: text.replace(REASONING, "").trim(),
      calls: toolCalls.map((call) => ({ id: call.toolCallId, name: call.toolName, arguments: call.input })),
      // An endpoint that counts nothing must not escape the daily limit.
      tokens: usage.totalTokens || Math.ceil(JSON.stringify([request, text]).length / CHARACTERS_PER_TOKEN),
    };
  };
}
