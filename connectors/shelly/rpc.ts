import { createHash, randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { WebSocket } from "ws";
import { z } from "zod";
import { parseJson } from "../../src/model/json.js";
import { dig, MAX_PAYLOAD_BYTES, numberOf, parseRecord, plainText } from "../payload.js";

const UNAUTHORIZED = 401;

export type Reply = { result: unknown } | { errorCode: number };

const challenge = z.object({
  realm: z.string(),
  nonce: z.union([z.string(), z.number()]),
  nc: z.coerce.number().default(1),
});

function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

export function explainCode(errorCode: number): string {
  return errorCode === UNAUTHORIZED
    ? "it wants a password, or another one"
    : `it answered with error ${errorCode}`;
}

/** The WebSocket to one Gen2+ Shelly, shared by its outputs: it takes only a few connections. */
export class Rpc extends EventEmitter<{ status: [changed: unknown]; closed: []; unreadable: [] }> {
  private socket: WebSocket | undefined;
  private readonly waiting = new Map<unknown, (frame: unknown) => void>();
  private readonly source = `hearthgate-${randomBytes(6).toString("hex")}`;
  private challenge: z.infer<typeof challenge> | undefined;
  private lastId = 0;

  constructor(
    private readonly host: string,
    private readonly password: string | undefined,
    stopped: AbortSignal,
  ) {
    super();
    this.setMaxListeners(0);
    stopped.addEventListener("abort", () => this.drop());
  }

  get isOpen(): boolean {
    return this.socket?.readyState === WebSocket.OPEN;
  }

  async open(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    this.socket ??= this.connect();
    if (!this.isOpen) await once(this.socket, "open", { signal });
  }

  drop(): void {
    this.socket?.terminate();
  }

  /** Throws if no answer comes. A call that was turned away for want of a login did nothing, and is made again. */
  async call(method: string, params: object, signal: AbortSignal): Promise<Reply> {
    let frame = await this.exchange(method, params, signal);
    if (dig(frame, "error", "code") === UNAUTHORIZED && this.password) {
      this.challenge = challenge.safeParse(parseJson(plainText(dig(frame, "error", "message")))).data;
      frame = await this.exchange(method, params, signal);
    }
    const errorCode = dig(frame, "error", "code");
    return errorCode === undefined
      ? { result: dig(frame, "result") }
      : { errorCode: numberOf(errorCode) ?? 0 };
  }

  private connect(): WebSocket {
    // One frame a turn, so that an answer is reported before a newer push in the same packet.
    const socket = new WebSocket(`ws://${this.host}/rpc`, {
      maxPayload: MAX_PAYLOAD_BYTES,
      perMessageDeflate: false,
      allowSynchronousEvents: false,
    });
    socket.on("message", (data) => this.hear(String(data)));
    // An error is followed by `close`, and whoever waits on the socket hears of it there.
    socket.on("error", () => {});
    socket.on("close", () => {
      this.socket = undefined;
      this.challenge = undefined;
      for (const settle of this.waiting.values()) settle(undefined);
      this.emit("closed");
    });
    return socket;
  }

  private hear(text: string): void {
    const frame = parseRecord(text);
    if (!frame) this.emit("unreadable");
    else if (frame.method === "NotifyStatus" || frame.method === "NotifyFullStatus")
      this.emit("status", frame.params);
    else this.waiting.get(frame.id)?.(frame);
  }

  private async exchange(method: string, params: object, signal: AbortSignal): Promise<unknown> {
    const id = ++this.lastId;
    const frame = await new Promise((resolve) => {
      if (!this.isOpen || signal.aborted) return resolve(undefined);
      this.waiting.set(id, resolve);
      signal.addEventListener("abort", () => resolve(undefined), { once: true });
      this.socket?.send(JSON.stringify({ id, src: this.source, method, params, auth: this.proof() }));
    });
    this.waiting.delete(id);
    if (!frame) throw new Error(signal.aborted ? "it did not answer in time" : "the connection closed");
    return frame;
  }

  /** RFC 7616 digest, as Shelly carries it in a frame. */
  private proof(): object | undefined {
    if (!this.challenge) return undefined;
    const { realm, nonce } = this.challenge;
    const nc = this.challenge.nc++;
    const cnonce = randomBytes(16).toString("hex");
    const [login, request] = [sha256(`admin:${realm}:${this.password}`), sha256("dummy_method:dummy_uri")];
    const response = sha256([login, nonce, nc, cnonce, "auth", request].join(":"));
    return { realm, username: "admin", nonce, nc, cnonce, response, algorithm: "SHA-256" };
  }
}
