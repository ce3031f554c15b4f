import { HOUR_MS } from "../../model/duration.js";
import { CallError } from "../../model/errors.js";
import { inZone } from "../../model/local-time.js";
import { mean } from "../numbers.js";
import { byQuarter, quartersIn, type Span, type Stretch } from "../quarters.js";
import type { TariffSettings } from "../settings.js";
import { listedPriceAt, withSurcharges } from "../sources/fixed-prices.js";
import { type Figures, readFigures } from "./cells.js";
import { PRICE_ROLES, type PriceRole, priceFactorOf } from "./headings.js";
import { instantsOf, type Timed } from "./instants.js";
import type { Column, Sheet } from "./sheet.js";
import { repeatError, type Slot } from "./timeline.js";

/** The price of a kWh in each slot, from somewhere other than the record. */
export type Pricing = (slots: readonly Slot[]) => Figures;
export type Pricings = Partial<Record<PriceRole, Pricing>>;

export type FixedTariff = Extract<TariffSettings, { price: number }>;

export function scaledPrices(figures: Figures, { heading, unitText }: Column): Figures {
  const factor = priceFactorOf(unitText) === 1 ? priceFactorOf(heading) : priceFactorOf(unitText);
  return figures.map((figure) => (figure === undefined ? undefined : figure * factor));
}

/** A period's hours are those of `timeZone`, or else those that the record shows. */
export function tariffPricing(tariff: FixedTariff, timeZone: string | undefined): Pricing {
  return (slots) =>
    slots.map(({ startMs, hours, local }) => {
      const quarters = quartersIn({ fromMs: startMs, untilMs: startMs + hours * HOUR_MS });
      const listed = quarters.map((atMs) =>
        listedPriceAt(
          tariff,
          timeZone ? inZone(atMs, timeZone) : local.add({ milliseconds: atMs - startMs }),
        ),
      );
      return withSurcharges(mean(listed), tariff);
    });
}

/** A file of prices, whose rows may be shorter or longer than the record's. */
export function readPriceFile(sheet: Sheet, timeZone: string | undefined): Pricings {
  const roles = PRICE_ROLES.filter((role) => sheet.has(role));
  if (roles.length === 0) throw sheet.missing("a price", "import_price");
  const figures = readFigures(
    sheet.lines,
    roles.flatMap((role) => sheet.columns(role)),
    () => false,
  );
  const rows = instantsOf(sheet, timeZone);
  const twice = rows.find(({ startMs }, index) => startMs === rows[index - 1]?.startMs);
  if (twice) throw repeatError(twice, timeZone);
  const stretches = stretchesOf(rows, sheet.timeRole === "end");

  const pricingOf = (column: Column): Pricing => {
    const prices = scaledPrices(figures.get(column) ?? [], column);
    const spans = rows.flatMap(({ row = 0 }, index): Span[] => {
      const [value, stretch] = [prices[row], stretches[index]];
      return value === undefined || !stretch ? [] : [{ ...stretch, value }];
    });
    return (slots) => {
      const [first, last] = [slots[0], slots.at(-1)] as [Slot, Slot];
      if (!timeZone && (first.offsetMinutes === undefined) !== (rows[0]?.offsetMinutes === undefined))
        throw new CallError(
          "invalid",
          "Only one of the two files gives its times an offset. Add --timezone, such as --timezone Europe/Berlin.",
        );
      const quarters = byQuarter(spans, {
        fromMs: first.startMs - HOUR_MS,
        untilMs: last.startMs + 2 * HOUR_MS,
      });
      return slots.map(({ startMs, hours }) => {
        const price = mean(
          quartersIn({ fromMs: startMs, untilMs: startMs + hours * HOUR_MS }).map((atMs) =>
            Number(quarters.get(atMs)),
          ),
        );
        return Number.isNaN(price) ? undefined : price;
      });
    };
  };
  return Object.fromEntries(roles.map((role) => [role, pricingOf(sheet.columns(role)[0] as Column)]));
}

/** In a list of slots, a price lasts for one, and a hole stays a hole. In a list of changes, it lasts until the next. */
function stretchesOf(rows: readonly Timed[], areEnds: boolean): Stretch[] {
  const steps = rows.slice(1).map(({ startMs }, index) => startMs - Number(rows[index]?.startMs));
  const areSlots = steps.filter((stepMs) => stepMs <= HOUR_MS).length > steps.length / 2;
  return rows.map(({ startMs }, index) => {
    const [beforeMs = Infinity, afterMs = Infinity] = [steps[index - 1], steps[index]];
    const [ownMs, otherMs] = areEnds ? [beforeMs, afterMs] : [afterMs, beforeMs];
    const lengthMs = areSlots && ownMs > HOUR_MS ? Math.min(otherMs, HOUR_MS) : ownMs;
    return areEnds
      ? { fromMs: startMs - lengthMs, untilMs: startMs }
      : { fromMs: startMs, untilMs: startMs + lengthMs };
  });
}
