import { DAY_MS } from "../model/duration.js";
import type { PlannerContext } from "./context.js";
import type { Draws } from "./draws.js";
import type { Entry, Ledger } from "./ledger.js";
import { mean, sum } from "./numbers.js";
import { PRICE_MEMORY_DAYS, type SiteInput } from "./optimiser/plan.js";
import { forecastYield, pastBefore } from "./past.js";
import { quartersIn } from "./quarters.js";
import { presentNetKw } from "./readings.js";
import type { Market } from "./sources/market.js";

export interface Records {
  market: Market;
  ledger: Ledger;
  draws: Draws;
}

/** What a device drew on average in the last week's quarter-hours, or zero if that is not known. */
export function usualKw(draws: Draws, id: string, untilMs: number): number {
  const week = quartersIn({ fromMs: untilMs - PRICE_MEMORY_DAYS * DAY_MS, untilMs });
  return mean(week.flatMap((timeMs) => draws.kwAt(id, timeMs) ?? [])) || 0;
}

/** The home's load, sun and prices for the slots ahead. The load is without the `planned` devices, which a plan adds. */
export function siteInput(
  { settings, home, timeZone }: PlannerContext,
  { market, ledger, draws }: Records,
  ahead: readonly number[],
  planned: readonly string[],
): SiteInput {
  const [startMs = 0] = ahead;
  const behind = quartersIn({ fromMs: startMs - PRICE_MEMORY_DAYS * DAY_MS, untilMs: startMs });
  const recorded = behind.map((timeMs) => ledger.at(timeMs));
  const pvYield = forecastYield(recorded);
  const withoutPlanned = (timeMs: number): Entry | undefined => {
    const entry = ledger.at(timeMs);
    if (entry?.loadW === undefined || planned.length === 0) return entry;
    const drawnW = 1000 * sum(planned.map((id) => draws.kwAt(id, timeMs) ?? 0));
    return { pvW: entry.pvW, loadW: Math.max(0, entry.loadW - drawnW) };
  };
  const netKw = presentNetKw(home, settings);
  const presentPlannedKw = sum(planned.map((id) => draws.presentKw(id)));
  return {
    past: pastBefore(startMs, {
      entryAt: withoutPlanned,
      pvForecastWAt: (timeMs) => market.pvForecastWAt(timeMs),
      dailyLoadKwh: settings.daily_load_kwh,
      timeZone,
    }),
    pastPrices: recorded.map((entry) => entry?.price),
    prices: ahead.map((timeMs) => market.priceAt(timeMs)),
    pvForecastKw: ahead.map((timeMs) => (pvYield * Number(market.pvForecastWAt(timeMs))) / 1000),
    presentNetKw: netKw === undefined ? undefined : netKw - presentPlannedKw,
    presentPlannedKw,
    maxImportKw: (settings.max_import_w ?? Infinity) / 1000,
    maxExportKw: (settings.max_export_w ?? Infinity) / 1000,
  };
}
