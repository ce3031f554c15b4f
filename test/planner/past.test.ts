import { expect, test } from "vitest";
import { DAY_MS } from "../../src/model/duration.js";
import type { Entry } from "../../src/planner/ledger.js";
import { mean, series } from "../../src/planner/numbers.js";
import { forecastYield, pastBefore } from "../../src/planner/past.js";

const NOW_MS = Date.parse("2031-01-14T00:00+01:00");
const past = (entryAt: (timeMs: number) => Entry | undefined) =>
  pastBefore(NOW_MS, {
    entryAt,
    pvForecastWAt: () => undefined,
    dailyLoadKwh: 12,
    timeZone: "Europe/Berlin",
  });

test("a new home starts from a week of usual days that differ, with its evening peak in local time", () => {
  const { loadKw, pvKw } = past(() => undefined);
  expect([loadKw.length, Math.max(...pvKw)]).toEqual([7 * 96, 0]);
  expect(24 * mean(loadKw)).toBeCloseTo(12, 0);
  expect(loadKw[18 * 4]).toBeGreaterThan(3 * loadKw[3 * 4]);
  expect(loadKw[0]).not.toBe(loadKw[96]);
});

test("what was measured is kept as it is, and a day's outage is filled from the other days", () => {
  const daysAgo = (timeMs: number) => Math.ceil((NOW_MS - timeMs) / DAY_MS);
  const { loadKw } = past((timeMs) =>
    daysAgo(timeMs) > 10 || daysAgo(timeMs) === 1 ? undefined : { loadW: 3000, pvW: 0 },
  );
  expect(loadKw).toEqual(series(10 * 96, () => 3));
});

test("a forecast is believed at first, and then scaled to what the roof really makes", () => {
  const shaded = (quarters: number) =>
    forecastYield(series(quarters, () => ({ pvW: 1000, forecastW: 2000 })));
  expect([shaded(0), shaded(1), shaded(200)]).toEqual([1, 0.9, expect.closeTo(0.5, 1)]);
  expect(forecastYield([undefined, { forecastW: 2000 }, { pvW: 500 }])).toBe(1);
});
