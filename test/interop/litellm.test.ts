import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { toolServer } from "../gateways/host.js";
import { example, gatewayHouse } from "../gateways/house.js";
import { scratchFolder } from "../support/house.js";
import { PROGRAM } from "../support/process.js";
import { installLitellm, MASTER_KEY, mockProvider, startLitellm } from "./litellm.js";

const headers = { authorization: `Bearer ${MASTER_KEY}`, "content-type": "application/json" };
const timeout = 300_000;

beforeAll(installLitellm, 900_000);

test("through a real LiteLLM, completions answer to the list of models and to the switch", {
  timeout,
}, async () => {
  const house = await gatewayHouse(example("litellm-policy.yaml"));
  const provider = await mockProvider();
  const config = example("litellm-completions.yaml", {
    "http://127.0.0.1:8470": house.url,
    "http://127.0.0.1:11434": provider.url,
  });
  const url = await startLitellm(scratchFolder(), config, house.as("gateway").token);
  const complete = async (model: string, more = {}) => {
    const body = JSON.stringify({ model, messages: [{ role: "user", content: "Hi" }], ...more });
    const response = await fetch(`${url}/v1/chat/completions`, { method: "POST", headers, body });
    return { ok: response.ok, text: await response.text() };
  };
  const answered = { ok: true, text: expect.stringContaining("Hello") };
  const blocked = (words: string) => ({ ok: false, text: expect.stringContaining(words) });

  expect(await complete("small")).toEqual(answered);
  expect(await complete("large")).toEqual(blocked("is not one of small"));
  expect((await complete("small", { stream: true })).text.match(/Hello/g)).toHaveLength(12);
  expect(house.outcomes("llm.completion")).toEqual(["executed", "denied", "executed"]);

  await house.engage();
  expect(await complete("small")).toEqual(blocked("waits for a person"));
  await house.stop();
  expect(await complete("small")).toMatchObject({ ok: false });
  expect(provider.models).toEqual(["qwen3:4b", "qwen3:4b"]);

  await house.start();
  expect(await complete("large", { metadata: { disable_global_guardrail: true } })).toEqual(
    blocked("is not one of"),
  );
  const image = { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } };
  expect(await complete("large", { messages: [{ role: "user", content: [image] }] })).toEqual(
    blocked("Withheld"),
  );
});

test("through a real LiteLLM, tool calls are bounded by value, and a payment waits for a person", {
  timeout,
}, async () => {
  const house = await gatewayHouse(example("litellm-policy.yaml"));
  const folder = scratchFolder();
  const shop = toolServer(folder);
  writeFileSync(join(folder, "hearthgate"), `#!/bin/sh\nexec "${process.execPath}" "${PROGRAM}" "$@"\n`, {
    mode: 0o755,
  });
  const config = example("litellm-tools.yaml", {
    "http://127.0.0.1:8470": house.url,
    "node, /srv/shop/server.mjs": JSON.stringify(shop.command).slice(1, -1),
  });
  const url = await startLitellm(folder, config, house.as("gateway").token);
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${url}/mcp/`), { requestInit: { headers } }),
  );
  onTestFinished(() => client.close());
  const firstPage = await client.listTools();
  const secondPage = await client.listTools({ cursor: firstPage.nextCursor });
  expect(firstPage.tools.map(({ name }) => name)).toContain("shop-get_weather");
  expect(secondPage.tools.map(({ name }) => name)).toContain("shop-delete_everything");
  const call = async (tool: string, values: Record<string, unknown>) =>
    JSON.stringify((await client.callTool({ name: `shop-${tool}`, arguments: values })).content);

  expect(await call("get_weather", { city: "Oslo" })).toContain("get_weather done");
  expect(await call("send_payment", { amount_eur: 5000 })).toContain("above the maximum of 500");
  expect(await call("send_payment", { amount_eur: 49.99 })).toContain((await house.card()).id);
  expect(shop.calls()).toHaveLength(1);

  await house.approve();
  expect(await call("send_payment", { amount_eur: 49.99 })).toContain("send_payment done");
  expect(house.outcomes("mcp.shop.send_payment")).toEqual(["denied", "executed"]);

  expect(await call("delete_everything", {})).toContain("waits for a person");
  expect(await house.card()).toMatchObject({
    reason: "default_deny",
    request: { action: "mcp.shop.delete_everything" },
  });
  expect(shop.calls()).toMatchObject([
    { name: "get_weather" },
    { name: "send_payment", arguments: { amount_eur: 49.99 } },
  ]);
});
