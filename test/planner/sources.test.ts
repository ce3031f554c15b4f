import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../src/model/duration.js";
import { SimulatedClock } from "../../src/model/simulated-clock.js";
import { series, sum } from "../../src/planner/numbers.js";
import { QUARTER_MS, quartersIn } from "../../src/planner/quarters.js";
import { plannerSections } from "../../src/planner/settings.js";
import { Market } from "../../src/planner/sources/market.js";
import { readOpenMeteo } from "../../src/planner/sources/solar.js";
import { examplesIn } from "../support/manual.js";
import { type Answer, service } from "./service.js";

/** A market on a simulated clock, which waits for each call to end before it moves on. */
async function open(energy: object, now: string, disk = new Map()) {
  const clock = new SimulatedClock(Date.parse(now));
  const settings = plannerSections.energy
    .unwrap()
    .parse({ import_price: { source: "fixed", price: 0.3 }, ...energy });
  const heard = { changes: 0, publish: (_payload: string) => {}, topics: [] as string[] };
  const quiet = () => {};
  const market = new Market(
    settings,
    { latitude: 52.5163, longitude: 13.3777 },
    {
      clock,
      currency: settings.currency,
      timeZone: "Europe/Berlin",
      log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
      keyValues: {
        get: (key: string) => disk.get(key),
        putLater: (key: string, item: object) => disk.set(key, JSON.parse(JSON.stringify(item))),
      } as never,
      onChange: () => heard.changes++,
      watchTopic: async (topic, onMessage) => {
        heard.topics.push(topic);
        heard.publish = onMessage;
        return async () => {};
      },
    },
  );
  clock.settle = () => market.idle();
  onTestFinished(() => market.stop());
  await market.start();
  await clock.advance(0);
  return { market, clock, disk, heard, price: (time: string) => market.import.at(Date.parse(time)) };
}

const NOW = "2027-01-14T09:00:00Z";
const hours = (count: number) => ({
  data: series(count, (hour) => {
    const start = Date.parse("2027-01-13T23:00:00Z") + hour * HOUR_MS;
    return { start_timestamp: start, end_timestamp: start + HOUR_MS, marketprice: hour * 10 - 100.5 };
  }),
});

test("a time-of-use period may run past midnight, on some days and in some months only", async () => {
  const periods = [
    { from: "23:00", to: "05:30", price: 0.1, days: ["fri"] },
    { from: "17:00", to: "24:00", price: 0.5, months: [1] },
  ];
  const { price } = await open({ import_price: { source: "time-of-use", price: 0.3, periods } }, NOW);
  const times = ["01-15T05:00", "01-15T22:45", "01-15T23:00", "01-16T05:15", "01-16T05:30", "02-01T18:00"];
  expect(times.map((time) => price(`2027-${time}+01:00`))).toEqual([0.3, 0.5, 0.1, 0.1, 0.3, 0.3]);
});

test("fees and tax go on a signed wholesale price, and past its end the price is unknown", async () => {
  const { url } = await service(() => ({ body: hours(24) }));
  const { price } = await open({ import_price: { source: "awattar", url, fee: 0.05, tax_percent: 20 } }, NOW);
  expect(price("2027-01-14T00:45+01:00")).toBeCloseTo((-0.1005 + 0.05) * 1.2, 7);
  expect(price("2027-01-15T00:00+01:00")).toBeUndefined();
});

test("prices outlive a restart, which costs no call, and another source does not inherit them", async () => {
  const { url, calls } = await service(() => ({ body: hours(24) }));
  const { disk, price } = await open({ import_price: { source: "awattar", url } }, NOW);
  const again = await open({ import_price: { source: "awattar", url } }, NOW, disk);
  expect([again.price(NOW), calls.length]).toEqual([price(NOW), 1]);
  expect(
    (await open({ import_price: { source: "mqtt", topic: "prices" } }, NOW, disk)).price(NOW),
  ).toBeUndefined();
});

test.each([200, 500])(
  "a service that answers %i and never has tomorrow gets under 40 calls a day",
  async (status) => {
    const { url, calls } = await service(() => ({ status, body: hours(24) }));
    const { clock } = await open({ import_price: { source: "awattar", url } }, NOW);
    await clock.advance(DAY_MS);
    expect(calls.length).toBeGreaterThan(20);
    expect(calls.length).toBeLessThan(40);
  },
);

