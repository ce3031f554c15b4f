import type { Cancel, Clock } from "../model/clock.js";
import { MINUTE_MS, SECOND_MS } from "../model/duration.js";
import { messageOf } from "../model/errors.js";
import type { Log } from "../model/log.js";
import type { Notice } from "../model/notice.js";
import { type Channel, isUrgent } from "./channel.js";

const TIMEOUT_MS = 10 * SECOND_MS;
const FIRST_RETRY_MS = 2 * SECOND_MS;
const LONGEST_RETRY_MS = 5 * MINUTE_MS;
const GIVE_UP_MS = 60 * MINUTE_MS;
const MOST_WAITING = 100;

interface Entry {
  notice: Notice;
  giveUpMs: number;
}

/** One channel's queue. Nothing waits for it, so a dead channel delays neither the door nor another channel. */
export class Outbox {
  private waiting: Entry[] = [];
  /** Cancels the send or the pause that is under way. */
  private busy?: Cancel;
  private failures = 0;
  private isStopped = false;

  constructor(
    private readonly channel: Channel,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  add(notice: Notice): void {
    this.waiting.push({ notice, giveUpMs: this.clock.monotonic() + GIVE_UP_MS });
    if (this.waiting.length > MOST_WAITING) {
      const leastMissed = this.waiting.findIndex((entry) => !isUrgent(entry.notice));
      this.waiting.splice(Math.max(0, leastMissed), 1);
    }
    if (!this.busy) void this.sendNext();
  }

  stop(): void {
    this.isStopped = true;
    this.busy?.();
  }

  private async sendNext(): Promise<void> {
    const entry = this.waiting.shift();
    this.busy = undefined;
    if (!entry || this.isStopped) return;
    const isSettled = await this.attempt(entry.notice);
    if (isSettled || this.isStopped) return void this.sendNext();
    // It keeps its place, so that older news never arrives after newer.
    this.waiting = [entry, ...this.waiting].filter(({ giveUpMs }) => this.clock.monotonic() < giveUpMs);
    const pauseMs = Math.min(FIRST_RETRY_MS * 2 ** (this.failures - 1), LONGEST_RETRY_MS);
    this.busy = this.clock.after(pauseMs, () => void this.sendNext());
  }

  /** False if another try may help. */
  private async attempt(notice: Notice): Promise<boolean> {
    const deadline = new AbortController();
    const cancelTimeout = this.clock.after(TIMEOUT_MS, () => deadline.abort(new Error("it did not answer")));
    this.busy = () => deadline.abort();
    try {
      const letter = await this.channel.write(notice);
      if (!letter) return true;
      const { url, headers, body } = letter;
      // A redirect would lead to a host that nobody has checked.
      const response = await fetch(url, {
        method: "POST",
        headers,
        body,
        redirect: "manual",
        signal: deadline.signal,
      });
      await response.body?.cancel();
      return this.judge(response);
    } catch (error) {
      this.failed(messageOf((error as Error).cause ?? error));
      return false;
    } finally {
      cancelTimeout();
    }
  }

  private judge({ ok, status }: Response): boolean {
    if (ok) {
      if (this.failures > 0) this.log.info(`Notices reach ${this.channel.name} again`);
      this.failures = 0;
      return true;
    }
    this.failed(`it answered ${status}`);
    if (status === 404 || status === 410) this.channel.onGone?.();
    return status < 500 && status !== 429 && status !== 408;
  }

  private failed(why: string): void {
    if (this.failures === 0 && !this.isStopped)
      this.log.warn(`Notices do not reach ${this.channel.name}: ${why}`);
    this.failures += 1;
  }
}
