import { HOUR_MS } from "../../model/duration.js";
import type { BatteryMode } from "../../model/energy.js";
import { CallError } from "../../model/errors.js";
import { mean, series, sum } from "../numbers.js";
import { AUTO, type Battery, type BatteryCommand, leftoverValue, runSlot } from "../optimiser/battery.js";
import { nextCommand, type PlanInput, PRICE_MEMORY_DAYS } from "../optimiser/plan.js";
import { HISTORY_DAYS } from "../optimiser/scenarios.js";
import { MODE_CHANGES_A_DAY } from "../optimiser/strategy.js";
import { wearOf } from "../pace.js";
import { optimalBill } from "./optimum.js";
import type { Row } from "./row.js";

const WARM_UP_DATES = 7;
/** The local hour from which tomorrow's prices are known. */
const PRICES_OUT_HOUR = 13;

export interface BacktestResult {
  no_battery: number;
  self_consumption: number;
  optimum: number;
  bill: number;
  /** Null where even perfect knowledge gains nothing. */
  share: number | null;
  mode_changes_per_day: number;
  scored_days: number;
  commands: { start: string; mode: BatteryMode; power_w: number }[];
}

export interface BacktestOptions {
  battery: Battery;
  startKwh: number;
  onProgress?(done: number, total: number): void;
}

export function backtest(
  rows: readonly Row[],
  { battery, startKwh, onProgress }: BacktestOptions,
): BacktestResult {
  const dates = [...new Set(rows.map(({ date }) => date))];
  const first = rows.findIndex(({ date }) => date === dates[WARM_UP_DATES]);
  if (first < 0) {
    const need = `The first ${WARM_UP_DATES} are history only, so it needs at least ${WARM_UP_DATES + 1}`;
    throw new CallError("invalid", `The file covers ${dates.length} dates. ${need}.`);
  }
  const scored = rows.slice(first);
  const endValue = leftoverValue(
    battery,
    scored.map(({ price }) => price),
  );
  const billUnder = (choose: (index: number, storedKwh: number) => BatteryCommand): number => {
    let storedKwh = startKwh;
    const costs = scored.map(({ price, loadKw, pvKw, hours }, index) => {
      const slot = runSlot(battery, storedKwh, choose(index, storedKwh), {
        price,
        netKw: loadKw - pvKw,
        hours,
      });
      storedKwh = slot.storedKwh;
      return slot.cost;
    });
    return sum(costs) - (storedKwh - startKwh) * endValue;
  };

  const commands: BatteryCommand[] = [];
  const bill = billUnder((index, storedKwh) => {
    const previous = commands.at(-1) ?? AUTO;
    const known = knownAt(rows, first + index);
    const day = commands.slice(-Math.round(24 / known.past.slotHours));
    const wear = wearOf(
      day.map(({ mode }) => mode),
      MODE_CHANGES_A_DAY,
    );
    const command = nextCommand({ ...known, battery, storedKwh, previous, wear });
    commands.push(command);
    onProgress?.(index + 1, scored.length);
    return command;
  });
  const selfConsumption = billUnder(() => AUTO);
  const optimum = optimalBill(scored, battery, startKwh, endValue);
  const changes = commands.filter(({ mode }, index) => mode !== (commands[index - 1] ?? AUTO).mode);
  return {
    no_battery: billUnder(() => ({ mode: "hold", powerKw: 0 })),
    self_consumption: selfConsumption,
    optimum,
    bill,
    share: selfConsumption - optimum > 1e-6 ? (selfConsumption - bill) / (selfConsumption - optimum) : null,
    mode_changes_per_day: changes.length / (dates.length - WARM_UP_DATES),
    scored_days: dates.length - WARM_UP_DATES,
    commands: scored.map(({ start }, index) => {
      const { mode, powerKw } = commands[index] ?? AUTO;
      return { start, mode, power_w: Math.round(powerKw * 1e6) / 1000 };
    }),
  };
}

/** All that the planner may know when a row begins. Nothing else of the file reaches it. */
function knownAt(rows: readonly Row[], index: number): Pick<PlanInput, "past" | "pastPrices" | "prices"> {
  const { hours, hour, date } = rows[index] as Row;
  const datesKnown = new Set([date]);
  let end = index;
  for (; end < rows.length; end++) {
    if (datesKnown.add((rows[end] as Row).date).size > (hour >= PRICES_OUT_HOUR ? 2 : 1)) break;
  }
  const oldestMs = (rows[index] as Row).startMs - (HISTORY_DAYS + 1) * 24 * HOUR_MS;
  const oldest = rows.findIndex(({ startMs }) => startMs >= oldestMs);
  const earlier = inSlotsOf(hours, rows.slice(oldest, index));
  return {
    past: {
      slotHours: hours,
      loadKw: earlier.map(({ loadKw }) => loadKw),
      pvKw: earlier.map(({ pvKw }) => pvKw),
    },
    pastPrices: earlier.slice((-PRICE_MEMORY_DAYS * 24) / hours).map(({ price }) => price),
    prices: inSlotsOf(hours, rows.slice(index, end)).map(({ price }) => price),
  };
}

/** Splits or joins rows, for a file whose slots change their length on some day. */
function inSlotsOf(hours: number, rows: readonly Row[]): readonly Pick<Row, "price" | "loadKw" | "pvKw">[] {
  if (rows.every((row) => row.hours === hours)) return rows;
  const finest = Math.min(hours, ...rows.map((row) => row.hours));
  const pieces = rows.flatMap((row) => series(Math.round(row.hours / finest), () => row));
  const size = Math.round(hours / finest);
  return series(Math.floor(pieces.length / size), (index) => {
    const over = (read: (row: Row) => number): number =>
      mean(pieces.slice(index * size, (index + 1) * size).map(read));
    return {
      price: { import: over(({ price }) => price.import), export: over(({ price }) => price.export) },
      loadKw: over(({ loadKw }) => loadKw),
      pvKw: over(({ pvKw }) => pvKw),
    };
  });
}
