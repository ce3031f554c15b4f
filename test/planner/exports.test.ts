import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { type RecordFlags, rowsOf } from "../../src/cli/planner/rows.js";
import { HOUR_MS } from "../../src/model/duration.js";
import { series } from "../../src/planner/numbers.js";
import { scratchFolder, writeInto } from "../support/house.js";

const FIRST_MS = Date.parse("2027-01-14T00:00Z");
/** Two days by the half-hour, in kW. The sun passes the load around noon. */
const HOME = series(96, (index) => {
  const hour = (index % 48) / 2;
  const [load, pv] = [0.4 + (index % 5) * 0.6, Math.max(0, 4 - Math.abs(hour - 12))];
  const [start, end] = [index, index + 1].map((slot) =>
    new Date(FIRST_MS + (slot * HOUR_MS) / 2).toISOString(),
  );
  return { start, end, load, pv, bought: Math.max(0, load - pv), sold: Math.max(0, pv - load) };
});
type Slot = (typeof HOME)[number];

const kwh = (kw: number) => (kw / 2).toFixed(3);
const wh = (kw: number) => Math.round(kw * 500);
const local = (time: string) => time.slice(0, 16).replace("T", " ");
const fileOf = (header: string, cells: (slot: Slot, index: number) => unknown[], slots = HOME) =>
  [header, ...slots.map((slot, index) => cells(slot, index).join(header.includes(";") ? ";" : ","))].join(
    "\n",
  );
const PLAIN = fileOf("start,load_kw,pv_kw", ({ start, load, pv }) => [start, load, pv]);

async function read(file: string, flags: Partial<RecordFlags> = { importPrice: "0.3" }, others: object = {}) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries({ "home.csv": file, ...others }))
    writeInto(folder, name, content);
  const notes: string[] = [];
  const spy = vi.spyOn(console, "error").mockImplementation((note) => void notes.push(note));
  onTestFinished(() => spy.mockRestore());
  const prices = flags.prices && join(folder, flags.prices);
  const rows = await rowsOf(join(folder, "home.csv"), { powerKw: 5, ...flags, prices }, folder);
  return { rows, notes: notes.join("\n") };
}

const near = (values: number[]) => values.map((value) => expect.closeTo(value, 6));
let [boughtKwh, soldKwh] = [4000, 900];

