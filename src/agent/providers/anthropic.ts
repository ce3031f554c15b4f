import { createAnthropic } from "@ai-sdk/anthropic";
import type { Provider } from "./provider.js";

const CACHED = { providerOptions: { anthropic: { cacheControl: { type: "ephemeral" } } } };

export const provider: Provider = {
  model: ({ base_url, api_key, name }, fetch) =>
    createAnthropic({ baseURL: base_url, apiKey: api_key, fetch })(name),
  bindsReasoning: true,
  // It caches only up to a mark: the tools and the prompt for every conversation, and the rest for the next step.
  prepare: ({ system, messages }) => ({
    system: system.map((block, index) => (index === 0 ? { ...block, ...CACHED } : block)),
    messages: messages.map((message, index) =>
      index === messages.length - 1 ? { ...message, ...CACHED } : message,
    ),
  }),
};
