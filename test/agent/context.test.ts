import { expect, test } from "vitest";
import type { Message } from "../../src/agent/chat.js";
import { fit, roomOf } from "../../src/agent/context/fit.js";
import { contextOf, isSmall, requestTokens } from "../../src/agent/context/size.js";
import { DEFAULT_RUBRIC } from "../../src/agent/guards/rubric.js";
import { modelSettings } from "../../src/agent/settings.js";
import { mapValues } from "../../src/model/json.js";
import { agentHouse, read } from "./house.js";
import { completion, rawEndpoint, scriptedModel } from "./scripted-model.js";
import { stewardHouse } from "./steward-house.js";

const served = (base_url: string, more = {}) =>
  modelSettings.parse({ provider: "openai-compatible", base_url, name: "m", ...more });
const SMALL = served("http://127.0.0.1:11434/v1");

const words = (count: number) => "word ".repeat(count);
const turn = (name: string, resultWords: number, ownWords = 0): Message[] => [
  { role: "user", text: `${name}?${words(ownWords)}` },
  { role: "assistant", text: "", calls: [{ id: name, name: "file_read", arguments: {} }] },
  {
    role: "tool",
    id: name,
    name: "file_read",
    content: { untrusted_text: words(resultWords), warning: "Beware." },
  },
  { role: "assistant", text: `${name}!`, calls: [] },
];

function fitted(memory: Message[][], messages: Message[]) {
  const request = fit({ system: words(1000), memory, messages, tools: [] }, SMALL);
  expect(requestTokens(request)).toBeLessThanOrEqual(roomOf(SMALL));
  return { memory: request.memory ?? [], messages: request.messages };
}

test("Ollama's port means its default context, unless the config knows better", () => {
  const models = [
    SMALL,
    served(SMALL.base_url, { context_tokens: 16_384 }),
    served("http://127.0.0.1:8080", { small: true }),
  ];
  expect(models.map((model) => [contextOf(model), isSmall(model)])).toEqual([
    [4096, true],
    [16_384, false],
    [32_768, true],
  ]);
});

test("the oldest results go first, and nothing goes that need not", () => {
  const [old, recent, now] = [turn("a", 1500), turn("b", 1500), turn("c", 100).slice(0, 3)];
  const shedOld = old.with(2, expect.objectContaining({ content: { left_out: expect.any(String) } }));
  expect(fitted([old, recent], now)).toEqual({ memory: [shedOld, recent], messages: now });
});