test.each(
  Object.entries({
    "Wh with an inverter's names": fileOf(
      "Date/Time,Energy Produced (Wh),Energy Consumed (Wh),Exported to Grid (Wh),Imported from Grid (Wh)",
      (slot) => [local(slot.start), wh(slot.pv), wh(slot.load), wh(slot.sold), wh(slot.bought)],
    ),
    "German names, a row of units and points between thousands": fileOf(
      "Datum und Uhrzeit;Gesamt Erzeugung;Gesamt Verbrauch;Eigenverbrauch\n[dd.MM.yyyy HH:mm];[Wh];[Wh];[Wh]",
      ({ start, pv, load }) => [local(start), wh(pv).toLocaleString("de"), wh(load).toLocaleString("de"), 0],
    ),
    "watts with commas between thousands": fileOf("timestamp,loadW,pvW", ({ start, load, pv }) => [
      Date.parse(start) / 1000,
      ...[load, pv].map((kw) => `"${Math.round(kw * 1000).toLocaleString("en")}"`),
    ]),
    "a meter's two directions, with the date apart": fileOf(
      "Name,A home\n\nTYPE,DATE,START TIME,END TIME,IMPORT (kWh),EXPORT (kWh),COST",
      ({ start, end, bought, sold }) => [
        "Usage",
        start.slice(0, 10),
        start.slice(11, 16),
        end.slice(11, 16),
        kwh(bought),
        kwh(sold),
        "$1",
      ],
    ),
    "consumption beside a negative export": fileOf("Start,Consumption (kWh),Export (kWh)", (slot) => [
      slot.start,
      kwh(slot.bought),
      kwh(-slot.sold),
    ]),
    "a signed grid": fileOf("time,grid_w", ({ start, load, pv }) => [start, (load - pv) * 1000]),
    "the meter, the sun and a battery": fileOf(
      "time,import_kw,export_kw,pv_kw,charge_kw,discharge_kw",
      (slot) => [...[slot.start, slot.bought / 2, slot.sold / 2, slot.pv, slot.sold / 2, slot.bought / 2]],
    ),
    "a sun that is empty at night": fileOf("start,load_kw,pv_kw", ({ start, load, pv }) => [
      start,
      load,
      pv || "",
    ]),
    "only the ends of slots": fileOf("End time,load_kw,pv_kw", ({ end, load, pv }) => [end, load, pv]),
    "a range of times, and units in the cells": fileOf("Date,Time,Load,Solar", ({ start, end, load, pv }) => [
      ...[
        start.slice(0, 10),
        `${start.slice(11, 16)} - ${end.slice(11, 16)}`,
        `${kwh(load)} kWh`,
        `${kwh(pv)} kWh`,
      ],
    ]),
    "running counts in two registers": `${fileOf(
      "time,Import T1 kWh,Import T2 kWh,Export T1 kWh",
      ({ start, bought, sold }) => {
        const cells = [start, boughtKwh.toFixed(3), 77, soldKwh.toFixed(3)];
        [boughtKwh, soldKwh] = [boughtKwh + bought / 2, soldKwh + sold / 2];
        return cells;
      },
    )}\n${[HOME[95].end, boughtKwh.toFixed(3), 77, soldKwh.toFixed(3)]}`,
  }),
)("%s", async (_name, file) => {
  const { rows } = await read(file);
  expect(rows.map(({ startMs }) => startMs)).toEqual(HOME.map(({ start }) => Date.parse(start)));
  expect(rows.map(({ loadKw, pvKw }) => loadKw - pvKw)).toEqual(near(HOME.map(({ load, pv }) => load - pv)));
  expect(rows.filter(({ loadKw, pvKw }) => loadKw < -1e-9 || pvKw < 0)).toEqual([]);
});

test("a supplier's kWh with no sun is a load, and the notes say how it was read", async () => {
  const file = fileOf("Consumption (kwh), Estimated Cost Inc. Tax (p), Start, End", (slot) => [
    kwh(slot.load),
    9,
    slot.start,
    slot.end,
  ]);
  const { rows, notes } = await read(file);
  expect(rows.map(({ loadKw, pvKw }) => loadKw + pvKw)).toEqual(near(HOME.map(({ load }) => load)));
  expect(notes).toBe(
    '"Consumption (kwh)" was read as load, in kWh.\nNo column shows any sun. If one does, add --column pv=HEADING.',
  );
});

test("flags name the columns and the unit, and columns of one role add up", async () => {
  const file = fileOf("Quando,Casa,Garage", ({ start, load }) => [start, wh(load) - 50, 50]);
  const column = ["start=quando", "load=Casa", "load=Garage"];
  const { rows } = await read(file, { importPrice: "0.3", unit: "Wh", column });
  expect(rows.map(({ loadKw }) => loadKw)).toEqual(near(HOME.map(({ load }) => load)));
  await expect(read(file, { column: ["start=Quando", "load=Cassa"] })).rejects.toThrow(
    'names "Cassa", but line 1 has',
  );
  await expect(read(file, { column: ["sun=Casa"] })).rejects.toThrow("Write ROLE=HEADING");
});

test("a site that is larger than a home is read if its battery is too", async () => {
  const file = fileOf("start,load_kw", ({ start, load }) => [start, load * 100]);
  await expect(read(file)).rejects.toThrow("more than a home has");
  expect((await read(file, { importPrice: "0.3", powerKw: 50 })).rows[0].loadKw).toBe(40);
});

test("a gap's first hour repeats the slot before it, and the rest is the day before", async () => {
  const slots = HOME.toSpliced(60, 4);
  const file = fileOf(
    "start,load_kw",
    ({ start, load }, index) => [start, index === 3 ? "n/a" : load],
    slots,
  );
  const { rows, notes } = await read(file);
  expect([3, 60, 61, 62, 63, 64].map((index) => rows[index].loadKw)).toEqual(
    [2, 59, 59, 14, 15, 64].map((index) => HOME[index].load),
  );
  expect(rows[60]).toMatchObject({ start: "2027-01-15T06:00Z", date: "2027-01-15", hour: 6, hours: 0.5 });
  expect(notes).toContain("5 slots were filled in, first at 2027-01-14T01:30");
});

