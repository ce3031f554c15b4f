import { expect, test } from "vitest";
import { agentSections } from "../../src/agent/settings.js";
import { checkModels } from "../../src/cli/setup/checks/model.js";
import { completion, type ModelRequest } from "../agent/scripted-model.js";
import { fakeServer } from "../connectors/fakes/network.js";
import { ableAnswer } from "./able-model.js";

type Server = (request: ModelRequest) => [number, unknown];
const able: Server = (request) => [200, ableAnswer(request)];
const wordsIn = ({ messages }: ModelRequest) => JSON.stringify(messages).split(" ").length;

/** As Ollama does, it drops the oldest messages without a word. */
const holding =
  (context: number): Server =>
  (request) => {
    while (wordsIn(request) > context) request.messages.splice(1, 1);
    return able(request);
  };

async function tried(
  server: Server,
  settings = {},
  listing: [number, unknown] = [200, { data: [{ id: "m" }] }],
) {
  const { host } = await fakeServer(({ method, body }) =>
    method === "GET" ? listing : server(JSON.parse(body)),
  );
  const model = { provider: "openai-compatible", base_url: `http://${host}/v1`, name: "m", ...settings };
  const findings = await checkModels(agentSections.agent.parse({ model }), 60_000, (text) => text);
  return findings.map(({ level, found }) => `${level}: ${found}`);
}

test("a sound model passes both trials, also in a small context that the config owns up to", async () => {
  const passed = [
    "ok: m is served.",
    expect.stringMatching(/^ok: It called a tool/),
    expect.stringMatching(/^ok: It read/),
  ];
  expect(await tried(able)).toEqual(passed);
  expect(await tried(holding(4096), { context_tokens: 4096 })).toEqual(passed);
});

test.each<[string, Server, RegExp]>([
  [
    "writes its call as text",
    () => [200, completion({ content: "meter_read(test)" }).body],
    /made no tool call/,
  ],
  ["reasons past its limit", () => [200, completion({ content: "" }, "length").body], /cut short/],
  [
    "ignores the result",
    (request) => (request.messages.length > 2 ? [200, completion({ content: "7" }).body] : able(request)),
    /did not answer from the result/,
  ],
  [
    "refuses the second step",
    (request) =>
      request.messages.length > 2 ? [400, { error: { message: "No signature." } }] : able(request),
    /tool call failed: No signature\.$/,
  ],
  [
    "silently drops the start",
    holding(8192),
    /counts on a context of 32768 tokens, but of 9000 it lost the start/,
  ],
  [
    "refuses a long request",
    (request) =>
      wordsIn(request) > 4096 ? [400, { error: { message: "Over the context size" } }] : able(request),
    /it refused 9000/,
  ],
])("a model that %s is a fault", async (_name, server, found) => {
  const last = (await tried(server)).at(-1);
  expect(last).toMatch(/^fault: /);
  expect(last).toMatch(found);
});

test("a context that the endpoint lists is believed", async () => {
  const findings = await tried(able, {}, [200, { data: [{ id: "m", max_model_len: 16_000 }] }]);
  expect(findings.at(-1)).toMatch(/^fault: .*lists 16000/);
});

test("a model that forgets the code passes if its server says that it read it all", async () => {
  const forgetful: Server = (request) =>
    request.tools?.length
      ? able(request)
      : [
          200,
          { ...(completion({ content: "Hm." }).body as object), usage: { prompt_tokens: wordsIn(request) } },
        ];
  expect((await tried(forgetful)).at(-1)).toMatch(/^ok: It read/);
});

test("Google's answer to a wrong key is told as one, and no trial follows", async () => {
  const refusal = { error: { details: [{ reason: "API_KEY_INVALID" }] } };
  expect(await tried(able, { provider: "google", api_key: "wrong" }, [400, refusal])).toEqual([
    "fault: Its endpoint refuses the key.",
  ]);
});