test("a long result is cut inside its warning, and costs the conversation no words", () => {
  const now = turn("c", 9000).slice(0, 3);
  const { memory, messages } = fitted([turn("a", 50), turn("b", 50)], now);
  expect(memory.flat()).toMatchObject(["a?", "a!", "b?", "b!"].map((text) => ({ text })));
  const content = { untrusted_text: expect.stringMatching(/^(word ){1000,}\[Cut off/), warning: "Beware." };
  expect(messages).toMatchObject([now[0], now[1], { content }]);
});

test("when words alone overflow, the oldest turns go whole, and never the question", () => {
  const now = turn("c", 0, 300).slice(0, 1);
  const { memory, messages } = fitted(
    ["a", "b", "c"].map((name) => turn(name, 0, 900)),
    now,
  );
  expect([memory.map((kept) => kept.at(-1)), messages]).toMatchObject([
    [{ text: "b!" }, { text: "c!" }],
    now,
  ]);
  expect(() => fitted([], turn("d", 0, 3000))).toThrow(/does not fit its context of 4096/);
});

test("a long turn does not erase the conversation, and what is stored stays bounded", async () => {
  const paths = Array.from({ length: 10 }, (_, index) => `${index}.txt`);
  const house = await agentHouse({
    files: Object.fromEntries(paths.map((path) => [`files/${path}`, words(2400)])),
  });
  const { conversation } = await house.say(["Hello."], { text: "I mean the hall" });
  await house.say([{ calls: paths.map(read) }, "All read."], { conversation });
  await house.say([], { conversation });
  expect(JSON.stringify(house.model.requests.at(-1))).toMatch(/I mean the hall.*Hello\..*All read\./);
  await house.settle();
  expect(
    JSON.stringify(house.core.keyValues("agent_conversations").get(conversation)?.memory).length,
  ).toBeLessThan(101_000);
});

test("a conversation from before answers were kept whole, or from another model, goes on with its words and calls", async () => {
  const { config, requests } = await rawEndpoint(completion({ content: "Done." }));
  const house = await agentHouse({ agent: { model: config } });
  const original = { by: "another", after: "", parts: [], fields: { reasoning_content: "Private." } };
  const memory = [
    [],
    turn("a", 1),
    turn("b", 1).with(3, { role: "assistant", text: "b!", calls: [], original }),
  ];
  const stored = { id: "old", starter: { person: "owner" }, title: "", turns: [], taint: [], memory };
  house.core.keyValues("agent_conversations").put("old", stored);
  await house.say([], { conversation: "old" });
  const sent = JSON.stringify(requests[0]?.body.messages);
  expect(sent).toMatch(/a\?.*"tool_call_id":"a".*a!.*b\?.*b!/);
  expect(sent).not.toContain("Private.");
});

test("a small model cannot call what it was not given, and the status says what that is", async () => {
  const call = { id: "one", type: "function", function: { name: "rule_add", arguments: "{}" } };
  const { config, requests } = await rawEndpoint(
    completion({ tool_calls: [call] }),
    completion({ content: "No." }),
  );
  const house = await agentHouse({ agent: { model: { ...config, context_tokens: 4096 } } });
  await house.say([]);
  expect(requests[1]?.body.messages.at(-1)?.content).toContain("no tool of that name");
  const { tools, left_out } = await house.command("agent.status");
  expect(tools).toContainEqual({ name: "history_read", risk: "read" });
  expect(left_out).toContainEqual({ name: "note_read", why: expect.stringContaining("small model") });
});

test("a small model gets the tools that a message calls for, and keeps them for the answer to its question", async () => {
  const house = await stewardHouse();
  const { config, requests } = await rawEndpoint(completion({ content: "Until when?" }));
  Object.assign(house.core.settings.agent, { model: modelSettings.parse({ ...config, small: true }) });
  await house.say([], { text: "Is the bedroom warm?" });
  const { conversation } = await house.say([], { text: "The weekend schedule is wrong" });
  await house.say([], { text: "In the bedroom", conversation });
  const given = requests.map(({ body }) => body.tools?.some((tool) => tool.function.name === "week_set"));
  expect(given).toEqual([false, true, true]);
});

async function smallHouse() {
  const house = await stewardHouse();
  const { settings } = house.core;
  Object.assign(settings.agent, { model: { ...settings.agent.model, small: true } });
  return house;
}

test.each([
  ["Bedroom at 20", []],
  ["Bedroom 20 for 2h", ["for"]],
  ["Schlafzimmer für eine Stunde auf 20", ["for"]],
  ["Bedroom 20 until 15:00", ["for"]],
  ["Bedroom 20 at 3 pm", ["at"]],
  ["Bedroom 20 tonight, for an hour", ["for", "at"]],
])("for %j a small model is shown the times %j", async (text, times) => {
  const house = await smallHouse();
  await house.say([], { text });
  const tool = house.model.requests[0]?.tools?.find((one) => one.function.name === "room_set");
  expect(Object.keys(tool?.function.parameters.properties)).toEqual(["device", "setpoint", "mode", ...times]);
});

test.each([
  ["How warm is the bedroom?", false],
  ["How about 20 in the bedroom?", true],
  ["Is the bedroom cold? Turn it up", true],
  ["Can you warm the bedroom?", true],
])("whether a small model can change anything in answer to %j is %s", async (text, canChange) => {
  const house = await smallHouse();
  await house.say([], { text });
  const names = house.model.requests[0]?.tools?.map((tool) => tool.function.name) ?? [];
  expect([names.includes("home_read"), names.some((name) => name.endsWith("_set"))]).toEqual([
    true,
    canChange,
  ]);
});

test("a small model's change with a time is a one-off, and it is then told how to answer", async () => {
  const house = await smallHouse();
  const before = house.room("bedroom")?.setpoint;
  await house.say([["room_set", { device: "bedroom", setpoint: 19, at: "23:00" }]], { text: "19 at 23:00" });
  expect(house.model.results()).toMatchObject([
    { untrusted_data: { outcome: "executed" }, next: expect.stringMatching(/answer/) },
  ]);
  expect(house.room("bedroom")?.setpoint).toBe(before);
  expect(house.wired.rules.ruleBook.oneOffs()).toMatchObject([{ request: { params: { setpoint: 19 } } }]);
});

test("a prompt that leaves no room still leaves a small model the first tools", async () => {
  const { config, requests } = await rawEndpoint(completion({ content: "Done." }));
  await (
    await agentHouse({ agent: { model: { ...config, small: true }, instructions: "1".repeat(3000) } })
  ).say([]);
  expect(requests[0]?.body.tools?.map((tool) => tool.function.name)).toEqual([
    "home_read",
    "thermostat_set",
    "plug_set",
  ]);
});

test("a judge with a small context gets the evidence cut, and still scores the reply", async () => {
  const judge = await scriptedModel("judge");
  const house = await agentHouse({
    agent: { judge: { model: { ...judge.config, context_tokens: 4096 }, always_judge: true } },
    files: { "files/a.txt": words(2400), "files/b.txt": words(2400) },
  });
  judge.script = [JSON.stringify(mapValues(DEFAULT_RUBRIC.principles, () => 1))];
  expect(await house.say([{ calls: [read("a.txt"), read("b.txt")] }])).toMatchObject({
    judgement: { status: "scored" },
  });
  expect(judge.seen().match(/Cut off for lack of room/g)).toHaveLength(2);
});
