import { CallError } from "../../model/errors.js";
import { inZone } from "../../model/local-time.js";
import { backtest } from "../../planner/backtest/backtest.js";
import { formatTable } from "../../planner/backtest/table.js";
import { type RecordFlags, rowsOf } from "./rows.js";

export interface BacktestFlags extends RecordFlags {
  json?: boolean;
  capacityKwh: number;
  efficiency: number;
  startKwh?: number;
  reserveKwh: number;
  wearPerKwh: number;
}

export async function runBacktest(file: string, flags: BacktestFlags, home: string): Promise<void> {
  const { capacityKwh, powerKw, efficiency, reserveKwh, wearPerKwh, timezone } = flags;
  const startKwh = flags.startKwh ?? (capacityKwh + reserveKwh) / 2;
  if (reserveKwh >= capacityKwh)
    throw new CallError("invalid", "--reserve-kwh must be less than --capacity-kwh.");
  if (startKwh < reserveKwh || startKwh > capacityKwh) {
    throw new CallError("invalid", "--start-kwh must lie between --reserve-kwh and --capacity-kwh.");
  }
  if (timezone) checkTimeZone(timezone);

  const result = backtest(await rowsOf(file, flags, home), {
    battery: {
      capacityKwh,
      floorKwh: reserveKwh,
      maxChargeKw: powerKw,
      maxDischargeKw: powerKw,
      efficiency,
      wearPerKwh,
    },
    startKwh,
    onProgress: showProgress,
  });
  console.log(flags.json ? JSON.stringify(result) : formatTable(result));
}

function checkTimeZone(name: string): void {
  try {
    inZone(0, name);
  } catch {
    throw new CallError(
      "invalid",
      `--timezone ${name} is not a known time zone. Write a name such as Europe/Berlin.`,
    );
  }
}

/** One line that counts up on a terminal, and a line for each quarter of the work elsewhere. */
function showProgress(done: number, total: number): void {
  const { isTTY } = process.stderr;
  const step = (count: number): number => Math.floor((count / total) * (isTTY ? 100 : 4));
  if (step(done) === step(done - 1)) return;
  process.stderr.write(`Planned ${done} of ${total} slots${isTTY && done < total ? "\r" : "\n"}`);
}
