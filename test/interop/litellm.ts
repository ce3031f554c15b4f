import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { cacheFolder, installOnce, run } from "./install.js";

const VERSION = process.env.HEARTHGATE_LITELLM_VERSION ?? "1.108.22";
const FOLDER = cacheFolder(`litellm-${VERSION}`);

/** No telemetry, and none of the lists that it would download at its start. */
const OFFLINE = {
  LITELLM_TELEMETRY_DISABLED: "true",
  LITELLM_LOCAL_MODEL_COST_MAP: "True",
  LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True",
  LITELLM_LOCAL_AUTOROUTER_PRESETS: "True",
  LITELLM_LOCAL_BLOG_POSTS: "True",
  LITELLM_LOCAL_POLICY_TEMPLATES: "True",
};

/** As the manual tells its reader to. */
const ALLOW_PROXY = {
  LITELLM_ENABLE_MCP_STDIO: "true",
  LITELLM_MCP_STDIO_EXTRA_COMMANDS: "hearthgate",
  LITELLM_SALT_KEY: "only-for-this-test-on-loopback",
};

export const MASTER_KEY = "sk-only-for-this-test-on-loopback";

export function installLitellm() {
  return installOnce(FOLDER, async () => {
    await run("python3", ["-m", "venv", FOLDER]);
    await run(join(FOLDER, "bin/pip"), ["install", "--quiet", "--no-compile", `litellm[proxy]==${VERSION}`]);
  });
}

/** An OpenAI-compatible provider that always says hello, and notes the models that were asked for. */
export async function mockProvider() {
  const models: string[] = [];
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(404).end();
    const { model, stream } = (await json(request)) as { model: string; stream?: boolean };
    models.push(model);
    const answer = (object: string, choice: object) =>
      JSON.stringify({ id: "chatcmpl-1", object, created: 1, model, choices: [{ index: 0, ...choice }] });
    response.setHeader("content-type", stream ? "text/event-stream" : "application/json");
    if (!stream) {
      const message = { role: "assistant", content: "Hello" };
      return void response.end(answer("chat.completion", { message, finish_reason: "stop" }));
    }
    const choices = [
      ...Array(12).fill({ delta: { content: "Hello " } }),
      { delta: {}, finish_reason: "stop" },
    ];
    for (const choice of choices) response.write(`data: ${answer("chat.completion.chunk", choice)}\n\n`);
    response.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, models };
}

/** Starts LiteLLM's proxy in `folder`, which is also first on its PATH, and gives its address. */
export async function startLitellm(folder: string, config: object, token: string) {
  writeFileSync(
    join(folder, "config.yaml"),
    stringify({ ...config, general_settings: { master_key: MASTER_KEY } }),
  );
  const flags = ["--config", "config.yaml", "--host", "127.0.0.1", "--port", "0", "--telemetry", "False"];
  const PATH = folder + delimiter + process.env.PATH;
  const env = { ...OFFLINE, PATH, HOME: folder, HEARTHGATE_TOKEN: token, ...ALLOW_PROXY };
  const child = spawn(join(FOLDER, "bin/litellm"), flags, {
    cwd: folder,
    env,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const exited = once(child, "exit");
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));
  onTestFinished(async ({ task }) => {
    child.kill("SIGKILL");
    await exited;
    if (task.result?.state === "fail") console.error(log.slice(-8000));
  });
  const address = () => /running on (http:\/\/127\.0\.0\.1:\d+)/.exec(log)?.[1];
  await expect.poll(() => address() ?? child.exitCode, { timeout: 180_000 }).not.toBeNull();
  expect(child.exitCode).toBeNull();
  return address() as string;
}
