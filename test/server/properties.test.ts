import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { result } from "../../src/model/action.js";
import { calls } from "../../src/model/api.js";
import type { Command } from "../../src/model/command.js";
import { isRecord } from "../../src/model/json.js";
import type { Role } from "../../src/model/source.js";
import { wireAgent } from "../../src/wiring/agent.js";
import { wireGateways } from "../../src/wiring/gateways.js";
import { wirePlanner } from "../../src/wiring/planner.js";
import { wireRules } from "../../src/wiring/rules.js";
import { bareRequest, type HttpClient, type Json } from "./clients.js";
import { lamp, servedHouse } from "./served-house.js";

/** For each call. Raise it for a longer search. */
const RUNS = Number(process.env.HEARTHGATE_RUNS ?? 20);
const config = { http: { calls_per_second: 100_000 } };

/** Mostly values that mean something here, so that inputs get past the schema and into the commands. */
const plausible = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.constantFrom("lamp", "living_room", "plug.set", "member", "__proto__", "constructor"),
  },
  fc.constantFrom(
    "2027-01-14T21:45:00Z",
    "0000-01-01T00:00:00Z",
    "9999-12-31T23:59:59-23:59",
    "30m",
    "\0",
    "\ud800",
  ),
  fc.string({ unit: "binary" }),
  fc.oneof(fc.boolean(), fc.integer({ min: -1, max: 2000 }), fc.double()),
  fc.jsonValue({ maxDepth: 3 }),
);

/** Ids of things that the house below has, and a value for each kind of field. */
const MEANINGFUL = [
  ...[
    "lamp",
    "living_room",
    "plug.set",
    "on",
    "done",
    "run",
    "morning",
    "member",
    "executed",
    "failed",
    "30m",
  ],
  ...["2027-01-14T21:45:00Z", "0000-01-01T00:00:00Z", "9999-12-31T23:59:59-23:59", "__proto__", "\0"],
  ...[true, false, 1, 7, {}, { on: true }, ["done"], ["approval"]],
  { endpoint: "http://127.0.0.1:1/", keys: { p256dh: "", auth: "" } },
];

function inputsFor(schema: z.ZodType, ids: string[]) {
  const fields = Object.entries<z.ZodType>((schema as z.ZodObject).shape).map(([key, field]) => {
    const fitting = [...MEANINGFUL, ...ids, undefined].filter((value) => field.safeParse(value).success);
    const arbitrary = fitting.length > 0 ? fc.constantFrom(...fitting) : plausible;
    return [key, fc.oneof({ weight: 5, arbitrary }, plausible)] as const;
  });
  return fc.oneof(
    { weight: 8, arbitrary: fc.record(Object.fromEntries(fields)) },
    fc.jsonValue({ maxDepth: 3 }),
  );
}

/** Every service that adds to the table of calls, in a house with an action, a card and a rule. */
async function wholeHouse() {
  const house = await servedHouse({
    config,
    rules: `[{ id: morning, when: { cron: "30 6 * * *" }, then: [${JSON.stringify(lamp(true))}] }]`,
    async wire(core, files) {
      const planner = await wirePlanner(core);
      const rules = wireRules(core, files.rules, { planner, agent: () => agent });
      const agent = wireAgent(core, { rules, planner });
      return [planner, rules, agent, wireGateways(core, { agent })];
    },
  });
  await house.inner.rule().submit(lamp(true, { id: "done" }), { group: "run" });
  const { approval_id = "" } = await house.inner.agent().submit({ action: "door.unlock", params: {} });
  return { house, ids: [approval_id] };
}

/** An empty segment, or one of dots, makes the path that of another route. */
function fitsPath({ path }: NonNullable<Command["route"]>, input: unknown) {
  const keys = path.match(/(?<=:)\w+/g) ?? [];
  return !isRecord(input) || !keys.some((key) => ["", ".", ".."].includes(input[key] as string));
}

function overHttp(client: HttpClient, { method, path }: NonNullable<Command["route"]>, input: unknown) {
  const rest: Json = isRecord(input) ? { ...input } : {};
  const text = (value: unknown) =>
    Buffer.from(typeof value === "string" ? value : `${JSON.stringify(value)}`).toString();
  const filled = path.replace(/:(\w+)/g, (_, key) => {
    const segment = encodeURIComponent(text(rest[key]));
    delete rest[key];
    return segment;
  });
  if (method === "POST" || method === "PUT")
    return client.send(method, filled, JSON.stringify(isRecord(input) ? rest : input));
  const query = Object.entries(rest).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, text(value)]],
  );
  return client.send(method, `${filled}?${new URLSearchParams(query)}`);
}

test("whatever its input, every call on either face gets an answer that fits its schema, or a refusal", async () => {
  const { house, ids } = await wholeHouse();
  const phone = await house.socket(house.owner);
  const { commands } = house.table;
  expect(new Set(commands.map(({ name }) => name)).size).toBe(commands.length);
  for (const { name, route, input, output } of commands) {
    const answersSoundly = async (params: unknown, byRoute: boolean) => {
      if (route && byRoute && fitsPath(route, params)) {
        const response = await overHttp(house.owner, route, params);
        const answer = await response.json();
        if (response.ok) output.parse(answer);
        else
          expect(answer, name).toMatchObject({
            status: response.status,
            fault: expect.not.stringMatching("internal"),
          });
        return;
      }
      await phone.call(name, params).then(
        (answer) => output.parse(answer),
        (error) => expect(error.data.fault, name).not.toBe("internal"),
      );
    };
    await fc.assert(fc.asyncProperty(inputsFor(input, ids), fc.boolean(), answersSoundly), { numRuns: RUNS });
  }
  expect(house.inner.logged.filter(({ level }) => level === "error")).toEqual([]);
}, 600_000);

