import { CalendarWatch } from "../agent/alone/calendar-watch.js";
import { cardNews, overrideNews, weatherNews } from "../agent/alone/news.js";
import { recur } from "../agent/alone/recurring.js";
import { type NewsKind, slotsOf } from "../agent/alone/settings.js";
import { Waker } from "../agent/alone/waker.js";
import { calendarsOf } from "../agent/calendar/read.js";
import { type Cancel, every } from "../model/clock.js";
import { HOUR_MS, MINUTE_MS } from "../model/duration.js";
import type { AgentService } from "./agent.js";
import type { Core, Service } from "./service.js";
import type { WeatherService } from "./weather.js";

const LOOK_EVERY_MS = 15 * MINUTE_MS;

export interface WakingService extends Service {
  /** Resolves when no calendar is being read, for a simulated clock to wait on. */
  idle(): Promise<void>;
}

interface WakingNeeds {
  agent: Pick<AgentService, "wake">;
  weather: Pick<WeatherService, "report">;
}

/** Wakes the assistant at its times, and on news. */
export function wireWaking(core: Core, { agent, weather }: WakingNeeds): WakingService {
  const { directory, clock, steady, log, events, view, home, keyValues } = core;
  const { agent: settings, timezone: timeZone } = core.settings;
  const { wake } = settings;
  if (!wake || !settings.model) return { idle: async () => {} };

  const stored = keyValues("agent_wakes");
  const waker = new Waker({ clock, steady, view, stored, newsPerDay: wake.news_per_day, wake: agent.wake });
  const doneUntil = keyValues("agent_times");
  const parts = {
    directory,
    clock,
    log,
    events,
    view,
    home,
    timeZone,
    doneUntil,
    toldUntil: keyValues("agent_news"),
  };
  const calendars = calendarsOf(settings);
  const watch = new CalendarWatch(calendars, keyValues("agent_calendar"), parts);
  const stopping = new AbortController();
  let cancels: Cancel[] = [];
  let reading = Promise.resolve();

  const wants = (kind: NewsKind): boolean => wake.on.includes(kind);
  const hear = (news: string | undefined): void => {
    if (news) waker.hear(news);
  };
  const look = (): void => {
    if (wants("weather") && weather.report) weatherNews(weather.report(), clock.now(), parts).forEach(hear);
    if (wants("calendar") && calendars.length > 0) reading = watch.news(stopping.signal).then(hear);
  };
  return {
    start() {
      const slots = slotsOf(wake.at, timeZone);
      cancels = [
        recur({ name: "wake", slots, graceMs: HOUR_MS, run: () => waker.atItsTime() }, parts),
        every(clock, LOOK_EVERY_MS, look),
        events.on("approval.updated", (card) => wants("cards") && hear(cardNews(card, parts))),
        events.on("action.concluded", (one) => wants("overrides") && hear(overrideNews(one, parts))),
        events.on("pause.changed", () => waker.review()),
        events.on("kill.changed", () => waker.review()),
      ];
      waker.review();
      look();
    },
    idle: () => reading,
    async stop() {
      for (const cancel of cancels) cancel();
      waker.stop();
      stopping.abort();
      await reading;
    },
  };
}
