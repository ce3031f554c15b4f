import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";

// biome-ignore lint/suspicious/noExplicitAny: tests read whatever JSON came over the wire.
export type Json = any;

export function httpClient(url: () => string, token?: string) {
  const send = (method: string, path: string, body?: unknown, headers = {}) =>
    fetch(url() + path, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
    });
  const call = async (method: string, path: string, body?: unknown): Promise<Json> => {
    const response = await send(method, path, body);
    if (!response.ok) throw new Error(`${response.status} ${(await response.json()).detail}`);
    return response.json();
  };
  return {
    token: token ?? "",
    send,
    call,
    status: async (method: string, path: string, body?: unknown, headers = {}) => {
      const response = await send(method, path, body, headers);
      await response.arrayBuffer();
      return response.status;
    },
    get: (path: string) => call("GET", path),
    post: (path: string, body: unknown = {}) => call("POST", path, body),
    act: (action: object) => call("POST", "/v1/actions", action),
  };
}
export type HttpClient = ReturnType<typeof httpClient>;

/** For what `fetch` will not send: a Host header of our own, a path as typed, a body in pieces. */
export function bareRequest(url: string, options: { path: string; method?: string; headers?: object }) {
  const outgoing = request(url, { ...(options as object), agent: false });
  const answer = once(outgoing, "response").then(async ([incoming]) => ({
    status: incoming.statusCode,
    body: (await json(incoming).catch(() => undefined)) as Json,
  }));
  return { outgoing, answer };
}

export async function openSocket(url: string, token?: string, options = {}) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/v1/ws`, options);
  const messages: Json[] = [];
  const waiting = new Map<unknown, (answer: Json) => void>();
  socket.on("message", (data) => {
    const message = JSON.parse(String(data));
    messages.push(message);
    waiting.get(message.id)?.(message);
  });
  const closed = new Promise<number>((resolve) => socket.on("close", resolve));
  await once(socket, "open");
  socket.on("error", () => {});
  onTestFinished(() => socket.terminate());

  let lastId = 0;
  const call = async (method: string, params: unknown = {}, more = {}): Promise<Json> => {
    const id = `call ${++lastId}`;
    socket.send(JSON.stringify({ jsonrpc: "2.0", id, method, params, ...more }));
    const answered = new Promise<Json>((resolve) => waiting.set(id, resolve));
    const answer = await Promise.race([answered, closed.then(() => ({ error: { message: "closed" } }))]);
    if (answer.error) throw Object.assign(new Error(), answer.error);
    return answer.result;
  };
  const heard = (method: string) =>
    messages.filter((message) => message.method === method).map((message) => message.params);
  if (token) await call("auth", { token });
  return {
    socket,
    messages,
    closed,
    call,
    heard,
    hears: (method: string, params: object) =>
      expect.poll(() => heard(method)).toContainEqual(expect.objectContaining(params)),
    /** Resolves once all that was sent before, either way, has arrived. */
    flush: () => call("no.such.method").catch(() => {}),
  };
}
