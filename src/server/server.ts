import { once } from "node:events";
import { createServer, type Server as Listener } from "node:http";
import type { AddressInfo } from "node:net";
import { SHELL } from "../model/access.js";
import { type Cancel, every } from "../model/clock.js";
import { HOUR_MS, SECOND_MS } from "../model/duration.js";
import { CallError, messageOf } from "../model/errors.js";
import type { Events } from "../model/events.js";
import { hashSecret, newSecret } from "../model/secret.js";
import { Admission, type Identify } from "./admission.js";
import type { Certificate } from "./certificate.js";
import { Connections } from "./connections.js";
import { feedSockets } from "./feed.js";
import { type HttpParts, HttpTransport } from "./http.js";
import { LIMITS } from "./limits.js";
import { removeShellAccess, writeShellAccess } from "./shell-access.js";
import { SocketTransport } from "./sockets.js";

export interface ServerParts extends Omit<HttpParts, "admission" | "connections"> {
  identify: Identify;
  events: Events;
  dataDirectory: string;
  /** Left out for plain HTTP. */
  certificate?: () => Certificate;
}

export interface Traffic {
  connections: number;
  sockets: number;
  refusals: Readonly<Admission["refusals"]>;
}

const TIMEOUTS = {
  headersTimeout: LIMITS.greetingMs,
  requestTimeout: LIMITS.requestMs,
  connectionsCheckingInterval: 5 * SECOND_MS,
  // Longer than clients keep a connection, so that none is closed just as it is used again.
  keepAliveTimeout: 65 * SECOND_MS,
};

/** Listens for callers on the configured port, and for the home's own shell on another. */
export class Server {
  /** The port that it listens on, once started. */
  port: number;
  private readonly shellToken = newSecret();
  private readonly connections = new Connections(LIMITS.connections);
  private readonly admission: Admission;
  private readonly http: HttpTransport;
  private readonly sockets: SocketTransport;
  private readonly cleanUps: Cancel[] = [];

  constructor(private readonly parts: ServerParts) {
    const shellHash = hashSecret(this.shellToken);
    const identify: Identify = (token) =>
      parts.identify(token) ??
      (hashSecret(token) === shellHash ? { caller: SHELL, isValid: () => true } : undefined);
    this.admission = new Admission(identify, parts.clock, parts.settings.calls_per_second);
    const shared = { ...parts, admission: this.admission, connections: this.connections };
    this.http = new HttpTransport(shared);
    this.sockets = new SocketTransport(shared);
    this.port = parts.settings.port;
  }

  async start(): Promise<void> {
    const { settings, events, certificate } = this.parts;
    this.cleanUps.push(feedSockets(events, this.sockets.publish));
    // The shell's way in is ready first, so that whoever has seen /healthz answer can use it.
    this.admitShell(await this.listen(createServer(TIMEOUTS), "127.0.0.1", 0));
    try {
      const listener = certificate ? await this.secureListener(certificate) : createServer(TIMEOUTS);
      this.port = await this.listen(listener, settings.host, settings.port);
    } catch (error) {
      this.stop();
      throw error;
    }
  }

  stop(): void {
    for (const cleanUp of this.cleanUps.splice(0)) cleanUp();
    this.sockets.stop();
    this.connections.dropAll();
  }

  traffic(): Traffic {
    return {
      connections: this.connections.count,
      sockets: this.sockets.count,
      refusals: this.admission.refusals,
    };
  }

  private admitShell(port: number): void {
    const { dataDirectory, log } = this.parts;
    try {
      writeShellAccess(dataDirectory, { port, token: this.shellToken });
      this.cleanUps.push(() => removeShellAccess(dataDirectory));
    } catch (error) {
      log.warn(`Commands such as "hearthgate kill" cannot reach this daemon: ${messageOf(error)}`);
    }
  }

  private async secureListener(certificate: () => Certificate): Promise<Listener> {
    const { clock, log } = this.parts;
    const https = await import("node:https");
    const listener = https.createServer({
      ...TIMEOUTS,
      ...certificate(),
      handshakeTimeout: LIMITS.greetingMs,
    });
    const takeRenewed = (): void => {
      try {
        listener.setSecureContext(certificate());
      } catch (error) {
        log.warn(`The earlier certificate stays in use: ${messageOf(error)}`);
      }
    };
    this.cleanUps.push(every(clock, HOUR_MS, takeRenewed));
    return listener;
  }

  private async listen(listener: Listener, host: string, port: number): Promise<number> {
    listener.on("connection", (socket) => this.connections.add(socket));
    listener.on("request", this.http.listener);
    listener.on("upgrade", (request, socket, head) => void this.sockets.upgrade(request, socket, head));
    try {
      await once(listener.listen({ host, port, backlog: LIMITS.connections }), "listening");
    } catch (error) {
      const fix = "Stop what uses it, or change http.host or http.port.";
      throw new CallError("unavailable", `Cannot listen on ${host}:${port} (${messageOf(error)}). ${fix}`);
    }
    listener.on("error", (error) => this.parts.log.error({ err: error }, "A connection could not be taken"));
    this.cleanUps.push(() => listener.close());
    return (listener.address() as AddressInfo).port;
  }
}
