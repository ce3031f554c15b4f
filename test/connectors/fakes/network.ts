import { once } from "node:events";
import { createServer as createHttpServer, type IncomingMessage } from "node:http";
import { createServer, type Server, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { Aedes } from "aedes";
import { onTestFinished } from "vitest";
import { topicMatches } from "../../../connectors/mqtt/topics.js";
import { SECRET } from "../conformance.js";

/** A loopback port that can be closed and opened again. It is below those that the kernel hands out meanwhile. */
export async function listen(server: Server) {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  let port: number;
  const restore = async () => {
    await once(server.listen(port, "127.0.0.1"), "listening");
  };
  const drop = async () => {
    const closed = new Promise((resolve) => server.close(resolve));
    for (const socket of sockets) socket.destroy();
    await closed;
  };
  do port = 11_000 + Math.floor(Math.random() * 21_000);
  while (await restore().catch(() => true));
  onTestFinished(drop);
  return { port, host: `127.0.0.1:${port}`, drop, restore };
}

/** A real broker behind a password. The fakes stand inside it, and so are never late to reconnect. */
export async function fakeBroker() {
  const aedes = await Aedes.createBroker({
    authenticate: (_client, _username, password, done) => done(null, String(password) === SECRET),
  });
  onTestFinished(() => new Promise<void>((resolve) => aedes.close(resolve)));
  const { host, drop, restore } = await listen(createServer({ noDelay: true }, aedes.handle));
  const heard: { topic: string; text: string; qos: number; retain: boolean }[] = [];
  aedes.on("publish", ({ topic, payload, qos, retain }, client) => {
    if (client) heard.push({ topic, text: String(payload), qos, retain });
  });
  const subscribed = new Set<string>();
  aedes.on("subscribe", (filters) => {
    for (const { topic } of filters) subscribed.add(topic);
  });
  // They take turns: aedes drops a retained message that a plain one has overtaken.
  let published: Promise<unknown> = Promise.resolve();
  return {
    config: { url: `mqtt://${host}`, username: "hearthgate", password: SECRET },
    /** All that the daemon has published. */
    heard,
    /** Every filter that a client has subscribed to. */
    subscribed,
    drop,
    restore,
    publish(topic: string, payload: unknown, retain = false) {
      const body = typeof payload === "string" ? payload : JSON.stringify(payload);
      const packet = {
        cmd: "publish",
        topic,
        payload: Buffer.from(body),
        qos: 0,
        dup: false,
        retain,
      } as const;
      published = published.then(() => new Promise((resolve) => aedes.publish(packet, resolve)));
    },
    on(filter: string, handle: (payload: string, topic: string) => void) {
      aedes.on("publish", ({ topic, payload }, client) => {
        if (client && topicMatches(filter, topic)) setImmediate(handle, String(payload), topic);
      });
    },
  };
}

export interface Asked {
  method: string;
  url: URL;
  headers: IncomingMessage["headers"];
  body: string;
}

/** `answer` gives a status and a body, or nothing to leave the request hanging. */
export async function fakeServer(answer: (asked: Asked) => [number, unknown] | undefined) {
  const server = createHttpServer(async (request, response) => {
    const { method = "GET", headers } = request;
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const [status, reply] =
      answer({ method, url: new URL(request.url ?? "", "http://fake"), headers, body }) ?? [];
    if (status) response.writeHead(status).end(typeof reply === "string" ? reply : JSON.stringify(reply));
  });
  return { server, ...(await listen(server)) };
}

/** The part of a `Peer` that every fake has. */
export function conduct() {
  return {
    commands: [] as unknown[],
    behaviour: "obey" as "obey" | "refuse" | "hang",
    rubbish: undefined as string | undefined,
    babble(rubbish: string | undefined) {
      this.rubbish = rubbish;
    },
  };
}
