import type { Activity, Outcome, Reason } from "../../model/action.js";
import type { Clock } from "../../model/clock.js";
import { SECOND_MS } from "../../model/duration.js";
import type { Events } from "../../model/events.js";
import { noticeEvent } from "../../model/notice.js";
import type { Source } from "../../model/source.js";

/** From a plug on the network to a valve that sleeps. */
const BUCKET_SECONDS = [0.01, 0.05, 0.25, 1, 2.5, 10, 60, 600];

interface ResultCount {
  /** All closed sets, so that no caller can make new series. */
  labels: { source: Source["kind"]; outcome: Outcome; reason: Reason };
  count: number;
}

/** Counts what has happened since the start. */
export class Tally {
  readonly results = new Map<string, ResultCount>();
  readonly notices = new Map(noticeEvent.options.map((event) => [event, 0]));
  readonly confirmations = {
    buckets: BUCKET_SECONDS.map((seconds) => ({ seconds, count: 0 })),
    count: 0,
    seconds: 0,
  };

  constructor(
    events: Events,
    private readonly clock: Clock,
  ) {
    events.on("action.concluded", (activity) => this.count(activity));
    events.on("notice", ({ event }) => this.notices.set(event, (this.notices.get(event) ?? 0) + 1));
  }

  private count({ source, outcome, reason, confirmed_by, at }: Activity): void {
    const key = `${source.kind} ${outcome} ${reason}`;
    const result = this.results.get(key) ?? { labels: { source: source.kind, outcome, reason }, count: 0 };
    this.results.set(key, result);
    result.count += 1;
    if (!confirmed_by) return;

    const seconds = Math.max(0, this.clock.now() - Date.parse(at)) / SECOND_MS;
    for (const bucket of this.confirmations.buckets) if (seconds <= bucket.seconds) bucket.count += 1;
    this.confirmations.count += 1;
    this.confirmations.seconds += seconds;
  }
}
