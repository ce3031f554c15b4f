import { rmSync } from "node:fs";
import Sqlite, { type Database, type Statement } from "better-sqlite3";
import { CallError } from "../model/errors.js";
import { MIGRATIONS } from "./migrations.js";

export type { Database };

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

export function formatVersion(database: Database): number {
  return database.pragma("user_version", { simple: true }) as number;
}

export function migrate(database: Database, migrations: readonly string[] = MIGRATIONS): void {
  const version = formatVersion(database);
  if (version === migrations.length) return;
  if (version > migrations.length) {
    throw new CallError(
      "unavailable",
      `${database.name} has format ${version}, and this version of Hearthgate reads up to ${migrations.length}. Upgrade it.`,
    );
  }
  if (version > 0) {
    const backup = `${database.name}.format-${version}.backup`;
    rmSync(backup, { force: true });
    database.prepare("VACUUM INTO ?").run(backup);
  }
  database
    .transaction(() => {
      // Read again under the lock: a command and the daemon may both be starting.
      for (const migration of migrations.slice(formatVersion(database))) database.exec(migration);
      database.pragma(`user_version = ${migrations.length}`);
    })
    .immediate();
}

export function openDatabase(path: string): Database {
  const database = new Sqlite(path);
  try {
    // A commit rewrites a few rows on each of several pages, so small pages spare an SD card.
    database.pragma("page_size = 1024");
    database.pragma("journal_mode = WAL");
    // In WAL mode the default does not sync a commit, and an intent must be on disk before its command leaves.
    database.pragma("synchronous = FULL");
    database.pragma("temp_store = MEMORY");
    database.pragma("cache_size = -2000");
    migrate(database);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Prepares each statement once, on first use. */
export type Prepare = <Row = unknown>(sql: string) => Statement<unknown[], Row>;

export function statementCache(database: Database): Prepare {
  const statements = new Map<string, Statement>();
  return <Row>(sql: string) => {
    const statement = statements.get(sql) ?? database.prepare(sql);
    statements.set(sql, statement);
    return statement as Statement<unknown[], Row>;
  };
}

/** A WHERE clause of those conditions whose value is given. The conditions are ours, and the values are bound. */
export function where(conditions: Record<string, string | number | undefined>): {
  clause: string;
  values: (string | number | undefined)[];
} {
  const given = Object.entries(conditions).filter(([, value]) => value !== undefined);
  return {
    clause: given.map(([condition]) => condition).join(" AND ") || "TRUE",
    values: given.map(([, value]) => value),
  };
}
