import type { z } from "zod";
import { OLLAMA_URL } from "../../agent/context/size.js";
import { modelSettings } from "../../agent/settings.js";
import { CallError } from "../../model/errors.js";
import { own } from "../../model/json.js";
import type { ModelFlags } from "../model-flags.js";

export interface ChosenModel {
  /** `agent.model`, as the config holds it. */
  settings: z.input<typeof modelSettings>;
  /** Where its key is read from. A key is never a flag, which would stay in the shell's history. */
  keyVariable?: string;
}

interface Place {
  provider: string;
  base_url?: string;
  keyVariable?: string;
}

const PLACES: Record<string, Place> = {
  ollama: { provider: "openai-compatible", base_url: OLLAMA_URL },
  anthropic: { provider: "anthropic", keyVariable: "ANTHROPIC_API_KEY" },
  google: { provider: "google", keyVariable: "GEMINI_API_KEY" },
  openai: { provider: "openai", keyVariable: "OPENAI_API_KEY" },
};
const FLAG_OF: Record<string, string> = { base_url: "--model-url", context_tokens: "--model-context" };

function placeOf(model: string, url: string | undefined): Place & { name: string } {
  // A proxy's own names often start with a provider's, so nothing is taken off.
  if (url !== undefined) {
    const keyVariable = process.env.MODEL_API_KEY ? "MODEL_API_KEY" : undefined;
    return { provider: "openai-compatible", base_url: url, name: model, keyVariable };
  }
  const [prefix = "", ...rest] = model.split("/");
  const place = own(PLACES, prefix);
  if (place && rest.join("")) return { ...place, name: rest.join("/") };
  const forms = Object.keys(PLACES).map((name) => `${name}/NAME`);
  throw new CallError("invalid", `--model must be one of ${forms.join(", ")}, or come with --model-url.`);
}

export function chosenModel({ model, modelUrl, modelContext }: ModelFlags): ChosenModel | undefined {
  if (model === undefined) {
    if (modelUrl === undefined && modelContext === undefined) return undefined;
    throw new CallError("invalid", "--model-url and --model-context need the model's name in --model.");
  }
  const { keyVariable, ...place } = placeOf(model, modelUrl);
  const settings = {
    ...place,
    ...(keyVariable && { api_key: `\${${keyVariable}}` }),
    ...(modelContext !== undefined && { context_tokens: modelContext }),
  };
  const [issue] = modelSettings.safeParse(settings).error?.issues ?? [];
  if (issue)
    throw new CallError("invalid", `${own(FLAG_OF, String(issue.path[0])) ?? "--model"}: ${issue.message}.`);
  return { settings: settings as ChosenModel["settings"], keyVariable };
}
