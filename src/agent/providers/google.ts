import { createGoogleGenerativeAI } from "@ai-sdk/google";
import type { Provider } from "./provider.js";

export const provider: Provider = {
  model: ({ base_url, api_key, name }, fetch) =>
    createGoogleGenerativeAI({ baseURL: base_url, apiKey: api_key, fetch })(name),
};
