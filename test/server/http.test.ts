import { once } from "node:events";
import { expect, test } from "vitest";
import { z } from "zod";
import { calls, snapshot } from "../../src/model/api.js";
import { defineCommand, type Endpoint } from "../../src/model/command.js";
import { CallError } from "../../src/model/errors.js";
import { bareRequest, type Json } from "./clients.js";
import { lamp, plugPolicy, servedHouse, setpoint, thermostatPolicy } from "./served-house.js";

test("a request runs as its token, and its result can be read again and undone", async () => {
  const house = await servedHouse();
  const done = await house.owner.act(setpoint(21, { id: "a/b c%" }));
  expect(done).toMatchObject({ outcome: "executed", before: { setpoint: 19 } });
  const path = `/v1/actions/${encodeURIComponent(done.id)}`;
  expect(await house.owner.get(path)).toEqual(done);
  expect(house.core.view.action(done.id)?.source).toEqual({ kind: "person", name: "owner", role: "owner" });
  expect(await house.owner.call("POST", `${path}/undo`)).toMatchObject({ reversal_of: done.id });
  expect(house.received("living_room")).toEqual([{ setpoint: 21 }, { setpoint: 19 }]);
});

test("a denial is a 200, and a call with no verdict is a problem document", async () => {
  const house = await servedHouse();
  expect(await house.owner.act(setpoint(45))).toMatchObject({ outcome: "denied", reason: "bounds" });
  await house.owner.act(setpoint(20, { id: "taken" }));
  const refusals = [
    [400, house.owner.send("POST", "/v1/actions", "{")],
    [400, house.owner.send("POST", "/v1/actions", [setpoint(21)])],
    [400, house.owner.send("POST", "/v1/actions", setpoint(21, { source: { kind: "rule", name: "x" } }))],
    [400, house.owner.send("GET", "/v1/audit?limit=lots")],
    [400, house.owner.send("GET", "/v1/audit?devise=lamp")],
    [401, house.stranger.send("GET", "/v1/devices")],
    [401, house.stranger.send("GET", `/v1/devices?token=${house.owner.token}`)],
    [401, house.stranger.send("GET", "/v1/nothing")],
    [403, house.as("viewer").send("POST", "/v1/actions", setpoint(21))],
    [404, house.owner.send("GET", "/v1/actions/unknown")],
    [404, house.owner.send("GET", "/v1/nothing")],
    [405, house.owner.send("GET", "/v1/actions/taken/undo")],
    [409, house.owner.send("POST", "/v1/actions", setpoint(21, { id: "taken" }))],
    [413, house.owner.send("POST", "/v1/actions", setpoint(21, { reason: "x".repeat(256 * 1024) }))],
  ] as const;
  for (const [status, pending] of refusals) {
    const response = await pending;
    expect([response.status, response.headers.get("content-type")]).toEqual([
      status,
      "application/problem+json",
    ]);
    expect(await response.json()).toMatchObject({
      status,
      title: expect.any(String),
      detail: expect.any(String),
    });
  }
  expect(house.received("living_room")).toEqual([{ setpoint: 20 }]);
});

test("a body with a byte order mark is read, and a parameter named __proto__ reaches the bounds", async () => {
  const house = await servedHouse();
  expect(await house.owner.post("/v1/actions", `\uFEFF${JSON.stringify(lamp(true))}\r\n`)).toMatchObject({
    outcome: "executed",
  });
  const smuggled = '{"action":"plug.set","device":"lamp","params":{"on":false,"__proto__":{"a":1}}}';
  expect(await house.owner.post("/v1/actions", smuggled)).toMatchObject({ reason: "bounds" });
});

test.each([
  ["POST", "/v1/actions", "owner member agent"],
  ["GET", "/v1/devices", "owner member viewer agent"],
  ["GET", "/v1/audit", "owner member viewer agent"],
  ["POST", "/v1/actions/x/undo", "owner member"],
  ["POST", "/v1/groups/x/undo", "owner member"],
  ["POST", "/v1/approvals/x/approve", "owner member"],
  ["POST", "/v1/approvals/x/reject", "owner member"],
  ["PUT", "/v1/kill-switch", "owner member"],
  ["DELETE", "/v1/holds/lamp", "owner member"],
  ["DELETE", "/v1/leases/lamp", "owner member"],
  ["DELETE", "/v1/rehearsals/plug.set", "owner"],
  ["POST", "/v1/standings/x/restore", "owner"],
  ["POST", "/v1/clock/accept", "owner"],
  ["GET", "/v1/tokens", "owner"],
  ["POST", "/v1/pairings", "owner"],
  ["DELETE", "/v1/tokens/someone", "owner"],
])("%s %s is open to: %s", async (method, path, allowed) => {
  const house = await servedHouse();
  const admitted = [];
  for (const role of ["owner", "member", "viewer", "agent", "gateway"] as const) {
    if ((await house.as(role, `a ${role}`).status(method, path)) !== 403) admitted.push(role);
  }
  expect(admitted.join(" ")).toBe(allowed);
});

