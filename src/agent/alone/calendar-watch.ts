import { DAY_MS, MINUTE_MS } from "../../model/duration.js";
import { messageOf } from "../../model/errors.js";
import type { KeyValueStore } from "../../model/key-value-store.js";
import { formatLocalTime } from "../../model/local-time.js";
import { type CalendarParts, readCalendars } from "../calendar/read.js";
import type { CalendarSettings } from "../calendar/settings.js";

const AHEAD_MS = 7 * DAY_MS;
const MAX_EVENTS = 200;
const MAX_SHOWN = 4;
const KEY = "busy";

type Busy = { fromMs: number; toMs: number; label?: string };

/** The busy times as last read. It has no titles. */
export interface SeenCalendar {
  events: Busy[];
  /** Nothing is known of events that start later. */
  untilMs: number;
}

/** Tells a changed calendar from one that has only moved on with the days. */
export class CalendarWatch {
  private isFailing = false;

  constructor(
    private readonly calendars: readonly CalendarSettings[],
    private readonly seen: KeyValueStore<SeenCalendar>,
    private readonly parts: CalendarParts,
  ) {}

  /** What has changed since the last look, if anything has. It never rejects. */
  async news(stop: AbortSignal): Promise<string | undefined> {
    const nowMs = this.parts.clock.now();
    const [before, after] = [this.seen.get(KEY), await this.read(nowMs, stop)];
    if (!after || stop.aborted) return undefined;
    this.seen.putLater(KEY, after);
    if (!before) return undefined;
    const time = (atMs: number): string => formatLocalTime(atMs, this.parts.timeZone);
    const comparable = ({ events }: SeenCalendar): string[] =>
      events
        .filter(({ fromMs, toMs }) => toMs > nowMs && fromMs < Math.min(before.untilMs, after.untilMs))
        .map(({ fromMs, toMs, label = "busy" }) => `${label} ${time(fromMs)} to ${time(toMs)}`);
    const [was, is] = [comparable(before), comparable(after)];
    const changes = [
      ...is.filter((event) => !was.includes(event)).map((event) => `now ${event}`),
      ...was.filter((event) => !is.includes(event)).map((event) => `no longer ${event}`),
    ];
    if (changes.length === 0) return undefined;
    const more = changes.length > MAX_SHOWN ? "; more in calendar_busy" : "";
    return `The calendar has changed: ${changes.slice(0, MAX_SHOWN).join("; ")}${more}.`;
  }

  private async read(fromMs: number, stop: AbortSignal): Promise<SeenCalendar | undefined> {
    const period = { fromMs, toMs: fromMs + AHEAD_MS };
    try {
      const deadline = AbortSignal.any([stop, AbortSignal.timeout(MINUTE_MS)]);
      const found = await readCalendars(this.calendars, period, this.parts, deadline);
      const events = found.events.filter(({ busy }) => busy);
      this.isFailing = false;
      return {
        events: events.slice(0, MAX_EVENTS).map(({ fromMs, toMs, label }) => ({ fromMs, toMs, label })),
        untilMs: events[MAX_EVENTS]?.fromMs ?? period.toMs,
      };
    } catch (error) {
      if (!this.isFailing && !stop.aborted)
        this.parts.log.warn(`The calendar cannot be watched for changes: ${messageOf(error)}`);
      this.isFailing = true;
      return undefined;
    }
  }
}
