import { homeNowMs } from "../state/home-clock.js";
import { house } from "../state/house.js";

export const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;

/** The app speaks English, in the phone's own variety of it. */
export const LOCALE = navigator.language.startsWith("en") ? navigator.language : "en-GB";

type Time = string | number;

const STYLES = {
  clock: { timeStyle: "short" },
  weekday: { weekday: "short" },
  day: { weekday: "short", day: "numeric", month: "short" },
  date: { year: "numeric", month: "short", day: "numeric" },
} satisfies Record<string, Intl.DateTimeFormatOptions>;

const formats = new Map<string, Intl.DateTimeFormat>();

/** Always in the home's time zone, wherever the phone is. */
export function formatTime(time: Time, style: keyof typeof STYLES): string {
  const timeZone = house().timezone;
  const key = `${style} ${timeZone}`;
  const format = formats.get(key) ?? new Intl.DateTimeFormat(LOCALE, { ...STYLES[style], timeZone });
  formats.set(key, format);
  return format.format(new Date(time));
}

/** Counts calendar days, because a day is not always 24 hours long. */
function daysFromToday(time: Time): number {
  const midnightMs = (at: Time): number => {
    const [month, day, year] = new Date(at)
      .toLocaleDateString("en-US", { timeZone: house().timezone })
      .split("/");
    return Date.UTC(Number(year), Number(month) - 1, Number(day));
  };
  return (midnightMs(time) - midnightMs(homeNowMs())) / DAY_MS;
}

/** `today`, `tomorrow`, `yesterday` or `Thu 14 Jan`. */
export function dayWords(time: Time): string {
  return ["yesterday", "today", "tomorrow"][daysFromToday(time) + 1] ?? formatTime(time, "day");
}

/** `21:45`, with the day if that is not today. */
export function timeWords(time: Time): string {
  const day = dayWords(time);
  return `${day === "today" ? "" : `${day} `}${formatTime(time, "clock")}`;
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString(LOCALE)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** `14:59` for the last hour, and `3 hours` or `12 days` before it. */
export function countdownWords(leftMs: number): string {
  if (leftMs >= 2 * DAY_MS) return count(Math.round(leftMs / DAY_MS), "day");
  if (leftMs >= 2 * HOUR_MS) return count(Math.round(leftMs / HOUR_MS), "hour");
  if (leftMs >= HOUR_MS) return `${Math.round(leftMs / MINUTE_MS)} min`;
  const seconds = Math.max(0, Math.floor(leftMs / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

const DURATION_UNITS: Record<string, string> = { s: "second", m: "minute", h: "hour", d: "day" };

/** `30m` as `30 minutes`. */
export function durationWords(duration: string): string {
  const unit = DURATION_UNITS[duration.replace(/^[\d. ]+/, "")];
  return unit ? count(Number.parseFloat(duration), unit) : duration;
}
