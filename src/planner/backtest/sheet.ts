import { CallError } from "../../model/errors.js";
import { isRegister, ownRoleOf, ROLES, type Role, roleOf, TIME_ROLES } from "./headings.js";
import { type Line, lineError, readLines } from "./lines.js";
import { isStamp } from "./stamps.js";

const DELIMITERS = [",", ";", "\t", "|"];
/** How far down the header may be, under a title and notes. */
const HEADER_WITHIN_LINES = 50;
const TOTALS = /^(grand |sub)?(totals?|sum|summe|gesamt|totaal|average|mean|min(imum)?|max(imum)?)\b/i;

/** Roles that the person has given to headings. */
export type Choices = readonly (readonly [Role, heading: string])[];

export interface Column {
  heading: string;
  /** What a row of units says of it. */
  unitText: string;
  index: number;
}

/** A file as a spreadsheet, a supplier or an inverter saves it, with its columns told apart and only its slots left. */
export class Sheet {
  readonly lines: Line[];
  readonly notes: string[] = [];
  private readonly header: Line;
  private readonly byRole: ReadonlyMap<Role, Column[]>;

  constructor(
    file: Buffer | string,
    private readonly choices: Choices = [],
  ) {
    const { header, delimiter } = findHeader(file, choices);
    this.header = header;
    this.byRole = new Map(ROLES.map((role) => [role, columnsFor(role, header, choices)]));
    for (const [role, heading] of choices) {
      if (!header.cells.some((cell) => isSame(cell, heading)))
        throw new CallError("invalid", `--column ${role} names "${heading}", but ${this.listed()}`);
    }
    if (!TIME_ROLES.some((role) => this.has(role))) throw this.missing("the time", "start");
    const below = readLines(file, delimiter).filter(
      ({ number, cells }) => number > header.number && cells.join() !== header.cells.join(),
    );
    this.lines = this.slotsAmong(below);
    if (this.lines.length === 0)
      throw new CallError("invalid", `There are no rows under the header in line ${header.number}.`);
    const long = this.lines.find(({ cells }) => cells.slice(header.cells.length).some(Boolean));
    if (long)
      throw lineError(long.number, "there are more cells than columns. Put a number with a comma in quotes.");
  }

  has(role: Role): boolean {
    return this.candidates(role).length > 0;
  }

  /** Several are to be added up. It throws if it cannot tell which one is meant. */
  columns(role: Role): Column[] {
    const found = this.candidates(role);
    const isSum =
      this.choices.some(([chosen]) => chosen === role) || found.every(({ heading }) => isRegister(heading));
    if (found.length < 2 || isSum) return found;
    const [one, other] = found.map(({ heading }) => heading) as [string, string];
    throw lineError(
      this.header.number,
      isSame(one, other)
        ? `there are two columns named ${one}. Remove one.`
        : `both "${one}" and "${other}" could be the ${role}. Choose with --column ${role}="${one}".`,
    );
  }

  /** The column that places a row in time. Some suppliers give only the end of each slot. */
  get timeRole(): (typeof TIME_ROLES)[number] {
    return this.has("start") ? "start" : this.has("end") ? "end" : "date";
  }

  /** A time of day gets its row's date, and a range such as `00:00 - 00:15` is cut to its start. */
  timeAt({ cells }: Line, role: Role = this.timeRole): string {
    const text = (cells[this.columns(role)[0]?.index ?? -1] ?? "").replace(
      /(?<=\d:\d\d)( - | ?– ?| to ).*$|(?<=^\d\d?:\d\d)-\d\d?:\d\d$/,
      "",
    );
    const date = /^\d\d?:\d\d/.test(text) ? cells[this.columns("date")[0]?.index ?? -1] : undefined;
    return date ? `${date} ${text}` : text;
  }

  missing(what: string, role: Role): CallError {
    return new CallError(
      "invalid",
      `No column is known to hold ${what}: ${this.listed()} Name it with --column ${role}=HEADING.`,
    );
  }

  private listed(): string {
    return `line ${this.header.number} has ${this.header.cells
      .filter(Boolean)
      .map((cell) => `"${cell}"`)
      .join(", ")}.`;
  }

  private candidates(role: Role): Column[] {
    return this.byRole.get(role) ?? [];
  }

  /** Leaves out a row of units, rows of totals, and notes. Any other row with no time is left to be refused. */
  private slotsAmong(lines: readonly Line[]): Line[] {
    const figures = ROLES.slice(TIME_ROLES.length).flatMap((role) => this.candidates(role));
    const timed = lines.map((line) => isStamp(this.timeAt(line)));
    const lastTimed = timed.lastIndexOf(true);
    return lines.filter((line, index) => {
      if (timed[index]) return true;
      const hasFigures = figures.some((column) => /^\W*\d/.test(line.cells[column.index] ?? ""));
      const isTotal =
        line.cells.some((cell) => TOTALS.test(cell)) ||
        (index > lastTimed && lastTimed >= 0 && !/\d/.test(this.timeAt(line)));
      if (!hasFigures && index === 0)
        for (const column of figures) column.unitText = line.cells[column.index] ?? "";
      if (hasFigures && isTotal) this.notes.push(`Line ${line.number} holds totals, and was left out.`);
      return hasFigures && !isTotal;
    });
  }
}

function isSame(one: string, other: string): boolean {
  return one.toLowerCase() === other.trim().toLowerCase();
}

function chosenRoleOf(heading: string, choices: Choices): Role | undefined {
  return choices.find(([, chosen]) => isSame(heading, chosen))?.[0];
}

/** Those that the person chose, or else that have our own name, or else that have any known one. */
function columnsFor(role: Role, { cells }: Line, choices: Choices): Column[] {
  const all = cells.map((heading, index) => ({ heading, index, unitText: "" }));
  const free = all.filter(({ heading }) => !chosenRoleOf(heading, choices));
  const ranks = [
    all.filter(({ heading }) => chosenRoleOf(heading, choices) === role),
    free.filter(({ heading }) => ownRoleOf(heading) === role),
    free.filter(({ heading }) => roleOf(heading) === role),
  ];
  return ranks.find((rank) => rank.length > 0) ?? [];
}

/** The first line with the most known headings, or else with the most cells. */
function findHeader(file: Buffer | string, choices: Choices): { header: Line; delimiter: string } {
  const candidates = DELIMITERS.flatMap((delimiter) =>
    readLines(file, delimiter, HEADER_WITHIN_LINES).map((header) => ({
      header,
      delimiter,
      known: new Set(header.cells.flatMap((cell) => chosenRoleOf(cell, choices) ?? roleOf(cell) ?? [])).size,
    })),
  );
  const [best] = candidates.sort(
    (one, other) => other.known - one.known || other.header.cells.length - one.header.cells.length,
  );
  if (!best) throw new CallError("invalid", "The file is empty.");
  return best;
}
