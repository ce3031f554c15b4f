import { type Call, dig, fetchJson, RateLimited, Refused } from "../../feed/answer.js";
import type { Answer } from "../../feed/feed.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../model/duration.js";
import { inZone } from "../../model/local-time.js";
import { clamp } from "../numbers.js";
import { quarterOf, type Span } from "../quarters.js";
import type { TariffSettings } from "../settings.js";
import { type Get, loadOctopus } from "./octopus.js";
import { readAwattar, readDocument, readEnergyCharts, readNordPool, readTibber } from "./price-formats.js";
import type { Service } from "./quarter-feed.js";

type Polled = Extract<TariffSettings, { url: string }>;

/** The European day-ahead market's days are those of Central Europe, also for Finland. */
const MARKET_ZONE = "Europe/Berlin";
/** Tomorrow's prices come out at about this hour. */
const PUBLISHED_HOUR = 13;
const PUBLISHED_AHEAD_MS = (24 - PUBLISHED_HOUR) * HOUR_MS;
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
): Promise<Answer<Span[]>> {
  const base = tariff.url.replace(/\/+$/, "");
  const get: Get = (path, query) => fetchJson(`${base}${path}?${new URLSearchParams(query)}`, call);
  const fromMs = quarterOf(call.nowMs) - DAY_MS;
  const untilMs = fromMs + 3 * DAY_MS;
  const marketDate = (days: number): string =>
    inZone(call.nowMs, MARKET_ZONE).toPlainDate().add({ days }).toString();

  switch (tariff.source) {
    case "awattar":
      return {
        values: readAwattar(await get("/v1/marketdata", { start: String(fromMs), end: String(untilMs) })),
      };
    case "energy-charts": {
      const query = { bzn: tariff.area, start: marketDate(-1), end: marketDate(1) };
      return { values: readEnergyCharts(await get("/price", query)) };
    }
    case "nordpool": {
      const query = { market: "DayAhead", deliveryArea: tariff.area, currency: home.currency };
      const loadDay = (day: number): Promise<Answer<Span[]>> =>
        get("/api/DayAheadPrices", { ...query, date: marketDate(day) })
          // A day that is not out yet is an empty answer.
          .then((answer) => ({ values: answer === undefined ? [] : readNordPool(answer, tariff.area) }))
          .catch((fault) => ({ values: [], fault }));
      const [today, tomorrow] = await Promise.all([loadDay(0), loadDay(1)]);
      const isDue = inZone(call.nowMs, MARKET_ZONE).hour > PUBLISHED_HOUR;
      const limit = [today.fault, tomorrow.fault].find((fault) => fault instanceof RateLimited);
      return {
        values: [...today.values, ...tomorrow.values],
        fault: limit ?? today.fault ?? (isDue ? tomorrow.fault : undefined),
      };
    }
    case "tibber":
      return { values: readTibber(await askTibber(base, tariff.token, call), tariff.home) };
    case "octopus":
      return { values: await loadOctopus(tariff, { fromMs, untilMs }, get) };
    case "http": {
      const headers: Record<string, string> = tariff.authorization
        ? { authorization: tariff.authorization }
        : {};
      const answer = await fetchJson(tariff.url, call, { headers });
      return { values: answer === undefined ? [] : readDocument(answer, tariff, home.timeZone) };
    }
  }
}

/** It refuses a bad token with a 400 or a 401, or with a 200 that holds only errors. */
async function askTibber(base: string, token: string, call: Call): Promise<unknown> {
  const refusal = new Error("it refused the query. Check the token");
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const request = { method: "POST", headers, body: JSON.stringify({ query: TIBBER_QUERY }) };
  const answer = await fetchJson(`${base}/v1-beta/gql`, call, request).catch((error) => {
    throw error instanceof Refused && [400, 401, 403].includes(error.status) ? refusal : error;
  });
  if (dig(answer, "errors.0") && !dig(answer, "data.viewer")) throw refusal;
  return answer;
}
