import { readFileSync, statSync } from "node:fs";
import { CallError, messageOf } from "../../model/errors.js";
import { inZone } from "../../model/local-time.js";
import { backtest } from "../../planner/backtest/backtest.js";
import { readRows } from "../../planner/backtest/csv.js";
import { formatTable } from "../../planner/backtest/table.js";

const LARGEST_FILE_MIB = 32;

export interface BacktestFlags {
  json?: boolean;
  capacityKwh: number;
  powerKw: number;
  efficiency: number;
  startKwh?: number;
  reserveKwh: number;
  wearPerKwh: number;
  timezone?: string;
}

export function runBacktest(file: string, flags: BacktestFlags): void {
  const { capacityKwh, powerKw, efficiency, reserveKwh, wearPerKwh, timezone } = flags;
  const startKwh = flags.startKwh ?? (capacityKwh + reserveKwh) / 2;
  if (reserveKwh >= capacityKwh)
    throw new CallError("invalid", "--reserve-kwh must be less than --capacity-kwh.");
  if (startKwh < reserveKwh || startKwh > capacityKwh) {
    throw new CallError("invalid", "--start-kwh must lie between --reserve-kwh and --capacity-kwh.");
  }
  if (timezone) checkTimeZone(timezone);

  const result = backtest(readRows(readFile(file), timezone), {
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

function readFile(file: string): Buffer {
  try {
    if (statSync(file).size <= LARGEST_FILE_MIB * 2 ** 20) return readFileSync(file);
  } catch (error) {
    throw new CallError("invalid", `${file} cannot be read: ${messageOf(error)}`);
  }
  throw new CallError("invalid", `${file} is over ${LARGEST_FILE_MIB} MiB. Split it by year.`);
}

/** One line that counts up on a terminal, and a line for each quarter of the work elsewhere. */
function showProgress(done: number, total: number): void {
  const { isTTY } = process.stderr;
  const step = (count: number): number => Math.floor((count / total) * (isTTY ? 100 : 4));
  if (step(done) === step(done - 1)) return;
  process.stderr.write(`Planned ${done} of ${total} slots${isTTY && done < total ? "\r" : "\n"}`);
}
