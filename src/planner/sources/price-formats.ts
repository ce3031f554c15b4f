import { z } from "zod";
import { byAnyKey, dig, instant, shaped } from "../../feed/answer.js";
import { HOUR_MS, SECOND_MS } from "../../model/duration.js";
import { own } from "../../model/json.js";
import { parseMoment } from "../../model/moment.js";
import type { Span } from "../quarters.js";
import type { PriceDocument } from "../settings.js";

// Each reader gives prices for a kWh, in whole units of the service's currency. A missing price gives no span.

const KWH_PER_MWH = 1000;
const PENCE_PER_POUND = 100;
/** For a kWh: past any price in any currency, and far from where sums overflow. */
const HIGHEST_PRICE = 1e7;
/** No unit of a price is smaller. It bounds what is kept even where `multiply` is zero. */
const SMALLEST_UNIT = 1e-12;
const price = z.number().nullish();

/** The range is that of a price after `multiply`, since a source may count in ten-millionths. */
export function believable(spans: Span[], multiply: number): Span[] {
  const unit = Math.max(Math.abs(multiply), SMALLEST_UNIT);
  if (spans.every(({ value }) => Math.abs(value) * unit <= HIGHEST_PRICE)) return spans;
  throw new Error('its answer has a price that no tariff has. Check "multiply"');
}

interface Slot {
  fromMs: number;
  untilMs?: number | null;
  value?: number | null;
}

/** A slot with no end of its own lasts as long as its neighbours do, so a hole in the list stays a hole. */
function toSpans(slots: readonly Slot[], divisor = 1): Span[] {
  const starts = [...new Set(slots.map(({ fromMs }) => fromMs))].sort((one, other) => one - other);
  const gapAfter = (index: number): number =>
    (starts[index + 1] ?? Number.NaN) - (starts[index] ?? Number.NaN);
  const lengths = new Map(
    starts.map((fromMs, index) => {
      const [before, gap, after] = [gapAfter(index - 1), gapAfter(index), gapAfter(index + 1)];
      const usual = Math.max(before || 0, after || 0) || HOUR_MS;
      return [fromMs, Math.min(gap || usual, usual, HOUR_MS)];
    }),
  );
  return slots.flatMap(({ fromMs, untilMs, value }) =>
    typeof value === "number"
      ? [{ fromMs, untilMs: untilMs ?? fromMs + (lengths.get(fromMs) ?? 0), value: value / divisor }]
      : [],
  );
}

const awattar = z.object({
  data: z.array(z.object({ start_timestamp: z.number(), end_timestamp: z.number(), marketprice: price })),
});

export function readAwattar(answer: unknown): Span[] {
  const slots = shaped(awattar, answer).data.map((slot) => ({
    fromMs: slot.start_timestamp,
    untilMs: slot.end_timestamp,
    value: slot.marketprice,
  }));
  return toSpans(slots, KWH_PER_MWH);
}

const energyCharts = z.object({ unix_seconds: z.array(z.number()), price: z.array(price) });

export function readEnergyCharts(answer: unknown): Span[] {
  const { unix_seconds, price: prices } = shaped(energyCharts, answer);
  return toSpans(
    unix_seconds.map((seconds, index) => ({ fromMs: seconds * SECOND_MS, value: prices[index] })),
    KWH_PER_MWH,
  );
}

const nordPoolEntries = z.array(
  z.object({ deliveryStart: instant, deliveryEnd: instant, entryPerArea: byAnyKey(price) }),
);

/** `area` may be left out where the answer holds only one. */
export function readNordPool(answer: unknown, area?: string): Span[] {
  const key = dig(answer, "multiIndexEntries") ? "multiIndexEntries" : "multiAreaEntries";
  const entries = shaped(z.object({ [key]: nordPoolEntries }), answer)[key] ?? [];
  const slots = entries.map(({ deliveryStart, deliveryEnd, entryPerArea }) => {
    const areas = Object.keys(entryPerArea);
    if (!area && areas.length > 1) throw new Error('its answer holds several areas, so "area" must name one');
    return { fromMs: deliveryStart, untilMs: deliveryEnd, value: own(entryPerArea, area ?? areas[0] ?? "") };
  });
  return toSpans(slots, KWH_PER_MWH);
}

