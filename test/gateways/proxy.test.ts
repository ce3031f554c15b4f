import { describe, expect, test } from "vitest";
import { MAX_LINE_BYTES } from "../../src/gateways/lines.js";
import { hostWithProxy } from "./host.js";
import { gatewayHouse } from "./house.js";

const act = { type: "string" };
const byItself = {
  tier: 2,
  undo: "not_needed",
  dry_run: false,
  params: { act },
  caps: [{ count: 1, per: "day" }],
};
const actions = {
  "mcp.get_weather": { tier: 0, params: { act, city: { type: "string" } } },
  "mcp.order": byItself,
  "mcp.rehearsed": { ...byItself, dry_run: true },
  "mcp.send_payment": { tier: 3, params: { act, amount_eur: { min: 0, max: 500 } } },
  "mcp.shop.order": byItself,
};

async function setUp(options = {}) {
  const house = await gatewayHouse({ actions });
  const gateway = house.as("gateway");
  return { house, gateway, host: await hostWithProxy(gateway, options) };
}

describe("verdicts", () => {
  test("a read is forwarded, under the kill switch too, and nothing else is", async () => {
    const { house, host } = await setUp();
    await house.engage();
    expect(await host.call("get_weather", { city: "Oslo" })).toEqual({
      text: "get_weather done",
      isError: false,
    });
    expect(await host.call("order")).toMatchObject({ isError: true });
    expect(host.server.calls()).toEqual([{ name: "get_weather", arguments: { city: "Oslo" } }]);
  });

  test("a denial, a rehearsal and an unlisted tool are errors that say why, and the server hears of none", async () => {
    const { house, host } = await setUp();
    const refusal = (words: RegExp) => ({ isError: true, text: expect.stringMatching(words) });
    expect(await host.call("send_payment", { amount_eur: 5000 })).toEqual(
      refusal(/^Not done.*maximum of 500/),
    );
    expect(await host.call("rehearsed")).toEqual(refusal(/^Not done.*rehearsing/));
    expect(await host.call("a name with spaces")).toEqual(refusal(/^Not done.*400/));
    expect((await host.call("delete_everything")).text).toContain((await house.card()).id);
    expect(host.server.calls()).toEqual([]);
  });

  test("a success is on record before the host has the answer", async () => {
    const { house, host } = await setUp();
    await host.call("order");
    expect(house.outcomes("mcp.order")).toEqual(["executed"]);
  });

  test("with the daemon away, every call is refused, and the next after its return passes", async () => {
    const { house, host } = await setUp();
    await house.stop();
    expect(await host.call("get_weather")).toEqual({
      isError: true,
      text: expect.stringContaining("did not answer"),
    });
    expect(host.server.calls()).toEqual([]);
    await house.start();
    expect(await host.call("get_weather")).toMatchObject({ isError: false });
  });

  test("a named server has policies of its own", async () => {
    const { house, host } = await setUp({ name: "shop" });
    expect(await host.call("order")).toMatchObject({ isError: false });
    expect(await host.call("get_weather")).toMatchObject({ isError: true });
    expect(house.outcomes("mcp.shop.order")).toEqual(["executed"]);
    expect(host.server.calls()).toEqual([{ name: "order", arguments: {} }]);
  });

  test("the host's channel has no way to approve, and the server does not get the token", async () => {
    const { house, host } = await setUp();
    await host.call("send_payment", { amount_eur: 5 });
    const { id } = await house.card();
    host.send("approval.approve", { id });
    await host.call("approval.approve", { id });
    expect(house.view.approval(id)?.status).toBe("waiting");
    expect(JSON.parse((await host.call("get_weather", { act: "environment" })).text)).toEqual({
      SHOP_REGION: "north",
    });
  });
});

