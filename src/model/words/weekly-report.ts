import type { WeeklyReport } from "../weekly-report.js";
import { actionWords, count } from "./names.js";
import type { PeopleWords } from "./people.js";

type Line = [term: string, value: string];

/** The report as the app and the notice both give it. */
export function reportLines(report: WeeklyReport, words: PeopleWords): Line[] {
  const { done, changes, asked, undone, money, rooms } = report;
  const most = changes.map(
    ({ action, device, count }) => `${device ? words.device(device) : actionWords(action)} (${count})`,
  );
  const hours = (amount: number): string => `${words.amount(amount)}\u00a0h`;
  const lines: (Line | false | undefined)[] = [
    ["Done", done.total > 0 ? `${count(done.total, "change")}, ${done.by_itself} without asking` : "Nothing"],
    most.length > 0 && ["Most often", most.join(", ")],
    [
      "Asked",
      asked.total > 0
        ? `${count(asked.total, "time")}: ${asked.approved} approved, ${asked.rejected} rejected`
        : "Nothing",
    ],
    ["Undone", undone > 0 ? count(undone, "change") : "Nothing"],
    money && ["Spent", `${words.money(money.spent)} in ${hours(Math.round(money.hours))} measured`],
    money && [money.saved < 0 ? "Lost by the plan" : "Saved by the plan", words.money(Math.abs(money.saved))],
    ...rooms.map(
      (room): Line => [
        words.device(room.id),
        `${hours(room.hours_off_target)} off target, of ${hours(room.hours)}`,
      ],
    ),
  ];
  return lines.flatMap((line) => (line ? [line] : []));
}
