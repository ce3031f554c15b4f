import { execFile } from "node:child_process";
import { type Cancel, every, systemClock } from "../../model/clock.js";
import { HOUR_MS } from "../../model/duration.js";

const LONG_START_MS = 2 * HOUR_MS;

/** Tells systemd how the daemon is. Node has no Unix datagram sockets, so `systemd-notify` does the sending. */
export class Systemd {
  private readonly socket = process.env.NOTIFY_SOCKET;
  private readonly watchdogMs = Number(process.env.WATCHDOG_USEC) / 1000;
  private stopFeeding: Cancel | undefined;
  private warned = false;

  constructor() {
    // A tool server that the daemon starts must not speak in its name.
    for (const name of ["NOTIFY_SOCKET", "WATCHDOG_USEC", "WATCHDOG_PID"]) delete process.env[name];
  }

  /**
   * From here on the watchdog is fed by the event loop, so a hang ends in a restart. A full disk does not:
   * the ends of leases and the kill switch then live in this process's memory alone.
   */
  ready(): void {
    this.send("READY=1");
    if (this.watchdogMs > 0)
      this.stopFeeding ??= every(systemClock, this.watchdogMs / 3, () => this.send("WATCHDOG=1"));
  }

  /** For a start that has to copy and migrate the database. The watchdog runs only from `ready` on. */
  allowLongStart(): void {
    this.send(`EXTEND_TIMEOUT_USEC=${LONG_START_MS * 1000}`);
  }

  stopping(): void {
    this.stopFeeding?.();
    this.send("STOPPING=1");
  }

  private send(state: string): void {
    if (!this.socket) return;
    execFile(
      "systemd-notify",
      [state],
      { env: { PATH: process.env.PATH, NOTIFY_SOCKET: this.socket } },
      (error) => {
        if (error && !this.warned) console.error(`systemd was not told ${state}: ${error.message}`);
        this.warned = error !== null;
      },
    );
  }
}
