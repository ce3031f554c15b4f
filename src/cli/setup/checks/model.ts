import { z } from "zod";
import type { AgentSettings, ModelSettings } from "../../../agent/settings.js";
import { messageOf } from "../../../model/errors.js";
import type { Finding, Verdict } from "./finding.js";

const modelList = z.object({ data: z.array(z.object({ id: z.string() })) });
const SHOWN_NAMES = 8;

/** Asks what the endpoint serves, which costs nothing and tells it nothing of the house. */
function askFor(
  { provider, base_url, api_key, name }: ModelSettings,
  signal: AbortSignal,
): Promise<Response> {
  const models = `${base_url.replace(/\/+$/, "")}/models`;
  if (provider === "openai-compatible") {
    return fetch(models, {
      headers: api_key ? { authorization: `Bearer ${api_key}` } : {},
      signal,
      redirect: "error",
    });
  }
  // Its list leaves out aliases, which this route resolves.
  const headers = { "x-api-key": api_key, "anthropic-version": "2023-06-01" };
  return fetch(`${models}/${encodeURIComponent(name)}`, { headers, signal, redirect: "error" });
}

async function judge({ provider, name }: ModelSettings, response: Response, key: string): Promise<Verdict> {
  const body: unknown = await response.json().catch(() => undefined);
  if (response.status === 401 || response.status === 403) {
    return { level: "fault", found: "Its endpoint refuses the key.", mend: `Check ${key}.api_key.` };
  }
  if (!response.ok) {
    const mend = `Check ${key}.name, and ${key}.base_url, which usually ends in /v1.`;
    return { level: "fault", found: `Its endpoint answers ${response.status}.`, mend };
  }
  const served = modelList.safeParse(body).data?.data.map(({ id }) => id) ?? [];
  if (provider === "anthropic" || served.includes(name) || served.includes(`${name}:latest`)) {
    return { level: "ok", found: `${name} is served.` };
  }
  // Only a warning, because a server with one model may answer to any name.
  return {
    level: "warning",
    found: `Its endpoint does not list ${name}, but: ${served.slice(0, SHOWN_NAMES).join(", ") || "nothing"}.`,
    mend: `Load that model there, or change ${key}.name.`,
  };
}

async function checkModel(model: ModelSettings, key: string, waitMs: number): Promise<Verdict> {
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

export async function checkModels({ model, judge }: AgentSettings, waitMs: number): Promise<Finding[]> {
  if (!model)
    return [{ level: "ok", subject: "model", found: "None is configured. Only the agent needs one." }];
  const findings: Finding[] = [{ subject: "model", ...(await checkModel(model, "agent.model", waitMs)) }];
  if (judge)
    findings.push({ subject: "judge", ...(await checkModel(judge.model, "agent.judge.model", waitMs)) });
  return findings;
}