test("a member engages the kill switch, and only an owner releases it", async () => {
  const house = await servedHouse();
  const member = house.as("member");
  expect(await member.call("PUT", "/v1/kill-switch", { engaged: true })).toMatchObject({ engaged: true });
  expect(await member.status("PUT", "/v1/kill-switch", { engaged: false })).toBe(403);
  await house.owner.call("PUT", "/v1/kill-switch", { engaged: false });
  expect(await member.get("/v1/kill-switch")).toEqual({ engaged: false });
});

test("activity and the audit log are filtered, and paged with no gap or repeat", async () => {
  const house = await servedHouse();
  const ids = [];
  for (const value of [18, 19, 20, 21, 22]) ids.unshift((await house.owner.act(setpoint(value))).id);
  await house.owner.act(lamp(true, { id: "42" }));

  const pages: string[][] = [];
  for (let query = ""; pages.length === 0 || query; ) {
    const { activity, next } = await house.owner.get(`/v1/activity?device=living_room&limit=2${query}`);
    pages.push(activity.map((action: Json) => action.id));
    query = next ? `&before=${next}` : "";
  }
  expect(pages).toEqual([ids.slice(0, 2), ids.slice(2, 4), ids.slice(4)]);
  expect((await house.owner.get("/v1/activity?outcome=denied&reads=true")).activity).toEqual([]);
  expect((await house.owner.get("/v1/activity?to=2001-01-01T00:00:00Z")).activity).toEqual([]);
  expect((await house.owner.get("/v1/audit?action_id=42&kind=result")).rows).toMatchObject([
    { device: "lamp" },
  ]);
});

test("changes at a device are paged among the requests, and a program is not told of them", async () => {
  const house = await servedHouse();
  for (const value of [18, 20, 22]) {
    await house.owner.act(setpoint(value));
    await house.inner.advance("1h");
    house.inner.device("living_room").report({ setpoint: value + 1 });
  }
  const values: number[] = [];
  for (let query = ""; values.length === 0 || query; ) {
    const { activity, outside, next } = await house.owner.get(`/v1/activity?outside=true&limit=4${query}`);
    const page = [...activity, ...outside].sort((a, b) => b.sequence - a.sequence);
    values.push(...page.map((entry) => entry.to ?? entry.params.setpoint));
    query = next ? `&before=${next}` : "";
  }
  expect(values).toEqual([23, 22, 21, 20, 19, 18]);
  expect((await house.as("agent").get("/v1/activity?outside=true")).outside).toEqual([]);
});

test("one call takes back a whole rule run", async () => {
  const house = await servedHouse();
  const rule = house.core.bind({ kind: "rule", name: "evening" });
  for (const request of [lamp(true), setpoint(22)]) await rule.submit(request, { group: "run" });
  const { results } = await house.owner.post("/v1/groups/run/undo");
  expect(results).toMatchObject([{ outcome: "executed" }, { outcome: "executed" }]);
  expect(house.received("lamp")).toEqual([{ on: true }, { on: false }]);
});

test("holds, leases, rehearsals and an agent's lost standing are listed and ended", async () => {
  const { dry_run: _, ...rehearsing } = plugPolicy;
  const house = await servedHouse({
    actions: { "thermostat.set": { ...thermostatPolicy, hold: "1h" }, "plug.set": rehearsing },
  });
  const { owner } = house;
  await owner.act(setpoint(21));
  expect((await owner.get("/v1/holds")).holds).toMatchObject([{ device: "living_room", by: "owner" }]);
  await owner.call("DELETE", "/v1/holds/living_room?property=setpoint");
  expect((await owner.get("/v1/holds")).holds).toEqual([]);

  await owner.act(lamp(true, { for: "30m" }));
  expect((await owner.get("/v1/leases")).leases).toMatchObject([{ device: "lamp", returns_to: false }]);
  await owner.call("DELETE", "/v1/leases/lamp");
  await expect.poll(() => house.received("lamp")).toEqual([{ on: true }, { on: false }]);

  expect((await owner.get("/v1/rehearsals")).rehearsals).toMatchObject([{ action: "plug.set" }]);
  await owner.call("DELETE", "/v1/rehearsals/plug.set");
  expect((await owner.get("/v1/rehearsals")).rehearsals).toEqual([]);

  const agent = house.as("agent");
  for (const value of [40, 41, 42]) await agent.act(setpoint(value));
  const [standing] = (await owner.get("/v1/standings")).standings;
  expect(standing.autonomous).toBe(false);
  await owner.post(`/v1/standings/${encodeURIComponent(standing.id)}/restore`);
  expect(await agent.act(setpoint(20))).toMatchObject({ outcome: "executed" });
});

