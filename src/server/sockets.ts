import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import type { WebSocket, WebSocketServer } from "ws";
import type { Problem } from "../model/api.js";
import { type Cancel, every } from "../model/clock.js";
import { SECOND_MS } from "../model/duration.js";
import { CallError } from "../model/errors.js";
import type { Caller } from "../model/source.js";
import { seesAll } from "./audience.js";
import { LIMITS } from "./limits.js";
import { checkHost, checkOrigin } from "./origin.js";
import { Peer } from "./peer.js";
import { problemOf } from "./problem.js";
import type { TransportParts } from "./transport.js";

/** Sends a notification to each socket for whose caller `paramsFor` gives something. */
export type Publish = (method: string, paramsFor: (caller: Caller) => object | undefined) => void;

function refuse(socket: Duplex, problem: Problem): void {
  const body = JSON.stringify(problem);
  const head = [
    `HTTP/1.1 ${problem.status} ${problem.title}`,
    "Content-Type: application/problem+json",
    `Content-Length: ${Buffer.byteLength(body)}`,
    "Connection: close",
  ];
  socket.end(`${head.join("\r\n")}\r\n\r\n${body}`, () => socket.destroy());
}

/** The open WebSockets at `/v1/ws`. */
export class SocketTransport {
  /** Oldest first. */
  private readonly peers = new Set<Peer>();
  private server?: WebSocketServer;
  private stopChecks?: Cancel;
  private isStopped = false;

  constructor(private readonly parts: TransportParts) {}

  get count(): number {
    return this.peers.size;
  }

  async upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    try {
      checkHost(request.headers, this.parts.settings);
      checkOrigin(request.headers, this.parts.settings);
      if (request.url?.split("?")[0] !== "/v1/ws")
        throw new CallError("not_found", "The socket is at /v1/ws.");
      const { WebSocketServer } = await import("ws");
      if (this.isStopped) throw new CallError("unavailable", "The config is being reloaded. Try again.");
      this.server ??= new WebSocketServer({
        noServer: true,
        clientTracking: false,
        maxPayload: LIMITS.messageBytes,
        // One message a turn of the event loop, so that a flood on one socket starves no other.
        allowSynchronousEvents: false,
      });
      this.server.handleUpgrade(request, socket, head, (opened) => this.add(opened, request));
    } catch (error) {
      refuse(socket, problemOf(error, this.parts.log));
    }
  }

  readonly publish: Publish = (method, paramsFor) => {
    const texts = new Map<object, string>();
    for (const peer of this.peers) {
      const params = peer.caller && paramsFor(peer.caller);
      if (!params) continue;
      const text = texts.get(params) ?? JSON.stringify({ jsonrpc: "2.0", method, params });
      texts.set(params, text);
      peer.send(text);
    }
  };

  stop(closeCode?: number): void {
    this.isStopped = true;
    for (const peer of this.peers) this.drop(peer, closeCode);
  }

  private add(socket: WebSocket, request: IncomingMessage): void {
    this.makeRoom(undefined, LIMITS.anonymousSockets);
    const peer = new Peer(socket, this.parts, ({ name }) => {
      this.makeRoom(name, LIMITS.socketsPerToken);
      this.parts.connections.keep(request.socket);
    });
    socket.on("close", () => this.drop(peer));
    this.peers.add(peer);
    this.stopChecks ??= this.watchAccess();
  }

  /** Another process may make, revoke or enrol a token, and says nothing. With no socket open, no timer runs. */
  private watchAccess(): Cancel {
    const { clock, accessMark } = this.parts;
    let mark = accessMark();
    return every(clock, SECOND_MS, () => {
      for (const each of this.peers) each.check();
      const earlier = mark;
      mark = accessMark();
      if (mark !== earlier) this.publish("snapshot.stale", (caller) => (seesAll(caller) ? {} : undefined));
    });
  }

  /** The oldest goes: it is the likeliest to be dead, and the newest may be reaching for the kill switch. */
  private makeRoom(name: string | undefined, limit: number): void {
    const [oldest, ...others] = [...this.peers].filter(({ caller }) => caller?.name === name);
    if (oldest && others.length + 1 >= limit) this.drop(oldest);
  }

  private drop(peer: Peer, closeCode?: number): void {
    peer.drop(closeCode);
    this.peers.delete(peer);
    if (this.peers.size > 0) return;
    this.stopChecks?.();
    this.stopChecks = undefined;
  }
}
