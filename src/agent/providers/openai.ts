import { createOpenAI } from "@ai-sdk/openai";
import type { Provider } from "./provider.js";

const CACHED = { providerOptions: { openai: { promptCacheBreakpoint: { mode: "explicit" } } } };

/** From GPT-5.6 on, the cache is read only at a mark, and OpenAI sets just one itself. Earlier models take none. */
function takesMarks(name: string): boolean {
  const [, major = 0, minor = 0] = /^gpt-(\d+)(?:\.(\d+))?/.exec(name) ?? [];
  return Number(major) > 5 || (Number(major) === 5 && Number(minor) >= 6);
}

export const provider: Provider = {
  model: ({ base_url, api_key, name }, fetch) =>
    createOpenAI({ baseURL: base_url, apiKey: api_key, fetch }).responses(name),
  // OpenAI then stores no response, and its reasoning comes encrypted, to be sent back.
  options: { openai: { store: false, promptCacheKey: "hearthgate" } },
  // Left out, Responses makes a schema strict. Every argument is then required, and the model makes up their values.
  strict: false,
  prepare: ({ system, messages }, { name }) => ({
    system: system.map((block, index) => (index === 0 && takesMarks(name) ? { ...block, ...CACHED } : block)),
    messages,
  }),
};
