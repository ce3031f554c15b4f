import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";

/** Stands in for a webhook, an ntfy server or a push service. */
export async function receiver(status: number | "silent" = 200) {
  const requests: { method?: string; path?: string; headers: IncomingHttpHeaders; body: Buffer }[] = [];
  const server = createServer(async (request, response) => {
    const { status } = peer;
    requests.push({
      method: request.method,
      path: request.url,
      headers: request.headers,
      body: await buffer(request),
    });
    if (status !== "silent") response.writeHead(status, { location: "/elsewhere" }).end(peer.answer);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const peer = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    status,
    answer: "",
    requests,
    bodies: () => requests.map(({ body }) => JSON.parse(String(body))),
    messages: () => peer.bodies().map(({ message }) => message),
    gets: (count: number) => expect.poll(() => requests.length).toBe(count),
  };
  return peer;
}
