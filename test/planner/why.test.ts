import { expect, test } from "vitest";
import { wordsOfHome } from "../../src/model/words/people.js";
import { explain, type TimedSlot } from "../../src/planner/why.js";
import { Words } from "../../src/planner/words.js";
import { BATTERY } from "./records.js";

const home = { timezone: "UTC", temperature_unit: "celsius", currency: "EUR" } as const;
const words = new Words(
  wordsOfHome(
    home,
    () => undefined,
    () => 0,
  ),
  "UTC",
);

function slot(hour: number, price: number, storedKwh: number, flowKw: number): TimedSlot {
  return {
    fromMs: Date.UTC(2031, 0, 14, hour),
    priced: true,
    command: flowKw > 0 ? { mode: "charge", powerKw: flowKw } : { mode: "auto", powerKw: 0 },
    price: { import: price, export: 0 },
    storedKwh,
    flowKw,
    loadKw: 1,
    pvKw: 0,
  };
}

test("a charge is explained by a peak that it lasts until, at the price of its average kWh", () => {
  const run = [slot(1, 0.1, 0, 1), slot(2, 0.2, 1, 3)];
  const reasonWith = (storedAtNoonKwh: number) =>
    explain(
      run,
      [...run, slot(7, 0.3, 4, -1), slot(12, 0.25, storedAtNoonKwh, 0), slot(18, 0.5, 2, -1)],
      BATTERY,
      words,
    );
  const start = "Charges at an average of €0.175 a kWh for";
  expect(reasonWith(2)).toBe(`${start} 18:00, when power costs €0.50 a kWh.`);
  expect(reasonWith(0)).toBe(`${start} 07:00, when power costs €0.30 a kWh.`);
});
