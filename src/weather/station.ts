import { Feed } from "../feed/feed.js";
import type { Cancel, Clock } from "../model/clock.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../model/duration.js";
import type { Events } from "../model/events.js";
import type { OpenKeyValueStore } from "../model/key-value-store.js";
import type { Log } from "../model/log.js";
import { Timer } from "../model/timer.js";
import type { Weather, WeatherHour, WeatherView } from "../model/weather.js";
import { hourOf } from "../model/weather.js";
import { Archive } from "./archive.js";
import { between, FORECAST_DAYS, type Outlook, PAST_DAYS, tidy, type WeatherSource } from "./hours.js";
import type { Thermometer } from "./thermometer.js";

const FORECAST_LIFE_MS = DAY_MS;
/** Longer than the hour for which a feed does not note an answer that repeats the last. */
const OBSERVATION_LIFE_MS = 2 * HOUR_MS;
/** Between answers, the present weather moves on in steps of this length. */
export const STEP_MS = 15 * MINUTE_MS;

export interface StationContext {
  clock: Clock;
  log: Log;
  events: Events;
  keyValues: OpenKeyValueStore;
  source?: WeatherSource;
  /** What tells this source from another, whose stored forecast must not be used. */
  origin: unknown;
  thermometer?: Thermometer;
  /** Called at each step, answer and reading, whether or not the present weather has changed. */
  onUpdate(): void;
}

/** The home's weather: the source's forecast, the thermometer, and the record of both. */
export class Station implements WeatherView {
  private readonly feed: Feed<Outlook>;
  private readonly archive: Archive;
  private readonly timer: Timer;
  private readonly listeners = new Set<() => void>();
  private measuredUntilMs = 0;
  private announced?: string;
  private unlisten: Cancel[] = [];

  constructor(private readonly context: StationContext) {
    const { clock, log, keyValues, origin } = context;
    const onChange = (): void => this.refresh();
    this.feed = new Feed("weather", origin, { clock, log, keyValues: keyValues("weather.source"), onChange });
    this.archive = new Archive(keyValues("weather.days"));
    this.timer = new Timer(clock, onChange);
  }

  /** Why the last call brought nothing, as the end of a sentence. */
  get fault(): string | undefined {
    return this.feed.fault;
  }

  get receivedAtMs(): number | undefined {
    return this.feed.receivedAtMs;
  }

  now(): Weather {
    const observed = this.within(OBSERVATION_LIFE_MS)?.present;
    const weather = { ...this.at(this.context.clock.now()), ...observed };
    const outdoorC = this.context.thermometer?.now();
    return outdoorC === undefined ? weather : { ...weather, outdoorC };
  }

  forecast(): readonly WeatherHour[] {
    const fromMs = hourOf(this.context.clock.now());
    return this.within(FORECAST_LIFE_MS)?.hours.filter(({ startMs }) => startMs >= fromMs) ?? [];
  }

  past(fromMs: number, untilMs: number): readonly WeatherHour[] {
    const nowMs = this.context.clock.now();
    const firstMs = Math.ceil(Math.max(fromMs, nowMs - PAST_DAYS * DAY_MS) / HOUR_MS) * HOUR_MS;
    const hours: WeatherHour[] = [];
    for (let startMs = firstMs; startMs < untilMs && startMs <= nowMs; startMs += HOUR_MS) {
      const hour = this.archive.at(startMs);
      if (hour) hours.push(hour);
    }
    return hours;
  }

  /** An hour from the record or, if it is not over, from the forecast. */
  hour(startMs: number): WeatherHour | undefined {
    const recorded = this.archive.at(startMs);
    if (recorded && startMs < hourOf(this.context.clock.now())) return recorded;
    return this.within(FORECAST_LIFE_MS)?.hours.find((hour) => hour.startMs === startMs) ?? recorded;
  }

  /** The weather of a step. Its temperature lies between the hours' means, so that it does not jump on the hour. */
  private at(timeMs: number): Weather {
    const { startMs, ...weather } = this.hour(hourOf(timeMs)) ?? { startMs: hourOf(timeMs) };
    const middleMs = (Math.floor(timeMs / STEP_MS) + 0.5) * STEP_MS;
    const share = (middleMs - startMs) / HOUR_MS - 0.5;
    const neighbour = this.hour(startMs + Math.sign(share) * HOUR_MS);
    return tidy({ ...weather, outdoorC: between(weather.outdoorC, neighbour?.outdoorC, Math.abs(share)) });
  }

  onChange(listener: () => void): Cancel {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  start(): void {
    const { clock, events, source, thermometer } = this.context;
    const measuredMs = this.archive.measuredUntilMs(clock.now());
    // In history, the last reading stands for all the time that the daemon was away.
    const wasAway = measuredMs > 0 && clock.now() - measuredMs > 2 * HOUR_MS;
    this.measuredUntilMs = wasAway ? Math.ceil(clock.now() / HOUR_MS) * HOUR_MS : measuredMs;
    this.unlisten = [
      events.on("device.changed", ({ device }) => device.id === thermometer?.device && this.announce()),
      events.on("clock.changed", () => this.refresh()),
    ];
    this.refresh();
    if (!source) return;
    this.feed.poll({
      load: async (call) => ({ values: this.keep(await source.load(call, this.receivedAtMs), call.nowMs) }),
      pauseMs: () => source.pauseMs,
      retryMs: 2 * MINUTE_MS,
    });
  }

  /** Resolves when no call is under way. */
  idle(): Promise<void> {
    return this.feed.idle();
  }

  stop(): void {
    this.feed.stop();
    this.timer.clear();
    for (const cancel of this.unlisten) cancel();
  }

  private within(lifeMs: number): Outlook | undefined {
    const ageMs = this.context.clock.now() - (this.receivedAtMs ?? 0);
    return ageMs < lifeMs ? this.feed.values : undefined;
  }

  /** Records the hours that are over, and gives the rest. */
  private keep({ hours, present }: Outlook, nowMs: number): Outlook {
    const fromMs = hourOf(nowMs);
    const ahead = hours.filter(
      ({ startMs }) => startMs >= fromMs && startMs < fromMs + FORECAST_DAYS * DAY_MS,
    );
    if (ahead.length === 0) throw new Error("its answer has no weather for now or later");
    this.archive.add(
      hours.filter(({ startMs }) => startMs < fromMs && startMs >= fromMs - PAST_DAYS * DAY_MS),
    );
    return { hours: ahead, present };
  }

  private refresh(): void {
    const { clock, thermometer } = this.context;
    const nowMs = clock.now();
    const staleAtMs = (this.receivedAtMs ?? 0) + FORECAST_LIFE_MS;
    this.archive.add(
      this.feed.values?.hours.filter(({ startMs }) => startMs <= nowMs && startMs < staleAtMs) ?? [],
    );
    const fromMs = Math.max(this.measuredUntilMs, hourOf(nowMs) - PAST_DAYS * DAY_MS);
    if (thermometer && fromMs < hourOf(nowMs)) this.archive.add(thermometer.hours(fromMs, hourOf(nowMs)));
    this.measuredUntilMs = Math.min(Math.max(fromMs, hourOf(nowMs)), hourOf(nowMs) + HOUR_MS);
    this.timer.set(Math.min(STEP_MS - (nowMs % STEP_MS), staleAtMs > nowMs ? staleAtMs - nowMs : Infinity));
    this.announce();
  }

  private announce(): void {
    this.context.onUpdate();
    const text = JSON.stringify([this.now(), this.forecast()]);
    if (text === this.announced) return;
    this.announced = text;
    for (const listener of this.listeners) listener();
  }
}
