import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { result } from "../../src/model/action.js";
import { calls, type Method } from "../../src/model/api.js";
import { bareRequest, type Json } from "./clients.js";
import { servedHouse } from "./served-house.js";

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

function inputsFor(method: Method) {
  const { shape } = calls[method].input;
  const requiredKeys = Object.keys(shape).filter((key) => !(shape as Json)[key].safeParse(undefined).success);
  const fields = Object.fromEntries(
    Object.keys(shape).map((key) => [key, fc.option(plausible, { nil: undefined, freq: 2 })]),
  );
  const required = Object.fromEntries(requiredKeys.map((key) => [key, plausible]));
  return fc.oneof(fc.record(required), fc.record({ ...fields, ...required }), fc.jsonValue({ maxDepth: 3 }));
}

test("whatever a call's input is, it gets an answer that fits its schema, or a refusal", async () => {
  const house = await servedHouse({ config });
  const phone = await house.socket(house.owner);
  const methods = Object.keys(calls) as Method[];
  const anyCall = fc
    .constantFrom(...methods)
    .chain((method) => fc.tuple(fc.constant(method), inputsFor(method)));
  const answersSoundly = async ([method, params]: [Method, unknown]) => {
    await phone.call(method, params).then(
      (answer) => calls[method].output.parse(answer),
      (error) => expect(error.data.status, error.message).toBeLessThan(500),
    );
  };
  await fc.assert(fc.asyncProperty(anyCall, answersSoundly), { numRuns: 1000 });
});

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
  await fc.assert(fc.asyncProperty(request, fc.uint8Array(), isRefused), { numRuns: 300 });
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