const tibberDay = z.array(z.object({ total: price, startsAt: instant }));
const tibber = z.object({ data: z.object({ viewer: z.object({ homes: z.array(z.unknown()) }) }) });
const tibberDays = z.object({ today: tibberDay, tomorrow: tibberDay.nullish() });

/** A home with no running contract has null at any depth, or empty days. It must not stop the others. */
export function readTibber(answer: unknown, homeId?: string): Span[] {
  const priced = shaped(tibber, answer)
    .data.viewer.homes.filter((home) => homeId === undefined || dig(home, "id") === homeId)
    .map((home) => dig(home, "currentSubscription.priceInfo"))
    .filter((days) => dig(days, "today.0"));
  if (priced.length > 1) throw new Error('the account has several homes, so "home" must give the id of one');
  if (priced.length === 0) throw new Error("the account has no such home with prices");
  const { today, tomorrow } = shaped(tibberDays, priced[0]);
  return toSpans(
    [...today, ...(tomorrow ?? [])].map((slot) => ({ fromMs: slot.startsAt, value: slot.total })),
  );
}

const octopus = z.object({
  results: z.array(
    z.object({
      value_inc_vat: price,
      valid_from: instant,
      valid_to: instant.nullish(),
      payment_method: z.string().nullish(),
    }),
  ),
});

export function readOctopus(answer: unknown): Span[] {
  const slots = shaped(octopus, answer)
    .results.filter((rate) => rate.payment_method !== "NON_DIRECT_DEBIT")
    .map((rate) => ({
      fromMs: rate.valid_from,
      untilMs: rate.valid_to ?? Infinity,
      value: rate.value_inc_vat,
    }));
  return toSpans(slots, PENCE_PER_POUND);
}

/** Unix times in seconds stay below this until the year 5138, and those in milliseconds passed it in 1973. */
const SECONDS_BELOW = 1e11;

function readList(answer: unknown, { fields }: PriceDocument, timeZone: string): Span[] {
  const time = z
    .union([
      z.number().transform((count) => (count < SECONDS_BELOW ? count * SECOND_MS : count)),
      z
        .string()
        .regex(/^\d{4}-/)
        .transform((text) => parseMoment(text, 0, timeZone)),
    ])
    .pipe(z.number());
  const amount = z.union([
    price,
    z
      .string()
      .regex(/^-?\d+(\.\d+)?$/)
      .transform(Number),
  ]);
  const slot = z.object({ [fields.start]: time, [fields.end]: time.nullish(), [fields.price]: amount });
  return toSpans(
    shaped(z.array(slot), answer).map((item) => ({
      fromMs: item[fields.start] as number,
      untilMs: item[fields.end],
      value: item[fields.price],
    })),
  );
}

/** What an HTTP address or an MQTT topic gave. Of several paths, some may be missing, as tomorrow's is in the morning. */
export function readDocument(answer: unknown, document: PriceDocument, timeZone: string): Span[] {
  const parts = [document.path].flat().map((path) => dig(answer, path));
  const given = parts.filter((part) => part !== undefined && part !== null);
  if (given.length === 0 && document.path) throw new Error('its answer has nothing at "path"');
  return (given.length > 0 ? given : parts).flatMap((part) => readPart(part, document, timeZone));
}

function readPart(content: unknown, document: PriceDocument, timeZone: string): Span[] {
  const readers = {
    list: () => readList(content, document, timeZone),
    awattar: () => readAwattar(content),
    "energy-charts": () => readEnergyCharts(content),
    nordpool: () => readNordPool(content, document.area),
    tibber: () => readTibber(content),
    octopus: () => readOctopus(content),
  };
  return readers[document.format]();
}
