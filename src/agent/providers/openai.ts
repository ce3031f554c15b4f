import { createOpenAI } from "@ai-sdk/openai";
import type { Provider } from "./provider.js";

export const provider: Provider = {
  model: ({ base_url, api_key, name }, fetch) =>
    createOpenAI({ baseURL: base_url, apiKey: api_key, fetch }).responses(name),
  // OpenAI then stores no response, and its reasoning comes encrypted, to be sent back.
  options: { openai: { store: false, promptCacheKey: "hearthgate" } },
  // A strict schema requires every argument, so the model would fill in values that nobody asked for.
  strict: false,
};
