import type { Cancel, Clock } from "../model/clock.js";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../model/duration.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import { formatLocalTime } from "../model/local-time.js";
import type { Log } from "../model/log.js";
import type { Notice } from "../model/notice.js";
import { type Channel, isUrgent } from "./channel.js";
import { type Fault, whyRefused, whyUnanswered } from "./fault.js";
import type { Raised } from "./waiting.js";

const TIMEOUT_MS = 10 * SECOND_MS;
const FIRST_RETRY_MS = 2 * SECOND_MS;
const LONGEST_RETRY_MS = 5 * MINUTE_MS;
const LATE_MS = 5 * MINUTE_MS;
/** A channel that may come back by itself shows as failing after this many tries. */
const PATIENT_TRIES = 3;
const MOST_WAITING = 100;
/** Enough that the keys of a queue sort as its numbers do. */
const PLACE_DIGITS = 12;

export interface OutboxParts {
  clock: Clock;
  log: Log;
  timeZone: string;
  /** By `prefix`. They are stored, since the next notice may be weeks away. */
  faults: KeyValueStore<Fault>;
  onFaultChange(): void;
}

type Entry = [key: string, notice: Raised];

/** A card that has expired and a routine change are soon no news. All else is worth hearing however late. */
function isStale({ event, approvalId, expiresAtMs = Infinity, atMs }: Raised, nowMs: number): boolean {
  return approvalId ? nowMs >= expiresAtMs : event === "action" && nowMs >= atMs + HOUR_MS;
}

/** One channel's stored queue. Nothing waits for it, so a dead channel delays neither the door nor another channel. */
export class Outbox {
  /** Oldest first. The first keeps its place until it is settled, so that older news never arrives after newer. */
  private readonly queue: Entry[];
  private sending?: Promise<void>;
  private cancelPause?: Cancel;
  private readonly underWay = new Set<AbortController>();
  private failures = 0;
  private isStopped = false;

  constructor(
    private readonly channel: Channel,
    private readonly keyValues: KeyValueStore<Raised>,
    /** Of its keys in the store. */
    readonly prefix: string,
    private readonly parts: OutboxParts,
  ) {
    this.queue = keyValues.entries(prefix);
  }

  get fault(): Fault | undefined {
    return this.parts.faults.get(this.prefix);
  }

  /** Sends one notice past the queue, with no second try. */
  async test(notice: Notice): Promise<void> {
    await this.attempt(notice, true);
    if (!this.fault) this.sendNow();
  }

  add(notice: Raised): void {
    const place = Number(this.queue.at(-1)?.[0].slice(this.prefix.length) ?? 0) + 1;
    const key = this.prefix + String(place).padStart(PLACE_DIGITS, "0");
    this.queue.push([key, notice]);
    this.keyValues.putLater(key, notice);
    const behind = this.queue.slice(1);
    if (behind.length <= MOST_WAITING) return;
    const leastMissed =
      behind.find(([, { event }]) => event === "action") ?? behind.find(([, other]) => !isUrgent(other));
    this.remove(leastMissed ?? (behind[0] as Entry));
  }

  /** Starts on the queue, unless it is being sent or waits for its next try. */
  send(): void {
    if (this.sending || this.cancelPause || this.isStopped || this.queue.length === 0) return;
    this.sending = this.sendAll().then((isThrough) => {
      this.sending = undefined;
      if (isThrough || this.isStopped) return this.send();
      const pauseMs = Math.min(FIRST_RETRY_MS * 2 ** (this.failures - 1), LONGEST_RETRY_MS);
      this.cancelPause = this.parts.clock.after(pauseMs, () => this.sendNow());
    });
  }

  /** One more try, until the deadline. What is left stays in the store. */
  async finish(deadline: AbortSignal): Promise<void> {
    deadline.addEventListener("abort", () => this.stop());
    this.sendNow();
    await this.sending;
    this.stop();
  }

  /** Its channel is gone. */
  discard(): void {
    this.stop();
    for (const entry of [...this.queue]) this.remove(entry);
    this.setFault(undefined);
  }

  private stop(): void {
    this.isStopped = true;
    this.cancelPause?.();
    for (const attempt of this.underWay) attempt.abort();
  }

  private sendNow(): void {
    this.cancelPause?.();
    this.cancelPause = undefined;
    this.send();
  }

  /** False if it stopped at a notice that needs another try. */
  private async sendAll(): Promise<boolean> {
    for (let entry = this.queue[0]; entry && !this.isStopped; entry = this.queue[0]) {
      const [, notice] = entry;
      if (!isStale(notice, this.parts.clock.now()) && !(await this.attempt(this.dated(notice)))) return false;
      this.remove(entry);
    }
    return true;
  }

  private remove(entry: Entry): void {
    if (!this.queue.includes(entry)) return;
    this.queue.splice(this.queue.indexOf(entry), 1);
    this.keyValues.putLater(entry[0], undefined);
  }

  private dated(notice: Raised): Notice {
    const { clock, timeZone } = this.parts;
    if (clock.now() - notice.atMs < LATE_MS) return notice;
    return {
      ...notice,
      message: `${notice.message} (This was at ${formatLocalTime(notice.atMs, timeZone)}.)`,
    };
  }

  /** False if another try may help. */
  private async attempt(notice: Notice, isOnlyTry = false): Promise<boolean> {
    const deadline = new AbortController();
    const cancelTimeout = this.parts.clock.after(TIMEOUT_MS, () =>
      deadline.abort(new Error("it did not answer")),
    );
    this.underWay.add(deadline);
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
      return this.judge(response, isOnlyTry);
    } catch (error) {
      this.failed(whyUnanswered(error), isOnlyTry);
      return false;
    } finally {
      cancelTimeout();
      this.underWay.delete(deadline);
    }
  }

  private judge({ ok, status }: Response, isOnlyTry: boolean): boolean {
    if (ok) {
      if (this.failures > 0) this.parts.log.info(`Notices reach ${this.channel.name} again`);
      this.failures = 0;
      this.setFault(undefined);
      return true;
    }
    const isRefusal = status < 500 && status !== 429 && status !== 408;
    if (status === 404 || status === 410) this.channel.onGone?.();
    this.failed(whyRefused(status), isRefusal || isOnlyTry);
    return isRefusal;
  }

  private failed(why: string, isFinal: boolean): void {
    if (this.isStopped) return;
    if (this.failures === 0) this.parts.log.warn(`Notices do not reach ${this.channel.name}: ${why}`);
    this.failures += 1;
    if (isFinal || this.failures >= PATIENT_TRIES) this.setFault(why);
  }

  private setFault(why: string | undefined): void {
    const { fault, prefix, parts } = this;
    if (fault?.why === why) return;
    parts.faults.putLater(
      prefix,
      why === undefined ? undefined : { why, sinceMs: fault?.sinceMs ?? parts.clock.now() },
    );
    parts.onFaultChange();
  }
}
