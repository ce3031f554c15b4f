import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { dig } from "../../feed/answer.js";
import { isRecord, parseJson } from "../../model/json.js";
import type { ModelSettings } from "../settings.js";
import type { Provider } from "./provider.js";

/** Endpoints differ in where they put reasoning, and some refuse it under any other key. */
const REASONING_KEYS = ["reasoning_content", "reasoning", "reasoning_details"];

/** The models that have refused `max_tokens`, as OpenAI's reasoning models do. */
const wantsNewLimit = new WeakSet<ModelSettings>();

function bodyFor(settings: ModelSettings, written: string): string {
  if (!wantsNewLimit.has(settings)) return written;
  const { max_tokens, ...rest } = JSON.parse(written) as Record<string, unknown>;
  return JSON.stringify({ ...rest, max_completion_tokens: max_tokens });
}

/** Some servers give a call's arguments as an object, or not at all, where the protocol has text. */
function withArgumentsAsText(text: string): string {
  const answer = parseJson(text);
  const calls = dig(answer, "choices.0.message.tool_calls");
  const slipped = (Array.isArray(calls) ? calls : [])
    .map((call) => dig(call, "function"))
    .filter(isRecord)
    .filter((called) => typeof called.arguments !== "string");
  for (const called of slipped) called.arguments = JSON.stringify(called.arguments ?? {});
  return slipped.length > 0 ? JSON.stringify(answer) : text;
}

function forgiving(settings: ModelSettings, send: typeof fetch): typeof fetch {
  return async function post(url, init): Promise<Response> {
    const hadNewLimit = wantsNewLimit.has(settings);
    const response = await send(url, { ...init, body: bodyFor(settings, String(init?.body)) });
    const text = await response.text();
    if (response.status !== 400 || hadNewLimit || !/\buse .?max_completion_tokens/i.test(text))
      return new Response(withArgumentsAsText(text) || null, response);
    wantsNewLimit.add(settings);
    return post(url, init);
  };
}

export const provider: Provider = {
  model: (settings, send) =>
    createOpenAICompatible({
      // The SDK files a thought signature under this name, and sends one back only from under "google".
      name: "google",
      baseURL: settings.base_url,
      apiKey: settings.api_key,
      fetch: forgiving(settings, send),
    })(settings.name),
  fieldsOf(body) {
    const fields = REASONING_KEYS.map((key) => [key, dig(body, `choices.0.message.${key}`) ?? undefined]);
    return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
  },
  // DeepSeek wants the key on every reply once it reasons, even on one that Hearthgate wrote or shortened.
  prepare({ system, messages }) {
    const reasons = messages.some(
      (one) => one.providerOptions?.openaiCompatible?.reasoning_content !== undefined,
    );
    const filled = messages.map((message) => {
      if (!reasons || message.role !== "assistant") return message;
      const openaiCompatible = { reasoning_content: "", ...message.providerOptions?.openaiCompatible };
      return { ...message, providerOptions: { openaiCompatible } };
    });
    // Many chat templates refuse a second system message.
    const content = system.map((block) => block.content).join("\n");
    return { system: [{ role: "system", content }], messages: filled };
  },
};
