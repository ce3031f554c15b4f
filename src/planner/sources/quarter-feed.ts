import type { Call } from "../../feed/answer.js";
import { type Answer, Feed, type FeedContext } from "../../feed/feed.js";
import { DAY_MS } from "../../model/duration.js";
import { byQuarter, QUARTER_MS, quarterOf, type Span } from "../quarters.js";

const KEPT_BEHIND_MS = 2 * DAY_MS;
const KEPT_AHEAD_MS = 8 * DAY_MS;

export type Quarters = [startMs: number, value: number][];

export interface Service {
  load(call: Call): Promise<Answer<Span[]>>;
  /** How long to wait after an answer, given how far ahead values are now known. */
  pauseMs(knownAheadMs: number): number;
  /** The wait after a first failure. It doubles, up to an hour. */
  retryMs: number;
}

/** A value for each quarter-hour, from outside. Each answer adds to those before it. */
export class QuarterFeed extends Feed<Quarters> {
  private index?: { of: Quarters | undefined; values: Map<number, number> };

  at(timeMs: number): number | undefined {
    if (!this.index || this.index.of !== this.values)
      this.index = { of: this.values, values: new Map(this.values) };
    return this.index.values.get(quarterOf(timeMs));
  }

  /** `take` makes of each answer what is kept. */
  follow(
    service: Service,
    take = (answer: Answer<Span[]>): Answer<Quarters> => ({ values: this.merged(answer.values) }),
  ): void {
    this.poll({
      load: async (call) => take(await service.load(call)),
      pauseMs: () => service.pauseMs(this.knownAheadMs()),
      retryMs: service.retryMs,
    });
  }

  /** The known values, with these laid over them. */
  merged(spans: readonly Span[]): Quarters {
    const fromMs = quarterOf(this.context.clock.now()) - KEPT_BEHIND_MS;
    const fresh = byQuarter(spans, { fromMs, untilMs: fromMs + KEPT_BEHIND_MS + KEPT_AHEAD_MS });
    if (this.values && [...fresh].every(([startMs, value]) => this.at(startMs) === value)) return this.values;
    return [...new Map([...(this.values ?? []), ...fresh])].filter(([startMs]) => startMs >= fromMs);
  }

  private knownAheadMs(): number {
    const nowMs = this.context.clock.now();
    let untilMs = quarterOf(nowMs);
    while (this.at(untilMs) !== undefined) untilMs += QUARTER_MS;
    return untilMs - nowMs;
  }
}

export type QuarterFeedContext = FeedContext<Quarters>;