test("whatever is sent to a route that speaks another protocol, it causes no fault", async () => {
  const { house } = await wholeHouse();
  const message = fc.record(
    {
      jsonrpc: fc.constant("2.0"),
      id: fc.nat(),
      method: fc.constantFrom("initialize", "tools/list", "tools/call"),
      params: fc.oneof(
        plausible,
        fc.record({ name: fc.constantFrom("plug_set", "home_read"), arguments: plausible }),
      ),
    },
    { requiredKeys: ["jsonrpc", "method"] },
  );
  const guardrail = fc.record({
    input_type: fc.constantFrom("request", "response"),
    litellm_call_id: plausible,
    model: plausible,
    texts: plausible,
    tool_calls: plausible,
  });
  const body = fc.oneof(fc.uint8Array(), fc.json(), message, guardrail);
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  for (const { path, roles } of house.table.endpoints) {
    const client = house.as(roles[0] as Role, `for ${path.replace(/\W/g, "_")}`);
    const causesNoFault = async (method: string, sent: unknown) => {
      const response = await client.send(method, path, sent, headers);
      await response.body?.cancel();
      expect(response.status, path).toBeLessThan(500);
    };
    await fc.assert(fc.asyncProperty(fc.constantFrom("POST", "POST", "PUT", "DELETE"), body, causesNoFault), {
      numRuns: RUNS,
    });
  }
  expect(house.inner.logged.filter(({ level }) => level === "error")).toEqual([]);
}, 600_000);

test("whatever a socket sends before auth, it gets only errors, and nothing is done", async () => {
  const house = await servedHouse({ config });
  const stranger = await house.socket();
  const method = fc.constantFrom(...Object.keys(calls).filter((name) => name !== "auth"));
  const call = fc.record(
    { jsonrpc: fc.constant("2.0"), id: plausible, method, params: plausible, deadline: plausible },
    { requiredKeys: ["jsonrpc", "method"] },
  );
  const frames = fc.oneof(
    fc.uint8Array(),
    fc.json(),
    fc.oneof(call, fc.array(call)).map((value) => JSON.stringify(value)),
  );
  for (const frame of fc.sample(frames, 500)) stranger.socket.send(frame);
  await stranger.flush();
  expect(
    stranger.messages.flat().filter((message) => !message.error || message.error.data.status >= 500),
  ).toEqual([]);
  expect(await stranger.call("auth", { token: house.owner.token })).toMatchObject({ role: "owner" });
  expect(house.core.view.killSwitch().engaged).toBe(false);
});

test("whatever is asked of a thermostat, only values within its bounds reach it", async () => {
  const house = await servedHouse({ config });
  const params = fc.oneof(
    fc.record({ setpoint: fc.double({ min: 15, max: 25 }) }),
    fc.dictionary(fc.constantFrom("setpoint", "mode", "__proto__", "temperature"), plausible),
  );
  const getsVerdict = async (params: object) => {
    result.parse(await house.owner.act({ action: "thermostat.set", device: "living_room", params }));
  };
  await fc.assert(fc.asyncProperty(params, getsVerdict), { numRuns: 100 });
  z.array(z.strictObject({ setpoint: z.number().min(17).max(23).multipleOf(0.5) }))
    .min(1)
    .parse(house.received("living_room"));
});

test("whatever its path, headers and body, a request with no token gets no data and causes no fault", async () => {
  const house = await servedHouse({ config });
  const piece = fc.oneof(
    fc.constantFrom("v1", "actions", "devices", "mcp", "pair", "buttons", "..", "%2e%2e", "%", "%00", ""),
    fc.webSegment(),
  );
  const request = fc.record({
    method: fc.constantFrom("GET", "POST", "PUT", "DELETE", "OPTIONS"),
    path: fc.array(piece, { minLength: 2, maxLength: 4 }).map((pieces) => `/${pieces.join("/")}`),
    headers: fc.dictionary(fc.constantFrom("authorization", "origin", "host", "content-type"), fc.string()),
  });
  const isRefused = async (options: Json, body: Uint8Array) => {
    const headers = { ...options.headers, "content-length": body.length };
    const { outgoing, answer } = bareRequest(house.url(), { ...options, headers });
    outgoing.end(body);
    const { status, body: data } = await answer;
    expect(status).toBeLessThan(500);
    // Dots can lead back to the app's own page, which is no JSON.
    if (status === 200) expect(data).toBeUndefined();
  };
  await fc.assert(fc.asyncProperty(request, fc.uint8Array(), isRefused), { numRuns: 150 });
});

test("whatever the two routes with no token are sent, they refuse it", async () => {
  const house = await servedHouse({ config });
  const body = fc.oneof(
    fc.uint8Array(),
    fc.json(),
    fc.record({ code: plausible }),
    fc.record({ secret: plausible }),
  );
  const isRefused = async (path: string, sent: unknown) =>
    expect([400, 401, 413, 429]).toContain(await house.stranger.status("POST", path, sent));
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom("/pair", "/buttons"),
      body,
      async (...run) => void (await isRefused(...run)),
    ),
  );
});
