import { existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import Sqlite, { type Database } from "better-sqlite3";
import { CallError } from "../model/errors.js";

/** Up to this size a start reads every page. Past it, a start would grow slower with each month of history. */
const CHECK_WHOLE_BYTES = 8 * 1024 * 1024;
/** What verdicts rest on. These stay small. */
const DECISIVE_TABLES = ["shelves", "spends"];

/** The database cannot be trusted. Nothing more is written to it. */
export class DamagedStoreError extends CallError {
  constructor(path: string, finding: string) {
    super(
      "unavailable",
      `${path} is damaged: ${finding}. It has been left as it is.\n` +
        'Bring a backup back with "hearthgate restore FILE". With no backup, move the data folder aside and pair again.',
    );
  }
}

export function isSqliteError(error: unknown): error is Error & { code: string } {
  return error instanceof Sqlite.SqliteError;
}

export function isDamage(error: unknown): error is Error {
  return isSqliteError(error) && /^SQLITE_(CORRUPT|NOTADB)/.test(error.code);
}

/** Names SQLite's own complaint as damage to that file, and leaves any other error as it is. */
export function explainDamage(path: string, error: unknown): unknown {
  return isDamage(error) ? new DamagedStoreError(path, error.message) : error;
}

/** The first fault in one table, or in the whole database. */
export function findDamage(database: Database, table?: string): string | undefined {
  try {
    const finding = database.pragma(`integrity_check(${table ?? 1})`, { simple: true }) as string;
    return finding === "ok" ? undefined : finding.split("\n").find((line) => !line.startsWith("***"));
  } catch (error) {
    if (isDamage(error)) return error.message;
    throw error;
  }
}

const doubtPath = ({ name }: Database): string => `${name}.doubt`;

export function checkAtStart(database: Database): void {
  const isWhole = statSync(database.name).size <= CHECK_WHOLE_BYTES || existsSync(doubtPath(database));
  for (const table of isWhole ? [undefined] : DECISIVE_TABLES) {
    const finding = findDamage(database, table);
    if (finding) throw new DamagedStoreError(database.name, finding);
  }
  rmSync(doubtPath(database), { force: true });
}

/** Closes a damaged database without a write, and has the next start read all of it. */
export function closeDamaged(database: Database): void {
  let reader: Database | undefined;
  try {
    // The last connection to close copies the write-ahead log into the file, unless it can only read.
    reader = new Sqlite(database.name, { readonly: true });
    reader.pragma("user_version");
  } catch {
    // It holds its lock whether or not it could read.
  }
  database.close();
  reader?.close();
  try {
    writeFileSync(doubtPath(database), "");
  } catch {
    // On a disk that takes no writes, the next start cannot harm the file either.
  }
}