test("a time in a query may have its offset as it is typed", async () => {
  const { owner } = await servedHouse();
  const { from } = await owner.get("/v1/devices/living_room/history?from=2020-01-14T21:45:00+01:00");
  expect(from).toBe("2020-01-14T20:45:00.000Z");
});

test("history gives the values that stood at the start, and each change since", async () => {
  const house = await servedHouse();
  await house.clock.advance(60_000);
  const from = new Date(house.clock.now()).toISOString();
  await house.clock.advance(60_000);
  await house.owner.act(setpoint(21));
  const history = await house.owner.get(`/v1/devices/living_room/history?property=setpoint&from=${from}`);
  expect(calls["device.history"].output.parse(history)).toMatchObject({ samples: [{ value: 21 }] });
  expect(history.initial).toEqual({ setpoint: 19 });
  expect(await house.owner.status("GET", "/v1/devices/attic/history")).toBe(404);
});

test("the snapshot says what each control may be set to under the caller's own policy", async () => {
  const house = await servedHouse({
    actions: {
      "thermostat.set": {
        ...thermostatPolicy,
        sources: { person: { params: { setpoint: { min: 0, max: 26 } } } },
      },
    },
  });
  const seen = snapshot.parse(await house.owner.get("/v1/snapshot"));
  expect(seen.me).toEqual({ name: "owner", role: "owner", factors: { totp: false, passkeys: 0 } });
  expect(seen.controls.living_room?.params).toMatchObject({
    setpoint: { min: 5, max: 26, step: 0.5 },
    mode: { values: ["heat", "auto"] },
  });
  const forAgent = await house.as("agent").get("/v1/snapshot");
  expect(forAgent.controls.living_room.params.setpoint).toMatchObject({ min: 17, max: 23 });
  expect((await house.as("viewer").get("/v1/snapshot")).controls).toEqual({});
});

test("the OpenAPI document splits each input into path, query and body", async () => {
  const { paths } = await (await servedHouse()).stranger.get("/openapi.json");
  const undo = paths["/v1/actions/{id}/undo"].post;
  expect(undo.parameters).toMatchObject([{ name: "id", in: "path", required: true }]);
  expect(Object.keys(undo.requestBody.content["application/json"].schema.properties)).toEqual(["force"]);
  expect(paths["/v1/audit"].get.parameters).toContainEqual(
    expect.objectContaining({ name: "limit", in: "query" }),
  );
  expect(Object.keys(paths["/v1/kill-switch"])).toEqual(["get", "put"]);
  expect(paths["/pair"].post.security).toEqual([]);
});

test("on a full disk /healthz says so, and the kill switch still answers", async () => {
  const house = await servedHouse();
  expect(await house.stranger.status("GET", "/healthz")).toBe(200);
  house.inner.failWrites();
  expect(await house.owner.act(lamp(true))).toMatchObject({ outcome: "failed" });
  await expect(house.stranger.get("/healthz")).rejects.toThrow(`503 ${house.core.fault()}`);
  expect(await house.owner.call("PUT", "/v1/kill-switch", { engaged: true })).toMatchObject({
    engaged: true,
  });
});

test.each([
  [200, { host: "192.168.1.9:8470", origin: "http://192.168.1.9:8470" }],
  [200, { host: "[::1]:8470" }],
  [200, { host: "pi.local" }],
  [200, { host: "pi.fritz.box." }],
  [200, { host: "home.example.org", origin: "https://home.example.org" }],
  [200, { origin: "https://home.example.org" }],
  [403, { host: "rebound.example.com", origin: "http://rebound.example.com" }],
  [403, { host: "localhost.example.com" }],
  [403, { origin: "https://elsewhere.example.com" }],
  [403, { origin: "http://127.0.0.1:1" }],
  [403, { origin: "null" }],
])("the answer is %i with the headers %o", async (status, headers) => {
  const http = { public_url: "https://home.example.org", allowed_hosts: ["Pi.Fritz.Box"] };
  const house = await servedHouse({ config: { http } });
  const authorization = `Bearer ${house.owner.token}`;
  const { outgoing, answer } = bareRequest(house.url(), {
    path: "/v1/devices",
    headers: { ...headers, authorization },
  });
  outgoing.end();
  expect((await answer).status).toBe(status);
});

