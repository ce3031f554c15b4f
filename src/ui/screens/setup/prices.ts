import type { PriceChoice, PricePeriod } from "../../../model/setup.js";
import { wording } from "../../words/wording.js";

type Key = "price" | "periods" | "area" | "product" | "region" | "fee" | "tax_percent";

interface PriceSource {
  name: string;
  about: string;
  keys: readonly Key[];
  /** The only one that it prices in. */
  currency?: string;
}

const ON_TOP: readonly Key[] = ["fee", "tax_percent"];

export const SOURCES: Record<PriceChoice["source"], PriceSource> = {
  fixed: { name: "One price", about: "The same at every hour.", keys: ["price"] },
  "time-of-use": {
    name: "Time of day",
    about: "Cheaper or dearer at set times.",
    keys: ["price", "periods"],
  },
  awattar: {
    name: "aWATTar",
    about: "Germany’s market prices, fetched each day.",
    keys: ON_TOP,
    currency: "EUR",
  },
  "energy-charts": {
    name: "Energy-Charts",
    about: "A European zone’s market prices, fetched each day.",
    keys: ["area", ...ON_TOP],
    currency: "EUR",
  },
  nordpool: {
    name: "Nord Pool",
    about: "A Nordic or Baltic area’s market prices, fetched each day.",
    keys: ["area", ...ON_TOP],
  },
  octopus: {
    name: "Octopus",
    about:
      "Your product’s prices, fetched each day. Its code and region are in the tariff code on your bill.",
    keys: ["product", "region"],
    currency: "GBP",
  },
};

export type TypedPeriod = Omit<PricePeriod, "price"> & { price: string };

/** A price as it stands in its fields. It keeps what was typed for another source. */
export type TypedPrice = { source: PriceChoice["source"]; periods: TypedPeriod[] } & Record<
  Exclude<Key, "periods">,
  string
>;

export function typedOf(choice: PriceChoice | undefined): TypedPrice {
  const {
    source = "fixed",
    price,
    periods = [],
    area = "",
    product = "",
    region = "",
    fee,
    tax_percent,
  } = choice ?? {};
  return {
    ...{ source, area, product, region, price: String(price ?? "") },
    ...{ fee: String(fee || ""), tax_percent: String(tax_percent || "") },
    periods: periods.map((period) => ({ ...period, price: String(period.price) })),
  };
}

/** The fields that a source has, and a fee or a tax that the file gives it besides. */
export function keysOf(typed: TypedPrice, present: PriceChoice | undefined): Key[] {
  const written = present?.source === typed.source ? ON_TOP.filter((key) => present[key]) : [];
  return [...new Set([...SOURCES[typed.source].keys, ...written])];
}

export function choiceOf(typed: TypedPrice, present: PriceChoice | undefined): PriceChoice {
  const all: Required<Omit<PriceChoice, "source">> = {
    price: Number(typed.price),
    periods: typed.periods.map((period) => ({ ...period, price: Number(period.price) })),
    area: typed.area.trim(),
    product: typed.product.trim().toUpperCase(),
    region: typed.region.trim().toUpperCase(),
    fee: Number(typed.fee),
    tax_percent: Number(typed.tax_percent),
  };
  const given = Object.fromEntries(keysOf(typed, present).map((key) => [key, all[key]]));
  return { source: typed.source, fee: 0, tax_percent: 0, ...given };
}

export function priceWords({ source, price = 0, periods = [] }: PriceChoice, currency: string): string {
  if (!SOURCES[source].keys.includes("price")) return `Prices from ${SOURCES[source].name}`;
  const prices = [price, ...periods.map((period) => period.price)];
  const ends = [...new Set([Math.min(...prices), Math.max(...prices)])];
  return `${ends.map((amount) => wording.money(amount, currency, 4)).join(" to ")} a kWh`;
}
