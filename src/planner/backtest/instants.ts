import { DAY_MS, MINUTE_MS } from "../../model/duration.js";
import { isUtc, type Role } from "./headings.js";
import { lineError } from "./lines.js";
import type { Sheet } from "./sheet.js";
import { type DateOrder, readStamp, type Stamp } from "./stamps.js";

export interface Timed extends Stamp {
  /** Its place among the sheet's lines. Left out for a slot that the file skips. */
  row?: number;
  line: number;
  /** As it was written. */
  start: string;
  startMs: number;
  date: string;
}

/** Gives each line its instant, oldest first. Times with no offset are in `timeZone`, or else count as UTC. */
export function instantsOf(sheet: Sheet, timeZone: string | undefined, role: Role = sheet.timeRole): Timed[] {
  const heading = sheet.columns(role)[0]?.heading ?? role;
  const texts = sheet.lines.map((line) => sheet.timeAt(line, role));
  const stamps = readStamps(texts);
  const stamped = sheet.lines.map(({ number: line }, row) => {
    const [start = "", stamp] = [texts[row], stamps[row]];
    if (!stamp)
      throw lineError(line, `${heading} is "${start}". Write a time such as 2027-01-14T17:00+01:00.`);
    return {
      row,
      line,
      start,
      local: stamp.local,
      offsetMinutes: stamp.offsetMinutes ?? (isUtc(heading) ? 0 : undefined),
    };
  });
  if (String(stamped[0]?.local) > String(stamped.at(-1)?.local)) stamped.reverse();

  let previousMs = Number.NEGATIVE_INFINITY;
  return stamped
    .map((row) => {
      previousMs = instantOf(row, previousMs, timeZone);
      return { ...row, startMs: previousMs, date: row.local.toPlainDate().toString() };
    })
    .sort((one, other) => one.startMs - other.startMs);
}

/** 01/02 can be read two ways, but only one of them makes the file's days follow each other. */
function readStamps(texts: readonly string[]): (Stamp | undefined)[] {
  const readAll = (order: DateOrder): (Stamp | undefined)[] => texts.map((text) => readStamp(text, order));
  const dayFirst = readAll("day-first");
  if (followsOn(dayFirst)) return dayFirst;
  const monthFirst = readAll("month-first");
  const unread = (stamps: unknown[]): number => stamps.filter((stamp) => !stamp).length;
  return followsOn(monthFirst) || unread(monthFirst) < unread(dayFirst) ? monthFirst : dayFirst;
}

function followsOn(stamps: readonly (Stamp | undefined)[]): boolean {
  const dates = [...new Set(stamps.map((stamp) => stamp?.local.toPlainDate().toString() ?? ""))];
  const times = dates.map((date) => Date.parse(date));
  return Math.max(...times) - Math.min(...times) < 2 * dates.length * DAY_MS;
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
