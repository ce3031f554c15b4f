import { type Command, InvalidArgumentError, Option } from "commander";
import { homeOf } from "./options.js";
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
    .argument("<file>", "a CSV of what the home used, as its supplier or its inverter exports it")
    .option("--json", "print JSON, with the command for each slot")
    .option("--import-price <tariff>", "what a kWh costs: 0.29, or with periods 0.29,23:30-05:30=0.07")
    .option("--export-price <tariff>", "what a kWh earns, in the same form")
    .option("--prices <file>", "a CSV with a time and a price in each row")
    .option("--fee <price>", "added to each import price, before tax", between(-1e6, 1e6))
    .option("--tax-percent <percent>", "added to each import price and the fee", between(0, 100))
    .option(
      "--column <role=heading>",
      "what a column holds, such as load=Usage; repeat it for more",
      (text, all: string[] = []) => [...all, text],
    )
    .addOption(new Option("--unit <unit>", "of the columns that name none").choices(["kWh", "Wh", "kW", "W"]))
    .option("--capacity-kwh <kwh>", "what the battery holds", between(0.1, 1000), 10)
    .option("--power-kw <kw>", "its highest power, either way", between(0.1, 1000), 5)
    .option("--efficiency <share>", "its efficiency each way", between(0.5, 1), 0.95)
    .option("--start-kwh <kwh>", "what it holds at first (default: half full)", between(0, 1000))
    .option("--reserve-kwh <kwh>", "what it never gives out", between(0, 1000), 0)
    .option("--wear-per-kwh <price>", "the cost of each kWh that it gives out", between(0, 1000), 0)
    .option("--timezone <name>", "for times with no offset, and for a tariff's periods")
    .action(async (file: string, flags: BacktestFlags, command: Command) => {
      const { runBacktest } = await import("./planner/backtest.js");
      await runBacktest(file, flags, homeOf(command));
    });
}
