import type { EnergySavings } from "../model/energy.js";
import { inZone } from "../model/local-time.js";
import { roundToStep } from "../model/rounding.js";
import type { Entry } from "./ledger.js";
import { series, sum } from "./numbers.js";
import { AUTO, type Battery, leftoverValue, type Price, runSlot, slotCost } from "./optimiser/battery.js";
import { QUARTER_HOURS, quarterOf, quartersIn } from "./quarters.js";

/** Two charge levels this close, in %, are the same as far as a battery's gauge can tell. */
const GAUGE_PERCENT = 1;
/** The twin starts this much earlier, so that a charge bought last night does not pass as free. */
const RUN_UP_DAYS = 3;

type Complete = Required<Omit<Entry, "plannedSoc" | "forecastW" | "mode">> & Pick<Entry, "mode">;
type Total = Omit<EnergySavings, "currency" | "days">;
type Account = Omit<Total, "saving">;

/**
 * The real bill against that of a twin battery which stays in `auto` through the same load and sun.
 * `days` counts local dates back from today. `usualPrices` value what one of them holds more than the other.
 */
export function savingsOf(
  entryAt: (timeMs: number) => Entry | undefined,
  battery: Battery,
  {
    days,
    nowMs,
    timeZone,
    usualPrices,
  }: { days: number; nowMs: number; timeZone: string; usualPrices: readonly Price[] },
): Omit<EnergySavings, "currency"> {
  const today = inZone(nowMs, timeZone).startOfDay();
  const dates = series(RUN_UP_DAYS + days, (index) => {
    const start = today.subtract({ days: RUN_UP_DAYS + days - 1 - index });
    const untilMs = Math.min(quarterOf(nowMs), start.add({ days: 1 }).epochMilliseconds);
    const entries = quartersIn({ fromMs: start.epochMilliseconds, untilMs }).map(entryAt);
    return { date: start.toPlainDate().toString(), entries };
  });

  const compare = twinOf(battery, leftoverValue(battery, usualPrices) || 0);
  const accounts = dates
    .map(({ date, entries }) => ({ date, quarters: entries.flatMap(compare) }))
    .slice(RUN_UP_DAYS);
  return {
    ...total(accounts.flatMap(({ quarters }) => quarters)),
    days: accounts
      .filter(({ quarters }) => quarters.length > 0)
      .map(({ date, quarters }) => ({ date, ...total(quarters) })),
  };
}

function isComplete(entry: Entry | undefined): entry is Complete {
  const { price, loadW, pvW, flowW, soc, endSoc } = entry ?? {};
  return [price, loadW, pvW, flowW, soc, endSoc].every((part) => part !== undefined);
}

/** Takes the quarter-hours in order. `worthPerKwh` values what one battery holds more than the other. */
function twinOf(battery: Battery, worthPerKwh: number): (entry: Entry | undefined) => Account[] {
  const kwhOf = (soc: number): number => (soc / 100) * battery.capacityKwh;
  const unworn = { ...battery, wearPerKwh: 0 };
  let leadKwh = 0;
  return (entry) => {
    if (!isComplete(entry)) return [];
    const { price, soc, endSoc, mode } = entry;
    const [netKw, flowKw] = [(entry.loadW - entry.pvW) / 1000, entry.flowW / 1000];
    const leadBeforeKwh = leadKwh;
    let twinFlowKw = flowKw;
    leadKwh = 0;
    // Level and both in auto, they do the same. A model of the twin would only add its own error to the saving.
    if (mode !== "auto" || Math.abs(leadBeforeKwh) > kwhOf(GAUGE_PERCENT)) {
      const twin = runSlot(battery, kwhOf(soc) - leadBeforeKwh, AUTO, { price, netKw, hours: QUARTER_HOURS });
      twinFlowKw = twin.flowKw;
      leadKwh = kwhOf(endSoc) - twin.storedKwh;
    }
    const cost = (of: Battery, flow: number): number => slotCost(of, price, netKw, flow, QUARTER_HOURS);
    const wear = (flow: number): number => cost(battery, flow) - cost(unworn, flow);
    return [
      {
        bill: cost(unworn, flowKw),
        auto_bill: cost(unworn, twinFlowKw),
        extra_wear: wear(flowKw) - wear(twinFlowKw),
        extra_charge: (leadKwh - leadBeforeKwh) * worthPerKwh,
        hours: QUARTER_HOURS,
      },
    ];
  };
}

/** The saving is summed from the rounded parts, so that what people see adds up to the cent. */
function total(accounts: readonly Account[]): Total {
  const of = (key: keyof Account): number => roundToStep(sum(accounts.map((account) => account[key])), 0.01);
  const parts = {
    bill: of("bill"),
    auto_bill: of("auto_bill"),
    extra_wear: of("extra_wear"),
    extra_charge: of("extra_charge"),
  };
  const saving = roundToStep(parts.auto_bill - parts.bill - parts.extra_wear + parts.extra_charge, 0.01);
  return { ...parts, saving, hours: of("hours") };
}
