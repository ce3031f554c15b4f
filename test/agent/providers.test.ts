import { describe, expect, test } from "vitest";
import { agentHouse, warm } from "./house.js";
import { completion, type RawAnswer, rawEndpoint } from "./scripted-model.js";

const KEY = "very-secret";
const [TOOL, WARM] = warm(21);
const toolCall = (more = {}) => ({
  id: "one",
  type: "function",
  function: { name: TOOL, arguments: JSON.stringify(WARM) },
  ...more,
});
const DONE = completion({ content: "Done." });

type Body = Record<string, unknown> & Record<"messages" | "contents" | "input" | "tools", object[]>;

async function houseOn(settings: object, ...answers: RawAnswer[]) {
  const { requests, config } = await rawEndpoint<Body>(...answers);
  const house = await agentHouse({ agent: { model: { ...config, api_key: KEY, ...settings } } });
  const body = (index: number) => requests.at(index)?.body as Body;
  return { house, requests, body };
}

describe("Anthropic", () => {
  const message = (...content: object[]): RawAnswer => ({
    body: {
      type: "message",
      id: "msg",
      role: "assistant",
      content,
      stop_reason: "end_turn",
      usage: { input_tokens: 7, output_tokens: 3 },
    },
  });
  const first = [
    { type: "thinking", thinking: "", signature: "signed" },
    { type: "redacted_thinking", data: "sealed" },
    { type: "tool_use", id: "toolu_1", name: TOOL, input: WARM },
  ];
  const last = [
    { type: "thinking", thinking: "It worked.", signature: "signed again" },
    { type: "text", text: "It is 21 now." },
  ];
  const start = () => houseOn({ provider: "anthropic" }, message(...first), message(...last));

  test("thinking goes back whole, within a turn and after a restart, behind marks for the cache", async () => {
    const { house, requests, body } = await start();
    const { conversation, reply } = await house.say([]);
    expect([reply, house.device("living_room").received]).toEqual(["It is 21 now.", [{ setpoint: 21 }]]);
    expect(requests[1]).toMatchObject({ url: "/v1/messages", headers: { "x-api-key": KEY } });
    const cached = { cache_control: { type: "ephemeral" } };
    expect(body(1)).toMatchObject({
      system: [cached, {}],
      messages: [{}, { content: first }, { content: [{ tool_use_id: "toolu_1", ...cached }] }],
    });
    expect((await house.command("agent.status")).today.tokens.used).toBe(20);
    await house.restart({ clean: true });
    await house.say([], { conversation });
    expect(body(2).messages).toMatchObject([{}, { content: first }, {}, { content: last }, {}]);
  });

  test("what differs between turns comes after the cached block", async () => {
    const { house, body } = await houseOn({ provider: "anthropic" }, message(...last));
    await house.say([]);
    await house.say([], { person: "guest" });
    const [one, other] = [body(0).system, body(1).system] as object[][];
    expect([body(1).tools, other[0]]).toEqual([body(0).tools, one[0]]);
    expect(other[1]).toEqual({ type: "text", text: 'You are speaking with "guest".' });
  });

  test("an answer that it says to discard runs no call", async () => {
    const { body } = message(...first);
    const discarded = { body: { ...(body as object), stop_reason: "schema_enforcement_failed" } };
    const { house } = await houseOn({ provider: "anthropic" }, discarded);
    expect(await house.say([])).toMatchObject({ ending: "model_failed", actions: [] });
  });

  test("thinking that is bound to another day's prompt is left out, and the words and calls stay", async () => {
    const { house, body } = await start();
    const { conversation } = await house.say([]);
    await house.restart({ after: "1d", clean: true });
    await house.say([], { conversation });
    expect(body(2).messages).toMatchObject([{}, { content: [first[2]] }, {}, { content: [last[1]] }, {}]);
  });
});

describe("Google", () => {
  const candidate = (parts: object[], finishReason = "STOP"): RawAnswer => ({
    body: { candidates: [{ content: { role: "model", parts }, finishReason }] },
  });
  const call = { functionCall: { name: TOOL, args: WARM }, thoughtSignature: "c2lnbmVk" };
  const words = { text: "Done.", thoughtSignature: "YWdhaW4=" };
  const gemini = { provider: "google", name: "gemini-3-flash" };

  test("thought signatures go back on their parts, within a turn and in the next", async () => {
    const { house, requests, body } = await houseOn(gemini, candidate([call]), candidate([words]));
    const { conversation } = await house.say([]);
    await house.say([], { conversation });
    expect(requests[0]).toMatchObject({
      url: "/v1/models/gemini-3-flash:generateContent",
      headers: { "x-goog-api-key": KEY },
    });
    expect(body(1).contents[1]).toMatchObject({ parts: [call] });
    expect(body(2).contents).toMatchObject([{}, { parts: [call] }, {}, { parts: [words] }, {}]);
  });

  test("a call that it could not read is asked for again", async () => {
    const { house } = await houseOn(
      gemini,
      candidate([], "MALFORMED_FUNCTION_CALL"),
      candidate([call]),
      candidate([words]),
    );
    expect(await house.say([])).toMatchObject({ reply: "Done.", actions: [{ outcome: "executed" }] });
  });
});

