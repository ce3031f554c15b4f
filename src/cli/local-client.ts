import { once } from "node:events";
import { join } from "node:path";
import { WebSocket } from "ws";
import type { Calls, Method, Problem } from "../model/api.js";
import { SECOND_MS } from "../model/duration.js";
import { CallError, type CallFault, messageOf } from "../model/errors.js";
import { readShellAccess } from "../server/shell-access.js";

const HANDSHAKE_MS = 10 * SECOND_MS;

interface Message {
  id?: number;
  result?: unknown;
  error?: { message: string; data: Problem };
  method?: string;
  params?: unknown;
}

/** The daemon is not running, is stuck, or hung up. */
export class NoAnswerError extends CallError {
  constructor(message: string) {
    super("unavailable", message);
  }
}

/** A socket to the daemon. A call that gets no verdict throws a `CallError`. */
export class DaemonClient {
  private readonly waiting = new Map<number, (answer: Message) => void>();
  private readonly listeners = new Map<string, (params: never) => void>();
  private lastId = 0;

  constructor(private readonly socket: WebSocket) {
    socket.on("message", (bytes) => {
      const message = JSON.parse(String(bytes)) as Message;
      if (message.method) this.listeners.get(message.method)?.(message.params as never);
      else this.waiting.get(message.id ?? 0)?.(message);
    });
    // A `close` follows every error.
    socket.on("error", () => {});
    socket.on("close", () => {
      for (const settle of this.waiting.values()) settle({});
    });
  }

  /** The server's own calls are typed. For another service's, name the result: `call<Turn>("agent.say", …)`. */
  call<Name extends Method>(
    method: Name,
    params: Calls[Name]["params"],
    timeoutMs?: number,
  ): Promise<Calls[Name]["result"]>;
  call<Result = unknown>(method: string, params: object): Promise<Result>;
  async call(method: string, params: object, timeoutMs?: number): Promise<unknown> {
    const id = ++this.lastId;
    const timer = timeoutMs && setTimeout(() => this.socket.terminate(), timeoutMs);
    const answer = await new Promise<Message>((settle) => {
      this.waiting.set(id, settle);
      this.socket.send(
        JSON.stringify({ jsonrpc: "2.0", id, method, params }),
        (error) => error && settle({}),
      );
    });
    clearTimeout(timer);
    this.waiting.delete(id);
    if (answer.error) throw new CallError(answer.error.data.fault as CallFault, answer.error.message);
    if (answer.id === undefined) throw new NoAnswerError("The daemon did not answer.");
    return answer.result;
  }

  on<Params>(method: string, listener: (params: Params) => void): void {
    this.listeners.set(method, listener);
  }
}

function notRunning(home: string): NoAnswerError {
  return new NoAnswerError(`No daemon is running for ${home}. Start it with "hearthgate run".`);
}

async function connect(home: string): Promise<{ socket: WebSocket; token: string }> {
  try {
    const { port, token } = readShellAccess(join(home, "data"));
    const socket = new WebSocket(`ws://127.0.0.1:${port}/v1/ws`, { handshakeTimeout: HANDSHAKE_MS });
    await once(socket, "open");
    return { socket, token };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EACCES") throw new CallError("forbidden", "Run this as the user that the daemon runs as.");
    if (code === "ENOENT" || code === "ECONNREFUSED") throw notRunning(home);
    throw new NoAnswerError(`The daemon does not answer: ${messageOf(error)}`);
  }
}

/** Calls the home's running daemon as the owner `shell`, with no token to paste. */
export async function withDaemon<Outcome>(
  home: string,
  use: (daemon: DaemonClient) => Promise<Outcome>,
): Promise<Outcome> {
  const { socket, token } = await connect(home);
  try {
    const daemon = new DaemonClient(socket);
    await daemon.call("auth", { token }, HANDSHAKE_MS).catch((error: unknown) => {
      // After a crash, another home's daemon may have come to the same port.
      throw error instanceof CallError && error.fault === "unauthorized" ? notRunning(home) : error;
    });
    return await use(daemon);
  } finally {
    socket.terminate();
  }
}
