import { parse } from "csv-parse/sync";
import { CallError, messageOf } from "../../model/errors.js";
import type { Row } from "./row.js";
import { lineError, placeInTime } from "./timeline.js";

const COLUMNS = ["start", "import_price", "export_price", "load_kw", "pv_kw"] as const;
type Column = (typeof COLUMNS)[number];

const DELIMITERS = [",", ";", "\t", "|"];
/** How far down the header may be, under a title and notes. */
const HEADER_WITHIN_LINES = 50;

interface Line {
  number: number;
  cells: string[];
}

/** Reads a home's record as a spreadsheet or a supplier saves it. `timeZone` is for times with no offset. */
export function readRows(file: Buffer | string, timeZone?: string): Row[] {
  const { header, delimiter } = findHeader(file);
  const names = header.cells.map(columnName);
  const twice = COLUMNS.find((column) => names.indexOf(column) !== names.lastIndexOf(column));
  if (twice) throw lineError(header.number, `there are two columns named ${twice}. Remove one.`);

  const lines = readLines(file, delimiter).filter(
    ({ number, cells }) => number > header.number && cells.join() !== header.cells.join(),
  );
  const cell = ({ cells }: Line, column: Column): string => cells[names.indexOf(column)] ?? "";
  const decimalComma = lines.some((line) =>
    COLUMNS.slice(1).some((column) => cell(line, column).includes(",")),
  );
  const written = lines.map((line) => {
    if (line.cells.slice(names.length).some(Boolean)) {
      throw lineError(line.number, "there are more cells than columns. Put a number with a comma in quotes.");
    }
    const number = (column: Column): number => readNumber(line, column, cell(line, column), decimalComma);
    return {
      line: line.number,
      start: cell(line, "start"),
      price: { import: number("import_price"), export: number("export_price") },
      loadKw: number("load_kw"),
      pvKw: number("pv_kw"),
    };
  });
  return placeInTime(written, timeZone);
}

function findHeader(file: Buffer | string): { header: Line; delimiter: string } {
  let missing: readonly string[] = COLUMNS;
  for (const delimiter of DELIMITERS) {
    for (const header of readLines(file, delimiter, HEADER_WITHIN_LINES)) {
      const names = header.cells.map(columnName);
      const absent = COLUMNS.filter((column) => !names.includes(column));
      if (absent.length === 0) return { header, delimiter };
      if (absent.length < missing.length) missing = absent;
    }
  }
  throw new CallError(
    "invalid",
    `No column is named ${missing.join(" or ")}. The header needs ${COLUMNS.join(",")}.`,
  );
}

/** The lines that hold anything. With `first`, a look at the top that passes over what does not parse. */
function readLines(file: Buffer | string, delimiter: string, first?: number): Line[] {
  const lines: Line[] = [];
  try {
    parse(file, {
      bom: true,
      delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      comment: "#",
      comment_no_infix: true,
      relax_column_count: true,
      relax_quotes: true,
      to_line: first,
      skip_records_with_error: first !== undefined,
      on_record(record, { lines: number }): undefined {
        const cells = record.map((text) => text.trim().replace(/^"(.*)"$/, "$1"));
        if (cells.some(Boolean)) lines.push({ number, cells });
      },
    });
  } catch (error) {
    throw new CallError("invalid", `The file is not valid CSV. ${messageOf(error)}`);
  }
  return lines;
}

/** `Load (kW)` is `load_kw`. */
function columnName(heading: string): string | undefined {
  const letters = (text: string): string => text.toLowerCase().replace(/[^a-z0-9]/g, "");
  return COLUMNS.find((column) => letters(column) === letters(heading));
}

function readNumber({ number }: Line, column: Column, text: string, decimalComma: boolean): number {
  if (decimalComma && text.includes(".")) {
    throw lineError(
      number,
      `${column} is "${text}", but this file has commas in numbers too. Use one decimal mark, and none for thousands.`,
    );
  }
  const plain = text
    .replace(/[\p{Sc}\s]/gu, "")
    .replace("−", "-")
    .replace(/^\((.*)\)$/, "-$1")
    .replace(",", ".");
  const value = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(plain) ? Number(plain) : Number.NaN;
  if (Math.abs(value) < 1e6) return value;
  throw lineError(
    number,
    text ? `${column} is "${text}", which is not a usable number.` : `${column} is empty.`,
  );
}
