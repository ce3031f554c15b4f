import { z } from "zod";
import { identifier } from "../model/device.js";
import { MINUTE_MS, positiveDuration } from "../model/duration.js";
import { risk } from "../model/tool.js";
import { aloneSettings } from "./alone/settings.js";
import { calendarSettings, calendarSource } from "./calendar/settings.js";

const httpUrl = z.url({ protocol: /^https?$/, error: "must be a URL that starts with http:// or https://" });

const answerTokens = z.int().positive().describe("The longest answer to one call, with its reasoning");

const anyModel = {
  name: z.string().min(1).describe("The model's name at that endpoint"),
  remote: z
    .boolean()
    .optional()
    .describe("Whether what it reads leaves the home. Left out, its address decides"),
  temperature: z.number().min(0).max(2).optional().describe("Left out, the endpoint's own"),
  context_tokens: z
    .int()
    .min(4096)
    .optional()
    .describe("How much its server holds at once. Left out, its provider and port decide"),
  small: z
    .boolean()
    .optional()
    .describe("Whether it gets fewer tools. Left out, it does with a context under 16,384 tokens"),
};

const hostedModel = <Provider extends string>(provider: Provider, url: string) =>
  z.strictObject({
    provider: z.literal(provider),
    base_url: httpUrl.default(url).describe("For a proxy that speaks its protocol"),
    api_key: z.string().meta({ secret: true }).min(1).describe("Best read from the environment"),
    ...anyModel,
    max_output_tokens: answerTokens.default(8192),
  });

export const modelSettings = z.discriminatedUnion("provider", [
  z.strictObject({
    provider: z.literal("openai-compatible").describe("Ollama, llama.cpp, LiteLLM and others"),
    base_url: httpUrl.describe("It usually ends in /v1"),
    api_key: z.string().meta({ secret: true }).optional().describe("Sent as a bearer token"),
    ...anyModel,
    max_output_tokens: answerTokens.default(2048),
  }),
  hostedModel("anthropic", "https://api.anthropic.com/v1"),
  hostedModel("google", "https://generativelanguage.googleapis.com/v1beta"),
  hostedModel("openai", "https://api.openai.com/v1"),
]);
export type ModelSettings = z.infer<typeof modelSettings>;

/** `ollama/Qwen3:latest` and `qwen3` are one model, wherever it is served. */
function bareName({ name }: ModelSettings): string {
  return name.toLowerCase().replace(/^.*\/|:latest$/g, "");
}

const toolName = z.string().regex(/^[\w-]{1,40}$/, "must hold only letters, digits, _ and -, at most 40");

const mountedServer = z.strictObject({
  command: z.array(z.string().min(1)).min(1).optional().describe("A stdio server, and its arguments"),
  env: z.record(z.string(), z.string()).default({}).describe("Its environment. It inherits no secret"),
  network: z.boolean().default(false).describe("Whether its sandbox has a network"),
  read_paths: z.array(z.string()).default([]).describe("What its sandbox can read, besides the system"),
  write_paths: z.array(z.string()).default([]).describe("What its sandbox can change"),
  url: httpUrl.optional().describe("A Streamable HTTP server, in place of a command"),
  token: z.string().meta({ secret: true }).optional().describe("The bearer token for the URL"),
  timeout: positiveDuration.prefault("30s").describe("For one call, with the server's start"),
  tools: z
    .record(
      toolName,
      z.strictObject({
        risk,
        description: z.string().min(1).max(1000).describe("What the model is told. The server is not asked"),
      }),
    )
    .describe("The only tools that are mounted"),
});
export type MountedServer = z.infer<typeof mountedServer>;

/** Tools of these risks do not load unless `allow_risks` names them. */
export const gatedRisk = risk.extract(["network", "delete", "spend"]);

const agentSettings = z
  .strictObject({
    model: modelSettings.optional().describe("The model that runs the agent"),
    instructions: z.string().max(4000).optional().describe("What the household wants it always to know"),
    ...aloneSettings,
    max_steps: z.int().min(1).max(100).default(12).describe("The most calls to the model in one turn"),
    timeout: positiveDuration
      // Node's `fetch` gives up on a silent server by itself after that long.
      .refine((timeoutMs) => timeoutMs <= 5 * MINUTE_MS, "must be at most 5m")
      .prefault("2m")
      .describe("How long the model has for one call"),
    daily_limits: z
      .strictObject({
        turns: z.int().nonnegative().default(200),
        tokens: z.int().nonnegative().default(2_000_000).describe("Read and written, the judge's too"),
      })
      .prefault({})
      .describe("For each day in the home's time zone"),
    files: z.string().min(1).optional().describe("The only folder that it can read, relative to the home"),
    calendar: calendarSource.optional().describe("An ICS file, relative to the home, or its URL"),
    calendars: z.array(calendarSettings).max(10).default([]).describe("Calendars whose events get labels"),
    allow_risks: z.array(gatedRisk).default([]).describe("The risks whose tools may load"),
    mcp_servers: z
      .record(
        identifier.max(18),
        mountedServer.refine(({ command, url }) => !command !== !url, 'needs either "command" or "url"'),
      )
      .default({})
      .describe("Outside MCP servers, mounted as tools"),
    judge: z
      .strictObject({
        model: modelSettings.describe("Another model than the one that writes"),
        always_judge: z.boolean().default(false).describe("Also judge replies with nothing at stake"),
      })
      .optional()
      .describe("Scores replies against the rubric"),
    redact: z
      .strictObject({
        allow: z.array(z.string().min(3)).default([]).describe("Emails and phone numbers that stay"),
        country: z
          .string()
          .regex(/^[A-Z]{2}$/, "must be two capital letters, such as ES")
          .optional()
          .describe("Also finds that country's phone numbers where they have no prefix"),
      })
      .prefault({}),
    distress: z
      .strictObject({
        enabled: z.boolean().default(true),
        help: z
          .string()
          .min(1)
          .default("You can find a free, confidential helpline near you at https://findahelpline.com.")
          .describe("A sentence on where to get help"),
      })
      .prefault({}),
  })
  .refine(({ model, judge }) => !model || !judge || bareName(model) !== bareName(judge.model), {
    path: ["judge", "model", "name"],
    error: "is the model that writes the replies, and would share its mistakes. Name another model",
  });
export type AgentSettings = z.infer<typeof agentSettings>;
export type RedactSettings = AgentSettings["redact"];

export const agentSections = { agent: agentSettings.prefault({}) };

export const HOW_TO_CONNECT =
  "No model is connected yet. Add one to config/hearthgate.yaml and restart. For Ollama: " +
  'agent: { model: { provider: openai-compatible, base_url: "http://127.0.0.1:11434/v1", name: qwen3 } }';
