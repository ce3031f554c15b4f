import { HOUR_MS, MINUTE_MS } from "../../model/duration.js";
import { CallError } from "../../model/errors.js";
import type { Row } from "./row.js";
import { type DateOrder, readStamp, type Stamp } from "./stamps.js";

/** A row whose `start` is still only text. */
export type WrittenRow = Pick<Row, "start" | "price" | "loadKw" | "pvKw"> & { line: number };

const SLOT_MINUTES = [5, 10, 15, 20, 30, 60];

export function lineError(line: number, sentence: string): CallError {
  return new CallError("invalid", `Line ${line}: ${sentence}`);
}

/** Gives each row its instant and its length, oldest first, or says where the slots stop following each other. */
export function placeInTime(written: readonly WrittenRow[], timeZone?: string): Row[] {
  const stamped = readStamps(written);
  const [first, last] = [stamped[0], stamped.at(-1)];
  if (first && last && first.local.toString() > last.local.toString()) stamped.reverse();

  let previousMs = Number.NEGATIVE_INFINITY;
  const timed = stamped
    .map((row) => {
      previousMs = instantOf(row, previousMs, timeZone);
      return { ...row, startMs: previousMs, date: row.local.toPlainDate().toString() };
    })
    .sort((one, other) => one.startMs - other.startMs);

  // Suppliers went from hours to quarter-hours overnight, so a length holds for a date.
  const lengths = new Map<string, number>();
  let minutes = 60;
  return timed.map(({ start, startMs, date, local, offsetMinutes, price, loadKw, pvKw }, index) => {
    const next = timed[index + 1];
    if (next) minutes = (next.startMs - startMs) / MINUTE_MS;
    if (!lengths.has(date) && SLOT_MINUTES.includes(minutes)) lengths.set(date, minutes);
    if (next && minutes !== lengths.get(date)) {
      const fault =
        minutes === 0
          ? `"${next.start}" is there twice.`
          : `"${next.start}" comes ${minutes} minutes after "${start}". Each slot needs a row, and lasts 5 to 60 minutes.`;
      const hint = " If the clocks changed there, add --timezone, such as --timezone Europe/Berlin.";
      throw lineError(next.line, offsetMinutes === undefined && !timeZone ? fault + hint : fault);
    }
    return {
      start,
      startMs,
      hours: (minutes * MINUTE_MS) / HOUR_MS,
      date,
      hour: local.hour,
      price,
      loadKw,
      pvKw,
    };
  });
}

/** 01/02 can be read two ways, but only one of them makes the file's days follow each other. */
function readStamps(written: readonly WrittenRow[]): (WrittenRow & Stamp)[] {
  const dayFirst = written.map(({ start }) => readStamp(start, "day-first"));
  const order: DateOrder =
    followsOn(dayFirst) || !followsOn(readAll("month-first")) ? "day-first" : "month-first";
  const stamps = order === "day-first" ? dayFirst : readAll(order);
  return written.map((row, index) => {
    const stamp = stamps[index];
    if (!stamp)
      throw lineError(row.line, `start is "${row.start}". Write a time such as 2027-01-14T17:00+01:00.`);
    return { ...row, ...stamp };
  });

  function readAll(as: DateOrder): (Stamp | undefined)[] {
    return written.map(({ start }) => readStamp(start, as));
  }
}

function followsOn(stamps: readonly (Stamp | undefined)[]): boolean {
  const dates = [...new Set(stamps.map((stamp) => stamp?.local.toPlainDate().toString() ?? ""))];
  const times = dates.map((date) => Date.parse(date));
  return Math.max(...times) - Math.min(...times) < 2 * dates.length * 24 * HOUR_MS;
}

function instantOf({ local, offsetMinutes }: Stamp, previousMs: number, timeZone?: string): number {
  if (offsetMinutes !== undefined || !timeZone) {
    return Date.parse(`${local.toString()}Z`) - (offsetMinutes ?? 0) * MINUTE_MS;
  }
  // In autumn an hour is written twice, and only the order of the rows tells the two apart.
  const earlierMs = local.toZonedDateTime(timeZone, { disambiguation: "earlier" }).epochMilliseconds;
  if (earlierMs > previousMs) return earlierMs;
  return local.toZonedDateTime(timeZone, { disambiguation: "later" }).epochMilliseconds;
}
