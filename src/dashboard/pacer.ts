import type { ActionRequest } from "../model/action.js";
import type { Cancel, Clock } from "../model/clock.js";
import { MINUTE_MS, SECOND_MS } from "../model/duration.js";

/** A slider has come to rest after this long. One that never does is followed all the same. */
const STILL_MS = 0.5 * SECOND_MS;
const LONGEST_DRAG_MS = 5 * SECOND_MS;
const MAX_A_MINUTE = 6;

/** Turns a stream of commands for one thing into few requests. The latest wins, and is never dropped. */
export class Pacer {
  private waiting?: { request: ActionRequest; sinceMs: number };
  private askedAtMs: number[] = [];
  private cancel: Cancel | undefined;

  constructor(
    private readonly clock: Clock,
    /** Says whether it made a request, since only those count. */
    private readonly ask: (request: ActionRequest) => boolean,
  ) {}

  /** A mode and a setpoint arrive as two commands, and leave as one request. */
  add(request: ActionRequest): void {
    const nowMs = this.clock.monotonic();
    const { request: earlier, sinceMs = nowMs } = this.waiting ?? {};
    const params = { ...(earlier?.action === request.action && earlier.params), ...request.params };
    this.waiting = { request: { ...request, params }, sinceMs };
    const stillMs = Math.min(nowMs + STILL_MS, sinceMs + LONGEST_DRAG_MS);
    const allowedMs = (this.askedAtMs.at(-MAX_A_MINUTE) ?? -Infinity) + MINUTE_MS;
    this.cancel?.();
    this.cancel = this.clock.after(Math.max(stillMs, allowedMs, nowMs) - nowMs, () => this.flush());
  }

  /** Asks for what is waiting, now. */
  flush(): void {
    const { waiting } = this;
    this.cancel?.();
    this.waiting = undefined;
    if (waiting && this.ask(waiting.request))
      this.askedAtMs = [...this.askedAtMs, this.clock.monotonic()].slice(-MAX_A_MINUTE);
  }
}
