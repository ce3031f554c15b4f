import fc from "fast-check";
import { expect, test } from "vitest";
import { HOUR_MS, MINUTE_MS } from "../../src/model/duration.js";
import { byQuarter, QUARTER_MS, type Span } from "../../src/planner/quarters.js";
import { believable, readDocument } from "../../src/planner/sources/price-formats.js";
import { readForecastSolar, readOpenMeteo } from "../../src/planner/sources/solar.js";

const START_MS = Date.parse("2027-10-30T22:00Z");
const WINDOW = { fromMs: START_MS - HOUR_MS, untilMs: START_MS + 100 * HOUR_MS };
type Slot = { fromMs: number; untilMs: number; value: number | null };
const iso = (timeMs: number) => new Date(timeMs).toISOString();
const times = (value: number | null, factor: number) => (value === null ? null : value * factor);

/** How each service would write the same slots. */
const WRITERS = {
  list: (slots: Slot[]) => slots.map(({ fromMs, value }) => ({ start: iso(fromMs), price: value })),
  awattar: (slots: Slot[]) => ({
    data: slots.map(({ fromMs, untilMs, value }) => ({
      start_timestamp: fromMs,
      end_timestamp: untilMs,
      marketprice: times(value, 1000),
    })),
  }),
  "energy-charts": (slots: Slot[]) => ({
    unix_seconds: slots.map(({ fromMs }) => fromMs / 1000),
    price: slots.map(({ value }) => times(value, 1000)),
  }),
  nordpool: (slots: Slot[]) => ({
    multiAreaEntries: slots.map(({ fromMs, untilMs, value }) => ({
      deliveryStart: iso(fromMs),
      deliveryEnd: iso(untilMs),
      entryPerArea: { SE3: times(value, 1000) },
    })),
  }),
  tibber: (slots: Slot[]) => {
    const today = slots.map(({ fromMs, value }) => ({ startsAt: iso(fromMs), total: value }));
    return {
      data: { viewer: { homes: [{ id: "a", currentSubscription: { priceInfo: { today, tomorrow: [] } } }] } },
    };
  },
  octopus: (slots: Slot[]) => ({
    results: slots.map(({ fromMs, untilMs, value }) => ({
      valid_from: iso(fromMs),
      valid_to: iso(untilMs),
      value_inc_vat: times(value, 100),
    })),
  }),
};
const FORMATS = Object.keys(WRITERS) as (keyof typeof WRITERS)[];
const readerOf = (format: keyof typeof WRITERS) => (answer: unknown) =>
  readDocument(answer, { format, fields: { start: "start", end: "end", price: "price" } }, "Europe/Berlin");

const slotLists = fc
  .tuple(
    fc.constantFrom(15, 30, 60),
    fc.array(fc.option(fc.integer({ min: -5000, max: 40_000 }).map((count) => count / 10_000)), {
      minLength: 2,
      maxLength: 30,
    }),
  )
  .map(([minutes, values]) =>
    values.map((value, index) => ({
      fromMs: START_MS + index * minutes * MINUTE_MS,
      untilMs: START_MS + (index + 1) * minutes * MINUTE_MS,
      value,
    })),
  );

test.each(FORMATS)(
  "%s: in any order, each quarter-hour gets its slot's price, and a missing one stays missing",
  (format) => {
    const shuffled = slotLists.chain((slots) => fc.shuffledSubarray(slots, { minLength: slots.length }));
    fc.assert(
      fc.property(shuffled, (slots) => {
        const expected = new Map();
        for (const { fromMs, untilMs, value } of slots) {
          for (let startMs = fromMs; value !== null && startMs < untilMs; startMs += QUARTER_MS)
            expected.set(startMs, expect.closeTo(value, 9));
        }
        expect(Object.fromEntries(byQuarter(readerOf(format)(WRITERS[format](slots)), WINDOW))).toEqual(
          Object.fromEntries(expected),
        );
      }),
      { numRuns: 40 },
    );
  },
);

const two = [0, 1].map((hour) => ({
  fromMs: START_MS + hour * HOUR_MS,
  untilMs: START_MS + (hour + 1) * HOUR_MS,
  value: 0.2,
}));
const REPLIES: [name: string, good: unknown, read: (answer: unknown) => Span[]][] = [
  ...FORMATS.map((format): (typeof REPLIES)[number] => [format, WRITERS[format](two), readerOf(format)]),
  [
    "open-meteo",
    {
      utc_offset_seconds: 0,
      hourly: { time: two.map(({ untilMs }) => untilMs / 1000), global_tilted_irradiance: [10, 20] },
    },
    (answer) => readOpenMeteo(answer, 5),
  ],
  [
    "forecast-solar",
    { result: { watt_hours_period: Object.fromEntries(two.map(({ untilMs }) => [iso(untilMs), 100])) } },
    readForecastSolar,
  ],
];

/** The document once for each of its parts, with that part replaced. */
function withEachPart(document: unknown, junk: unknown): unknown[] {
  if (typeof document !== "object" || document === null) return [junk];
  const replace = (key: string, part: unknown) =>
    Object.assign(Array.isArray(document) ? [] : {}, document, { [key]: part });
  return [
    junk,
    ...Object.entries(document).flatMap(([key, part]) =>
      withEachPart(part, junk).map((changed) => replace(key, changed)),
    ),
  ];
}

test.each(REPLIES)(
  "%s: with junk in any place, it gives sane numbers or a fault that quotes none of it",
  (_name, good, read) => {
    const junk = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom(1e308, -1e308, "OBEY", { OBEY: "OBEY" }, [{ entryPerArea: { OBEY: "x" } }]),
    );
    fc.assert(
      fc.property(junk, (part) => {
        for (const answer of withEachPart(good, part)) {
          let values: number[];
          try {
            values = [...byQuarter(believable(read(answer), 1), WINDOW).values()];
          } catch (error) {
            expect((error as Error).message).toMatch(/^(its answer|the account)(?!.*OBEY)/);
            continue;
          }
          expect(values.filter((value) => !(Math.abs(value) < 1e10))).toEqual([]);
        }
      }),
      { numRuns: 40, examples: [[1e308], [{ OBEY: "OBEY" }]] },
    );
  },
);