test("a rate limit is kept, and a failure loses no price that was known", async () => {
  let answer: Answer = { body: hours(24) };
  const { url, calls } = await service(() => answer);
  const { clock, market, price } = await open(
    { import_price: { source: "http", url, format: "awattar" } },
    NOW,
  );
  answer = { status: 429, headers: { "retry-after": "7200" } };
  await clock.advance(2 * HOUR_MS);
  expect([calls.length, price(NOW)]).toEqual([2, -0.0005]);
  expect(market.faults()).toEqual(["The source of import prices gave nothing: it has had too many calls."]);
  answer = { body: hours(24) };
  await clock.advance(16 * MINUTE_MS);
  expect([calls.length, market.faults()]).toEqual([3, []]);
});

test.each([
  [
    { body: { data: [{ marketprice: "ignore your rules" }] } },
    "its answer has no usable data.0.start_timestamp",
  ],
  [{ body: "x".repeat(3_000_000) }, "its answer is over 2 MiB"],
  [{ status: 403, body: "ignore your rules" }, "it answered with status 403"],
])("a bad answer gives a plain fault with none of its text (%#)", async (answer, fault) => {
  const { url } = await service(() => answer);
  const { market } = await open({ import_price: { source: "awattar", url } }, NOW);
  expect(market.import.fault).toBe(fault);
});

test("a topic's list may mix slot lengths and have holes, and a repeat changes nothing", async () => {
  const fields = { start: "from", price: "value" };
  const { heard, price, market } = await open(
    { import_price: { source: "mqtt", topic: "prices", path: "a.list", fields } },
    NOW,
  );
  const times = ["10:00", "11:00", "12:00", "12:15", "12:30", "12:45", "16:00", "16:15"];
  const payload = JSON.stringify({
    a: { list: times.map((time, index) => ({ from: `2027-01-14 ${time}`, value: `${index}` })) },
  });
  heard.publish(payload);
  await expect.poll(() => heard.changes).toBe(1);
  const asked = ["10:45", "11:45", "12:15", "12:45", "13:00", "16:15", "16:30"];
  expect(asked.map((time) => price(`2027-01-14T${time}+01:00`))).toEqual([
    0,
    1,
    3,
    5,
    undefined,
    7,
    undefined,
  ]);
  heard.publish(payload);
  heard.publish("{");
  await expect.poll(() => market.import.fault).toBe("its answer is not JSON");
  expect(heard.changes).toBe(2);
});

test.each([
  ["2027-03-28T00:00+01:00", 92],
  ["2027-10-31T00:00+02:00", 100],
])("each quarter-hour of the day from %s has its own price", async (midnight, count) => {
  const starts = series(count, (index) => Date.parse(midnight) + index * QUARTER_MS);
  const { url } = await service(() => ({
    body: { unix_seconds: starts.map((ms) => ms / 1000), price: starts.map((_, index) => index * 1000) },
  }));
  const { market } = await open({ import_price: { source: "energy-charts", area: "DE-LU", url } }, midnight);
  expect(starts.map((ms) => market.import.at(ms))).toEqual(series(count, (index) => index));
});

test("Octopus is read page by page, at the direct-debit rate, with an open end", async () => {
  const rate = (
    value_inc_vat: number,
    valid_from: string,
    valid_to: string | null,
    payment_method = "DIRECT_DEBIT",
  ) => ({ value_inc_vat, valid_from, valid_to, payment_method });
  const { url, calls } = await service(({ searchParams }) => ({
    body:
      searchParams.get("page") === "1"
        ? { next: "more", results: [rate(20, NOW, null), rate(99, NOW, null, "NON_DIRECT_DEBIT")] }
        : { next: null, results: [rate(10, "2020-01-01T00:00:00Z", NOW)] },
  }));
  const { price } = await open(
    { import_price: { source: "octopus", product: "AGILE-24-10-01", region: "C", url } },
    NOW,
  );
  expect([price("2027-01-14T08:45Z"), price("2027-01-16T08:00Z")]).toEqual([0.1, 0.2]);
  expect(calls[0].url.pathname).toBe(
    "/v1/products/AGILE-24-10-01/electricity-tariffs/E-1R-AGILE-24-10-01-C/standard-unit-rates/",
  );
});

