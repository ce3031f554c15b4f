import { createHash } from "node:crypto";
import type { Cancel, Clock } from "../model/clock.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../model/duration.js";
import { messageOf } from "../model/errors.js";
import { canonicalJson } from "../model/json.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import type { Log } from "../model/log.js";
import { type Call, RateLimited } from "./answer.js";

export interface StoredFeed<Values> {
  /** Of the settings that it was fetched with. Under others it is not used. */
  hash: string;
  values?: Values;
  receivedAtMs?: number;
  nextCallAtMs?: number;
  failures: number;
  fault?: string;
}

export interface FeedContext<Values> {
  clock: Clock;
  log: Log;
  keyValues: KeyValueStore<StoredFeed<Values>>;
  onChange(): void;
}

/** With a `fault`, the values are worth keeping but something is missing, so the call counts as failed. */
export interface Answer<Values> {
  values: Values;
  fault?: unknown;
}

export interface Polled<Values> {
  load(call: Call): Promise<Answer<Values>>;
  /** How long to wait after an answer. */
  pauseMs(): number;
  /** The wait after a first failure. It doubles, up to an hour. */
  retryMs: number;
}

/** What a source outside the home last gave. It outlives a restart, as does the time of the next call. */
export class Feed<Values> {
  private stored: StoredFeed<Values>;
  private calling?: Promise<void>;
  private cancel: Cancel = () => {};
  private readonly stopping = new AbortController();

  constructor(
    private readonly name: string,
    settings: unknown,
    protected readonly context: FeedContext<Values>,
  ) {
    const hash = createHash("sha256").update(canonicalJson(settings)).digest("hex");
    const stored = context.keyValues.get(name);
    this.stored = stored?.hash === hash ? stored : { hash, failures: 0 };
  }

  get values(): Values | undefined {
    return this.stored.values;
  }

  get receivedAtMs(): number | undefined {
    return this.stored.receivedAtMs;
  }

  /** Why the last try failed, as the end of a sentence. */
  get fault(): string | undefined {
    return this.stored.fault;
  }

  /** For a source that speaks by itself. */
  receive(read: () => Answer<Values>): void {
    try {
      this.accept(read());
    } catch (fault) {
      this.accept({ fault });
    }
  }

  poll(source: Polled<Values>): void {
    const { clock } = this.context;
    const waitMs = Math.min(DAY_MS, Math.max(0, (this.stored.nextCallAtMs ?? 0) - clock.now()));
    this.cancel();
    this.cancel = clock.after(waitMs, () => {
      this.calling = this.call(source);
    });
  }

  /** Resolves when no call is under way. */
  async idle(): Promise<void> {
    await this.calling;
  }

  stop(): void {
    this.cancel();
    this.stopping.abort();
  }

  private async call(source: Polled<Values>): Promise<void> {
    const { clock } = this.context;
    const { failures } = this.stored;
    // Counted as a failure before it is made, so that a daemon in a crash loop keeps to the limit too.
    const retryAtMs = clock.now() + Math.min(HOUR_MS, Math.max(MINUTE_MS, source.retryMs) * 2 ** failures);
    this.save({ failures: failures + 1, nextCallAtMs: retryAtMs });
    const answer = await source
      .load({ nowMs: clock.now(), stop: this.stopping.signal })
      .catch((fault: unknown) => ({ fault }));
    this.accept(answer);
    const error = answer.fault;
    if (this.stopping.signal.aborted) return;
    if (!error) this.save({ failures: 0, nextCallAtMs: clock.now() + source.pauseMs() });
    if (error instanceof RateLimited) {
      this.save({ nextCallAtMs: Math.max(retryAtMs, error.retryAtMs ?? clock.now() + HOUR_MS) });
    }
    this.poll(source);
  }

  /** An answer's values take the place of the known ones. If it has none, those stay. */
  private accept(answer: Partial<Answer<Values>>): void {
    const { clock, log, onChange } = this.context;
    if (this.stopping.signal.aborted) return;
    const { values } = answer;
    const fault = answer.fault === undefined ? undefined : messageOf(answer.fault);
    // A topic may repeat itself every second, which must cost no write and no plan.
    const isNews =
      values !== undefined &&
      (clock.now() - (this.receivedAtMs ?? 0) >= HOUR_MS ||
        JSON.stringify(values) !== JSON.stringify(this.values));
    if (!isNews && fault === this.fault) return;
    if (fault !== this.fault) {
      if (fault) log.warn(`The source of ${this.name} gave nothing: ${fault}.`);
      else log.info(`The source of ${this.name} works again.`);
    }
    this.save({ fault, ...(values !== undefined && { values, receivedAtMs: clock.now() }) });
    onChange();
  }

  private save(change: Partial<StoredFeed<Values>>): void {
    this.stored = { ...this.stored, ...change };
    this.context.keyValues.putLater(this.name, this.stored);
  }
}
