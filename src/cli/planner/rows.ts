import { readFileSync, statSync } from "node:fs";
import { CallError, messageOf } from "../../model/errors.js";
import { printable } from "../../model/words/printable.js";
import { ROLES } from "../../planner/backtest/headings.js";
import { readPriceFile } from "../../planner/backtest/prices.js";
import { HOME_LIMIT_KW, readRecord } from "../../planner/backtest/record.js";
import type { Row } from "../../planner/backtest/row.js";
import { type Choices, Sheet } from "../../planner/backtest/sheet.js";
import { withSurcharges } from "../../planner/sources/fixed-prices.js";
import { type TariffFlags, tariffsFor } from "./tariffs.js";

const LARGEST_FILE_MIB = 32;
/** A site may draw this many times the power of its battery. */
const SITE_PER_BATTERY = 10;

export interface RecordFlags extends TariffFlags {
  powerKw: number;
  column?: string[];
  unit?: string;
  prices?: string;
  fee?: number;
  taxPercent?: number;
}

/** The record with its prices. How it was understood goes to standard error. */
export async function rowsOf(file: string, flags: RecordFlags, home: string): Promise<Row[]> {
  const { fee = 0, taxPercent = 0, prices: priceFile } = flags;
  const choices = choicesOf(flags.column ?? []);
  // A price's column is in the file of prices, if there is one.
  const ofPrices = choices.filter(([role]) => priceFile && role.endsWith("_price"));
  const sheet = new Sheet(
    readFile(file),
    choices.filter((choice) => !ofPrices.includes(choice)),
  );
  const priceText = priceFile && readFile(priceFile);
  const prices = priceText
    ? naming(priceFile, () => readPriceFile(new Sheet(priceText, ofPrices), flags.timezone))
    : {};
  const { pricing, timeZone, notes } = await tariffsFor(sheet, prices, flags, home);
  const highestKw = Math.max(HOME_LIMIT_KW, SITE_PER_BATTERY * flags.powerKw);
  const record = readRecord(sheet, { timeZone, unit: flags.unit, pricing, highestKw });
  for (const note of [...notes, ...record.notes]) console.error(printable(note));
  if (fee === 0 && taxPercent === 0) return record.rows;
  const surcharges = { multiply: 1, fee, tax_percent: taxPercent };
  return record.rows.map((row) => ({
    ...row,
    price: { ...row.price, import: withSurcharges(row.price.import, surcharges) },
  }));
}

/** With two files, a line's number alone does not say where a fault is. */
function naming<Value>(file: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw error instanceof CallError ? new CallError("invalid", `${file}: ${error.message}`) : error;
  }
}

function choicesOf(flags: readonly string[]): Choices {
  return flags.map((flag) => {
    const [, name, heading] = /^(.*?)=(.+)$/.exec(flag) ?? [];
    const role = ROLES.find((one) => one === name);
    if (role && heading) return [role, heading];
    throw new CallError(
      "invalid",
      `--column is "${flag}". Write ROLE=HEADING, with one of ${ROLES.join(", ")}.`,
    );
  });
}

function readFile(file: string): Buffer {
  try {
    if (statSync(file).size <= LARGEST_FILE_MIB * 2 ** 20) return readFileSync(file);
  } catch (error) {
    throw new CallError("invalid", `${file} cannot be read: ${messageOf(error)}`);
  }
  throw new CallError("invalid", `${file} is over ${LARGEST_FILE_MIB} MiB. Split it by year.`);
}
