import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { LIMITS } from "../../src/server/limits.js";
import { bareRequest, type Json } from "./clients.js";
import { hanging, lamp, servedHouse, setpoint } from "./served-house.js";

const times = <Item>(count: number, make: () => Promise<Item>) =>
  Promise.all(Array.from({ length: count }, make));

test("a token that has used up its storage is told how long to wait, and is served after that", async () => {
  const house = await servedHouse({ config: { storage: { token_mb_per_day: 1 } } });
  const agent = house.as("agent");
  for (const action of ["one", "two", "three"])
    await agent.send("POST", "/v1/actions", { action, params: { text: "x".repeat(250_000) } });
  // The cards expire, and those rows count too.
  await house.clock.advance(61 * 60_000);
  const ask = () => agent.send("POST", "/v1/actions", setpoint(21));
  const refused = await ask();
  const { retry_after_s, detail } = await refused.json();
  expect(detail).toMatch(/ask again in \d+ (hour|minute)/);
  expect(refused.headers.get("retry-after")).toBe(String(retry_after_s));
  await house.clock.advance((retry_after_s - 1) * 1000);
  expect((await ask()).status).toBe(429);
  await house.clock.advance(1000);
  expect((await ask()).status).toBe(200);
});

test("a flood from one token is refused, while its kill switch and other tokens are served", async () => {
  const house = await servedHouse({ config: { http: { calls_per_second: 5 } } });
  const statuses = await times(30, () => house.owner.status("GET", "/v1/kill-switch"));
  expect(statuses.filter((status) => status === 200)).toHaveLength(5 * LIMITS.burstSeconds);
  const refused = await house.owner.send("GET", "/v1/devices");
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "1"]);
  const phone = await house.socket(house.owner);
  await expect(phone.call("device.list")).rejects.toMatchObject({ code: 429 });

  expect(await phone.call("kill.engage")).toMatchObject({ engaged: true });
  expect(await house.owner.status("PUT", "/v1/kill-switch", { engaged: true })).toBe(200);
  expect(await house.as("member").status("GET", "/v1/devices")).toBe(200);
  await house.clock.advance(200);
  expect(await house.owner.status("GET", "/v1/devices")).toBe(200);
});

test("a token's calls under way are limited, and the kill switch is not among them", async () => {
  const house = await servedHouse({ services: [{ commands: [hanging] }] });
  const phone = await house.socket(house.owner);
  for (let sent = 0; sent < LIMITS.runningCallsPerToken; sent++) phone.call(hanging.name).catch(() => {});
  await expect(phone.call("device.list")).rejects.toThrow("under way");
  expect(await phone.call("kill.engage")).toMatchObject({ engaged: true });
  phone.socket.close();
  await expect.poll(() => house.owner.status("GET", "/v1/devices")).toBe(200);
});

test("guessed secrets are slowed, and lock no real token out", async () => {
  const house = await servedHouse();
  const allowed = LIMITS.wrongSecretsPerSecond * LIMITS.burstSeconds;
  for (let guess = 0; guess < allowed; guess++)
    expect(await house.stranger.status("GET", "/v1/devices")).toBe(401);
  expect(await house.stranger.status("GET", "/v1/devices")).toBe(429);
  expect(await house.stranger.status("POST", "/pair", { code: "guess" })).toBe(429);
  expect(await house.owner.status("GET", "/v1/devices")).toBe(200);
});

test("a token's bodies under way are limited, with or without a length, and its switch has room of its own", async () => {
  const house = await servedHouse();
  const post = (more = {}) => {
    const headers = { authorization: `Bearer ${house.owner.token}`, ...more };
    const sent = bareRequest(house.url(), { method: "POST", path: "/v1/actions", headers });
    sent.outgoing.on("error", () => {}).write(" ");
    return { ...sent, answer: sent.answer.catch(() => undefined) };
  };
  const held = Array.from({ length: LIMITS.runningBytesPerToken / LIMITS.messageBytes + 1 }, () =>
    post({ "content-length": LIMITS.messageBytes }),
  );
  expect((await Promise.race(held.map(({ answer }) => answer)))?.status).toBe(429);
  expect((await post().answer)?.status).toBe(429);
  expect(await house.owner.status("PUT", "/v1/kill-switch", { engaged: true })).toBe(200);
  for (const { outgoing } of held) outgoing.destroy();
  await expect.poll(() => house.owner.status("POST", "/v1/actions", lamp(true))).toBe(200);
});

