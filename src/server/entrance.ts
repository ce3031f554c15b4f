import { once } from "node:events";
import {
  createServer,
  type IncomingMessage,
  type Server as Listener,
  type RequestListener,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { type Cancel, type Clock, every } from "../model/clock.js";
import { HOUR_MS, SECOND_MS } from "../model/duration.js";
import { CallError, messageOf } from "../model/errors.js";
import type { Log } from "../model/log.js";
import { newSecret } from "../model/secret.js";
import { type Certificate, readCertificate } from "./certificate.js";
import { Connections } from "./connections.js";
import { LIMITS } from "./limits.js";
import type { ServerSettings } from "./settings.js";
import { removeShellAccess, writeShellAccess } from "./shell-access.js";

export interface EntranceParts {
  directory: string;
  dataDirectory: string;
  clock: Clock;
  log: Log;
}

export interface Handlers {
  connection(): void;
  request: RequestListener;
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
}

const TIMEOUTS = {
  headersTimeout: LIMITS.greetingMs,
  requestTimeout: LIMITS.requestMs,
  connectionsCheckingInterval: 5 * SECOND_MS,
  // Longer than clients keep a connection, so that none is closed just as it is used again.
  keepAliveTimeout: 65 * SECOND_MS,
};

interface Open {
  port: number;
  close: Cancel;
}

/**
 * Listens for callers on the configured port, and for the home's own shell on another. It outlasts a reload of the
 * config, during which requests wait for the next server.
 */
export class Entrance {
  readonly shellToken = newSecret();
  readonly connections = new Connections(LIMITS.connections);
  private shell?: Open;
  private main?: Open & { address: string };
  private handlers?: Handlers;
  private readonly waiting: ((handlers: Handlers) => void)[] = [];
  private readonly unanswered = new Set<ServerResponse>();

  constructor(private readonly parts: EntranceParts) {}

  /** Undefined until it is open. */
  get port(): number | undefined {
    return this.main?.port;
  }

  /** Keeps the port that is open, unless the settings name another. */
  async open({ http: { host, port }, tls }: ServerSettings): Promise<void> {
    // The shell's way in is ready first, so that whoever has seen /healthz answer can use it.
    this.shell ??= this.admitShell(await this.listen(createServer(TIMEOUTS), "127.0.0.1", 0));
    const address = JSON.stringify([host, port, tls]);
    if (this.main?.address === address) return;
    this.main?.close();
    this.main = undefined;
    const opened = tls
      ? await this.listenSecurely(() => readCertificate(this.parts.directory, tls), host, port)
      : await this.listen(createServer(TIMEOUTS), host, port);
    this.main = { ...opened, address };
  }

  /** With no handlers, new requests wait. */
  serve(handlers: Handlers | undefined): void {
    this.handlers = handlers;
    if (handlers) for (const pass of this.waiting.splice(0)) pass(handlers);
  }

  /** Resolves when the requests that were handed on have their answers. */
  async idle(): Promise<void> {
    await Promise.allSettled([...this.unanswered].map((response) => once(response, "close")));
  }

  dropUnanswered(): void {
    for (const response of this.unanswered) response.destroy();
  }

  close(): void {
    for (const open of [this.main, this.shell]) open?.close();
    this.main = this.shell = this.handlers = undefined;
    this.connections.dropAll();
  }

  private admitShell(open: Open): Open {
    const { dataDirectory, log } = this.parts;
    try {
      writeShellAccess(dataDirectory, { port: open.port, token: this.shellToken });
    } catch (error) {
      log.warn(`Commands such as "hearthgate kill" cannot reach this daemon: ${messageOf(error)}`);
      return open;
    }
    const close = (): void => {
      open.close();
      removeShellAccess(dataDirectory);
    };
    return { ...open, close };
  }

  private async listenSecurely(certificate: () => Certificate, host: string, port: number): Promise<Open> {
    const { clock, log } = this.parts;
    const https = await import("node:https");
    const listener = https.createServer({
      ...TIMEOUTS,
      ...certificate(),
      handshakeTimeout: LIMITS.greetingMs,
    });
    const open = await this.listen(listener, host, port);
    const stopRenewing = every(clock, HOUR_MS, () => {
      try {
        listener.setSecureContext(certificate());
      } catch (error) {
        log.warn(`The earlier certificate stays in use: ${messageOf(error)}`);
      }
    });
    const close = (): void => {
      stopRenewing();
      open.close();
    };
    return { ...open, close };
  }

  /** A caller that has hung up while it waited is not served. */
  private handOn(socket: Duplex, pass: (handlers: Handlers) => void): void {
    if (this.handlers) pass(this.handlers);
    else this.waiting.push((handlers) => socket.destroyed || pass(handlers));
  }

  private async listen(listener: Listener, host: string, port: number): Promise<Open> {
    listener.on("connection", (socket) => {
      this.connections.add(socket);
      this.handlers?.connection();
    });
    listener.on("request", (request, response) =>
      this.handOn(request.socket, (handlers) => {
        this.unanswered.add(response.once("close", () => this.unanswered.delete(response)));
        handlers.request(request, response);
      }),
    );
    listener.on("upgrade", (request, socket, head) => {
      socket.on("error", () => socket.destroy());
      this.handOn(socket, (handlers) => handlers.upgrade(request, socket, head));
    });
    try {
      await once(listener.listen({ host, port, backlog: LIMITS.connections }), "listening");
    } catch (error) {
      const fix = "Stop what uses it, or change http.host or http.port.";
      throw new CallError("unavailable", `Cannot listen on ${host}:${port} (${messageOf(error)}). ${fix}`);
    }
    listener.on("error", (error) => this.parts.log.error({ err: error }, "A connection could not be taken"));
    // A connection that is kept alive must not outlive its port, which may have lacked TLS or been open to the LAN.
    const close = (): void => listener.close().closeAllConnections();
    return { port: (listener.address() as AddressInfo).port, close };
  }
}
