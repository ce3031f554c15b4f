import { expect, test } from "vitest";
import { example, gatewayHouse } from "../../gateways/house.js";

const completion = { action: "llm.completion", params: { model: "small" } };
const pay = (amount_eur: number, tool = "send_payment") => ({
  action: `mcp.shop.${tool}`,
  params: { amount_eur },
});

async function setUp() {
  const house = await gatewayHouse(example("litellm-policy.yaml"));
  return { house, gateway: house.as("gateway") };
}

test("only gateways and owners decide, and an owner then asks as a gateway", async () => {
  const { house } = await setUp();
  for (const role of ["member", "viewer", "agent"] as const)
    expect((await house.as(role).fetch("POST", "/v1/decide", completion)).status).toBe(403);
  const { id } = await house.as("owner").post("/v1/decide", completion);
  expect(house.view.action(id)?.source.kind).toBe("gateway");
});

test("a permit is reported by its own token, once, and silence is unconfirmed", async () => {
  const { house, gateway } = await setUp();
  const { id } = await gateway.post("/v1/decide", completion);
  await gateway.post("/v1/decide", completion);
  expect(
    (await house.as("gateway", "another").fetch("POST", "/v1/report", { id, outcome: "failed" })).ok,
  ).toBe(false);
  expect((await gateway.fetch("POST", "/v1/report", { id, outcome: "denied" })).status).toBe(400);
  expect(await gateway.post("/v1/report", { id, outcome: "executed" })).toMatchObject({
    outcome: "executed",
  });
  await gateway.fetch("POST", "/v1/report", { id, outcome: "failed" });
  await house.clock.advance(600_001);
  expect(house.outcomes("llm.completion")).toEqual(["executed", "unconfirmed"]);
});

test("a gateway's token can neither approve its card nor release the switch", async () => {
  const { house, gateway } = await setUp();
  const { approval_id } = await gateway.post("/v1/decide", pay(5));
  await house.engage();
  expect((await gateway.fetch("POST", `/v1/approvals/${approval_id}/approve`, {})).status).toBe(403);
  expect((await gateway.fetch("PUT", "/v1/kill-switch", { engaged: false })).status).toBe(403);
});

test("two payment tools cannot double a budget", async () => {
  const { house, gateway } = await setUp();
  await gateway.post("/v1/decide", pay(500));
  await house.approve();
  expect(await gateway.post("/v1/decide", pay(500))).toMatchObject({ outcome: "permitted" });
  expect(await gateway.post("/v1/decide", pay(300.01, "buy_voucher"))).toMatchObject({
    outcome: "denied",
    reason: "cap",
  });
  expect(await gateway.post("/v1/decide", pay(300, "buy_voucher"))).toMatchObject({ outcome: "proposed" });
});

test("a gateway waits on its own card alone, and the wait is no permit", async () => {
  const { house, gateway } = await setUp();
  const { approval_id } = await gateway.post("/v1/decide", pay(5));
  const path = `/v1/approvals/${approval_id}/wait`;
  expect((await house.as("gateway", "another").fetch("GET", path)).status).toBe(404);
  expect((await gateway.fetch("GET", `${path}?timeout=2m`)).status).toBe(400);
  const waiting = gateway.get(path);
  expect(await gateway.get(`${path}?timeout=0s`)).toMatchObject({ status: "waiting" });
  await house.approve();
  expect(await waiting).toEqual({ id: approval_id, status: "approved", expires_at: expect.any(String) });
  await house.engage();
  expect((await gateway.post("/v1/decide", pay(5))).outcome).not.toBe("permitted");
});