test("a body that grows past the limit is refused before it ends", async () => {
  const house = await servedHouse();
  const headers = { authorization: `Bearer ${house.owner.token}` };
  const { outgoing, answer } = bareRequest(house.url(), { method: "POST", path: "/v1/actions", headers });
  outgoing.on("error", () => {}).write(" ".repeat(LIMITS.messageBytes + 1));
  expect((await answer).status).toBe(413);
  expect(await house.stranger.status("POST", "/pair", { code: "x".repeat(LIMITS.tokenlessBytes) })).toBe(413);
  expect(
    await house.owner.status("POST", "/v1/actions", JSON.stringify(lamp(true)).padEnd(LIMITS.messageBytes)),
  ).toBe(200);
});

test("a body held back until its token is revoked does nothing", async () => {
  const house = await servedHouse();
  const headers = { authorization: `Bearer ${house.owner.token}`, expect: "100-continue" };
  const { outgoing, answer } = bareRequest(house.url(), { method: "POST", path: "/v1/actions", headers });
  await once(outgoing, "continue");
  house.access.tokens.revoke("owner");
  outgoing.end(JSON.stringify(lamp(true)));
  expect((await answer).status).toBe(401);
  expect(house.received("lamp")).toEqual([]);
});

test("deep nesting is refused on both faces, and an oversized message closes its socket", async () => {
  const house = await servedHouse();
  const deep = JSON.stringify(setpoint(21)).replace("21", "[".repeat(100_000) + "]".repeat(100_000));
  await expect(house.owner.post("/v1/actions", deep)).rejects.toThrow(/^400 .*nests deeper/);
  const phone = await house.socket(house.owner);
  phone.socket.send(`{"jsonrpc":"2.0","id":1,"method":"action.submit","params":${deep}}`);
  await expect.poll(() => phone.messages.at(-1).error?.message).toMatch("nests deeper");
  phone.socket.send(" ".repeat(LIMITS.messageBytes + 1));
  expect(await phone.closed).toBe(1009);
});

test("idle connections past the limit are dropped, and neither a phone nor a newcomer is", async () => {
  const house = await servedHouse();
  const phone = await house.socket(house.owner);
  let dropped = 0;
  for (let opened = 0; opened < LIMITS.connections; opened += 128) {
    await times(128, () => {
      const socket = connect(Number(new URL(house.url()).port), "127.0.0.1");
      onTestFinished(() => void socket.destroy());
      return once(
        socket.resume().on("close", () => dropped++),
        "connect",
      );
    });
  }
  await expect.poll(() => dropped).toBe(1);
  expect(await house.owner.status("PUT", "/v1/kill-switch", { engaged: true })).toBe(200);
  await phone.hears("kill.changed", { engaged: true });
});

test("past the limits on sockets the oldest goes, and only from the same crowd", async () => {
  const house = await servedHouse();
  const viewer = house.as("viewer");
  const [phone, oldest, firstMute] = [
    await house.socket(house.owner),
    await house.socket(viewer),
    await house.socket(),
  ];
  for (let opened = 0; opened < LIMITS.socketsPerToken; opened++) await house.socket(viewer);
  await oldest.closed;
  await times(LIMITS.anonymousSockets, () => house.socket());
  await firstMute.closed;
  await (await house.socket(house.owner)).call("kill.engage");
  await phone.hears("kill.changed", { engaged: true });
});

/** It is not listed, so it waits on a card, and is kept whole. */
const bulky = (bytes: number) => ({ action: "unlisted", params: { text: "x".repeat(bytes) } });

test("a large body or answer counts as many calls, on both faces, and never against the switch", async () => {
  const house = await servedHouse({ config: { http: { calls_per_second: 5 } } });
  const [agent, viewer] = [house.as("agent"), house.as("viewer")];
  for (const more of [1, 2])
    expect(await agent.act(bulky(200_000 + more))).toMatchObject({ outcome: "proposed" });
  expect(await agent.status("GET", "/v1/clock")).toBe(429);

  // All in one packet, so that each is admitted before any is answered.
  const socket = connect(Number(new URL(house.url()).port), "127.0.0.1");
  const ask = `GET /v1/activity HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${viewer.token}\r\n`;
  socket.write(`${`${ask}\r\n`.repeat(4)}${ask}Connection: close\r\n\r\n`);
  expect((await text(socket)).match(/(?<=HTTP\/1\.1 )\d+/g)).toEqual(["200", "429", "429", "429", "429"]);

  const phone = await house.socket(house.owner);
  await phone.call("activity.list");
  await expect(phone.call("clock.get")).rejects.toMatchObject({ code: 429 });
  expect(await house.owner.status("PUT", "/v1/kill-switch", { engaged: true })).toBe(200);
  await house.clock.advance(10_000);
  await phone.call("clock.get");
});