describe("doubt", () => {
  test.each(["error", "rpc_error", "task", "chatter"])(
    "the answer %s is passed on as unconfirmed, and the cap stays spent",
    async (act) => {
      const { house, host } = await setUp();
      await host.answer(host.start("order", { act }));
      await host.call("order");
      expect(house.outcomes("mcp.order")).toEqual(["unconfirmed", "proposed"]);
    },
  );

  test("a call that times out is unconfirmed and cancelled, and its late answer is dropped", async () => {
    const { house, host } = await setUp();
    const id = host.start("order", { act: "hold" });
    await expect.poll(host.server.calls).toHaveLength(1);
    await host.clock.advance(60_000);
    expect(await host.result(id)).toEqual({
      isError: true,
      text: expect.stringContaining("may have taken effect"),
    });
    await host.call("get_weather", { act: "release" });
    await host.roundTrip();
    expect(host.answers(id)).toHaveLength(1);
    expect(host.server.messages()).toContainEqual(
      expect.objectContaining({ method: "notifications/cancelled" }),
    );
    expect(house.outcomes("mcp.order")).toEqual(["unconfirmed"]);
  });

  test("a server that dies in a call leaves it unconfirmed, and the proxy ends with its code", async () => {
    const { house, host } = await setUp();
    expect(await host.call("order", { act: "crash" })).toMatchObject({ isError: true });
    expect(await host.ended).toBe(3);
    expect(house.outcomes("mcp.order")).toEqual(["unconfirmed"]);
  });

  test("a host that gives up and repeats a slow change runs it once, and the first is not failed", async () => {
    const { house, host } = await setUp();
    const first = host.start("order", { act: "hold" });
    await expect.poll(host.server.calls).toHaveLength(1);
    host.cancel(first);
    expect((await host.call("order", { act: "hold" })).text).toMatch(/^Not sent again/);
    await expect.poll(() => house.outcomes("mcp.order")).toEqual(["unconfirmed"]);
    expect(host.server.calls()).toHaveLength(1);
    expect(host.answers(first)).toEqual([]);

    await host.clock.advance(60_000);
    expect((await host.call("order", { act: "hold" })).text).toContain("waits for a person");
  });

  test("a call that is cancelled before it is forwarded is failed, and gives its cap back", async () => {
    const { house, host } = await setUp();
    host.cancel(host.start("order"));
    await expect.poll(() => house.outcomes("mcp.order")).toEqual(["failed"]);
    expect(await host.call("order")).toMatchObject({ isError: false });
    expect(host.server.calls()).toHaveLength(1);
  });

  test("a host that closes its end at once still gets its answer", async () => {
    const { host } = await setUp();
    const id = host.start("order");
    expect(await host.close()).toBe(0);
    expect(await host.result(id)).toMatchObject({ isError: false });
  });
});

describe("the relay", () => {
  test("answers are matched by id, and a slow call holds up no other", async () => {
    const { house, host } = await setUp();
    const slow = host.start("order", { act: "hold" });
    await expect.poll(host.server.calls).toHaveLength(1);
    expect(await host.call("get_weather", { act: "error" })).toMatchObject({ isError: true });
    expect(await host.call("get_weather", { act: "release" })).toMatchObject({ text: "releasing" });
    expect(await host.result(slow)).toMatchObject({ text: "released" });
    expect(house.outcomes("mcp.order")).toEqual(["executed"]);
  });

  test("the server's requests and notifications reach the host, answers return, and stray text stays off stdout", async () => {
    const { host } = await setUp();
    const id = host.start("get_weather", { act: "chatter" });
    await host.answer(id);
    expect(host.messages().slice(1, 3)).toMatchObject([
      { method: "notifications/progress" },
      { id, method: "ping" },
    ]);
    host.write({ id, result: {} });
    await host.roundTrip();
    expect(host.server.messages()).toContainEqual({ jsonrpc: "2.0", id, result: {} });
    expect(host.warnings).toEqual([expect.stringContaining("Listening on stdio")]);
  });

  test("the host gets the server's answer to the letter", async () => {
    const { host } = await setUp();
    await host.call("get_weather", { act: "long_number" });
    expect(host.lines.at(-1)).toContain('"row":12345678901234567891');
  });

  test("the server gets only what was checked, written afresh", async () => {
    const { host } = await setUp();
    const twice = '"arguments":{"city":5,"city":"Oslo"},"Arguments":{"city":5},"Name":"order"';
    host.write(`{"id":"a","method":"tools/call","params":{"name":"get_weather",${twice}}}\r`);
    await host.answer("a");
    host.write('{"id":"b","method":"tools/call","method":"ping","Method":"tools/call"}');
    await host.answer("b");
    expect(host.server.lines().slice(2)).toEqual([
      '{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"get_weather","arguments":{"city":"Oslo"}}}',
      '{"jsonrpc":"2.0","id":"b","method":"ping"}',
    ]);
  });

  test("each bad line gets an error, none is passed on, and the proxy carries on", async () => {
    const { host } = await setUp();
    const call = { method: "tools/call", params: { name: "order" } };
    const bad: [object | string, number][] = [
      ["{not json", -32700],
      [JSON.stringify([{ id: 7, ...call }]), -32600],
      ["null", -32600],
      [call, -32600],
      [{ id: null, ...call }, -32600],
      [{ id: "a", ...call, method: ["tools/call"] }, -32600],
      [{ id: "b", ...call, method: "Tools/Call " }, -32600],
      [{ id: "c", ...call, params: { name: ["order"] } }, -32602],
      [{ id: "d", ...call, params: { name: "order", arguments: "{}" } }, -32602],
      [`{"id":"e","method":"ping","params":${"[".repeat(50_000)}${"]".repeat(50_000)}}`, -32600],
      ["x".repeat(MAX_LINE_BYTES), -32600],
    ];
    for (const [line] of bad) host.write(line);
    await host.roundTrip();
    expect(host.messages().flatMap(({ error }) => error?.code ?? [])).toEqual(bad.map(([, code]) => code));
    expect(host.server.messages().slice(2)).toMatchObject([{ method: "ping" }]);
  });

  test("a ping under a running call's id cannot pass for its success", async () => {
    const { house, host } = await setUp();
    const id = host.start("order", { act: "hold" });
    await expect.poll(host.server.calls).toHaveLength(1);
    host.write({ id, method: "ping" });
    await host.roundTrip();
    expect(host.messages()).toContainEqual(
      expect.objectContaining({ error: expect.objectContaining({ code: -32600 }) }),
    );
    expect(house.outcomes("mcp.order")).toEqual(["permitted"]);
  });
});