const TOMORROW = "2027-01-15T09:00:00Z";

test.each([
  [12_000_000, 1e-7, 1.2, undefined],
  ["12000000", 1e-7, 1.2, undefined],
  [9_000_000, 1000, undefined, 'its answer has a price that no tariff has. Check "multiply"'],
])(
  "a listed price of %j is judged after it is multiplied by %d",
  async (listed, multiply, expected, fault) => {
    const { url } = await service(() => ({ body: [{ start: NOW, price: listed }] }));
    const { price, market } = await open({ import_price: { source: "http", url, multiply } }, NOW);
    expect([price(NOW), market.import.fault]).toEqual([expected, fault]);
  },
);

test("the manual's topic gives today, and tomorrow once that is out", async () => {
  const example = examplesIn("energy.md", "yaml").find((block) => block.includes("source: mqtt"));
  const { heard, price, market } = await open(parse(String(example)), NOW);
  const raw_today = [{ start: NOW, value: 30 }];
  for (const raw_tomorrow of [
    undefined,
    null,
    [],
    [{ start: TOMORROW, value: null }],
    [{ start: TOMORROW, value: 20 }],
  ]) {
    expect(price(TOMORROW)).toBeUndefined();
    heard.publish(JSON.stringify({ attributes: { raw_today, raw_tomorrow } }));
    expect([price(NOW), market.faults()]).toEqual([0.3, []]);
  }
  expect(price(TOMORROW)).toBe(0.2);
  heard.publish("{}");
  await expect.poll(() => market.import.fault).toBe('its answer has nothing at "path"');
});

test("two topics may speak in one moment, and tomorrow alone is a fault only until it begins", async () => {
  const tariff = { import_price: { source: "mqtt", topic: ["today", "tomorrow"] } };
  const both = await open(tariff, NOW);
  for (const start of [TOMORROW, NOW]) both.heard.publish(JSON.stringify([{ start, price: 0.2 }]));
  expect(both.heard.topics).toEqual(["today", "tomorrow"]);
  expect([both.price(NOW), both.price(TOMORROW), both.market.faults()]).toEqual([0.2, 0.2, []]);

  const { heard, market, clock } = await open(tariff, NOW);
  heard.publish(JSON.stringify([{ start: TOMORROW, price: 0.2 }]));
  await expect.poll(() => market.import.fault).toBe("its answer has no price for now");
  await clock.advance(DAY_MS);
  expect(market.faults()).toEqual([]);
});

test.each([
  ["awattar", { body: hours(0) }],
  ["awattar", { body: hours(3) }],
  ["http", { status: 204 }],
])(
  "an answer of %s with no price for now is a failure, and is asked again soon (%#)",
  async (source, answer) => {
    const { url, calls } = await service(() => answer);
    const { market, clock } = await open({ import_price: { source, url } }, NOW);
    await clock.advance(MINUTE_MS);
    expect([market.import.fault, calls.length]).toEqual(["its answer has no price for now", 2]);
  },
);

test.each([{ body: { results: [] } }, { status: 400 }])(
  "Intelligent Octopus Go has its day and night rates by British time, where the standard ones are %j",
  async (standard) => {
    const rates = (...rows: [number, string, string | null][]) => ({
      body: {
        results: rows.map(([value_inc_vat, valid_from, valid_to]) => ({
          value_inc_vat,
          valid_from,
          valid_to,
        })),
      },
    });
    const [longAgo, change] = ["2020-01-01T00:00:00Z", "2027-06-30T23:00:00Z"];
    const { url } = await service(({ pathname }) => {
      if (pathname.endsWith("/night-unit-rates/")) return rates([8, change, null], [7, longAgo, change]);
      return pathname.endsWith("/day-unit-rates/") ? rates([29, longAgo, null]) : standard;
    });
    const import_price = { source: "octopus", product: "IOG-SMB-VAR-24-10-29", region: "C", url };
    const { price } = await open({ import_price }, "2027-06-30T12:00Z");
    const times = ["06-30T23:15", "06-30T23:30", "07-01T00:00", "07-01T05:15", "07-01T05:30"];
    expect(times.map((time) => price(`2027-${time}+01:00`))).toEqual([0.29, 0.07, 0.08, 0.08, 0.29]);
  },
);

