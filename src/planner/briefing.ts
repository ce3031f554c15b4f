import type { EnergyPlan, EnergySavings, EnergySlot } from "../model/energy.js";
import { lowest } from "./numbers.js";
import { quarterOf } from "./quarters.js";
import type { Words } from "./words.js";

// What an agent reads: short enough for a small model, and with no word in it that came from outside.

const MOST_CHANGES = 6;

export function briefPlan(plan: EnergyPlan, nowMs: number, words: Words): object {
  const local = (time: string): string => words.moment(Date.parse(time));
  const ahead = plan.slots.filter(({ start }) => Date.parse(start) >= quarterOf(nowMs));
  const priced = ahead.filter((slot) => slot.import_price !== undefined);
  const dates = [...new Set(priced.map(({ start }) => local(start).slice(0, 10)))].slice(0, 2);
  const show = (slot?: EnergySlot): string | undefined =>
    slot && `${words.price(Number(slot.import_price))} at ${local(slot.start).slice(-5)}`;
  return {
    status: plan.detail,
    price_now: ahead[0]?.import_price === undefined ? "unknown" : words.price(ahead[0].import_price),
    battery_percent: ahead[0]?.soc,
    prices: dates.map((date) => {
      const day = priced.filter(({ start }) => local(start).startsWith(date));
      const [cheapest, dearest] = [1, -1].map((sign) =>
        show(lowest(day, (slot) => sign * Number(slot.import_price))),
      );
      return { date, cheapest, dearest };
    }),
    prices_not_out_from: plan.prices_until && local(plan.prices_until),
    changes: plan.changes.slice(0, MOST_CHANGES).map(({ device, from, until, params, energy_kwh, why }) => ({
      device,
      from: Date.parse(from) <= nowMs ? "now" : local(from),
      until: local(until),
      ...params,
      energy_kwh,
      why,
    })),
    rooms:
      plan.zones.length > 0
        ? Object.fromEntries(plan.zones.map(({ id, detail }) => [id, detail]))
        : undefined,
    goals: plan.goals.map(({ summary, temperature, status, extra_cost }) => ({
      summary,
      temperature,
      status,
      extra_cost,
    })),
  };
}

export function briefSavings(
  { saving, bill, auto_bill, extra_wear, extra_charge, hours, currency }: EnergySavings,
  days: number,
  words: Words,
): object {
  if (hours === 0) return { summary: "Nothing has been measured yet, so the saving is not known." };
  const outcome = saving < 0 ? `lost ${words.amount(-saving)}` : `saved ${words.amount(saving)}`;
  const summary = `Against a battery left in auto and rooms on their plain weeks, the home ${outcome} in the last ${days} days.`;
  return { summary, saving, bill, auto_bill, extra_wear, extra_charge, currency, hours_measured: hours };
}
