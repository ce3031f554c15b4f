import type { ChatRequest, Message, ToolOffer } from "../chat.js";
import type { ModelSettings } from "../settings.js";

export const OLLAMA_URL = "http://127.0.0.1:11434/v1";
const SMALL_BELOW_TOKENS = 16_384;

/** What a chat template puts around each message and each tool, and says once about tools. */
const WRAPPING = { message: 6, tool: 12, request: 80 };

/** Tokenizers keep a short word whole, and split digits, signs and other scripts finely. */
const PIECE = /[_-]?[A-Za-z]{1,8}|[!-/:-@[-`{-~]{1,2}|\S/gu;

export function contextOf({ context_tokens, provider, base_url }: ModelSettings): number {
  if (context_tokens) return context_tokens;
  if (provider !== "openai-compatible") return 128_000;
  // Ollama serves that little unless it is told otherwise, and drops the rest without a word.
  return new URL(base_url).port === new URL(OLLAMA_URL).port ? 4096 : 32_768;
}

export function isSmall(model: ModelSettings): boolean {
  return model.small ?? contextOf(model) < SMALL_BELOW_TOKENS;
}

/** An estimate that errs high, since no one tokenizer serves every model. */
export function tokensIn(value: unknown): number {
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  return text.match(PIECE)?.length ?? 0;
}

export function sum<Item>(items: readonly Item[], sizeOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + sizeOf(item), 0);
}

export function messageTokens(message: Message): number {
  if (message.role === "user") return WRAPPING.message + tokensIn(message.text);
  if (message.role === "tool") return WRAPPING.message + tokensIn(message.content);
  const { text, calls, original } = message;
  const words = original?.parts.flatMap((part) => (part.type === "call" ? [] : part.text)) ?? [text];
  const called = calls.map((call) => [call.name, call.arguments]);
  return WRAPPING.message + sum([...words, ...called, original?.fields], tokensIn);
}

export function toolTokens({ name, description, parameters }: ToolOffer): number {
  return WRAPPING.tool + tokensIn({ name, description, parameters });
}

export function requestTokens({ system, briefing, memory = [], messages, tools }: ChatRequest): number {
  const said = sum([...memory.flat(), ...messages], messageTokens);
  return WRAPPING.request + tokensIn(system) + tokensIn(briefing) + sum(tools, toolTokens) + said;
}
