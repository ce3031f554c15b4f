import { CallError } from "../../model/errors.js";
import { sum } from "../numbers.js";
import { type Figures, readFigures } from "./cells.js";
import { areCounts, powersOf, recipeFor, unitOf } from "./flows.js";
import { filled } from "./gaps.js";
import { type FlowRole, ownRoleOf, PRICE_ROLES } from "./headings.js";
import { instantsOf } from "./instants.js";
import { type Pricings, scaledPrices } from "./prices.js";
import type { Row } from "./row.js";
import type { Column, Sheet } from "./sheet.js";
import { CLOCK_HINT, later, type Slot, slotsOf } from "./timeline.js";

/** More than the largest connection of a house. */
export const HOME_LIMIT_KW = 100;

const NO_PRICES =
  "The file has no column import_price. Give the tariff with --import-price 0.30, with --prices FILE, or with --home and a home that has one.";

export interface RecordOptions {
  /** For times with no offset. */
  timeZone?: string;
  /** For columns that name none. */
  unit?: string;
  /** They beat the record's own columns. */
  pricing?: Pricings;
  highestKw?: number;
}

export interface HomeRecord {
  rows: Row[];
  /** How the file was understood, and what was filled in or left out. A file in our own form has none. */
  notes: string[];
}

/** Reads a home's record, as slots that follow each other with nothing missing. */
export function readRecord(sheet: Sheet, options: RecordOptions = {}): HomeRecord {
  const { timeZone, pricing = {}, highestKw = HOME_LIMIT_KW } = options;
  const recipe = recipeFor(sheet);
  const flowRoles = [...new Set([...Object.keys(recipe), "pv"])] as FlowRole[];
  const units = new Map(
    flowRoles
      .flatMap((role) => sheet.columns(role))
      .map((column) => [column, unitOf(sheet, column, options.unit)]),
  );
  const priceColumns = PRICE_ROLES.flatMap((role) => (pricing[role] ? [] : sheet.columns(role)));
  const byLine = readFigures(
    sheet.lines,
    [...units.keys(), ...priceColumns],
    (column) => Number(units.get(column)?.factor) < 1,
  );
  const read = slotsIn(sheet, timeZone, (row) =>
    [...units.keys()].some((column) => byLine.get(column)?.[row] !== undefined),
  );

  const bySlot = (column: Column): Figures => read.map(({ row = -1 }) => byLine.get(column)?.[row]);
  const ofEnergy = [...units].flatMap(([column, { isEnergy }]) => (isEnergy ? [column] : []));
  const hasCounts = areCounts(ofEnergy.map(bySlot));
  // The last count only ends the slot before it.
  const slots = hasCounts ? read.slice(0, -1) : read;

  const notes = [
    ...sheet.notes,
    ...(hasCounts ? ["The figures only ever rise, so they were read as running counts."] : []),
  ];
  const note = (sentence: string): void => void notes.push(sentence);
  const gaps = new Set<Slot>();
  const whole = (name: string, figures: Figures): number[] => {
    for (const [index, slot] of slots.entries()) if (figures[index] === undefined) gaps.add(slot);
    return filled(name, figures, slots);
  };

  const flows = [...units].map(([column, unit]) => {
    const role = flowRoles.find((one) => sheet.columns(one).includes(column)) as FlowRole;
    if (!ownRoleOf(column.heading)) note(`"${column.heading}" was read as ${role}, in ${unit.name}.`);
    return {
      role,
      kw: whole(
        column.heading,
        powersOf({ role, column, unit, figures: bySlot(column) }, slots, {
          highestKw,
          isCount: hasCounts && unit.isEnergy,
          note,
        }),
      ),
    };
  });
  const [bought, sold] = PRICE_ROLES.map((role) => {
    const [given, [column]] = [pricing[role], pricing[role] ? [] : sheet.columns(role)];
    if (given) return whole(`The ${role.replace("_", " ")}`, given(slots));
    if (column && !ownRoleOf(column.heading)) note(`"${column.heading}" was read as ${role}.`);
    return column && whole(column.heading, scaledPrices(bySlot(column), column));
  });
  if (!bought) throw new CallError("invalid", NO_PRICES);

  const rows = slots.map(({ start, startMs, hours, date, local }, index): Row => {
    const usedKw = sum(flows.map(({ role, kw }) => (recipe[role] ?? 0) * Number(kw[index])));
    const madeKw = sum(flows.map(({ role, kw }) => (role === "pv" ? Number(kw[index]) : 0)));
    // With no column for the sun, what went to the grid is all of it that a battery could have had.
    const spareKw = sheet.has("pv") ? 0 : Math.max(0, -usedKw);
    const price = { import: Number(bought[index]), export: sold?.[index] ?? 0 };
    return {
      start,
      startMs,
      hours,
      date,
      hour: local.hour,
      price,
      loadKw: usedKw + spareKw,
      pvKw: madeKw + spareKw,
    };
  });
  if (!sold && rows.some(({ pvKw }) => pvKw > 0))
    note("Export earns nothing. If it does, add --export-price.");
  if (!sheet.has("pv") && !rows.some(({ pvKw }) => pvKw > 0))
    note("No column shows any sun. If one does, add --column pv=HEADING.");
  if (gaps.size > 0)
    note(
      describeGaps(
        slots.filter((slot) => gaps.has(slot)),
        timeZone,
      ),
    );
  return { rows, notes };
}

/** Without the empty rows at either end, such as those for the rest of today. */
function slotsIn(sheet: Sheet, timeZone: string | undefined, hasFigures: (row: number) => boolean): Slot[] {
  const all = instantsOf(sheet, timeZone);
  const isUsed = all.map(({ row = -1 }) => hasFigures(row));
  if (!isUsed.includes(true)) throw new CallError("invalid", "No row holds what the home used.");
  const slots = slotsOf(all.slice(isUsed.indexOf(true), isUsed.lastIndexOf(true) + 1), timeZone);
  if (sheet.timeRole !== "end") return slots;
  return slots.map((slot, index) => {
    const { hours } = slots[index - 1] ?? slot;
    return { ...later(slot, -Math.round(hours * 60), timeZone), row: slot.row, hours };
  });
}

function describeGaps(gaps: readonly Slot[], timeZone: string | undefined): string {
  const [{ start, offsetMinutes }] = gaps as [Slot];
  const mayBeClock =
    !timeZone &&
    offsetMinutes === undefined &&
    gaps.some(({ row, local }) => row === undefined && local.dayOfWeek === 7 && local.hour < 4);
  const count = gaps.length === 1 ? "1 slot was" : `${gaps.length} slots were`;
  return `${count} filled in, first at ${start}.${mayBeClock ? CLOCK_HINT : ""}`;
}