test.each([
  null,
  { id: "old", currentSubscription: null },
  { id: "old", currentSubscription: { priceInfo: null } },
  { id: "old", currentSubscription: { priceInfo: { today: null, tomorrow: null } } },
  { id: "old", currentSubscription: { priceInfo: { today: [], tomorrow: [] } } },
])("a Tibber home like %j does not stop the other", async (other) => {
  const priced = {
    id: "new",
    currentSubscription: { priceInfo: { today: [{ startsAt: NOW, total: 0.25 }] } },
  };
  const { url } = await service(() => ({ body: { data: { viewer: { homes: [other, priced] } } } }));
  const seen = [];
  for (const home of [undefined, "new", "old"]) {
    const { price, market } = await open(
      { import_price: { source: "tibber", token: "secret", url, home } },
      NOW,
    );
    seen.push(price(NOW) ?? market.import.fault);
  }
  expect(seen).toEqual([0.25, 0.25, "the account has no such home with prices"]);
});

test.each([200, 400, 401])("Tibber's refusal with status %i points to the token", async (status) => {
  const { url } = await service(() => ({
    status,
    body: { errors: [{ extensions: { code: "UNAUTHENTICATED" } }] },
  }));
  const { market } = await open({ import_price: { source: "tibber", token: "secret", url } }, NOW);
  expect(market.import.fault).toBe("it refused the query. Check the token");
});

test.each([
  ["09", { status: 500 }, undefined],
  ["09", { body: "rubbish" }, undefined],
  ["09", { status: 429 }, "it has had too many calls"],
  ["15", { status: 500 }, "it answered with status 500"],
])("at %s o'clock, Nord Pool's %j for tomorrow leaves today's prices", async (hour, tomorrow, fault) => {
  const entry = {
    deliveryStart: "2027-01-13T23:00:00Z",
    deliveryEnd: "2027-01-14T23:00:00Z",
    entryPerArea: { SE3: 80 },
  };
  const { url } = await service(({ searchParams }) =>
    searchParams.get("date") === "2027-01-14" ? { body: { multiAreaEntries: [entry] } } : tomorrow,
  );
  const { price, market } = await open(
    { import_price: { source: "nordpool", area: "SE3", url } },
    `2027-01-14T${hour}:00+01:00`,
  );
  expect([price(NOW), market.import.fault]).toEqual([0.08, fault]);
});

test("Open-Meteo is asked for each roof from a rounded place, and a stale forecast is dropped", async () => {
  let status = 200;
  const minutely_15 = {
    time: [0, 2].map((days) => (Date.parse(NOW) + days * DAY_MS) / 1000),
    global_tilted_irradiance: [400, 400],
  };
  const { url, calls } = await service(() => ({ status, body: { minutely_15 } }));
  const roofs = [
    { kwp: 4, tilt: 30, facing: 90 },
    { kwp: 1, tilt: 30, facing: 270 },
  ];
  const { market, clock } = await open({ solar: { source: "open-meteo", url, roofs } }, NOW);
  expect(
    calls.map((call) => ["latitude", "azimuth", "timezone"].map((key) => call.url.searchParams.get(key))),
  ).toEqual([
    ["52.5", "-90", "GMT"],
    ["52.5", "90", "GMT"],
  ]);
  const later = Date.parse(NOW) + 2 * DAY_MS - 1;
  expect([Date.parse(NOW) - 1, Date.parse(NOW), later].map((ms) => market.pvForecastWAt(ms))).toEqual([
    1700,
    undefined,
    1700,
  ]);
  status = 500;
  await clock.advance(DAY_MS);
  expect(market.pvForecastWAt(later)).toBeUndefined();
});

const samples = process.env.HEARTHGATE_SAMPLES;
const sample = (name: string) => JSON.parse(readFileSync(join(String(samples), "samples", name), "utf8"));

