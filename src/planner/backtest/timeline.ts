import type { Temporal } from "temporal-polyfill";
import { CallError } from "../../model/errors.js";
import { inZone } from "../../model/local-time.js";
import { DAY_MS, formatDuration, MINUTE_MS } from "../../model/time-units.js";
import type { Timed } from "./instants.js";
import { lineError } from "./lines.js";

/** With more missing than this, the result would be of a made-up home. */
export const MOST_MISSING_SHARE = 0.1;
const SLOT_MINUTES = [5, 10, 15, 20, 30, 60];
/** So many like steps in a row are another length of slot, and no gaps. */
const RUN_OF_STEPS = 3;
export const CLOCK_HINT = " If the clocks changed there, add --timezone, such as --timezone Europe/Berlin.";

export interface Slot extends Timed {
  hours: number;
}

/** An unbroken run of slots, with one that has no `row` wherever the file skips some. */
export function slotsOf(rows: readonly Timed[], timeZone: string | undefined): Slot[] {
  const steps = rows
    .slice(1)
    .map(({ startMs }, index) => (startMs - Number(rows[index]?.startMs)) / MINUTE_MS);
  const lengths = lengthsByDate(rows, steps);
  const minutesOf = (row: Timed): number => lengths.get(row.date) ?? 60;

  const missing = steps.map((step, index) => {
    const [row, next] = [rows[index], rows[index + 1]] as [Timed, Timed];
    const minutes = minutesOf(row);
    if (step === 0) throw repeatError(next, timeZone);
    if (step === minutes) return 0;
    const isRun =
      step <= 60 &&
      steps.slice(index, index + RUN_OF_STEPS).filter((other) => other === step).length === RUN_OF_STEPS;
    if (step % minutes === 0 && !isRun) return step / minutes - 1;
    const sentence = `"${next.start}" comes ${step} minutes after "${row.start}", but that day's slots last ${minutes}.`;
    throw lineError(next.line, sentence);
  });
  refuseLongGaps(rows, missing);

  return rows.flatMap((row, index) => {
    const minutes = minutesOf(row);
    const skipped = Array.from({ length: missing[index] ?? 0 }, (_, count) =>
      later(row, (count + 1) * minutes, timeZone),
    );
    return [row, ...skipped].map((slot) => ({ ...slot, hours: minutes / 60 }));
  });
}

export function repeatError({ line, start, offsetMinutes }: Timed, timeZone: string | undefined): CallError {
  return lineError(
    line,
    `"${start}" is there twice.${offsetMinutes === undefined && !timeZone ? CLOCK_HINT : ""}`,
  );
}

/** Suppliers went from hours to quarter-hours overnight, so each date has a length: that of most of its steps. */
function lengthsByDate(rows: readonly Timed[], steps: readonly number[]): Map<string, number> {
  const byDate = new Map<string, number[]>();
  for (const [index, { date }] of rows.entries())
    byDate.set(date, [...(byDate.get(date) ?? []), ...steps.slice(index, index + 1)]);
  let minutes = commonest(steps).step || 60;
  if (!SLOT_MINUTES.includes(minutes)) {
    const apart = minutes * MINUTE_MS > 27 * DAY_MS ? "a month" : formatDuration(minutes * MINUTE_MS);
    throw new CallError(
      "invalid",
      `The rows are ${apart} apart. Export them for every 5, 10, 15, 20, 30 or 60 minutes.`,
    );
  }
  return new Map(
    [...byDate].map(([date, ofDate]) => {
      const { step, count } = commonest(ofDate);
      if (count >= RUN_OF_STEPS && SLOT_MINUTES.includes(step)) minutes = step;
      return [date, minutes];
    }),
  );
}

function commonest(steps: readonly number[]): { step: number; count: number } {
  const counts = new Map<number, number>();
  for (const step of steps) if (step > 0) counts.set(step, (counts.get(step) ?? 0) + 1);
  const [step = 0, count = 0] =
    [...counts].sort((one, other) => other[1] - one[1] || one[0] - other[0])[0] ?? [];
  return { step, count };
}

function refuseLongGaps(rows: readonly Timed[], missing: readonly number[]): void {
  const total = missing.reduce((sum, count) => sum + count, 0);
  if (total <= MOST_MISSING_SHARE * (rows.length + total)) return;
  const index = missing.indexOf(missing.reduce((most, count) => Math.max(most, count)));
  const [row, next] = [rows[index], rows[index + 1]] as [Timed, Timed];
  const share = `${total} of ${rows.length + total} slots have no row, and no more than a tenth can be filled in`;
  throw lineError(next.line, `the longest gap is from "${row.start}" to "${next.start}". ${share}.`);
}

/** The same row's line, at another time. It is on the file's own clock. */
export function later(row: Timed, minutes: number, timeZone: string | undefined): Timed {
  const startMs = row.startMs + minutes * MINUTE_MS;
  const isZoned = row.offsetMinutes === undefined && timeZone;
  const local: Temporal.PlainDateTime = isZoned
    ? inZone(startMs, timeZone).toPlainDateTime()
    : row.local.add({ minutes });
  const offset = /(Z|[+-]\d\d:?\d\d)$/.exec(row.offsetMinutes === undefined ? "" : row.start)?.[0] ?? "";
  const start = local.toString({ smallestUnit: "minute" }) + offset;
  return {
    line: row.line,
    offsetMinutes: row.offsetMinutes,
    start,
    startMs,
    local,
    date: start.slice(0, 10),
  };
}