describe("a tariff given apart", () => {
  const pricesOf = async (...given: Parameters<typeof read>) => {
    const { rows } = await read(...given);
    return [0, 1, 10, 11].map((index) => Number(rows[index].price.import.toFixed(6)));
  };
  const hourly = (header: string, price: (hour: number) => number, time = (start: string) => start) => ({
    "prices.csv": fileOf(
      header,
      ({ start }, hour) => [time(start), price(hour)],
      HOME.filter((_, index) => index % 2 === 0),
    ),
  });
  const homeWith = (energy: object) => ({ "config/hearthgate.yaml": { timezone: "Europe/Berlin", energy } });

  test("by flags, on the file's clock or the zone's", async () => {
    const importPrice = "0.3,00:15-05:30=0.1";
    expect(await pricesOf(PLAIN, { importPrice })).toEqual([0.2, 0.1, 0.1, 0.3]);
    expect(await pricesOf(PLAIN, { importPrice, timezone: "Europe/Berlin" })).toEqual([0.1, 0.1, 0.3, 0.3]);
    expect((await read(PLAIN, { importPrice, exportPrice: "0.08" })).rows[0].price.export).toBe(0.08);
    expect((await read(PLAIN)).notes).toBe("Export earns nothing. If it does, add --export-price.");
    for (const faulty of ["0,29", "", "0.3,1:10-2:00=0.1"])
      await expect(read(PLAIN, { importPrice: faulty })).rejects.toThrow("Write a price such as 0.29");
  });

  test("by a file in its own unit and slots, with a fee and tax", async () => {
    const prices = "prices.csv";
    expect(
      await pricesOf(
        PLAIN,
        { prices },
        hourly("from,Price (ct/kWh)", (hour) => 20 + hour),
      ),
    ).toEqual([0.2, 0.2, 0.25, 0.25]);
    const wholesale = hourly("Time (UTC),Spot price EUR/MWh", (hour) => hour * 10, local);
    expect(await pricesOf(PLAIN, { prices, fee: 0.1, taxPercent: 20 }, wholesale)).toEqual([
      0.12, 0.12, 0.18, 0.18,
    ]);
    const changes = { [prices]: "valid_from,value_inc_vat\n2027-01-14T05:30Z,28\n2026-10-01T00:00Z,7" };
    expect(await pricesOf(PLAIN, { prices }, changes)).toEqual([0.07, 0.07, 0.07, 0.28]);
  });

  test.each([
    [hourly("start,price", () => 0.2, local), "Only one of the two files gives its times an offset"],
    [
      hourly(
        "start,price",
        () => 0.2,
        (start) => start.replace("2027", "2026"),
      ),
      "The import price is missing for 96 of 96",
    ],
    [
      hourly(
        "start,price",
        () => 0.2,
        (start) => start.replace("T01", "T00"),
      ),
      /prices.csv: Line 3: .* is there twice/,
    ],
    [hourly("start,cost", () => 0.2), "prices.csv: No column is known to hold a price"],
  ])("a file of prices that does not fit is refused (%#)", async (files, message) => {
    await expect(read(PLAIN, { prices: "prices.csv" }, files)).rejects.toThrow(message);
  });

  test("by the home, unless the record has prices, and not from a service", async () => {
    const periods = [{ from: "01:30", to: "06:30", price: 0.1 }];
    const home = homeWith({ import_price: { source: "time-of-use", price: 0.3, periods, fee: 0.05 } });
    expect(await pricesOf(PLAIN, {}, home)).toEqual([0.35, 0.15, 0.15, 0.35]);
    const priced = fileOf("start,load_kw,import_price", ({ start, load }) => [start, load, 0.5]);
    expect(await pricesOf(priced, {}, home)).toEqual([0.5, 0.5, 0.5, 0.5]);
    await expect(read(PLAIN, {}, homeWith({ import_price: { source: "awattar" } }))).rejects.toThrow(
      "comes from awattar, whose past prices are not fetched",
    );
  });
});
