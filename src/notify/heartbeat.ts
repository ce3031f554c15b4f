import type { Cancel, Clock } from "../model/clock.js";
import { SECOND_MS } from "../model/duration.js";
import type { Log } from "../model/log.js";
import type { ChannelStatus } from "../model/notice.js";
import { envelope } from "./channel.js";
import { type Fault, statusOf, whyRefused, whyUnanswered } from "./fault.js";
import type { HeartbeatSettings } from "./settings.js";

/** Long enough for the links to come up, and for a daemon that dies at each start to send nothing. */
const FIRST_BEAT_MS = 15 * SECOND_MS;
const TIMEOUT_MS = 10 * SECOND_MS;
/** Healthchecks answers 200 even to a ping that it drops, and says so only in the body. */
const DROPPED = /^OK \((not found|rate limited)\)/;

export interface HeartbeatParts {
  /** Why the daemon cannot do its job, if it cannot. */
  hindrance(): string | undefined;
  onFaultChange(): void;
  clock: Clock;
  log: Log;
}

async function startOf({ body }: Response): Promise<string> {
  // Leaving the loop cancels the rest.
  for await (const chunk of body ?? []) return Buffer.from(chunk.subarray(0, 100)).toString();
  return "";
}

/** Calls a monitor at an interval. Its silence is the alarm, so it works when the machine or its network is dead. */
export class Heartbeat {
  private readonly address: URL;
  private fault?: Fault;
  private cancelNext?: Cancel;
  private underWay?: AbortController;
  private isStopped = false;

  constructor(
    private readonly settings: HeartbeatSettings,
    private readonly parts: HeartbeatParts,
  ) {
    this.address = new URL(settings.url);
  }

  start(): void {
    this.beatAfter(FIRST_BEAT_MS);
  }

  stop(): void {
    this.isStopped = true;
    this.cancelNext?.();
    this.underWay?.abort();
  }

  status(): ChannelStatus {
    return statusOf("heartbeat", `the monitor at ${this.address.host}`, this.fault);
  }

  private beatAfter(delayMs: number): void {
    this.cancelNext = this.parts.clock.after(delayMs, async () => {
      this.beatAfter(this.settings.every);
      const hindrance = this.parts.hindrance();
      this.setFault(hindrance === undefined ? await this.ping() : `it is held back. ${hindrance}`);
    });
  }

  /** Gives why the monitor did not take it, if it did not. */
  private async ping(): Promise<string | undefined> {
    const deadline = new AbortController();
    const cancelTimeout = this.parts.clock.after(TIMEOUT_MS, () =>
      deadline.abort(new Error("it did not answer")),
    );
    this.underWay = deadline;
    try {
      const { url, headers } = envelope(this.address);
      // GET, since older versions of Uptime Kuma take nothing else. A redirect would hand the secret to another host.
      const response = await fetch(url, { headers, redirect: "manual", signal: deadline.signal });
      const dropped = DROPPED.exec(await startOf(response))?.[1];
      if (!response.ok) return whyRefused(response.status);
      return dropped && `it answered "${dropped}"`;
    } catch (error) {
      return whyUnanswered(error);
    } finally {
      cancelTimeout();
    }
  }

  private setFault(why: string | undefined): void {
    if (this.isStopped || this.fault?.why === why) return;
    const { clock, log, onFaultChange } = this.parts;
    const { name } = this.status();
    if (why === undefined) log.info(`The heartbeat reaches ${name} again`);
    else log.warn(`The heartbeat does not reach ${name}: ${why}`);
    this.fault = why === undefined ? undefined : { why, sinceMs: this.fault?.sinceMs ?? clock.now() };
    onFaultChange();
  }
}
