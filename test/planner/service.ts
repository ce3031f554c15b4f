import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export type Answer = { status?: number; headers?: Record<string, string>; body?: unknown };

export async function service(answer: (url: URL, request: IncomingMessage) => Answer) {
  const calls: { url: URL; authorization?: string; body: string }[] = [];
  const server = createServer(async (request, response) => {
    const url = new URL(String(request.url), "http://127.0.0.1");
    calls.push({ url, authorization: request.headers.authorization, body: await text(request) });
    const { status = 200, headers, body } = answer(url, request);
    response.writeHead(status, headers).end(JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { calls, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** A source of prices whose slots follow each other from a time on. Pushing to `slots` publishes more. */
export async function priceList(from: string, slots: [minutes: number, price: number][]) {
  const { url } = await service(() => {
    let end = Date.parse(from);
    const body = slots.map(([minutes, price]) => {
      end += minutes * 60_000;
      return { start: end - minutes * 60_000, end, price };
    });
    return { body };
  });
  return { slots, source: { source: "http", url } };
}
