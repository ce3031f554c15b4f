import { spawn } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { requestTokens } from "../../src/agent/context/size.js";
import { scriptedModel } from "../agent/scripted-model.js";
import { scratchFolder } from "../support/house.js";
import { hearthgate, PROGRAM, ProcessHome } from "../support/process.js";

test("the demo takes a model by flag, and a small one reads at most 2,000 tokens before the question", async () => {
  const [model, scratch] = [await scriptedModel(), scratchFolder()];
  const flags = ["--model", "tiny", "--model-url", model.config.base_url, "--model-context", "4096"];
  const demo = spawn(process.execPath, [PROGRAM, "demo", "--port", "0", ...flags], {
    env: { ...process.env, TMPDIR: scratch },
  });
  onTestFinished(() => void demo.kill("SIGKILL"));
  let said = "";
  demo.stdout.on("data", (text) => {
    said += text;
  });
  await expect.poll(() => said).toContain("#pair=");
  const [, port, code] = /localhost:(\d+)\/#pair=(\S+)/.exec(said) ?? [];
  const home = new ProcessHome(Number(port));
  const { token } = (await home.call("", "POST", "/pair", { code })).body;
  expect((await home.call(token, "POST", "/v1/agent/messages", { text: "Hello?" })).body.reply).toBe("Done.");

  const request = model.requests.find(({ messages }) => messages.at(-1)?.content.endsWith("Hello?"));
  const tools = (request?.tools ?? []).map((tool) => ({
    ...tool.function,
    parameters: tool.function.parameters as Record<string, unknown>,
  }));
  const system = request?.messages.map(({ content }) => content).join("\n") ?? "";
  expect(requestTokens({ system, messages: [], tools })).toBeLessThanOrEqual(2000);
  // A longer prompt or description must not crowd these out.
  expect(tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["home_read", "room_set", "plug_set", "turn_undo", "schedule_add"]),
  );
  const status = (await home.call(token, "GET", "/v1/agent")).body;
  expect([...status.tools, { name: "turn_undo" }].map(({ name }) => name)).toEqual(
    expect.arrayContaining(tools.map(({ name }) => name)),
  );
  expect(tools.find(({ name }) => name === "room_set")?.parameters).toMatchObject({
    properties: { device: { enum: expect.arrayContaining(["living_room", "bedroom"]) } },
  });
});

test("the demo names the variable that a hosted model's key is missing from", async () => {
  const { code, stderr } = await hearthgate(["demo", "--model", "openai/gpt"], { OPENAI_API_KEY: "" });
  expect([code, stderr]).toEqual([1, expect.stringContaining("Set OPENAI_API_KEY")]);
});
