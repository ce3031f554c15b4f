import { expect, test } from "vitest";
import { readRows } from "../../src/planner/backtest/csv.js";
import { csvOf, HEADER, madeUpLines } from "./records.js";

const lines = madeUpLines({ days: 3 });
const clean = csvOf(lines);
const read = (file: string | Buffer, timeZone = "Europe/Berlin") =>
  readRows(file, timeZone).map(({ start: _start, ...row }) => row);
const withTimes = (spelling: string) =>
  clean.replace(/(\d{4})-(\d\d)-(\d\d)T(\d\d:\d\d):00\+01:00/g, spelling);

test.each(
  Object.entries({
    "a BOM and CRLF": `\uFEFF${clean.replaceAll("\n", "\r\n")}`,
    "UTF-16 with tabs": Buffer.from(`\uFEFF${clean.replaceAll(",", "\t")}`, "utf16le"),
    "semicolons and decimal commas": clean.replaceAll(",", ";").replaceAll(".", ","),
    "a title and empty rows": `My 5" meter, January\n\n${clean.replace(lines[3], `,,,,\n${lines[3]}`)}\n\n`,
    "other headings": clean.replace(HEADER, "Start, Import Price ,EXPORT-PRICE,Load (kW),PV kW"),
    "more columns": clean.replace(/^(?=.)/gm, "note,"),
    "the newest row first": csvOf(lines.toReversed()),
    "currency signs": clean.replaceAll(",0.08,", ",€ 0.08,"),
    "German dates": withTimes("$3.$2.$1 $4"),
    "American dates": withTimes("$2/$3/$1 $4"),
    "British dates": withTimes("$3/$2/$1 $4:00"),
    "named months": withTimes("$3-Jan-27 $4"),
  }),
)("a file with %s reads like a clean one", (_name, file) => {
  expect(read(file)).toEqual(read(clean));
});

test.each([
  [clean.replace("pv_kw", "sun"), "No column is named pv_kw"],
  [csvOf(lines.toSpliced(5, 1)), /Line 7: .* comes 120 minutes after/],
  [csvOf(lines.toSpliced(5, 0, lines[5])), /Line 8: .* is there twice/],
  [clean.replace(",0.08,", ",,"), "Line 2: export_price is empty"],
  [clean.replace(",0.08,", ",n/a,"), 'Line 2: export_price is "n/a"'],
  [clean.replace(",0.08,", ",0,08,"), "Line 2: there are more cells than columns"],
  [clean.replace(",0.08,", ',"1,234",'), "Use one decimal mark"],
  [clean.replace("2027-01-05T00", "2027-02-31T00"), 'Line 2: start is "2027-02-31'],
])("a faulty file is refused with its line and cause (%#)", (file, message) => {
  expect(() => readRows(file)).toThrow(message);
});

test.each([1, -1])(
  "the hour that autumn repeats needs a time zone, and then counts twice (order %i)",
  (order) => {
    const autumn = ["01", "02", "02", "03"].map(
      (hour, index) => `2024-10-27 ${hour}:00,0.${index + 1},0,1,0`,
    );
    const file = csvOf(order > 0 ? autumn : autumn.toReversed());
    expect(() => readRows(file)).toThrow("--timezone");
    const rows = readRows(file, "Europe/Berlin");
    expect(rows.map(({ startMs, price }) => [new Date(startMs).getUTCHours(), price.import])).toEqual([
      [23, 0.1],
      [0, 0.2],
      [1, 0.3],
      [2, 0.4],
    ]);
  },
);
