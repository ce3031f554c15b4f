import { expect, test } from "vitest";
import { patientFetch } from "../../src/agent/providers/transport.js";
import { type Clock, systemClock } from "../../src/model/clock.js";
import { type RawAnswer, rawEndpoint, sendJson, serve } from "./scripted-model.js";

const NOW_MS = Date.parse("2031-01-14T12:00:00Z");
const OK: RawAnswer = { body: {} };
const busy = (headers = {}, body = {}, status = 429): RawAnswer => ({ status, headers, body });

async function fetched(answers: RawAnswer[], stop?: AbortController) {
  const waitsMs: number[] = [];
  const clock: Clock = {
    now: () => NOW_MS,
    monotonic: () => 0,
    after(delayMs, callback) {
      waitsMs.push(delayMs);
      queueMicrotask(stop ? () => stop.abort(new Error("Stopped")) : callback);
      return () => {};
    },
  };
  const { config, requests } = await rawEndpoint(...answers);
  const outcome = await patientFetch(clock)(config.base_url, {
    method: "POST",
    body: "{}",
    signal: stop?.signal,
  }).then(
    ({ status }) => status,
    (error: Error) => error.message,
  );
  return [outcome, requests.length, waitsMs];
}

test("a busy endpoint is left alone for as long as it asks, in any of the ways that it says so", async () => {
  const answers = [
    busy({ "retry-after": "7" }),
    busy({ "retry-after": "Tue, 14 Jan 2031 12:00:20 GMT" }, {}, 503),
    busy({ "retry-after": "1", "retry-after-ms": "250" }),
    busy({}, { error: { details: [{ retryDelay: "3.5s" }] } }),
  ];
  expect(await fetched([...answers, OK])).toEqual([200, 5, [7000, 20_000, 250, 3500]]);
});

test.each<[string, RawAnswer, unknown[]]>([
  ["one that stays busy is given up on", busy({}, {}, 529), [529, 6, [1000, 2000, 4000, 8000, 16_000]]],
  [
    "a long wait is told, not sat out",
    busy({ "retry-after": "3600" }),
    [expect.stringContaining("1 hour"), 1, []],
  ],
  ["an empty account is not waited for", busy({}, { error: { code: "insufficient_quota" } }), [429, 1, []]],
  ["a server's error gets one more try", busy({}, {}, 500), [500, 2, []]],
  ["a refusal gets none", busy({}, {}, 400), [400, 1, []]],
  ["a redirect is not followed", busy({ location: "/elsewhere" }, {}, 307), [307, 1, []]],
])("%s", async (_name, answer, expected) => {
  expect(await fetched([answer])).toEqual(expected);
});

test("a stop ends the wait, and nothing more is sent", async () => {
  expect(await fetched([busy(), OK], new AbortController())).toEqual(["Stopped", 1, [1000]]);
});

test("a connection that is dropped gets one more try", async () => {
  let tries = 0;
  const url = await serve((request, response) =>
    ++tries === 1 ? request.socket.destroy() : sendJson(response, {}),
  );
  expect([(await patientFetch(systemClock)(url, { method: "POST" })).status, tries]).toEqual([200, 2]);
});
