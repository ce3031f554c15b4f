import { saysUnknown } from "../../model/units.js";
import { type Line, lineError } from "./lines.js";
import type { Column } from "./sheet.js";

/** A number for each line. Undefined is a gap. */
export type Figures = (number | undefined)[];

/** With a spreadsheet's errors, such as `#N/A`. */
const NO_VALUE = /^(-+|–|—|na|none|#[a-z/0]+[!?]?)$/i;
const UNIT = /(?<=\d)\s*[km]?wh?$/i;
/** With a mark between the thousands, by that mark. */
const GROUPED = {
  ",": /^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/,
  ".": /^-?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$/,
} as const;
/** Past any meter's count in Wh. */
const HIGHEST = 1e12;

/** Reads columns together, since a file has one decimal mark. `countsWhole` is for those in W or Wh. */
export function readFigures(
  lines: readonly Line[],
  columns: readonly Column[],
  countsWhole: (column: Column) => boolean,
): Map<Column, Figures> {
  const texts = columns.map((column) =>
    ungrouped(
      lines.map(({ cells }) => plainOf(cells[column.index] ?? "")),
      countsWhole(column),
    ),
  );
  const hasCommas = texts.some((column) => column.some((text) => text.includes(",")));
  return new Map(
    columns.map((column, at) => [
      column,
      lines.map(({ number, cells }, index) => {
        const text = texts[at]?.[index] ?? "";
        const refuse = (why: string): never => {
          throw lineError(number, `${column.heading} is "${cells[column.index]}", ${why}`);
        };
        if (saysUnknown(text) || NO_VALUE.test(text)) return undefined;
        if (hasCommas && text.includes("."))
          refuse("but this file has commas in numbers too. Use one decimal mark, and none for thousands.");
        const value = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(text)
          ? Number(text.replace(",", "."))
          : Number.NaN;
        return Math.abs(value) < HIGHEST ? value : refuse("which is not a usable number.");
      }),
    ]),
  );
}

function plainOf(cell: string): string {
  return cell
    .replace(UNIT, "")
    .replace(/[\p{Sc}\s'’]/gu, "")
    .replace("−", "-")
    .replace(/^\((.*)\)$/, "-$1");
}

/** `1,234` is over a thousand if its column also has `1,234.5`, or counts whole watts and also has `987`. */
function ungrouped(texts: string[], countsWhole: boolean): string[] {
  for (const [mark, other] of [
    [",", "."],
    [".", ","],
  ] as const) {
    const marked = texts.filter((text) => text.includes(mark));
    if (marked.length === 0 || !marked.every((text) => GROUPED[mark].test(text))) continue;
    const hasHundreds = texts.some((text) => /^-?\d{3}([.,]\d+)?$/.test(text) && !text.includes(mark));
    if (marked.some((text) => text.includes(other)) || (countsWhole && hasHundreds))
      return texts.map((text) => text.replaceAll(mark, ""));
  }
  return texts;
}
