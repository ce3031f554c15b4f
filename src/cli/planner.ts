import { type Command, InvalidArgumentError } from "commander";
import type { BacktestFlags } from "./planner/backtest.js";

function between(low: number, high: number): (text: string) => number {
  return (text) => {
    const value = text.trim() ? Number(text) : Number.NaN;
    if (value >= low && value <= high) return value;
    throw new InvalidArgumentError(`It must be a number from ${low} to ${high}.`);
  };
}

export function addPlannerCommands(program: Command): void {
  program
    .command("plan")
    .description("try the battery planner")
    .command("backtest")
    .description("run the planner over a home's record, and compare its bill with auto and with the optimum")
    .argument("<file>", "a CSV with the columns start, import_price, export_price, load_kw and pv_kw")
    .option("--json", "print JSON, with the command for each slot")
    .option("--capacity-kwh <kwh>", "what the battery holds", between(0.1, 1000), 10)
    .option("--power-kw <kw>", "its highest power, either way", between(0.1, 1000), 5)
    .option("--efficiency <share>", "its efficiency each way", between(0.5, 1), 0.95)
    .option("--start-kwh <kwh>", "what it holds at first (default: half full)", between(0, 1000))
    .option("--reserve-kwh <kwh>", "what it never gives out", between(0, 1000), 0)
    .option("--wear-per-kwh <price>", "the cost of each kWh that it gives out", between(0, 1000), 0)
    .option("--timezone <name>", "for times with no offset, if the clocks change in the file")
    .action(async (file: string, flags: BacktestFlags) => {
      const { runBacktest } = await import("./planner/backtest.js");
      runBacktest(file, flags);
    });
}
