import { createHash } from "node:crypto";
import type { Readable, Writable } from "node:stream";
import { setTimeout as pause } from "node:timers/promises";
import { toolActionPrefix } from "../../model/gateway.js";
import { isRecord } from "../../model/json.js";
import { Gateway } from "../client.js";
import { Connection, type ConnectionOptions } from "../connection.js";
import { linesOf } from "../lines.js";
import { GuardedCalls } from "./guarded-calls.js";
import {
  type Id,
  INVALID_REQUEST,
  isId,
  type Message,
  ProtocolError,
  readMessage,
  readToolCall,
  revisionOf,
  serialise,
} from "./messages.js";
import { type Received, ToolServer, type ToolServerOptions } from "./tool-server.js";
import { runUndos, type UndoRunnerOptions } from "./undo-runner.js";

export interface ProxyOptions extends ToolServerOptions {
  daemon: ConnectionOptions;
  /** Gives this server's tools policies of their own. */
  name?: string;
  /** How long a call is held open while a person decides. */
  waitMs: number;
  input: Readable;
  output: Writable;
}

/** How long the calls that are under way may go on after the host has closed our input. */
const DRAIN_MS = 1500;

/** The same at every start and another for each server, so that an undo finds the server that made the change. */
function idPrefixOf({ name, command }: ProxyOptions): string {
  return `${createHash("sha256")
    .update(JSON.stringify([name, command]))
    .digest("hex")
    .slice(0, 8)}-`;
}

/** Relays MCP between a host and a stdio server, both ways at once. Only tool calls are held up for a verdict. */
export class McpProxy {
  private readonly server: ToolServer;
  private readonly calls: GuardedCalls;
  private readonly undoing: UndoRunnerOptions;
  /** The host's requests that have no answer yet. A tool call has a way to cancel it. */
  private readonly open = new Map<Id, AbortController | undefined>();
  private readonly stopped = new AbortController();
  private undos?: Promise<void>;
  /** The revision that host and server have settled on, if it is one with no handshake. */
  private revision?: string;
  /** The host's last `server/discover`. A server that does not know it sends the host back to `initialize`. */
  private probe?: { id: Id; revision?: string };

  constructor(private readonly options: ProxyOptions) {
    const { daemon, name, waitMs, timeoutMs, clock, warn } = options;
    const server = new ToolServer(options, (received) => this.fromServer(received));
    const [actionPrefix, idPrefix] = [toolActionPrefix(name), idPrefixOf(options)];
    const gateway = new Gateway({ ...daemon, idPrefix });
    const toHost = (line: string): void => this.toHost(line);
    this.server = server;
    this.calls = new GuardedCalls({ gateway, server, actionPrefix, waitMs, timeoutMs, clock, toHost });
    this.undoing = {
      connection: new Connection(daemon),
      server,
      actionPrefix,
      idPrefix,
      revision: () => this.revision,
      warn,
    };
  }

  /** Resolves to an exit code when either side has gone, and every call has been reported. */
  async run(): Promise<number> {
    void this.readHost();
    try {
      const code = await this.server.ended;
      return this.stopped.signal.aborted ? 0 : code;
    } finally {
      this.stop();
      await this.calls.idle();
      this.options.input.destroy();
    }
  }

  stop(): void {
    this.stopped.abort();
    this.server.stop();
  }

  private async readHost(): Promise<void> {
    try {
      for await (const line of linesOf(this.options.input)) this.fromHost(line);
      await Promise.race([this.calls.idle(), pause(DRAIN_MS, undefined, { ref: false })]);
    } catch (error) {
      if (!this.stopped.signal.aborted) this.options.warn(`The host's messages cannot be read: ${error}`);
    }
    this.stop();
  }

  private fromHost(line: string | undefined): void {
    try {
      this.route(readMessage(line));
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.toHost(serialise({ id: error.id, error: { code: error.code, message: error.message } }));
    }
  }

  private route(message: Message): void {
    const { id, method, params } = message;
    const isRequest = method !== undefined && isId(id);
    // With one id on two requests, the answer to a ping could pass for a tool's success.
    if (isRequest && this.open.has(id))
      throw new ProtocolError(INVALID_REQUEST, "That id is already in use.");
    this.followHandshake(message);
    if (method === "tools/call") {
      if (!isRequest) throw new ProtocolError(INVALID_REQUEST, "A tool call needs an id.");
      this.startCall(id, params);
    } else if (method === "notifications/cancelled" && isRecord(params) && isId(params.requestId)) {
      const call = this.open.get(params.requestId);
      this.open.delete(params.requestId);
      // The server hears of it only if it has the call.
      if (call) call.abort(typeof params.reason === "string" ? params.reason : "The host cancelled it.");
      else this.server.send(message);
    } else {
      if (isRequest) this.open.set(id, undefined);
      this.server.send(message);
    }
  }

  private followHandshake({ id, method, params }: Message): void {
    const revision = revisionOf(params);
    if (method === "server/discover" && isId(id)) this.probe = { id, revision };
    else if (method === "notifications/initialized") this.settleOn(undefined);
    else if (revision && isId(id)) this.settleOn(revision);
  }

  /** From here on the server takes calls, and so undos. */
  private settleOn(revision: string | undefined): void {
    this.revision = revision;
    this.probe = undefined;
    this.undos ??= runUndos(this.undoing, this.stopped.signal);
  }

  private startCall(id: Id, params: unknown): void {
    const call = readToolCall(id, params);
    const cancel = new AbortController();
    this.open.set(id, cancel);
    const reply = (line: string): void => {
      if (cancel.signal.aborted) return;
      this.open.delete(id);
      this.toHost(line);
    };
    this.calls.take({ id, call, cancelled: cancel.signal, reply }, this.stopped.signal);
  }

  private fromServer({ message: { id, method, result }, line }: Received): void {
    if (method === undefined && isId(id)) {
      // Nobody waits for this answer: it came after a timeout or a cancellation, or to a call not yet forwarded.
      if (!this.open.has(id) || this.open.get(id)) return;
      this.open.delete(id);
      if (result && id === this.probe?.id) this.settleOn(this.probe.revision);
    }
    this.toHost(line);
  }

  private toHost(line: string): void {
    this.options.output.write(`${line}\n`);
  }
}
