import type { Cancel } from "../../src/model/clock.js";
import type { Report, SendOutcome } from "../../src/model/connector.js";
import { messageOf } from "../../src/model/errors.js";
import type { DriverContext } from "../driver.js";
import { namesIn } from "../reading.js";

const READ_TIMEOUT_MS = 5000;
const RETRY_MS = 1000;
const FIRST_QUICK_MS = 50;
const LAST_QUICK_MS = 1000;
/** Wi-Fi loses a request now and then. */
const FAILURES_UNTIL_LOST = 2;

/** Why a read was aborted, if it was not merely overtaken by a command. */
export const TIMED_OUT = new Error("it did not answer in time");

/** For an answer with nothing readable in it. A device that keeps giving those is as good as gone. */
export const SENSELESS = new Error("its answers make no sense");

export interface PollOptions {
  intervalMs: number;
  /** The closest that reads may follow each other while a command waits for its confirmation. */
  quickestMs?: number;
  /** For a device that takes many calls to read. Left out: 5 s. */
  timeoutMs?: number;
  /** All that the device has to say, or no report at all to leave its state as it is. Throws if it cannot be read. */
  read(signal: AbortSignal): Promise<Report[]>;
}

/** Reads a device at an interval, and quickly after a command. Reads never overlap, so none overtakes another. */
export class Poller {
  private reading: AbortController | undefined;
  private cancelNext: Cancel | undefined;
  private failures = 0;
  /** The properties in the last answer. */
  private answered: readonly string[] = [];
  /** Aborts when the door has its answer to the latest command. */
  private awaited: AbortSignal | undefined;
  private quickMs = FIRST_QUICK_MS;

  constructor(
    private readonly options: PollOptions,
    private readonly context: Pick<DriverContext, "clock" | "reporter" | "stopped">,
  ) {
    context.stopped.addEventListener("abort", () => this.interrupt());
    void this.poll();
  }

  /** Runs a command, and reads until the door has its answer. */
  async around(done: AbortSignal, send: () => Promise<SendOutcome>): Promise<SendOutcome> {
    // A read from before the command must not be taken for the answer to it.
    this.interrupt();
    this.awaited = done;
    this.quickMs = Math.max(LAST_QUICK_MS, this.options.quickestMs ?? 0);
    // Some devices act and never answer.
    this.schedule(this.quickMs);
    const outcome = await send();
    this.quickMs = this.options.quickestMs ?? FIRST_QUICK_MS;
    this.now();
    return outcome;
  }

  now(): void {
    this.interrupt();
    void this.poll();
  }

  /** For a link that has just closed: at once would spin on one that keeps closing. */
  soon(): void {
    if (this.reading) return;
    this.cancelNext?.();
    this.schedule(RETRY_MS);
  }

  private interrupt(): void {
    this.cancelNext?.();
    this.reading?.abort();
    this.reading = undefined;
  }

  private schedule(delayMs: number): void {
    if (!this.context.stopped.aborted)
      this.cancelNext = this.context.clock.after(delayMs, () => void this.poll());
  }

  private async poll(): Promise<void> {
    const { clock, reporter, stopped } = this.context;
    if (stopped.aborted) return;
    const reading = new AbortController();
    this.reading = reading;
    const cancelTimeout = clock.after(this.options.timeoutMs ?? READ_TIMEOUT_MS, () =>
      reading.abort(TIMED_OUT),
    );
    const result = await this.options.read(reading.signal).catch(messageOf);
    cancelTimeout();
    if (this.reading !== reading) return;
    this.reading = undefined;

    const commanding = this.awaited?.aborted === false;
    if (typeof result !== "string") this.failures = 0;
    // A small device that is busy with a command answers nothing else.
    else if (!commanding) this.failures += 1;
    this.schedule(this.nextDelayMs(commanding));
    if (typeof result !== "string") this.deliver(result);
    else if (this.failures >= FAILURES_UNTIL_LOST) reporter.lost(result);
  }

  private deliver(reports: readonly Report[]): void {
    const { reporter } = this.context;
    if (reports.length === 0) return;
    const names = reports.flatMap(namesIn);
    const vanished = this.answered.filter((name) => !names.includes(name));
    this.answered = names;
    for (const report of reports) reporter.report(report);
    if (vanished.length > 0) reporter.report({ state: {}, unknown: vanished });
    // A device that knows none of its values, such as a cover that stopped halfway, still takes commands.
    if (reports.every(({ state, unknown }) => unknown && Object.keys(state).length === 0))
      reporter.reachable();
  }

  private nextDelayMs(commanding: boolean): number {
    const { intervalMs, quickestMs = 0 } = this.options;
    if (!commanding) return this.failures === 1 ? Math.min(intervalMs, RETRY_MS) : intervalMs;
    const delayMs = this.quickMs;
    this.quickMs = Math.max(quickestMs, Math.min(delayMs * 2, LAST_QUICK_MS));
    return Math.min(delayMs, intervalMs);
  }
}
