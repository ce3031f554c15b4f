import type { Temporal } from "temporal-polyfill";
import { roundToStep } from "../../model/rounding.js";
import { WEEKDAYS } from "../../model/time-units.js";
import type { TariffPeriod, TariffSettings } from "../settings.js";

type LocalTime = Temporal.ZonedDateTime | Temporal.PlainDateTime;

export function withSurcharges(
  listed: number,
  { multiply, fee, tax_percent }: Pick<TariffSettings, "multiply" | "fee" | "tax_percent">,
): number {
  return roundToStep((listed * multiply + fee) * (1 + tax_percent / 100), 1e-7);
}

export function listedPriceAt(
  tariff: { price: number; periods?: readonly TariffPeriod[] },
  local: LocalTime,
): number {
  return (tariff.periods?.find((period) => covers(period, local)) ?? tariff).price;
}

function covers({ from, to, days, months }: TariffPeriod, local: LocalTime): boolean {
  const [start, end, minute] = [minuteOf(from), minuteOf(to), local.hour * 60 + local.minute];
  const sinceYesterday = end <= start && minute < end;
  if (!sinceYesterday && (minute < start || (start < end && minute >= end))) return false;
  const began = local.toPlainDate().subtract({ days: sinceYesterday ? 1 : 0 });
  const onDay = days?.some((day) => day === WEEKDAYS[began.dayOfWeek - 1]) ?? true;
  return onDay && (months?.includes(began.month) ?? true);
}

function minuteOf(time: string): number {
  const [hour = 0, minute = 0] = time.split(":").map(Number);
  return hour * 60 + minute;
}
