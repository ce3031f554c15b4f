import { CallError } from "../../model/errors.js";
import { roundToStep } from "../../model/rounding.js";
import { sum } from "../numbers.js";
import type { Figures } from "./cells.js";
import { type FlowRole, type FlowUnit, flowUnitOf } from "./headings.js";
import { lineError } from "./lines.js";
import type { Column, Sheet } from "./sheet.js";
import type { Slot } from "./timeline.js";

/** No home that runs a fridge stays under this for days. */
const LOWEST_PEAK_KW = 0.02;
const COUNTER_RISES = 24;

/** The columns that add up to what the home used, each with its sign. */
export type Recipe = Partial<Record<FlowRole, 1 | -1>>;

export function recipeFor(sheet: Sheet): Recipe {
  const ofThose = (signs: Recipe): Recipe =>
    Object.fromEntries(Object.entries(signs).filter(([role]) => sheet.has(role as FlowRole)));
  // Beside an export, with no sun and no import, a supplier's "consumption" is what the grid delivered.
  if (sheet.has("load") && sheet.has("export") && !sheet.has("import") && !sheet.has("pv"))
    return { load: 1, export: -1 };
  // With no sun's column, only the meter shows what the panels gave.
  const seesSun = sheet.has("pv") || !(sheet.has("import") && sheet.has("export"));
  if (sheet.has("load") && seesSun) return { load: 1 };

  if (!sheet.has("import") && !sheet.has("grid"))
    throw sheet.missing("what the home used or imported", "load");
  if (sheet.has("battery") && !sheet.has("charge")) {
    const heading = sheet.columns("battery")[0]?.heading;
    const sentence = `The meter's figures include what "${heading}" did, and its sign is not known. Export the home's own use too.`;
    throw new CallError("invalid", sentence);
  }
  const meter =
    sheet.has("import") && (sheet.has("export") || !sheet.has("grid"))
      ? ({ import: 1, export: -1 } as const)
      : ({ grid: 1 } as const);
  if ("import" in meter && sheet.has("pv") && !sheet.has("export"))
    throw sheet.missing(
      "the export, without which the sun and the import do not tell what the home used",
      "export",
    );
  return ofThose({ ...meter, pv: 1, discharge: 1, charge: -1 });
}

/** From its heading, a row of units, its first cell, or else `--unit`. */
export function unitOf(
  sheet: Sheet,
  { heading, unitText, index }: Column,
  given: string | undefined,
): FlowUnit {
  const inCell = /[a-z]+$/i.exec(sheet.lines[0]?.cells[index] ?? "")?.[0];
  const unit = [heading, unitText, inCell, given].map((text) => flowUnitOf(text ?? "")).find(Boolean);
  if (unit) return unit;
  throw new CallError(
    "invalid",
    `"${heading}" names no unit. Add --unit with kWh, Wh, kW or W, or write it in the heading.`,
  );
}

export interface Flow {
  role: FlowRole;
  column: Column;
  unit: FlowUnit;
  /** For each slot. */
  figures: Figures;
}

/** A column as mean powers in kW. `note` hears of each liberty that is taken with it. */
export function powersOf(
  { role, column, unit, figures }: Flow,
  slots: readonly Slot[],
  { highestKw, isCount, note }: { highestKw: number; isCount: boolean; note(sentence: string): void },
): Figures {
  const { heading } = column;
  const known = figures.filter((figure) => figure !== undefined);
  let amounts = figures;
  const blanks = slots.filter(({ row }, index) => row !== undefined && figures[index] === undefined).length;
  const mayRest = role !== "load" && role !== "grid";
  if (isCount) {
    amounts = figures.map((figure, index) => {
      const next = figures[index + 1];
      return figure === undefined || next === undefined ? undefined : roundToStep(next - figure, 1e-6);
    });
  } else if (mayRest && !known.includes(0) && blanks > slots.length / 10) {
    note(`"${heading}" is often empty and never zero, so empty was read as zero.`);
    amounts = figures.map((figure, index) => (slots[index]?.row === undefined ? undefined : (figure ?? 0)));
  }
  const isNegated = role !== "grid" && sum(known) < 0 && known.every((figure) => figure <= 0);
  if (isNegated) note(`"${heading}" is never above zero, so its sign was turned.`);

  const powers = slots.map(({ hours }, index) => {
    const amount = amounts[index];
    return amount === undefined
      ? undefined
      : ((isNegated ? 0 - amount : amount) * unit.factor) / (unit.isEnergy ? hours : 1);
  });
  const peakKw = powers.reduce((peak: number, kw = 0) => Math.max(peak, Math.abs(kw)), 0);
  const at = powers.findIndex((kw = 0) => Math.abs(kw) === peakKw);
  if (peakKw > highestKw) {
    const cure =
      unit.factor < 1
        ? "Empty that cell if it is a glitch."
        : "If the column is in Wh or W, say so in its heading. If it is a glitch, empty the cell.";
    throw lineError(
      slots[at]?.line ?? 0,
      `${heading} is ${amounts[at]}, which in ${unit.name} makes ${Math.round(peakKw)} kW, more than a home has. ${cure}`,
    );
  }
  if (
    unit.factor < 1 &&
    peakKw > 0 &&
    peakKw < LOWEST_PEAK_KW &&
    (role === "load" || role === "import" || role === "pv")
  ) {
    const sentence = `${heading} never passes ${amounts[at]}, which in ${unit.name} is less than a home has. If it is in k${unit.name}, say so in its heading.`;
    throw new CallError("invalid", sentence);
  }
  return powers;
}

/** Whether columns of energy are a meter's running counts: none ever falls, and one often rises. A register may stand still. */
export function areCounts(columns: readonly Figures[]): boolean {
  const steps = columns.flatMap((figures) => {
    const known = figures.filter((figure) => figure !== undefined);
    return known.slice(1).map((figure, index) => figure - Number(known[index]));
  });
  return steps.every((step) => step >= 0) && steps.filter(Boolean).length >= COUNTER_RISES;
}
