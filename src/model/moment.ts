import { Temporal } from "temporal-polyfill";
import { inZone } from "./local-time.js";

export const MOMENT_FORMS = '"17:00", "tomorrow 17:00" or "2027-01-14 17:00"';

const TIME_OF_DAY = /^(?:(today|tomorrow) )?(\d{1,2}):(\d\d)(?::00)?$/i;
const DATE_AND_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?$/i;

/** Reads one of `MOMENT_FORMS`, in the home's time zone unless it has an offset. A bare time is the next one. */
export function parseMoment(text: string, nowMs: number, timeZone: string): number | undefined {
  const time = TIME_OF_DAY.exec(text.trim());
  const dated = DATE_AND_TIME.exec(text.trim());
  try {
    if (dated?.[1]) return Temporal.Instant.from(dated[0]).epochMilliseconds;
    if (dated) return Temporal.PlainDateTime.from(dated[0]).toZonedDateTime(timeZone).epochMilliseconds;
    if (!time) return undefined;
    const [, day, hour, minute] = time;
    const plainTime = new Temporal.PlainTime(Number(hour), Number(minute));
    const today = inZone(nowMs, timeZone).toPlainDate();
    const after = (days: number): number =>
      today.add({ days }).toZonedDateTime({ timeZone, plainTime }).epochMilliseconds;
    if (day) return after(day.toLowerCase() === "tomorrow" ? 1 : 0);
    return after(0) > nowMs ? after(0) : after(1);
  } catch {
    // Such as 25:00, or the 30th of February.
    return undefined;
  }
}
