import { type Clock, isoTime } from "../../model/clock.js";
import type { HomeView } from "../../model/device.js";
import type { DoorView } from "../../model/door.js";
import { DAY_MS, HOUR_MS } from "../../model/duration.js";
import type { EnergySavings } from "../../model/energy.js";
import { type History, readingsOf } from "../../model/history.js";
import { inZone } from "../../model/local-time.js";
import { letOthersRun } from "../../model/pace.js";
import { roundToStep } from "../../model/rounding.js";
import type { WeeklyReport } from "../../model/weekly-report.js";
import { mayHaveChanged } from "../account.js";

/** So many requests are read at a time, so that a busy agent's week does not stall the door. */
const PIECE = 32;
const MOST_CHANGES = 3;
const TOLERANCE_C = 1;

export interface ReportParts {
  clock: Clock;
  timeZone: string;
  home: HomeView;
  history: History;
  view: Pick<DoorView, "eachActivity">;
  savings(days: number): EnergySavings;
}

type Stretch = { fromMs: number; untilMs: number };
type Tally = Pick<WeeklyReport, "done" | "changes" | "asked" | "undone">;

async function tally({ fromMs, untilMs }: Stretch, { view }: ReportParts): Promise<Tally> {
  const done = { total: 0, by_itself: 0, allowed: 0 };
  const asked = { total: 0, approved: 0, rejected: 0 };
  const changes = new Map<string, Tally["changes"][number]>();
  let [read, undone] = [0, 0];
  for (const one of view.eachActivity({ sourceKind: "agent", fromMs, toMs: untilMs })) {
    if (++read % PIECE === 0) await letOthersRun();
    if (one.approval_id) asked.total += 1;
    if (one.approval_id && one.approved_by) asked.approved += 1;
    if (one.reason === "rejected") asked.rejected += 1;
    if (!mayHaveChanged(one) || one.reversal_of || one.renewal) continue;
    done.total += 1;
    if (!one.approved_by) done.by_itself += 1;
    if (!one.approved_by && one.allowance) done.allowed += 1;
    if (one.undone_by) undone += 1;
    const { action, device } = one.request;
    const key = device ?? action;
    changes.set(key, { action, device, count: (changes.get(key)?.count ?? 0) + 1 });
  }
  const most = [...changes.values()].sort((a, b) => b.count - a.count).slice(0, MOST_CHANGES);
  return { done, changes: most, asked, undone };
}

/** A room that is warmer than its night setback is not off target: heating cannot cool it. */
async function comfortOf(
  id: string,
  week: Stretch,
  history: History,
): Promise<WeeklyReport["rooms"][number]> {
  let [knownMs, offMs] = [0, 0];
  for (let fromMs = week.fromMs; fromMs < week.untilMs; fromMs += DAY_MS) {
    const day = { fromMs, untilMs: Math.min(week.untilMs, fromMs + DAY_MS) };
    for (const mode of readingsOf(history, id, "mode", day).filter(({ value }) => value !== "off")) {
      const sign = mode.value === "cool" ? 1 : -1;
      for (const target of readingsOf(history, id, "setpoint", mode)) {
        for (const reading of readingsOf(history, id, "temperature", target)) {
          const lengthMs = reading.untilMs - reading.fromMs;
          knownMs += lengthMs;
          if (sign * (Number(reading.value) - Number(target.value)) > TOLERANCE_C) offMs += lengthMs;
        }
      }
    }
    await letOthersRun();
  }
  const hours = (lengthMs: number): number => roundToStep(lengthMs / HOUR_MS, 0.1);
  return { id, hours_off_target: hours(offMs), hours: hours(knownMs) };
}

function moneyOf(days: EnergySavings["days"]): WeeklyReport["money"] {
  const total = (figure: "bill" | "saving" | "hours"): number =>
    roundToStep(
      days.reduce((sum, day) => sum + day[figure], 0),
      0.01,
    );
  return total("hours") > 0
    ? { spent: total("bill"), saved: total("saving"), hours: total("hours") }
    : undefined;
}

/** A week runs from Monday to Sunday in the home's time zone. */
export async function reportOn(weeksAgo: number, parts: ReportParts): Promise<WeeklyReport> {
  const { clock, timeZone, home, history, savings } = parts;
  const now = inZone(clock.now(), timeZone);
  const daysBack = now.dayOfWeek - 1 + 7 * weeksAgo;
  const monday = now.subtract({ days: daysBack }).startOfDay();
  const next = monday.add({ days: 7 }).startOfDay();
  const untilMs = Math.min(next.epochMilliseconds, now.epochMilliseconds + 1);
  const week = { fromMs: monday.epochMilliseconds, untilMs };
  const money = moneyOf(
    savings(daysBack + 1).days.filter(({ date }) => date < next.toPlainDate().toString()),
  );
  const rooms: WeeklyReport["rooms"] = [];
  for (const { id, kind } of home.devices())
    if (kind === "room") rooms.push(await comfortOf(id, week, history));
  return {
    from: isoTime(week.fromMs),
    until: isoTime(untilMs),
    ...(await tally(week, parts)),
    money,
    rooms: rooms.filter(({ hours }) => hours > 0),
  };
}
