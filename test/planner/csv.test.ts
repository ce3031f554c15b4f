import { expect, test } from "vitest";
import { csvOf, HEADER, madeUpLines, readRows } from "./records.js";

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
    "a row of units": clean.replace(HEADER, "Time,Price,Export price,Load,Solar\n,EUR/kWh,EUR/kWh,[kW],[kW]"),
    "totals and a footer": `${clean.replace(lines[24], `Total 5 Jan,,,20,3\n${lines[24]}`)},,,60,9\nMade on 8 January 2027`,
    "empty rows for the rest of the day": `${clean}2027-01-08T00:00+01:00,0.2,0.08,,\n`,
    "columns that only look like ours": clean.replace(
      HEADER,
      `${HEADER},Time,Date,Solar (Wh),Import,Price,Rate`,
    ),
    "a spreadsheet's counts of days": clean.replace(/^\d[^,]+/gm, (time) =>
      (Date.parse(`${time.slice(0, 16)}Z`) / 86_400_000 + 25_569).toFixed(6),
    ),
    "a spreadsheet's error among equal values": clean.replace(",0.08,", ",#DIV/0!,"),
    "a space in a unit": clean.replace("load_kw", "Load (K W)"),
    "German dates": withTimes("$3.$2.$1 $4"),
    "American dates": withTimes("$2/$3/$1 $4"),
    "British dates": withTimes("$3/$2/$1 $4:00"),
    "named months": withTimes("$3-Jan-27 $4"),
  }),
)("a file with %s reads like a clean one", (_name, file) => {
  expect(read(file)).toEqual(read(clean));
});

test.each([
  [
    clean.replace("load_kw", "stuff"),
    /No column is known to hold what the home used.*"stuff".*--column load=/,
  ],
  [clean.replace("start", "when"), "No column is known to hold the time"],
  [clean.replace("import_price", "cost"), "Give the tariff with --import-price"],
  [clean.replace("load_kw", "Usage"), '"Usage" names no unit'],
  [clean.replace("load_kw,pv_kw", "Usage (kWh),Home (kW)"), 'Choose with --column load="Usage (kWh)"'],
  [clean.replace("pv_kw", "load_kw"), "two columns named load_kw"],
  [clean.replace("load_kw", "import_kw"), "No column is known to hold the export"],
  [clean.replace("load_kw,pv_kw", "Grid (kW),Battery (kW)"), 'include what "Battery (kW)" did'],
  [clean.replace("load_kw", "load_wh"), "If it is in kWh, say so"],
  [csvOf(lines.with(5, lines[5].replace(/[^,]+$/, "1500"))), /Line 7: pv_kw is 1500, .* in Wh or W/],
  [csvOf(lines.toSpliced(5, 20)), /Line 7: the longest gap is from .* 20 of 72 slots/],
  [csvOf(lines.toSpliced(5, 0, lines[5])), /Line 8: .* is there twice/],
  [clean.replace("T05:00", "T05:20"), /Line 7: .* comes 80 minutes after .* slots last 60/],
  [csvOf(lines.filter((line) => line.includes("T00"))), "The rows are 1d apart"],
  [clean.replaceAll(",0.08,", ",,"), "export_price is missing for 72 of 72 slots"],
  [clean.replace(",0.08,", ",cheap,"), 'Line 2: export_price is "cheap"'],
  [csvOf(lines.with(5, lines[5].replace(/^[^,]+/, ""))), 'Line 7: start is ""'],
  [HEADER, "no rows under the header"],
  ["", "The file is empty"],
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
