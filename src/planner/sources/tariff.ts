import { LARGEST_ANSWER_BYTES, parseJson } from "../../feed/answer.js";
import { inZone } from "../../model/local-time.js";
import { roundToStep } from "../../model/rounding.js";
import { WEEKDAYS } from "../../model/time-units.js";
import type { TariffPeriod, TariffSettings } from "../settings.js";
import { readDocument } from "./price-formats.js";
import { priceService } from "./price-services.js";
import { QuarterFeed, type QuarterFeedContext } from "./quarter-feed.js";

/** Hears a topic on the home's broker, until the function that it resolves to is called. */
export type WatchTopic = (
  topic: string,
  onMessage: (payload: string) => void,
) => Promise<() => Promise<void>>;

export interface TariffContext extends QuarterFeedContext {
  currency: string;
  timeZone: string;
  watchTopic: WatchTopic;
}

/** What a kWh costs or earns at each time, with the household's fees and tax. */
export class Tariff {
  private readonly feed: QuarterFeed;
  private unwatch?: () => Promise<void>;

  constructor(
    name: string,
    private readonly settings: TariffSettings,
    private readonly context: TariffContext,
  ) {
    // Prices are kept as they came, so a new fee needs no new call.
    const { fee: _fee, tax_percent: _tax, multiply: _multiply, ...origin } = settings;
    this.feed = new QuarterFeed(name, { ...origin, currency: context.currency }, context);
  }

  get fault(): string | undefined {
    return this.feed.fault;
  }

  at(timeMs: number): number | undefined {
    const { multiply, fee, tax_percent } = this.settings;
    const price = this.listedAt(timeMs);
    return price === undefined
      ? undefined
      : roundToStep((price * multiply + fee) * (1 + tax_percent / 100), 1e-7);
  }

  async start(): Promise<void> {
    const { settings, context, feed } = this;
    if ("url" in settings) feed.follow(priceService(settings, context));
    if (settings.source !== "mqtt") return;
    this.unwatch = await context.watchTopic(settings.topic, (payload) => {
      void feed.receive(async () => {
        if (payload.length > LARGEST_ANSWER_BYTES) throw new Error("its message is over 2 MiB");
        return feed.merged(readDocument(parseJson(payload), settings, context.timeZone));
      });
    });
  }

  idle(): Promise<void> {
    return this.feed.idle();
  }

  async stop(): Promise<void> {
    this.feed.stop();
    await this.unwatch?.();
  }

  private listedAt(timeMs: number): number | undefined {
    const { settings } = this;
    if (settings.source === "fixed") return settings.price;
    if (settings.source !== "time-of-use") return this.feed.at(timeMs);
    const local = inZone(timeMs, this.context.timeZone);
    return (settings.periods.find((period) => covers(period, local)) ?? settings).price;
  }
}

function covers({ from, to, days, months }: TariffPeriod, local: ReturnType<typeof inZone>): boolean {
  const [start, end, minute] = [minuteOf(from), minuteOf(to), local.hour * 60 + local.minute];
  const sinceYesterday = end <= start && minute < end;
  if (!sinceYesterday && (minute < start || (start < end && minute >= end))) return false;
  const began = local.toPlainDate().subtract({ days: sinceYesterday ? 1 : 0 });
  const onDay = days?.some((day) => day === WEEKDAYS[began.dayOfWeek - 1]) ?? true;
  return onDay && (months?.includes(began.month) ?? true);
}

function minuteOf(time: string): number {
  const [hour = 0, minute = 0] = time.split(":").map(Number);
  return hour * 60 + minute;
}