test("a part's command learns that its caller hung up, and its own error stays in the log", async () => {
  const signals: AbortSignal[] = [];
  const wait = defineCommand({
    name: "test.wait",
    summary: "",
    route: { method: "POST", path: "/v1/wait" },
    roles: ["owner"],
    input: z.object({ crash: z.boolean().optional() }),
    output: z.unknown(),
    run({ crash }, _caller, gone) {
      if (crash) throw new Error("inner workings");
      signals.push(gone);
      return once(gone, "abort");
    },
  });
  const house = await servedHouse({ services: [{ commands: [wait] }] });
  await expect(house.owner.post("/v1/wait", { crash: true })).rejects.toThrow(/^500 (?!.*inner)/);

  const hangUp = new AbortController();
  const headers = { authorization: `Bearer ${house.owner.token}` };
  fetch(`${house.url()}/v1/wait`, { method: "POST", headers, signal: hangUp.signal }).catch(() => {});
  await expect.poll(() => signals).toHaveLength(1);
  hangUp.abort();
  await expect.poll(() => signals[0]?.aborted).toBe(true);
});

test("an endpoint gets the checked caller, and its stream is cut when the token is revoked", async () => {
  const endpoint: Endpoint = {
    path: "/v1/stream",
    roles: ["gateway"],
    tokenHeader: "X-Api-Key",
    async handle(request, caller) {
      const said = await request.text();
      if (!said) throw new CallError("invalid", "Say something.");
      const start = (stream: ReadableStreamDefaultController) =>
        stream.enqueue(Buffer.from(`${caller.name}: ${said}`));
      return new Response(new ReadableStream({ start }), {
        headers: { "content-type": "text/event-stream" },
      });
    },
  };
  const house = await servedHouse({ services: [{ endpoints: [endpoint] }] });
  const key = { "x-api-key": house.as("gateway").token };
  expect(await house.owner.status("POST", "/v1/stream", "hello")).toBe(403);
  expect(await house.stranger.status("POST", "/v1/stream", "", key)).toBe(400);
  expect(await house.stranger.status("GET", "/v1/actions/x", undefined, key)).toBe(401);

  const reader = (await house.stranger.send("POST", "/v1/stream", "hello", key)).body?.getReader();
  expect(Buffer.from((await reader?.read())?.value ?? []).toString()).toBe("gateway: hello");
  house.access.tokens.revoke("gateway");
  await house.clock.advance(1000);
  await expect(reader?.read()).rejects.toThrow();
});

test("a plan is listed, and only a person who saw its steps approves or rejects it", async () => {
  const house = await servedHouse({ actions: { "plug.set": { ...plugPolicy, tier: 3 } } });
  async function propose(group: string, on: boolean) {
    for (const device of ["lamp", "heater"])
      await house.inner.agent().submit({ action: "plug.set", device, params: { on } }, { group });
    const { plans } = await house.owner.get("/v1/approvals");
    return { path: `/v1/approval-plans/${group}`, steps: plans[0].steps as Json[] };
  }
  const outcomes = ({ results }: Json) => results.map(({ outcome }: Json) => outcome);
  const { path, steps } = await propose("first", true);
  const [agent, member] = [house.as("agent"), house.as("member")];
  const refusals = [
    await agent.send("POST", `${path}/approve`, { steps }),
    await agent.send("POST", `${path}/reject`),
    await house.as("viewer").send("POST", `${path}/approve`, { steps }),
    await member.send("POST", `${path}/approve`, {}),
    await member.send("POST", `${path}/approve`, { steps: [steps[0], { ...steps[1], revision: 2 }] }),
    await member.send("POST", "/v1/approval-plans/none/approve", { steps }),
  ];
  expect(refusals.map(({ status }) => status)).toEqual([403, 403, 403, 400, 409, 404]);
  expect(house.received("lamp")).toEqual([]);
  expect(outcomes(await member.call("POST", `${path}/approve`, { steps }))).toEqual(["executed", "executed"]);

  const second = await propose("second", false);
  expect(outcomes(await member.call("POST", `${second.path}/reject`))).toEqual(["denied", "denied"]);
  expect(house.received("lamp")).toEqual([{ on: true }]);
});
