import { expect, onTestFinished, test } from "vitest";
import { linesOf } from "../../src/gateways/lines.js";
import { OWNER } from "../support/house.js";
import { hostWithProxy } from "./host.js";
import { gatewayHouse } from "./house.js";

const params = { title: { type: "string" }, act: { type: "string" } };
const undoneBy = (action: string, act = "done") => ({
  ...{ tier: 1, dry_run: false, params },
  undo: { action, params: { title: { param: "title" }, act } },
});
const actions = {
  "mcp.create_note": undoneBy("mcp.delete_note"),
  "mcp.create_stuck_note": undoneBy("mcp.delete_note", "error"),
  "mcp.delete_note": { tier: 3, params },
};

async function setUp() {
  const house = await gatewayHouse({ actions });
  const gateway = house.as("gateway");
  const undo = (action = "mcp.create_note") =>
    house.controls.undo(OWNER, house.view.activity({ action })[0]?.id ?? "");
  /** Tries again for as long as the undo surely did not run, which is until the proxy has connected. */
  const undoOnceConnected = async (action?: string) => {
    let result = await undo(action);
    await expect
      .poll(async () => {
        if (result.outcome === "failed") result = await undo(action);
        return result.outcome;
      })
      .not.toBe("failed");
    return result;
  };
  return { house, gateway, undo, undoOnceConnected };
}

test("Undo runs the compensating call through the proxy, once, and the host sees none of it", async () => {
  const { gateway, undo, undoOnceConnected } = await setUp();
  const host = await hostWithProxy(gateway);
  await host.call("create_note", { title: "Milk" });
  expect(await undoOnceConnected()).toMatchObject({ outcome: "executed" });
  expect(await undo()).toMatchObject({ reason: "already_undone" });
  expect(host.server.calls().slice(1)).toEqual([
    { name: "delete_note", arguments: { title: "Milk", act: "done" } },
  ]);
  expect(host.messages()).toHaveLength(2);
});

test("a compensating call that the server answers with an error is unconfirmed, not a success", async () => {
  const { gateway, undoOnceConnected } = await setUp();
  const host = await hostWithProxy(gateway);
  await host.call("create_stuck_note", { title: "Milk" });
  expect(await undoOnceConnected("mcp.create_stuck_note")).toMatchObject({ outcome: "unconfirmed" });
});

test("with only another server's proxy connected, the undo fails aloud, and works once its own is back", async () => {
  const { house, gateway, undo, undoOnceConnected } = await setUp();
  const host = await hostWithProxy(gateway);
  const other = await hostWithProxy(gateway);
  await other.call("create_stuck_note", { title: "Bread" });
  await host.call("create_note", { title: "Milk" });
  await host.close();
  await house.stop();
  await house.start();
  await undoOnceConnected("mcp.create_stuck_note");
  expect(await undo()).toMatchObject({
    outcome: "failed",
    detail: expect.stringContaining("is not connected"),
  });

  await hostWithProxy(gateway, { server: host.server });
  expect(await undoOnceConnected()).toMatchObject({ outcome: "executed" });
  expect(host.server.calls().map(({ name }) => name)).toEqual(["create_note", "delete_note"]);
  expect(other.server.calls().map((call) => call.arguments.title)).toEqual(["Bread", "Bread"]);
});

/** A gateway that made a note, and listens for undos by hand. */
async function listening() {
  const parts = await setUp();
  const { gateway } = parts;
  const { id } = await gateway.post("/v1/decide", { action: "mcp.create_note", params: { title: "Milk" } });
  await gateway.post("/v1/report", { id, outcome: "executed" });
  const { body } = await gateway.fetch("GET", "/v1/undo-calls");
  const offers = linesOf(body as ReadableStream);
  onTestFinished(() => parts.house.stop());
  return { ...parts, nextOffer: async () => `/v1/undo-calls/${(await offers.next()).value}` };
}

test("the channel carries no call but an undo, not even an owner's own", async () => {
  const { house } = await listening();
  const request = { action: "mcp.create_note", params: { title: "Milk" } };
  expect(await house.as("owner").post("/v1/actions", request)).toMatchObject({ outcome: "failed" });
});

test("an undo that no proxy claims has failed, and cannot be claimed late", async () => {
  const { house, gateway, undo, nextOffer } = await listening();
  const result = undo();
  const offer = await nextOffer();
  await house.clock.advance(5000);
  expect(await result).toMatchObject({ outcome: "failed" });
  expect((await gateway.fetch("POST", `${offer}/claim`)).status).toBe(404);
});

test("an undo is claimed once, by its own token, and is unconfirmed if no report follows", async () => {
  const { house, gateway, undo, nextOffer } = await listening();
  const result = undo();
  const offer = await nextOffer();
  expect((await house.as("gateway", "another").fetch("POST", `${offer}/claim`)).status).toBe(404);
  expect((await gateway.fetch("POST", `${offer}/report`, { outcome: "executed" })).status).toBe(409);
  expect(await gateway.post(`${offer}/claim`)).toMatchObject({ action: "mcp.delete_note" });
  expect((await gateway.fetch("POST", `${offer}/claim`)).status).toBe(409);
  await house.clock.advance(60_000);
  expect(await result).toMatchObject({ outcome: "unconfirmed" });
});
