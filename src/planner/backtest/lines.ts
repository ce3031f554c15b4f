import { parse } from "csv-parse/sync";
import { CallError, messageOf } from "../../model/errors.js";

export interface Line {
  number: number;
  cells: string[];
}

export function lineError(line: number, sentence: string): CallError {
  return new CallError("invalid", `Line ${line}: ${sentence}`);
}

/** The lines that hold anything. With `first`, a look at the top that passes over what does not parse. */
export function readLines(file: Buffer | string, delimiter: string, first?: number): Line[] {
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
