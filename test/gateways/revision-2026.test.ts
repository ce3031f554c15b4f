import { expect, test } from "vitest";
import { listTools } from "../../src/gateways/draft-policy.js";
import { OWNER } from "../support/house.js";
import { hostWithProxy, toolServer } from "./host.js";
import { gatewayHouse } from "./house.js";

const _meta = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
};
const params = { title: { type: "string", max_length: 10 } };
const undo = { action: "mcp.delete_note", params: { title: { param: "title" } } };
const ANSWER = {
  inputResponses: { where: { action: "accept", content: { list: "shopping" } } },
  requestState: "create_note",
};
const askingServer = () => toolServer(undefined, "asking-server.mjs");

async function setUp(policy: object = {}) {
  const house = await gatewayHouse({
    actions: {
      "mcp.create_note": { tier: 1, dry_run: false, params, undo, ...policy },
      "mcp.delete_note": { tier: 3, params },
    },
  });
  const connect = (server = askingServer()) => hostWithProxy(house.as("gateway"), { server, _meta });
  const host = await connect();
  const create = async (more?: object, title = "Milk") =>
    (await host.answer(host.start("create_note", { title }, { _meta, ...more }))).result;
  return { house, host, connect, create, outcomes: () => house.outcomes("mcp.create_note") };
}

test("a call that the server answers with a question is one request, which a restarted proxy can undo", async () => {
  const { house, host, connect, create, outcomes } = await setUp();
  expect(await create()).toMatchObject({ resultType: "input_required", requestState: "create_note" });
  expect(outcomes()).toEqual(["permitted"]);
  expect(await create(ANSWER)).toMatchObject({ content: [{ text: "create_note Milk shopping" }] });
  expect(outcomes()).toEqual(["executed"]);

  await host.close();
  await connect(host.server);
  const id = house.view.activity({ action: "mcp.create_note" })[0]?.id ?? "";
  await expect.poll(async () => (await house.controls.undo(OWNER, id)).outcome).toBe("executed");
  expect(host.server.lines()).toEqual(["create_note Milk shopping", "delete_note Milk"]);
});

test("one approval covers all rounds of a call, and a refusal is a complete result", async () => {
  const { house, create, outcomes } = await setUp({ tier: 3 });
  expect(await create()).toMatchObject({ resultType: "complete", isError: true });
  await house.approve();
  expect(await create()).toMatchObject({ resultType: "input_required" });
  expect((await create(ANSWER)).isError).toBeUndefined();
  expect(outcomes()).toEqual(["executed"]);
  expect(await create(ANSWER)).toMatchObject({ isError: true });
});

test("an answer with other arguments is a new request, and the kill switch stops the true one", async () => {
  const { house, host, create, outcomes } = await setUp();
  await create();
  expect((await create(ANSWER, "Far too long a title")).content[0].text).toContain("(bounds)");
  await house.engage();
  expect((await create(ANSWER)).content[0].text).toContain("(kill_switch)");
  expect(outcomes()).toEqual(["unconfirmed", "denied"]);
  expect(host.server.lines()).toEqual([]);
});

test("a question that is never answered leaves the call unconfirmed, at the timeout or when the host goes", async () => {
  const { host, create, outcomes } = await setUp();
  await create();
  await host.clock.advance(60_000);
  await expect.poll(outcomes).toEqual(["unconfirmed"]);
  await create();
  await host.close();
  expect(outcomes()).toEqual(["unconfirmed", "unconfirmed"]);
});

test("a server that refuses the older handshake is still reached, for a draft or a mount", async () => {
  expect(await listTools(askingServer().command, "1")).toMatchObject([
    { name: "create_note" },
    { name: "delete_note" },
  ]);
});
