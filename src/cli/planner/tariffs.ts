import { existsSync } from "node:fs";
import { join } from "node:path";
import { CallError } from "../../model/errors.js";
import { PRICE_ROLES, type PriceRole } from "../../planner/backtest/headings.js";
import { type FixedTariff, type Pricings, tariffPricing } from "../../planner/backtest/prices.js";
import type { Sheet } from "../../planner/backtest/sheet.js";
import { type EnergySettings, plannerSections } from "../../planner/settings.js";

export interface TariffFlags {
  importPrice?: string;
  exportPrice?: string;
  timezone?: string;
}

interface Tariffs {
  pricing: Pricings;
  timeZone?: string;
  notes: string[];
}

/** A flag beats a file of prices, and that the record's own columns. The home is asked only if none of them serves. */
export async function tariffsFor(
  record: Sheet,
  prices: Pricings,
  flags: TariffFlags,
  directory: string,
): Promise<Tariffs> {
  const written = { import_price: flags.importPrice, export_price: flags.exportPrice };
  const isGiven = (role: PriceRole): boolean =>
    written[role] !== undefined || role in prices || record.has(role);
  const home = isGiven("import_price") || prices.export_price ? undefined : await homeTariffs(directory);
  const timeZone = flags.timezone ?? home?.timezone;
  const pricing = { ...prices };
  for (const role of PRICE_ROLES) {
    const text = written[role];
    if (text !== undefined) pricing[role] = tariffPricing(readFlag(role, text), timeZone);
    else if (home && !isGiven(role)) pricing[role] = tariffPricing(fixedTariff(home.energy, role), timeZone);
  }
  return {
    pricing,
    timeZone,
    notes: home ? [`The tariff and the time zone are those of the home in ${directory}.`] : [],
  };
}

async function homeTariffs(
  directory: string,
): Promise<{ energy: EnergySettings; timezone: string } | undefined> {
  const { CONFIG_FILE } = await import("../../wiring/stored-home.js");
  if (!existsSync(join(directory, CONFIG_FILE))) return undefined;
  const { energy, timezone } = (await import("../../wiring/home-files.js")).loadConfig(directory).content;
  return energy && { energy, timezone };
}

function fixedTariff(energy: EnergySettings, role: PriceRole): FixedTariff {
  const tariff = energy[role];
  if ("price" in tariff) return tariff;
  const flag = `--${role.replace("_", "-")}`;
  throw new CallError(
    "invalid",
    `The home's ${role} comes from ${tariff.source}, whose past prices are not fetched. Give them with --prices FILE, or one price with ${flag}.`,
  );
}

/** `0.29`, or `0.29,23:30-05:30=0.07`. */
function readFlag(role: PriceRole, text: string): FixedTariff {
  const [price = "", ...rest] = text.split(",").map((part) => part.trim());
  const amount = (digits = ""): number => (digits ? Number(digits) : Number.NaN);
  const periods = rest.map((period) => {
    const [, from, to, price] = /^(.*?)-(.*?)=(.*)$/.exec(period) ?? [];
    return { from, to, price: amount(price) };
  });
  const kind = periods.length > 0 ? { source: "time-of-use", periods } : { source: "fixed" };
  const tariff = plannerSections.energy
    .unwrap()
    .shape.import_price.safeParse({ ...kind, price: amount(price) }).data;
  if (tariff && "price" in tariff) return tariff;
  throw new CallError(
    "invalid",
    `--${role.replace("_", "-")} is "${text}". Write a price such as 0.29, or one with periods on quarter-hours, such as 0.29,23:30-05:30=0.07.`,
  );
}