test("an agent's huge requests make neither a huge page nor a huge snapshot, and paging misses none", async () => {
  const house = await servedHouse();
  for (let sent = 0; sent < 7; sent++) await house.inner.agent().submit(bulky(200_000 + sent));
  expect((await house.owner.get("/v1/snapshot")).activity).toHaveLength(3);
  const sizes = [];
  for (let query: string | undefined = ""; query !== undefined; ) {
    const { activity, next }: Json = await house.owner.get(`/v1/activity${query}`);
    sizes.push(activity.length);
    query = next && `?before=${next}`;
  }
  expect(sizes).toEqual([3, 3, 1]);
});

const batchOf = (...calls: [method: string, params?: object][]) =>
  calls.map(([method, params], id) => ({ jsonrpc: "2.0", id, method, params }));

async function codesOf(phone: Awaited<ReturnType<typeof openSocket>>, batch: object[]) {
  phone.socket.send(JSON.stringify(batch));
  await expect.poll(() => phone.messages.some(Array.isArray)).toBe(true);
  const answers: Json[] = phone.messages.find(Array.isArray);
  return answers.sort((a, b) => a.id - b.id).map(({ error }) => error?.code ?? 200);
}

test("a batch that weighs more than its token has left does not start, but for the switch", async () => {
  const house = await servedHouse({ config: { http: { calls_per_second: 20 } } });
  const phone = await house.socket(house.owner);
  await phone.call("clock.get");
  const page: [string, object] = ["audit.query", { limit: 1000 }];
  const batch = batchOf(["action.submit", lamp(true)], page, page, ["kill.engage"]);
  expect(await codesOf(phone, batch)).toEqual([429, 429, 429, 200]);
  expect(house.received("lamp")).toEqual([]);
});

test("a batch ends once its answers are large, also if nobody asked for them", async () => {
  const house = await servedHouse();
  for (const more of [1, 2]) await house.inner.agent().submit(bulky(200_000 + more));
  const [first, ...rest] = batchOf(...Array<[string]>(4).fill(["activity.list"]));
  expect(await codesOf(await house.socket(house.owner), [{ ...first, id: undefined }, ...rest])).toEqual([
    200, 429, 429,
  ]);
});

test("a page of any length ends where it should", async () => {
  const house = await servedHouse();
  for (let row = 0; row < 64; row++) house.core.audit.record({ kind: "filler", data: { row } });
  await house.inner.settle();
  for (const limit of [1, 31, 32, 33, 63, 64, 65]) {
    const { rows, next } = await house.owner.get(`/v1/audit?kind=filler&limit=${limit}`);
    const expected = Array.from({ length: Math.min(limit, 64) }, (_, index) => 63 - index);
    expect(rows.map(({ data }: Json) => data.row)).toEqual(expected);
    expect(next).toBe(limit < 64 ? rows.at(-1).sequence : undefined);
  }
});

test("a socket is not dropped while one large answer is on its way", async () => {
  const large = { ...hanging, run: () => ({ filler: "x".repeat(4 * LIMITS.unsentBytes) }) };
  const run = vi.spyOn(large, "run");
  const house = await servedHouse({ services: [{ commands: [large] }] });
  const phone = await house.socket(house.owner);
  phone.socket.pause();
  const answer = phone.call(large.name);
  await expect.poll(() => run).toHaveBeenCalled();
  await house.owner.call("PUT", "/v1/kill-switch", { engaged: true });
  await house.clock.advance(1000);
  phone.socket.resume();
  await answer;
  await phone.hears("kill.changed", { engaged: true });
});

test("before auth, a socket's large message is refused unread", async () => {
  const stranger = await (await servedHouse()).socket();
  stranger.socket.send(" ".repeat(LIMITS.tokenlessBytes + 1));
  await expect.poll(() => stranger.messages).toMatchObject([{ error: { code: 413 } }]);
});
