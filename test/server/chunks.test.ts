import { once } from "node:events";
import { Agent, createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { discardBody, freeChunk } from "../../src/server/chunks.js";
import { readBody } from "../../src/server/input.js";

const BODY = "0123456789".repeat(25_000);

/** Posts `BODY` twice on one connection. Gives the answers, and each piece that the server was handed. */
async function postTwice(answer) {
  const pieces = [];
  const server = createServer(async (incoming, outgoing) => {
    const push = incoming.push.bind(incoming);
    incoming.push = (piece) => {
      if (piece) pieces.push(piece);
      return push(piece);
    };
    const ended = once(incoming, "end");
    outgoing.write(await answer(incoming));
    await ended;
    outgoing.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  const options = { host: "127.0.0.1", port, method: "POST", agent: new Agent({ keepAlive: true }) };
  const post = async () => text((await once(request(options).end(BODY), "response"))[0]);
  return { answers: [await post(), await post()], pieces };
}

test("a body that is read arrives whole, and its pieces are freed", async () => {
  const { answers, pieces } = await postTwice(async (incoming) => String(await readBody(incoming, 1e6)));
  expect(answers).toEqual([BODY, BODY]);
  expect(new Set(pieces.map(({ buffer }) => buffer.byteLength))).toEqual(new Set([0]));
});

test("a body that is refused is freed as it comes, and its sender hears why", async () => {
  const { answers, pieces } = await postTwice((incoming) => {
    discardBody(incoming);
    return "too many";
  });
  expect(answers).toEqual(["too many", "too many"]);
  expect(new Set(pieces.map(({ buffer }) => buffer.byteLength))).toEqual(new Set([0]));
});

test("a piece that shares its memory is left alone", () => {
  const whole = Buffer.alloc(100_000, "a");
  freeChunk(whole.subarray(10));
  expect(String(whole)).toBe("a".repeat(100_000));
});
