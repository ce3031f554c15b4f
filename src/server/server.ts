import { SHELL } from "../model/access.js";
import type { Cancel } from "../model/clock.js";
import type { Events } from "../model/events.js";
import { hashSecret } from "../model/secret.js";
import { Admission, type Identify } from "./admission.js";
import type { Entrance } from "./entrance.js";
import { feedSockets } from "./feed.js";
import { type HttpParts, HttpTransport } from "./http.js";
import { SocketTransport } from "./sockets.js";
import { Turns } from "./turns.js";

export interface ServerParts extends Omit<HttpParts, "admission" | "connections" | "turns"> {
  identify: Identify;
  events: Events;
  entrance: Entrance;
}

export interface Traffic {
  connections: number;
  sockets: number;
  refusals: Readonly<Admission["refusals"]>;
}

/** Answers those who come through the entrance, over HTTP and the WebSocket. */
export class Server {
  private readonly admission: Admission;
  private readonly http: HttpTransport;
  private readonly sockets: SocketTransport;
  private readonly turns = new Turns();
  private stopFeed?: Cancel;

  constructor(private readonly parts: ServerParts) {
    const { shellToken, connections } = parts.entrance;
    const shellHash = hashSecret(shellToken);
    const identify: Identify = (token) =>
      parts.identify(token) ??
      (hashSecret(token) === shellHash ? { caller: SHELL, isValid: () => true } : undefined);
    this.admission = new Admission(identify, parts.clock, parts.settings.calls_per_second);
    const shared = { ...parts, admission: this.admission, connections, turns: this.turns };
    this.http = new HttpTransport(shared);
    this.sockets = new SocketTransport(shared);
  }

  start(): void {
    this.stopFeed = feedSockets(this.parts.events, this.sockets.publish);
    this.parts.entrance.serve({
      connection: () => this.turns.connected(),
      request: this.http.listener,
      upgrade: (request, socket, head) => void this.sockets.upgrade(request, socket, head),
    });
  }

  /** `closeCode` tells the sockets' callers why. With none, they are dropped. */
  stop(closeCode?: number): void {
    const { entrance } = this.parts;
    this.stopFeed?.();
    entrance.serve(undefined);
    this.turns.clear();
    entrance.dropUnanswered();
    this.sockets.stop(closeCode);
  }

  traffic(): Traffic {
    return {
      connections: this.parts.entrance.connections.count,
      sockets: this.sockets.count,
      refusals: this.admission.refusals,
    };
  }
}
