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

/** It stands in for the battery of a home that has none. */
const NO_BATTERY: Battery = {
  capacityKwh: 0,
  floorKwh: 0,
  maxChargeKw: 0,
  maxDischargeKw: 0,
  efficiency: 1,
  wearPerKwh: 0,
};

type Complete = Required<Pick<Entry, "price" | "loadW" | "pvW" | "flowW" | "soc" | "endSoc">> & Entry;
type Total = Omit<EnergySavings, "currency" | "days">;
type Account = Omit<Total, "saving" | "heating_saving">;

/**
 * The real bill against that of a twin home with no plan: its battery stays in `auto`, and its rooms keep to their weeks.
 * `days` counts local dates back from today. `usualPrices` value what one of them holds more than the other.
 */
export function savingsOf(
  entryAt: (timeMs: number) => Entry | undefined,
  battery: Battery | undefined,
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

  const worthPerKwh = battery ? leftoverValue(battery, usualPrices) || 0 : 0;
  // A second twin has the real home's heating, which tells the battery's part from the rooms'.
  const [whole, ofBattery] = [
    twinOf(battery ?? NO_BATTERY, worthPerKwh),
    twinOf(battery ?? NO_BATTERY, worthPerKwh),
  ];
  const accounts = dates
    .map(({ date, entries }) => {
      const complete = entries.map((entry) => (battery ? entry : withoutBattery(entry))).filter(isComplete);
      return {
        date,
        quarters: complete.map((entry) => whole(entry, (entry.shiftedW ?? 0) / 1000)),
        battery: complete.map((entry) => ofBattery(entry, 0)),
      };
    })
    .slice(RUN_UP_DAYS);
  const split = (some: typeof accounts): Total => {
    const all = total(some.flatMap(({ quarters }) => quarters));
    const heating = all.saving - total(some.flatMap((day) => day.battery)).saving;
    return { ...all, heating_saving: roundToStep(heating, 0.01) };
  };
  return {
    ...split(accounts),
    days: accounts
      .filter(({ quarters }) => quarters.length > 0)
      .map((day) => ({ date: day.date, ...split([day]) })),
  };
}

/** With no meter for the whole house, the bill is that of the rooms and tanks. */
function withoutBattery(entry: Entry | undefined): Entry {
  return { ...entry, loadW: entry?.loadW ?? entry?.zonesW, flowW: 0, soc: 0, endSoc: 0 };
}

function isComplete(entry: Entry | undefined): entry is Complete {
  const { price, loadW, pvW, flowW, soc, endSoc } = entry ?? {};
  return [price, loadW, pvW, flowW, soc, endSoc].every((part) => part !== undefined);
}

/** Takes the quarter-hours in order. `worthPerKwh` values what one battery holds more than the other. */
function twinOf(battery: Battery, worthPerKwh: number): (entry: Complete, shiftedKw: number) => Account {
  const kwhOf = (soc: number): number => (soc / 100) * battery.capacityKwh;
  const unworn = { ...battery, wearPerKwh: 0 };
  let leadKwh = 0;
  return (entry, shiftedKw) => {
    const { price, soc, endSoc, mode } = entry;
    const [netKw, flowKw] = [(entry.loadW - entry.pvW) / 1000, entry.flowW / 1000];
    const leadBeforeKwh = leadKwh;
    let twinFlowKw = flowKw;
    leadKwh = 0;
    // Level and both in auto, they do the same. A model of the twin would only add its own error to the saving.
    if (mode !== "auto" || shiftedKw !== 0 || Math.abs(leadBeforeKwh) > kwhOf(GAUGE_PERCENT)) {
      const twin = runSlot(battery, kwhOf(soc) - leadBeforeKwh, AUTO, {
        price,
        netKw: netKw + shiftedKw,
        hours: QUARTER_HOURS,
      });
      twinFlowKw = twin.flowKw;
      leadKwh = kwhOf(endSoc) - twin.storedKwh;
    }
    const cost = (of: Battery, flow: number): number => slotCost(of, price, netKw, flow, QUARTER_HOURS);
    const wear = (flow: number): number => cost(battery, flow) - cost(unworn, flow);
    return {
      bill: cost(unworn, flowKw),
      auto_bill: slotCost(unworn, price, netKw + shiftedKw, twinFlowKw, QUARTER_HOURS),
      extra_wear: wear(flowKw) - wear(twinFlowKw),
      extra_charge: (leadKwh - leadBeforeKwh) * worthPerKwh,
      hours: QUARTER_HOURS,
    };
  };
}

/** The saving is summed from the rounded parts, so that what people see adds up to the cent. */
function total(accounts: readonly Account[]): Omit<Total, "heating_saving"> {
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
