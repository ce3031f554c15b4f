import type { Socket } from "node:net";
import type { Cancel } from "../model/clock.js";

/** Under TLS a request's socket is not the one that was accepted, but both have the same peer. */
function peerOf({ remoteAddress, remotePort, localPort }: Socket): string {
  return `${remoteAddress} ${remotePort} ${localPort}`;
}

/**
 * Keeps the number of connections under a limit. It drops the oldest that serves no token, and not the
 * newest, because the newest may be someone reaching for the kill switch.
 */
export class Connections {
  private readonly open = new Map<string, { socket: Socket; uses: number }>();

  constructor(private readonly limit: number) {}

  get count(): number {
    return this.open.size;
  }

  add(socket: Socket): void {
    const peer = peerOf(socket);
    this.open.set(peer, { socket, uses: 0 });
    socket.once("close", () => this.open.get(peer)?.socket === socket && this.open.delete(peer));
    if (this.open.size > this.limit) this.dropOldestUnused();
  }

  /** Spares a connection while it serves a token. */
  keep(socket: Socket): Cancel {
    const connection = this.open.get(peerOf(socket)) ?? { uses: 0 };
    connection.uses += 1;
    return () => {
      connection.uses -= 1;
    };
  }

  dropAll(): void {
    for (const { socket } of this.open.values()) socket.destroy();
  }

  private dropOldestUnused(): void {
    for (const [peer, { socket, uses }] of this.open) {
      if (uses > 0) continue;
      this.open.delete(peer);
      socket.destroy();
      return;
    }
  }
}
