import { type Call, dig, fetchJson } from "../../feed/answer.js";
import { isoTime } from "../../model/clock.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../model/duration.js";
import { inZone } from "../../model/local-time.js";
import { clamp } from "../numbers.js";
import { quarterOf, type Span } from "../quarters.js";
import type { TariffSettings } from "../settings.js";
import {
  readAwattar,
  readDocument,
  readEnergyCharts,
  readNordPool,
  readOctopus,
  readTibber,
} from "./price-formats.js";
import type { Service } from "./quarter-feed.js";

type Polled = Extract<TariffSettings, { url: string }>;

/** The European day-ahead market's days are those of Central Europe, also for Finland. */
const MARKET_ZONE = "Europe/Berlin";
/** Tomorrow's prices come out about this long before today's end. */
const PUBLISHED_AHEAD_MS = 11 * HOUR_MS;
const MOST_PAGES = 5;
const TIBBER_QUERY = `{ viewer { homes { id currentSubscription { priceInfo(resolution: QUARTER_HOURLY) {
  today { total startsAt } tomorrow { total startsAt } } } } } }`;

export function priceService(tariff: Polled, home: { currency: string; timeZone: string }): Service {
  return {
    load: (call) => loadPrices(tariff, home, call),
    // At most 36 calls a day, so that import and export together stay under aWATTar's 100.
    pauseMs: (knownAheadMs) =>
      tariff.source === "http"
        ? tariff.poll
        : clamp(knownAheadMs - PUBLISHED_AHEAD_MS, 40 * MINUTE_MS, 6 * HOUR_MS),
    retryMs: MINUTE_MS,
  };
}

async function loadPrices(
  tariff: Polled,
  home: { currency: string; timeZone: string },
  call: Call,
): Promise<Span[]> {
  const base = tariff.url.replace(/\/+$/, "");
  const get = (path: string, query: Record<string, string>): Promise<unknown> =>
    fetchJson(`${base}${path}?${new URLSearchParams(query)}`, call);
  const fromMs = quarterOf(call.nowMs) - DAY_MS;
  const untilMs = fromMs + 3 * DAY_MS;
  const marketDate = (days: number): string =>
    inZone(call.nowMs, MARKET_ZONE).toPlainDate().add({ days }).toString();

  switch (tariff.source) {
    case "awattar":
      return readAwattar(await get("/v1/marketdata", { start: String(fromMs), end: String(untilMs) }));
    case "energy-charts":
      return readEnergyCharts(
        await get("/price", { bzn: tariff.area, start: marketDate(-1), end: marketDate(1) }),
      );
    case "nordpool": {
      const query = { market: "DayAhead", deliveryArea: tariff.area, currency: home.currency };
      const days = await Promise.all(
        [0, 1].map((day) => get("/api/DayAheadPrices", { ...query, date: marketDate(day) })),
      );
      // A day that is not out yet is an empty answer.
      return days.flatMap((answer) => (answer === undefined ? [] : readNordPool(answer, tariff.area)));
    }
    case "tibber": {
      const headers = { authorization: `Bearer ${tariff.token}`, "content-type": "application/json" };
      const request = { method: "POST", headers, body: JSON.stringify({ query: TIBBER_QUERY }) };
      const answer = await fetchJson(`${base}/v1-beta/gql`, call, request);
      if (dig(answer, "errors.0") && !dig(answer, "data.viewer"))
        throw new Error("it refused the query. Check the token");
      return readTibber(answer, tariff.home);
    }
    case "octopus": {
      const { product, region } = tariff;
      const path = `/v1/products/${product}/electricity-tariffs/E-1R-${product}-${region}/standard-unit-rates/`;
      const spans: Span[] = [];
      // Pages are counted here, so that an answer cannot send us to another address.
      for (let page = 1; page <= MOST_PAGES; page++) {
        const answer = await get(path, {
          period_from: isoTime(fromMs),
          period_to: isoTime(untilMs),
          page: String(page),
        });
        spans.push(...readOctopus(answer));
        if (!dig(answer, "next")) break;
      }
      return spans;
    }
    case "http": {
      const headers: Record<string, string> = tariff.authorization
        ? { authorization: tariff.authorization }
        : {};
      const answer = await fetchJson(tariff.url, call, { headers });
      return answer === undefined ? [] : readDocument(answer, tariff, home.timeZone);
    }
  }
}