test("OpenAI stores nothing, gets its encrypted reasoning back, and is not made to fill every argument", async () => {
  const response = (...output: object[]): RawAnswer => ({
    body: { id: "resp", created_at: 0, model: "gpt-5", output, usage: { input_tokens: 7, output_tokens: 3 } },
  });
  const reasoning = { type: "reasoning", id: "rs_1", encrypted_content: "sealed", summary: [] };
  const call = { type: "function_call", call_id: "call_1", name: TOOL, arguments: JSON.stringify(WARM) };
  const content = [{ type: "output_text", text: "Done.", annotations: [] }];
  const { house, requests, body } = await houseOn(
    { provider: "openai", name: "gpt-5", temperature: 0 },
    response(reasoning, { ...call, id: "fc_1" }),
    response({ type: "message", role: "assistant", id: "msg_1", content }),
  );
  const { conversation, reply } = await house.say([]);
  await house.say([], { conversation });
  expect([reply, requests[0]?.url]).toEqual(["Done.", "/v1/responses"]);
  expect(body(0)).toMatchObject({
    store: false,
    include: ["reasoning.encrypted_content"],
    max_output_tokens: 8192,
    prompt_cache_key: "hearthgate",
  });
  expect(body(0)).not.toHaveProperty("temperature");
  expect(body(0).tools[0]).toMatchObject({ strict: false });
  for (const index of [1, 2])
    expect(body(index).input.slice(3, 6)).toMatchObject([reasoning, call, { call_id: "call_1" }]);
});

test.each([
  ["gpt-5.5", 0],
  ["gpt-4.6", 0],
  ["gpt-5.6-mini", 1],
  ["gpt-6", 1],
])("%s gets %i marks for the cache, before the briefing", async (name, marks) => {
  const { house, body } = await houseOn({ provider: "openai", name }, { status: 400, body: {} });
  await house.say([]);
  const counts = body(0).input.map(
    (item) => JSON.stringify(item).split("prompt_cache_breakpoint").length - 1,
  );
  expect(counts).toEqual([marks, 0, 0]);
});

describe("a compatible endpoint", () => {
  test("gets one system message, with the briefing at its end and no secret in it", async () => {
    const { house, body } = await houseOn({}, DONE);
    await house.say([], { person: KEY });
    expect(body(0).messages).toMatchObject([
      { role: "system", content: expect.stringMatching(/^You look after.*with "\[hidden\]"\.$/s) },
      { role: "user" },
    ]);
  });

  test.each([
    { reasoning_content: "Warmer, then." },
    { reasoning: "Warmer, then." },
    { reasoning_details: [{ type: "reasoning.encrypted", data: "sealed" }] },
  ])("gets %j back under the same key, with the call's signature", async (fields) => {
    const said = {
      ...fields,
      tool_calls: [toolCall({ extra_content: { google: { thought_signature: "c2lnbmVk" } } })],
    };
    const { house, body } = await houseOn({}, completion(said), DONE);
    const { conversation } = await house.say([]);
    await house.say([], { conversation });
    for (const index of [1, 2])
      expect(body(index).messages[2]).toEqual({ role: "assistant", content: null, ...said });
  });

  test("that reasons finds the key on every reply, also on one that Hearthgate wrote", async () => {
    const said = completion({ reasoning_content: "Warmer.", tool_calls: [toolCall()] });
    const { house, body } = await houseOn({}, said, completion({ content: "" }), DONE);
    const { conversation } = await house.say([]);
    await house.say([], { conversation });
    expect(body(2).messages[4]).toMatchObject({
      content: expect.stringContaining("did not answer"),
      reasoning_content: "",
    });
  });

  test("may give a call's arguments as an object", async () => {
    const call = toolCall({ function: { name: TOOL, arguments: WARM } });
    const { house } = await houseOn({}, completion({ tool_calls: [call] }), DONE);
    await house.say([]);
    expect(house.device("living_room").received).toEqual([{ setpoint: 21 }]);
  });

  test("that refuses max_tokens is sent max_completion_tokens from then on", async () => {
    const message = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
    const { house, requests } = await houseOn({}, { status: 400, body: { error: { message } } }, DONE);
    expect([(await house.say([])).reply, (await house.say([])).reply]).toEqual(["Done.", "Done."]);
    expect(requests.map(({ body }) => [body.max_tokens, body.max_completion_tokens])).toEqual([
      [2048, undefined],
      [undefined, 2048],
      [undefined, 2048],
    ]);
  });
});

test("a key that an endpoint repeats in its reasoning is neither stored nor sent on", async () => {
  const said = completion({
    content: `With ${KEY}`,
    reasoning_content: `I saw ${KEY}`,
    tool_calls: [toolCall()],
  });
  const { house, body } = await houseOn({}, said, DONE);
  await house.say([]);
  await house.settle();
  for (const kept of [body(1), house.core.keyValues("agent_conversations").entries()]) {
    expect(JSON.stringify(kept)).toContain("I saw [hidden]");
    expect(JSON.stringify(kept)).not.toContain(KEY);
  }
});

test.each([
  ["length", /cut short/],
  ["content_filter", /declined/],
  ["insufficient_system_resource", /broke off/],
])("nothing is shown or run of an answer that ends in %s, and its tokens count", async (finish, why) => {
  const { house } = await houseOn({}, completion({ content: "It is 1", tool_calls: [toolCall()] }, finish));
  expect(await house.say([])).toMatchObject({
    ending: "model_failed",
    reply: expect.stringMatching(why),
    actions: [],
  });
  expect((await house.command("agent.status")).today.tokens.used).toBeGreaterThan(0);
});

test("an answer of over 2 MiB is not read", async () => {
  const { house } = await houseOn({}, completion({ content: "a".repeat(2 ** 21) }));
  expect((await house.say([])).reply).toMatch(/over 2 MiB/);
});
