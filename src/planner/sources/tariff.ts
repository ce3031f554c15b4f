import { LARGEST_ANSWER_BYTES, parseJson } from "../../feed/answer.js";
import type { Answer } from "../../feed/feed.js";
import { inZone } from "../../model/local-time.js";
import { quarterOf, type Span } from "../quarters.js";
import type { TariffSettings } from "../settings.js";
import { listedPriceAt, withSurcharges } from "./fixed-prices.js";
import { believable, readDocument } from "./price-formats.js";
import { priceService } from "./price-services.js";
import { QuarterFeed, type QuarterFeedContext, type Quarters } from "./quarter-feed.js";

const NO_PRESENT_PRICE = "its answer has no price for now";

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
  private readonly unwatchers: (() => Promise<void>)[] = [];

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
    const { fault } = this.feed;
    // A topic that gave tomorrow's prices early need not speak again when they begin.
    return fault === NO_PRESENT_PRICE && this.at(this.context.clock.now()) !== undefined ? undefined : fault;
  }

  at(timeMs: number): number | undefined {
    const price = this.listedAt(timeMs);
    return price === undefined ? undefined : withSurcharges(price, this.settings);
  }

  async start(): Promise<void> {
    const { settings, context, feed } = this;
    if ("url" in settings) feed.follow(priceService(settings, context), (answer) => this.take(answer));
    if (settings.source !== "mqtt") return;
    const onMessage = (payload: string): void => {
      feed.receive(() => {
        if (payload.length > LARGEST_ANSWER_BYTES) throw new Error("its message is over 2 MiB");
        return this.take({ values: readDocument(parseJson(payload), settings, context.timeZone) });
      });
    };
    for (const topic of [settings.topic].flat())
      this.unwatchers.push(await context.watchTopic(topic, onMessage));
  }

  idle(): Promise<void> {
    return this.feed.idle();
  }

  async stop(): Promise<void> {
    this.feed.stop();
    await Promise.all(this.unwatchers.map((unwatch) => unwatch()));
  }

  /** An answer that leaves the present unknown is kept, since it may hold tomorrow, but it is no success. */
  private take({ values: spans, fault }: Answer<Span[]>): Answer<Quarters> {
    const values = this.feed.merged(believable(spans, this.settings.multiply));
    const presentMs = quarterOf(this.context.clock.now());
    const hasPresent = values.some(([startMs]) => startMs === presentMs);
    return { values, fault: fault ?? (hasPresent ? undefined : new Error(NO_PRESENT_PRICE)) };
  }

  private listedAt(timeMs: number): number | undefined {
    const { settings } = this;
    if (settings.source === "fixed") return settings.price;
    if (settings.source !== "time-of-use") return this.feed.at(timeMs);
    return listedPriceAt(settings, inZone(timeMs, this.context.timeZone));
  }
}
