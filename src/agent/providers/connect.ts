import { type FinishReason, generateText, jsonSchema, type ToolSet, tool } from "ai";
import type { Clock } from "../../model/clock.js";
import type { Chat, ChatAnswer, ToolOffer } from "../chat.js";
import { contextOf, messageTokens, requestTokens } from "../context/size.js";
import type { ModelSettings } from "../settings.js";
import { withoutReasoning } from "../slips/reasoning.js";
import { digest, partsOf, toModelMessages } from "./messages.js";
import type { Provider } from "./provider.js";
import { patientFetch } from "./transport.js";

// The library would print its warnings on stdout, which is for results.
globalThis.AI_SDK_LOG_WARNINGS = false;

const PROVIDERS: Record<ModelSettings["provider"], () => Promise<{ provider: Provider }>> = {
  "openai-compatible": () => import("./compatible.js"),
  anthropic: () => import("./anthropic.js"),
  google: () => import("./google.js"),
  openai: () => import("./openai.js"),
};

function finishOf(reason: FinishReason, raw = ""): ChatAnswer["finish"] {
  if (/MALFORMED_FUNCTION_CALL|UNEXPECTED_TOOL_CALL/.test(raw)) return "garbled";
  if (reason === "length" || raw === "model_length") return "cut_short";
  if (reason === "content-filter") return "declined";
  // Any other reason counts as whole, since local servers give none, or one of their own.
  return reason === "error" ||
    /^(error|abort|insufficient_system_resource|schema_enforcement_failed)$/.test(raw)
    ? "failed"
    : "whole";
}

/** The tools carry no code and no validator, so the library runs none and drops no argument. */
function toolSetOf(tools: readonly ToolOffer[], { strict }: Provider): ToolSet {
  return Object.fromEntries(
    tools.map(({ name, description, parameters }) => [
      name,
      tool({ description, inputSchema: jsonSchema(parameters), strict }),
    ]),
  );
}

/** One call to a model, with the request as it is given. */
export function connect(settings: ModelSettings, clock: Clock): Chat {
  const by = digest(settings.provider, settings.base_url, settings.name);
  return async (request, abortSignal) => {
    const { provider } = await PROVIDERS[settings.provider]();
    const { messages, after } = toModelMessages(request, by, provider.bindsReasoning);
    const system = [request.system, request.briefing].flatMap((content) =>
      content ? [{ role: "system", content } as const] : [],
    );
    const prompt = { system, messages };
    const tokensSent = requestTokens(request);
    const result = await generateText({
      model: provider.model(settings, patientFetch(clock)),
      ...(provider.prepare?.(prompt, settings) ?? prompt),
      tools: toolSetOf(request.tools, provider),
      providerOptions: provider.options,
      temperature: settings.temperature,
      // Some servers refuse a limit that the rest of the context could not hold.
      maxOutputTokens: Math.max(1, Math.min(settings.max_output_tokens, contextOf(settings) - tokensSent)),
      maxRetries: 0,
      abortSignal,
    });
    const fields = provider.fieldsOf?.(result.response.body);
    const parts = partsOf(result.content).filter(({ type }) => !fields || type !== "reasoning");
    const said = {
      text: withoutReasoning(result.text),
      calls: result.toolCalls.map((call) => ({
        id: call.toolCallId,
        name: call.toolName,
        arguments: call.input,
      })),
      original: { by, after, parts, fields },
    };
    return {
      ...said,
      finish: finishOf(result.finishReason, result.rawFinishReason),
      // An endpoint that counts nothing must not escape the daily limit.
      tokens: result.usage.totalTokens || tokensSent + messageTokens({ role: "assistant", ...said }),
      tokensRead: result.usage.inputTokens || undefined,
    };
  };
}
