import { createHash } from "node:crypto";
import type { Cancel, Clock } from "../../model/clock.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../model/duration.js";
import { messageOf } from "../../model/errors.js";
import { canonicalJson } from "../../model/json.js";
import type { KeyValueStore } from "../../model/key-value-store.js";
import type { Log } from "../../model/log.js";
import { clamp } from "../numbers.js";
import { byQuarter, QUARTER_MS, quarterOf, type Span } from "../quarters.js";
import { type Call, RateLimited } from "./answer.js";

const KEPT_BEHIND_MS = 2 * DAY_MS;
const KEPT_AHEAD_MS = 8 * DAY_MS;

export interface StoredFeed {
  /** Of the settings that it was fetched with. Under others it is not used. */
  hash: string;
  values: [startMs: number, value: number][];
  receivedAtMs?: number;
  nextCallAtMs?: number;
  failures: number;
  fault?: string;
}

export interface FeedContext {
  clock: Clock;
  log: Log;
  keyValues: KeyValueStore<StoredFeed>;
  onChange(): void;
}

export interface Service {
  load(call: Call): Promise<Span[]>;
  /** How long to wait after an answer, given how far ahead values are now known. */
  pauseMs(knownAheadMs: number): number;
  /** The wait after a first failure. It doubles, up to an hour. */
  retryMs: number;
}

/** Values for each quarter-hour from outside. They outlive a restart, as does the time of the next call. */
export class Feed {
  private stored: StoredFeed;
  private values: Map<number, number>;
  private calling?: Promise<void>;
  private cancel: Cancel = () => {};
  private readonly stopping = new AbortController();

  constructor(
    private readonly name: string,
    settings: unknown,
    private readonly context: FeedContext,
  ) {
    const hash = createHash("sha256").update(canonicalJson(settings)).digest("hex");
    const stored = context.keyValues.get(name);
    this.stored = stored?.hash === hash ? stored : { hash, values: [], failures: 0 };
    this.values = new Map(this.stored.values);
  }

  get receivedAtMs(): number | undefined {
    return this.stored.receivedAtMs;
  }

  /** Why the last try brought nothing, as the end of a sentence. */
  get fault(): string | undefined {
    return this.stored.fault;
  }

  at(timeMs: number): number | undefined {
    return this.values.get(quarterOf(timeMs));
  }

  /** Takes in what `read` gives. If it throws, the values already known stay. */
  async receive(read: () => Promise<Span[]>): Promise<unknown> {
    const { clock, log, onChange } = this.context;
    try {
      const spans = await read();
      const fromMs = quarterOf(clock.now()) - KEPT_BEHIND_MS;
      const fresh = byQuarter(spans, { fromMs, untilMs: fromMs + KEPT_BEHIND_MS + KEPT_AHEAD_MS });
      const values = new Map([...this.values, ...fresh].filter(([startMs]) => startMs >= fromMs));
      // A topic may repeat itself every second, which must cost no write and no plan.
      const same = [...fresh].every(([startMs, value]) => this.values.get(startMs) === value);
      if (same && !this.fault && clock.now() - (this.receivedAtMs ?? 0) < HOUR_MS) return undefined;
      if (this.fault) log.info(`The source of ${this.name} works again.`);
      this.values = values;
      this.save({ values: [...values], receivedAtMs: clock.now(), fault: undefined });
      onChange();
      return undefined;
    } catch (error) {
      if (this.stopping.signal.aborted || this.fault === messageOf(error)) return error;
      log.warn(`The source of ${this.name} gave nothing: ${messageOf(error)}.`);
      this.save({ fault: messageOf(error) });
      onChange();
      return error;
    }
  }

  poll(service: Service): void {
    const { clock } = this.context;
    const waitMs = clamp((this.stored.nextCallAtMs ?? 0) - clock.now(), 0, DAY_MS);
    this.cancel();
    this.cancel = clock.after(waitMs, () => {
      this.calling = this.call(service);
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

  private async call(service: Service): Promise<void> {
    const { clock } = this.context;
    const { failures } = this.stored;
    // Counted as a failure before it is made, so that a daemon in a crash loop keeps to the limit too.
    const retryAtMs = clock.now() + Math.min(HOUR_MS, Math.max(MINUTE_MS, service.retryMs) * 2 ** failures);
    this.save({ failures: failures + 1, nextCallAtMs: retryAtMs });
    const error = await this.receive(() => service.load({ nowMs: clock.now(), stop: this.stopping.signal }));
    if (this.stopping.signal.aborted) return;
    if (!error) this.save({ failures: 0, nextCallAtMs: clock.now() + service.pauseMs(this.knownAheadMs()) });
    if (error instanceof RateLimited) {
      this.save({ nextCallAtMs: Math.max(retryAtMs, error.retryAtMs ?? clock.now() + HOUR_MS) });
    }
    this.poll(service);
  }

  private knownAheadMs(): number {
    const nowMs = this.context.clock.now();
    let untilMs = quarterOf(nowMs);
    while (this.values.has(untilMs)) untilMs += QUARTER_MS;
    return untilMs - nowMs;
  }

  private save(change: Partial<StoredFeed>): void {
    this.stored = { ...this.stored, ...change };
    this.context.keyValues.putLater(this.name, this.stored);
  }
}
