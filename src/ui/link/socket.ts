import type { Method, ParamsOf, Problem, ResultOf } from "../../model/api.js";

/** The socket closed after the call had left, so it may or may not have been carried out. */
export class InterruptedError extends Error {
  constructor() {
    super(
      "The connection dropped before your home answered. Nothing is sent again: Activity shows what happened.",
    );
  }
}

export interface SocketListener {
  opened(): void;
  heard(method: string, params: unknown): void;
  closed(code?: number): void;
}

type Message =
  | { method: string; params: unknown }
  | { id: number; result?: unknown; error?: { message: string; data?: Problem } };

/** JSON-RPC over one WebSocket. It keeps no queue, and its calls end with it. */
export class Socket {
  private readonly webSocket: WebSocket;
  private readonly waiting = new Map<number, { resolve(result: never): void; reject(error: Error): void }>();
  private readonly listening = new AbortController();
  private lastId = 0;

  constructor(private readonly listener: SocketListener) {
    const { signal } = this.listening;
    this.webSocket = new WebSocket(new URL("v1/ws", location.href).href.replace(/^http/, "ws"));
    this.webSocket.addEventListener("open", () => listener.opened(), { signal });
    this.webSocket.addEventListener("message", ({ data }) => this.receive(JSON.parse(data)), { signal });
    this.webSocket.addEventListener("close", ({ code }) => this.close(code), { signal });
  }

  /** The daemon runs nothing that reaches it after `deadline`. */
  call<Name extends Method>(
    method: Name,
    params: ParamsOf<Name>,
    deadline?: string,
  ): Promise<ResultOf<Name>> {
    return new Promise((resolve, reject) => {
      if (this.listening.signal.aborted) throw new InterruptedError();
      const id = ++this.lastId;
      this.webSocket.send(JSON.stringify({ jsonrpc: "2.0", id, method, params, deadline }));
      this.waiting.set(id, { resolve, reject });
    });
  }

  /** Takes effect at once: on a dead network, the browser's own `close` event can be minutes away. */
  close(code?: number): void {
    if (this.listening.signal.aborted) return;
    this.listening.abort();
    this.webSocket.close();
    for (const { reject } of this.waiting.values()) reject(new InterruptedError());
    this.listener.closed(code);
  }

  private receive(message: Message): void {
    if ("method" in message) {
      this.listener.heard(message.method, message.params);
      return;
    }
    const { id, result, error } = message;
    if (error) this.waiting.get(id)?.reject(new Error(error.data?.detail ?? error.message));
    else this.waiting.get(id)?.resolve(result as never);
    this.waiting.delete(id);
  }
}
