import { Temporal } from "temporal-polyfill";
import { SECOND_MS } from "../../model/duration.js";
import { inZone } from "../../model/local-time.js";

/** A local date and time, as it is written. */
export interface Stamp {
  local: Temporal.PlainDateTime;
  /** Left out where the text names none. */
  offsetMinutes?: number;
}

export type DateOrder = "day-first" | "month-first";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const STAMP =
  /^(?<date>.+?)(?:(?:T|,?\s+)(?<hour>\d{1,2}):(?<minute>\d\d)(?::00(?:\.0+)?)?\s*(?<half>[ap]m)?\s*(?<zone>Z|UTC|(?:UTC|GMT)?[+-]\d\d(?::?\d\d)?)?)?$/i;
/** In seconds or milliseconds. */
const UNIX_TIME = /^[12]\d{9}(000)?$/;
/** A spreadsheet's count of days, which is what a date becomes when its cell loses its format. */
const SERIAL = /^([45]\d{4}(?:[.,]\d+)?)(?: (.+))?$/;
const SERIAL_ZERO = new Temporal.PlainDateTime(1899, 12, 30);

/** Reads ISO 8601 and what spreadsheets make of it. They write midnight as a bare date. */
export function readStamp(text: string, order: DateOrder): Stamp | undefined {
  if (UNIX_TIME.test(text)) {
    const local = inZone(Number(text.slice(0, 10)) * SECOND_MS, "UTC").toPlainDateTime();
    return { local, offsetMinutes: 0 };
  }
  const [, serial, time] = SERIAL.exec(text) ?? [];
  if (serial) {
    const local = SERIAL_ZERO.add({ minutes: Math.round(Number(serial.replace(",", ".")) * 24 * 60) });
    return time ? readStamp(`${local.toPlainDate()} ${time}`, order) : { local };
  }
  const { date = "", hour = "0", minute = "0", half, zone } = STAMP.exec(text)?.groups ?? {};
  const [year, month, day] = readDate(date, order) ?? [];
  if (year === undefined || month === undefined || day === undefined) return undefined;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  try {
    // A day's last slot may end at 24:00.
    const isDayEnd = hours === 24 && minute === "00";
    const written = new Temporal.PlainDateTime(year, month, day, isDayEnd ? 0 : hours, Number(minute));
    const local = isDayEnd ? written.add({ days: 1 }) : written;
    return { local, offsetMinutes: zone ? readOffset(zone) : undefined };
  } catch {
    return undefined;
  }
}

export function isStamp(text: string): boolean {
  return Boolean(readStamp(text, "day-first") ?? readStamp(text, "month-first"));
}

function readDate(text: string, order: DateOrder): [year: number, month: number, day: number] | undefined {
  const parts = text.toLowerCase().split(/[-/.,\s]+/);
  const named = parts.findIndex((part) => MONTHS.includes(part.slice(0, 3)));
  const [first, second, third] = parts.map((part, index) =>
    index === named ? MONTHS.indexOf(part.slice(0, 3)) + 1 : Number(part),
  );
  if (parts.length !== 3 || !first || !second || third === undefined) return undefined;
  if (first > 31) return [first, second, third];
  const year = third < 100 ? 2000 + third : third;
  return named === 0 || (named < 0 && order === "month-first")
    ? [year, first, second]
    : [year, second, first];
}

function readOffset(zone: string): number {
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(zone) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}
