import type { Temporal } from "temporal-polyfill";
import { z } from "zod";
import { membersOf } from "../model/climate.js";
import { HOUR_MS } from "../model/duration.js";
import type { ActionHandler } from "../model/handler.js";
import { formatLocalTime, inZone } from "../model/local-time.js";
import { parseMoment } from "../model/moment.js";
import { letOthersRun } from "../model/pace.js";
import { roundToStep } from "../model/rounding.js";
import type { PlannerContext } from "./context.js";
import { mean, series, sum } from "./numbers.js";
import { QUARTER_HOURS, quartersIn, type Stretch } from "./quarters.js";
import type { Scheduler } from "./scheduler.js";

const MOST_DAYS = 31;
const MOST_DEVICES = 10;

const query = z.strictObject({
  days: z.int().min(1).max(MOST_DAYS).default(7),
  date: z.union([z.enum(["today", "yesterday", ""]), z.iso.date()]).nullish(),
});

type Records = Pick<Scheduler, "ledger" | "draws">;

function hundredths(amount: number): number {
  return roundToStep(amount, 0.01);
}

function stretchOf(day: Temporal.ZonedDateTime): Stretch {
  return { fromMs: day.epochMilliseconds, untilMs: day.add({ days: 1 }).epochMilliseconds };
}

/** What the home used and paid in the quarter-hours that have their readings. Undefined if none has. */
function figuresOf(stretch: Stretch, { ledger }: Records): Record<string, number | undefined> | undefined {
  const quarters = quartersIn(stretch).flatMap((startMs) => {
    const { price, zonesW, loadW = zonesW, pvW = 0, flowW = 0 } = ledger.at(startMs) ?? {};
    if (!price || loadW === undefined) return [];
    const kwh = (watts: number): number => (watts / 1000) * QUARTER_HOURS;
    return [{ price, used: kwh(loadW), sun: kwh(pvW), grid: kwh(loadW - pvW + flowW) }];
  });
  if (quarters.length === 0) return undefined;
  const total = (part: (quarter: (typeof quarters)[number]) => number): number =>
    hundredths(sum(quarters.map(part)));
  const isWhole = quarters.length === quartersIn(stretch).length;
  return {
    cost: total(({ grid, price }) => grid * (grid > 0 ? price.import : price.export)),
    used_kwh: total(({ used }) => used),
    bought_kwh: total(({ grid }) => Math.max(0, grid)),
    sold_kwh: total(({ grid }) => Math.max(0, -grid)) || undefined,
    sun_kwh: total(({ sun }) => sun) || undefined,
    mean_price: roundToStep(mean(quarters.map(({ price }) => price.import)), 0.001),
    only_hours_measured: isWhole ? undefined : quarters.length * QUARTER_HOURS,
  };
}

function hoursOf({ fromMs, untilMs }: Stretch): Stretch[] {
  return series(Math.ceil((untilMs - fromMs) / HOUR_MS), (index) => ({
    fromMs: fromMs + index * HOUR_MS,
    untilMs: Math.min(untilMs, fromMs + (index + 1) * HOUR_MS),
  }));
}

/** Rooms, tanks and other plugs, dearest first. Each kWh is priced as if it had been bought when it was used. */
async function byDevice(
  day: Stretch,
  context: PlannerContext,
  { ledger, draws }: Records,
): Promise<object[]> {
  const { zones, home, settings } = context;
  const counted = [
    ...Object.values(zones).flatMap(membersOf),
    ...[settings.load, settings.pv, settings.grid].map((meter) => meter?.device),
  ];
  const plugs = home.devices().filter(({ id, kind }) => kind === "plug" && !counted.includes(id));
  const totals = [...Object.keys(zones), ...plugs.map(({ id }) => id)].map((id) => ({ id, kwh: 0, cost: 0 }));
  for (const hour of hoursOf(day)) {
    for (const total of totals) {
      const kwAt = Object.hasOwn(zones, total.id)
        ? (startMs: number) => draws.kwAt(total.id, startMs)
        : draws.plugKw(total.id, hour);
      for (const startMs of quartersIn(hour)) {
        const price = ledger.at(startMs)?.price;
        const kwh = price ? (kwAt(startMs) ?? 0) * QUARTER_HOURS : 0;
        total.kwh += kwh;
        total.cost += kwh * (price?.import ?? 0);
      }
    }
    await letOthersRun();
  }
  return totals
    .filter(({ kwh }) => kwh > 0)
    .sort((one, other) => other.cost - one.cost)
    .slice(0, MOST_DEVICES)
    .map(({ id, kwh, cost }) => ({ device: id, kwh: hundredths(kwh), cost: hundredths(cost) }));
}

/** The handler of `energy.report`: kWh and money by day, and for one date by hour and device. Numbers and ids alone. */
export function usageReport(context: PlannerContext, records: Records): ActionHandler {
  const { clock, timeZone, settings } = context;
  return {
    read: true,
    check: (params) =>
      query.safeParse(params).success
        ? undefined
        : `It takes days, from 1 to ${MOST_DAYS}, and date, such as "yesterday" or "2027-01-14".`,
    async run({ params }) {
      await letOthersRun();
      const { days: count, date } = query.parse(params);
      const noonMs = date ? parseMoment(`${date} 12:00`, clock.now(), timeZone) : undefined;
      const last = inZone(noonMs ?? clock.now(), timeZone).startOfDay();
      const days = series(count, (index) => last.subtract({ days: count - 1 - index })).flatMap((day) => {
        const figures = figuresOf(stretchOf(day), records);
        return figures ? { date: day.toPlainDate().toString(), ...figures } : [];
      });
      const hasMeter = settings.load ?? settings.grid;
      const covers = hasMeter ? "the whole home" : "rooms and hot water alone";
      const note = days.length === 0 ? "There are no readings for that time. Do not guess." : undefined;
      const data = { currency: settings.currency, covers, days, note };
      if (!date) return { status: "done", data };
      const hours = hoursOf(stretchOf(last)).flatMap((hour) => {
        const { used_kwh, mean_price, cost } = figuresOf(hour, records) ?? {};
        const time = formatLocalTime(hour.fromMs, timeZone).slice(-5);
        return cost === undefined ? [] : { time, used_kwh, price: mean_price, cost };
      });
      const devices = await byDevice(stretchOf(last), context, records);
      return { status: "done", data: { ...data, date: last.toPlainDate().toString(), hours, devices } };
    },
  };
}