describe("a person's answer", () => {
  const payment = { amount_eur: 49.99 };

  test("an approval serves one identical retry, from a fresh proxy too", async () => {
    const { house, gateway, host } = await setUp();
    await host.call("send_payment", payment);
    await house.approve();
    const next = await hostWithProxy(gateway, { server: host.server });
    expect(await next.call("send_payment", { amount_eur: 50 })).toMatchObject({ isError: true });
    expect(await next.call("send_payment", payment)).toMatchObject({ isError: false });
    expect(await next.call("send_payment", payment)).toMatchObject({ isError: true });
    expect(host.server.calls()).toEqual([{ name: "send_payment", arguments: payment }]);
  });

  test("a held call shows progress, outlives a restart of the daemon, and runs once on the tap", async () => {
    const { house, host } = await setUp({ waitMs: 600_000 });
    const id = host.start("send_payment", payment, { _meta: { progressToken: "p" } });
    await house.card();
    await host.clock.advance(20_000);
    await expect
      .poll(() => host.messages().filter(({ params }) => params?.progressToken === "p"))
      .toHaveLength(2);
    await house.stop();
    await house.start();
    expect(host.server.calls()).toEqual([]);
    await house.approve();
    expect(await host.result(id)).toEqual({ text: "send_payment done", isError: false });
    expect(host.server.calls()).toHaveLength(1);
    expect(house.outcomes("mcp.send_payment")).toEqual(["executed"]);
  });

  test("a held call ends when a person rejects it, and raises no second card", async () => {
    const { house, host } = await setUp({ waitMs: 600_000 });
    const id = host.start("send_payment", payment);
    await house.reject();
    expect(await host.result(id)).toEqual({ isError: true, text: expect.stringContaining("rejected") });
    expect(house.view.approvals()).toEqual([]);
  });

  test("a held call that the host cancels is not run by the tap, but by the host's next try", async () => {
    const { house, host } = await setUp({ waitMs: 600_000 });
    const id = host.start("send_payment", payment);
    await house.card();
    host.cancel(id);
    await host.roundTrip();
    await house.approve();
    expect(await host.call("send_payment", payment)).toMatchObject({ isError: false });
    expect(host.server.calls()).toHaveLength(1);
    expect(host.answers(id)).toEqual([]);
  });

  test("when the wait runs out, the host is told of the card, which stays", async () => {
    const { house, host } = await setUp({ waitMs: 1 });
    const id = host.start("send_payment", payment);
    const card = await house.card();
    await expect.poll(() => house.clock.advance(1).then(() => host.answers(id))).toHaveLength(1);
    expect((await host.result(id)).text).toContain(card.id);
  });
});
