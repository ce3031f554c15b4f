import type { BacktestResult } from "./backtest.js";

/** The result for a person, in the file's own currency. */
export function formatTable(result: BacktestResult): string {
  const line = (name: string, bill: string, saving: string): string =>
    `${name.padEnd(22)}${bill.padStart(10)}${saving.padStart(16)}`;
  const bills = {
    "No battery": result.no_battery,
    "Battery in auto": result.self_consumption,
    "With the planner": result.bill,
    "Perfect knowledge": result.optimum,
  };
  return [
    line(
      `${result.scored_days} ${result.scored_days === 1 ? "day" : "days"} scored`,
      "Bill",
      "Saved on auto",
    ),
    ...Object.entries(bills).map(([name, bill]) =>
      line(name, bill.toFixed(2), (result.self_consumption - bill).toFixed(2)),
    ),
    "",
    verdict(result),
    `It changed the battery's mode ${result.mode_changes_per_day.toFixed(1)} times a day.`,
  ].join("\n");
}

function verdict({ share, bill, self_consumption }: BacktestResult): string {
  if (bill - self_consumption >= 0.005)
    return `The planner lost ${(bill - self_consumption).toFixed(2)} against auto.`;
  if (share === null) return "No plan can beat auto on this file.";
  return `The planner won ${Math.round(share * 100)} % of what perfect knowledge would.`;
}
