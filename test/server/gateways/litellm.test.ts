import { expect, test } from "vitest";
import { gatewayHouse } from "../../gateways/house.js";

const NONE = { action: "NONE" };
const blocked = (words: string) => ({ action: "BLOCKED", blocked_reason: expect.stringContaining(words) });

async function setUp(policy = {}) {
  const params = { model: { enum: ["small"], required: true } };
  const completion = {
    tier: 2,
    undo: "not_needed",
    dry_run: false,
    params,
    caps: [{ count: 2, per: "day" }],
  };
  const house = await gatewayHouse({ actions: { "llm.completion": { ...completion, ...policy } } });
  const { token } = house.as("gateway");
  const send = (body: string, headers: Record<string, string> = { "x-api-key": token }) =>
    fetch(`${house.url}/v1/litellm/beta/litellm_basic_guardrail_api`, { method: "POST", headers, body });
  const hook = async (input_type: string, litellm_call_id: string, more = {}) => {
    const unused = { images: null, tools: null, tool_calls: null, a_later_field: 1 };
    const call = {
      input_type,
      litellm_call_id,
      model: "small",
      texts: ["A private thought"],
      request_data: {},
    };
    return (await send(JSON.stringify({ ...call, ...unused, ...more }))).json();
  };
  return { house, token, send, hook, outcomes: () => house.outcomes("llm.completion") };
}

test("a listed model passes, and its answer is paired by call id under the provider's name, after a restart too", async () => {
  const { house, hook, outcomes } = await setUp();
  expect(await hook("request", "a")).toEqual(NONE);
  await house.stop();
  await house.start();
  expect(await hook("response", "a", { model: "qwen3:4b" })).toEqual(NONE);
  expect(outcomes()).toEqual(["executed"]);
  expect(JSON.stringify(house.core.audit.query({}))).not.toContain("private thought");
});

test("another model, no model, a rehearsal, the switch and an unreadable call all get the exact word BLOCKED", async () => {
  const { house, send, hook } = await setUp({ dry_run: true });
  expect(await hook("request", "a", { model: "large" })).toEqual(blocked("not one of small"));
  expect(await hook("request", "b", { model: null })).toEqual(blocked("model is required"));
  expect(await hook("request", "c")).toEqual(blocked("rehearsing"));
  expect(await hook("neither", "d")).toEqual(blocked("cannot read"));
  expect(await (await send("{")).json()).toEqual(blocked("cannot read"));
  await house.engage();
  expect(await hook("request", "e")).toEqual(blocked("waits for a person"));
});

test("the token comes in either header, and without one there is an error, on which LiteLLM blocks", async () => {
  const { token, send } = await setUp();
  const body = JSON.stringify({ input_type: "request", model: "small" });
  expect(await (await send(body, { authorization: `Bearer ${token}` })).json()).toEqual(NONE);
  expect((await send(body, {})).status).toBe(401);
});

test("a call id that the client uses again replays no permit past the cap", async () => {
  const { hook } = await setUp();
  const actions = [];
  for (let call = 0; call < 3; call++) actions.push((await hook("request", "same")).action);
  expect(actions).toEqual(["NONE", "NONE", "BLOCKED"]);
});

test("retries under new call ids join one card and earn no strike, and one tap lets one through", async () => {
  const { house, hook } = await setUp({ tier: 3 });
  for (const id of ["a", "b", "c"]) {
    expect(await hook("request", id, { model: "large" })).toEqual(blocked("bounds"));
    expect(await hook("request", id)).toEqual(blocked((await house.card()).id));
  }
  expect(house.view.approvals()).toHaveLength(1);
  expect(house.view.standings()).toEqual([]);
  await house.approve();
  expect(await hook("request", "d")).toEqual(NONE);
  expect(await hook("request", "e")).toEqual(blocked("waits for a person"));
});

test("a stream's many responses are one completion, and the switch does not cut off what was permitted", async () => {
  const { house, hook, outcomes } = await setUp();
  await hook("request", "a");
  await house.engage();
  for (let chunk = 0; chunk < 4; chunk++) expect(await hook("response", "a")).toEqual(NONE);
  expect(outcomes()).toEqual(["executed"]);
});

test("with no response the permit lapses as unconfirmed, and a very late answer still passes", async () => {
  const { house, hook, outcomes } = await setUp();
  await hook("request", "a");
  await house.clock.advance(600_001);
  expect(outcomes()).toEqual(["unconfirmed"]);
  expect(await hook("response", "a")).toEqual(NONE);
});

test("an answer that nobody asked for is withheld, and old call ids are forgotten", async () => {
  const { house, hook } = await setUp();
  expect(await hook("response", "never asked")).toEqual(blocked("was not asked"));
  await hook("request", "old");
  await house.clock.advance(3_600_001);
  await hook("request", "new");
  expect(await hook("response", "old")).toEqual(blocked("was not asked"));
});

test("tool calls in a conversation are history or wishes, and are not decided", async () => {
  const { house, hook } = await setUp();
  const tool_calls = [
    { type: "function", function: { name: "send_payment", arguments: '{"amount_eur":5000}' } },
  ];
  expect(await hook("request", "a", { tool_calls })).toEqual(NONE);
  expect(await hook("response", "a", { tool_calls })).toEqual(NONE);
  expect(house.view.activity({})).toHaveLength(1);
});
