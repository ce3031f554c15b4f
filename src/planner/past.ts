import { DAY_MS } from "../model/duration.js";
import { inZone } from "../model/local-time.js";
import type { Entry } from "./ledger.js";
import { clamp, mean, series, sum } from "./numbers.js";
import { HISTORY_DAYS, type Past } from "./optimiser/scenarios.js";
import { QUARTER_HOURS, QUARTER_MS, QUARTERS_PER_DAY, quarterOf, quartersIn } from "./quarters.js";

/** A rough household day, hour by hour: low at night, a bump at breakfast, most in the evening. Its mean is 1. */
const USUAL_LOAD = [
  0.6, 0.5, 0.5, 0.5, 0.5, 0.6, 0.9, 1.2, 1.1, 1, 1, 1, 1.1, 1.1, 1, 1, 1.1, 1.4, 1.7, 1.7, 1.5, 1.3, 1, 0.7,
];
/** Days that were never measured are made to differ, so that a new home's plans allow for being wrong. */
const MADE_UP_DAYS = [
  { load: 1, pv: 1 },
  { load: 0.8, pv: 1.2 },
  { load: 1.2, pv: 0.6 },
  { load: 0.9, pv: 0.8 },
  { load: 1.1, pv: 1.2 },
  { load: 0.7, pv: 0.9 },
  { load: 1.3, pv: 1.1 },
];

export interface PastSources {
  entryAt(timeMs: number): Entry | undefined;
  pvForecastWAt(timeMs: number): number | undefined;
  dailyLoadKwh: number;
  timeZone: string;
}

/** The last weeks with no gaps, and at least a week of them, however little the home has measured. */
export function pastBefore(nowMs: number, sources: PastSources): Past {
  const untilMs = quarterOf(nowMs);
  const all = quartersIn({ fromMs: untilMs - HISTORY_DAYS * DAY_MS, untilMs }).map((startMs) =>
    sources.entryAt(startMs),
  );
  const oldest = all.findIndex((entry) => entry?.loadW !== undefined);
  const measuredDays = oldest < 0 ? 0 : Math.floor((all.length - oldest) / QUARTERS_PER_DAY);
  const entries = all.slice(-Math.max(measuredDays, MADE_UP_DAYS.length) * QUARTERS_PER_DAY);

  const { hour, minute } = inZone(untilMs, sources.timeZone);
  const hours = series(QUARTERS_PER_DAY, (slot) => (hour + minute / 60 + slot * QUARTER_HOURS) % 24);
  const usualLoadKw = hours.map((at) => ((USUAL_LOAD[Math.floor(at)] ?? 1) * sources.dailyLoadKwh) / 24);

  const pvKw = entries.map((entry) => inKw(entry?.pvW));
  // With no forecast, the sun is an arch from 06:00 to 18:00, as high as the readings so far suggest.
  const arch = hours.map((at) => Math.max(0, Math.sin(((at - 6) / 12) * Math.PI)));
  const archSeen = sum(
    pvKw.map((kw, index) => (kw === undefined ? 0 : (arch[index % QUARTERS_PER_DAY] ?? 0))),
  );
  const peakKw = sum(pvKw.map((kw) => kw ?? 0)) / Math.max(1, archSeen);
  const usualPvKw = arch.map(
    (share, slot) => inKw(sources.pvForecastWAt(untilMs + slot * QUARTER_MS)) ?? share * peakKw,
  );

  return {
    slotHours: QUARTER_HOURS,
    loadKw: filled(
      entries.map((entry) => inKw(entry?.loadW)),
      usualLoadKw,
      "load",
    ),
    pvKw: filled(pvKw, usualPvKw, "pv").map((kw) => clamp(kw, 0, Infinity)),
  };
}

/**
 * What the panels have made for each watt that was forecast. Shade, dirt or a wrong `kwp` then cost little.
 * It starts from one, as if a sunny hour had already borne the forecast out.
 */
export function forecastYield(entries: readonly (Entry | undefined)[]): number {
  const pairs = entries.flatMap((entry) =>
    entry?.pvW === undefined || entry.forecastW === undefined
      ? []
      : [{ made: entry.pvW, forecast: entry.forecastW }],
  );
  const trustedW = Math.max(1, ...pairs.map(({ forecast }) => forecast)) / QUARTER_HOURS;
  const share =
    (trustedW + sum(pairs.map(({ made }) => made))) / (trustedW + sum(pairs.map(({ forecast }) => forecast)));
  return clamp(share, 0, 2);
}

function inKw(watts: number | undefined): number | undefined {
  return watts === undefined ? undefined : watts / 1000;
}

/** A gap takes the mean of that time on other days. The usual day counts as one more of them while they are few. */
function filled(
  values: readonly (number | undefined)[],
  usualDay: readonly number[],
  kind: "load" | "pv",
): number[] {
  const days = values.length / QUARTERS_PER_DAY;
  const meanDay = usualDay.map((usual, slot) => {
    const known = series(days, (day) => values[day * QUARTERS_PER_DAY + slot]).filter(
      (kw) => kw !== undefined,
    );
    return mean(known.length < 3 ? [...known, usual] : known);
  });
  return values.map((kw, index) => {
    const daysAgo = days - 1 - Math.floor(index / QUARTERS_PER_DAY);
    return (
      kw ??
      (meanDay[index % QUARTERS_PER_DAY] ?? 0) * (MADE_UP_DAYS[daysAgo % MADE_UP_DAYS.length]?.[kind] ?? 1)
    );
  });
}