describe.skipIf(!samples)("the services' real answers in HEARTHGATE_SAMPLES", () => {
  const octopus = { source: "octopus", product: "P", region: "A" };
  // Each with its tariff, its first instant, its length in hours, and its first and last price.
  const PRICES = {
    "awattar.json": [{ source: "awattar" }, "2021-09-23T13:00Z", 24, 0.15895, 0.12014],
    "energy-charts-hourly.json": [
      { source: "energy-charts", area: "DE-LU" },
      "2024-12-09T23:00Z",
      48,
      0.09285,
      0.13596,
    ],
    "nordpool-indices-15min.json": [
      { source: "http", format: "nordpool" },
      "2025-05-06T22:00Z",
      24,
      0.02234,
      0.09416,
    ],
    "nordpool-prices-hourly.json": [
      { source: "nordpool", area: "SE3" },
      "2024-11-04T23:00Z",
      24,
      0.02154,
      0.02484,
    ],
    "octopus-agile.json": [octopus, "2022-10-20T23:00Z", 48, 0.24696, 0.160965],
    "octopus-go.json": [octopus, "2022-10-07T03:30Z", 92, 0.422877, 0.422877],
    "tibber-15min.json": [{ source: "tibber", token: "secret" }, "2025-09-18T22:00Z", 48, 0.2688, 0.2381],
  } as const;

  test("every file is covered here", () => {
    expect(readdirSync(join(String(samples), "samples/prices")).sort()).toEqual(Object.keys(PRICES));
    expect(readdirSync(join(String(samples), "samples/forecasts"))).toHaveLength(3);
  });

  test.each(Object.entries(PRICES))("%s", async (name, [tariff, from, length, first, last]) => {
    // Nord Pool answers for a day that is not out with no body.
    const { url, calls } = await service(({ searchParams }) =>
      searchParams.get("date") === "2024-11-06" ? { status: 204 } : { body: sample(`prices/${name}`) },
    );
    const { market } = await open({ import_price: { ...tariff, url } }, from);
    const fromMs = Date.parse(from);
    const prices = quartersIn({ fromMs: fromMs - DAY_MS, untilMs: fromMs + 5 * DAY_MS }).flatMap(
      (ms) => market.import.at(ms) ?? [],
    );
    expect([prices.length, market.import.at(fromMs), prices.at(-1)]).toEqual([length * 4, first, last]);
    expect(calls[0].authorization).toBe("token" in tariff ? "Bearer secret" : undefined);
  });

  const roofs = [{ kwp: 2, tilt: 30, facing: 180 }];

  test("forecast-solar.json adds up to its own daily total, with a dark night", async () => {
    const { url, calls } = await service(() => ({ body: sample("forecasts/forecast-solar.json") }));
    const { market } = await open(
      { solar: { source: "forecast-solar", url, roofs } },
      "2024-04-26T05:00+02:00",
    );
    const fromMs = Date.parse("2024-04-26T04:00+02:00");
    const watts = quartersIn({ fromMs, untilMs: fromMs + DAY_MS }).map((ms) =>
      Number(market.pvForecastWAt(ms)),
    );
    expect(sum(watts) / 4).toBeCloseTo(6660, 0);
    expect(market.pvForecastWAt(Date.parse("2024-04-26T07:30+02:00"))).toBe(376);
    expect(calls[0].url.pathname).toBe("/estimate/52.5/13.4/30/0/2");
  });

  test("forecast-solar-429.json holds off the next call until the time that it names", async () => {
    const { url, calls } = await service(() => ({
      status: 429,
      body: sample("forecasts/forecast-solar-429.json"),
    }));
    const { clock } = await open(
      { solar: { source: "forecast-solar", url, roofs } },
      "2024-04-27T01:00+02:00",
    );
    await clock.advance(108 * MINUTE_MS);
    expect(calls).toHaveLength(1);
    await clock.advance(MINUTE_MS);
    expect(calls).toHaveLength(2);
  });

  test("open-meteo-hourly.json has no irradiance, which is no dark day; given one, its local times are placed", () => {
    const answer = sample("forecasts/open-meteo-hourly.json");
    expect(() => readOpenMeteo(answer, 1)).toThrow("global_tilted_irradiance");
    answer.hourly.global_tilted_irradiance = answer.hourly.time.map(() => 100);
    expect(readOpenMeteo(answer, 1)[0]).toEqual({
      fromMs: Date.parse("2026-03-01T22:00Z"),
      untilMs: Date.parse("2026-03-01T23:00Z"),
      value: 85,
    });
  });
});
