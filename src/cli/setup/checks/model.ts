import { z } from "zod";
import type { AgentSettings, ModelSettings } from "../../../agent/settings.js";
import { dig } from "../../../feed/answer.js";
import { messageOf } from "../../../model/errors.js";
import type { Scrub } from "../../../model/log.js";
import type { Finding, Verdict } from "./finding.js";

const modelList = z.object({ data: z.array(z.looseObject({ id: z.string() })) });
const SHOWN_NAMES = 8;
/** Where vLLM, OpenRouter, Groq, llama.cpp, Google and Anthropic give a model's context. */
const CONTEXT_KEYS = [
  "max_model_len",
  "context_length",
  "context_window",
  "meta.n_ctx",
  "inputTokenLimit",
  "max_input_tokens",
];

interface Listing extends Verdict {
  context?: number;
}

function contextIn(entry: unknown): number | undefined {
  return CONTEXT_KEYS.map((key) => dig(entry, key)).find((value) => typeof value === "number");
}

function headersFor({ provider, api_key }: ModelSettings): Record<string, string> {
  if (provider === "anthropic") return { "x-api-key": api_key, "anthropic-version": "2023-06-01" };
  if (provider === "google") return { "x-goog-api-key": api_key };
  return api_key ? { authorization: `Bearer ${api_key}` } : {};
}

/** Asks what the endpoint serves, which costs nothing and tells it nothing of the house. */
function askFor(model: ModelSettings, signal: AbortSignal): Promise<Response> {
  const { provider, base_url, name } = model;
  // A hosted provider's list leaves out aliases, which the route for one model resolves.
  const one = provider === "openai-compatible" ? "" : `/${encodeURIComponent(name.replace(/^models\//, ""))}`;
  return fetch(`${base_url.replace(/\/+$/, "")}/models${one}`, {
    headers: headersFor(model),
    signal,
    redirect: "error",
  });
}

async function judge({ provider, name }: ModelSettings, response: Response, key: string): Promise<Listing> {
  const body: unknown = await response.json().catch(() => undefined);
  // Google answers a wrong key with 400.
  if (response.status === 401 || response.status === 403 || /API_KEY_INVALID/.test(JSON.stringify(body))) {
    return { level: "fault", found: "Its endpoint refuses the key.", mend: `Check ${key}.api_key.` };
  }
  if (!response.ok) {
    const mend = `Check ${key}.name, and ${key}.base_url, which usually ends in /v1.`;
    return { level: "fault", found: `Its endpoint answers ${response.status}.`, mend };
  }
  const listed = modelList.safeParse(body).data?.data ?? [];
  const served = listed.map(({ id }) => id);
  const entry = listed.find(({ id }) => [name, `${name}:latest`, `models/${name}`].includes(id));
  if (provider !== "openai-compatible" || entry) {
    return { level: "ok", found: `${name} is served.`, context: contextIn(entry ?? body) };
  }
  // Only a warning, because a server with one model may answer to any name.
  return {
    level: "warning",
    found: `Its endpoint does not list ${name}, but: ${served.slice(0, SHOWN_NAMES).join(", ") || "nothing"}.`,
    mend: `Load that model there, or change ${key}.name.`,
  };
}

async function checkModel(model: ModelSettings, key: string, waitMs: number): Promise<Listing> {
  try {
    return await judge(model, await askFor(model, AbortSignal.timeout(waitMs)), key);
  } catch (error) {
    const why = messageOf((error as Error).cause ?? error);
    return {
      level: "fault",
      found: `${new URL(model.base_url).host} cannot be reached: ${why}.`,
      mend: `Start the model's server, or correct ${key}.base_url.`,
    };
  }
}

export async function checkModels(
  { model, judge, timeout }: AgentSettings,
  waitMs: number,
  scrub: Scrub,
): Promise<Finding[]> {
  if (!model)
    return [{ level: "ok", subject: "model", found: "None is configured. Only the agent needs one." }];
  const { context, ...listing } = await checkModel(model, "agent.model", waitMs);
  const trials =
    listing.level === "fault"
      ? []
      : await (await import("./model-trials.js")).tryModel(model, context, timeout, scrub);
  const findings = [listing, ...trials].map((verdict): Finding => ({ subject: "model", ...verdict }));
  if (judge)
    findings.push({ subject: "judge", ...(await checkModel(judge.model, "agent.judge.model", waitMs)) });
  return findings;
}
