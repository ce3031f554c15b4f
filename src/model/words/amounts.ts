import type { Device } from "../device.js";
import { toFahrenheit } from "../rounding.js";
import { DAY_MS } from "../time-units.js";

/** The reader and their home. These are functions, since in the app their values can change. */
export interface Reader {
  device(id: string): Device | undefined;
  temperatureUnit(): "celsius" | "fahrenheit";
  timeZone(): string;
  nowMs(): number;
  /** Undefined where the config names none. */
  currency?(): string | undefined;
  /** The reader's own name, which reads as "you". */
  me?(): string;
  locale?: string;
}

type Time = string | number;

const TIME_STYLES = {
  clock: { timeStyle: "short" },
  hour: { hour: "numeric" },
  weekday: { weekday: "short" },
  day: { weekday: "short", day: "numeric", month: "short" },
  date: { year: "numeric", month: "short", day: "numeric" },
} satisfies Record<string, Intl.DateTimeFormatOptions>;

/** Amounts, money and times, in the reader's unit and the home's time zone. */
export class AmountWords {
  private readonly digitFormats = new Map<number, Intl.NumberFormat>();
  private readonly moneyFormats = new Map<string, Intl.NumberFormat>();
  private readonly formats = new Map<string, Intl.DateTimeFormat>();
  private readonly locale: string;

  constructor(protected readonly reader: Reader) {
    this.locale = reader.locale ?? "en-GB";
  }

  showsFahrenheit(unit: string | undefined): boolean {
    return unit === "°C" && this.reader.temperatureUnit() === "fahrenheit";
  }

  amount(amount: number, unit?: string): string {
    if (this.showsFahrenheit(unit)) return `${this.digits(toFahrenheit(amount), 0)}\u00a0°F`;
    if (unit === "W" && Math.abs(amount) >= 1000) return `${this.digits(amount / 1000, 2)}\u00a0kW`;
    if (!unit) return this.digits(amount, 3);
    return `${this.digits(amount, unit === "°C" || unit === "kWh" ? 1 : 0)}\u00a0${unit}`;
  }

  /** As `amount`, for a step between two values. */
  difference(amount: number, unit?: string): string {
    return this.showsFahrenheit(unit) ? `${this.digits(amount * 1.8, 1)}\u00a0°F` : this.amount(amount, unit);
  }

  money(amount: number, currency = this.reader.currency?.(), maximumFractionDigits?: number): string {
    const style = currency ? { style: "currency" as const, currency } : { minimumFractionDigits: 2 };
    const key = `${currency} ${maximumFractionDigits}`;
    const format =
      this.moneyFormats.get(key) ??
      new Intl.NumberFormat(this.locale, { ...style, maximumFractionDigits, signDisplay: "negative" });
    this.moneyFormats.set(key, format);
    return format.format(amount);
  }

  /** In the home's time zone, wherever the reader is. */
  format(time: Time, style: keyof typeof TIME_STYLES, timeZone = this.reader.timeZone()): string {
    const key = `${style} ${timeZone}`;
    const format =
      this.formats.get(key) ?? new Intl.DateTimeFormat(this.locale, { ...TIME_STYLES[style], timeZone });
    this.formats.set(key, format);
    return format.format(new Date(time));
  }

  /** A time of a week, such as `18:30`, on the reader's kind of clock. What is no such time stays as it is. */
  timeOfDay(written: string): string {
    const timeMs = /^\d\d:\d\d$/.test(written) ? Date.parse(`1970-01-01T${written}Z`) : Number.NaN;
    return Number.isNaN(timeMs) ? written : this.format(timeMs, "clock", "UTC").replace(/\s/g, "\u00a0");
  }

  /** `today`, `tomorrow`, `yesterday` or `Thu 14 Jan`. It counts calendar days, which are not all 24 hours long. */
  day(time: Time): string {
    const midnightMs = (at: Time): number =>
      Date.parse(`${new Date(at).toLocaleDateString("en-US", { timeZone: this.reader.timeZone() })} UTC`);
    const days = (midnightMs(time) - midnightMs(this.reader.nowMs())) / DAY_MS;
    return ["yesterday", "today", "tomorrow"][days + 1] ?? this.format(time, "day");
  }

  /** `21:45`, with the day if that is not today. */
  time(time: Time): string {
    const day = this.day(time);
    return `${day === "today" ? "" : `${day} `}${this.format(time, "clock")}`;
  }

  private digits(amount: number, maximumFractionDigits: number): string {
    const format =
      this.digitFormats.get(maximumFractionDigits) ??
      new Intl.NumberFormat(this.locale, { maximumFractionDigits, signDisplay: "negative" });
    this.digitFormats.set(maximumFractionDigits, format);
    return format.format(amount);
  }
}
