import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Sqlite, { type Database, type Statement } from "better-sqlite3";
import { CallError, messageOf } from "../model/errors.js";
import {
  checkAtStart,
  closeDamaged,
  DamagedStoreError,
  explainDamage,
  isDamage,
  isSqliteError,
} from "./damage.js";
import { syncToDisk, timeInName } from "./files.js";
import { MIGRATIONS } from "./migrations.js";

export type { Database };

export function formatVersion(database: Database): number {
  return database.pragma("user_version", { simple: true }) as number;
}

/** It migrates nothing and writes nothing, so it is safe beside a daemon and on a damaged file. */
export function openForReading(path: string): Database {
  if (!existsSync(path)) throw new CallError("not_found", `There is no ${path}.`);
  return new Sqlite(path, { readonly: true });
}

/** What `read` finds in a database. Undefined if the file is missing or too damaged. */
export function readIfPossible<Found>(path: string, read: (database: Database) => Found): Found | undefined {
  let database: Database | undefined;
  try {
    database = openForReading(path);
    return read(database);
  } catch (error) {
    if (error instanceof CallError || isSqliteError(error)) return undefined;
    throw error;
  } finally {
    database?.close();
  }
}

/** Whether the next opening will copy and migrate it, which can take minutes. */
export function needsMigration(path: string): boolean {
  const version = readIfPossible(path, formatVersion) ?? 0;
  return version > 0 && version < MIGRATIONS.length;
}

/** Copies one moment of a database that may be in use. It holds secrets, so only its owner can read the copy. */
export function copyDatabase(from: string, to: string): void {
  const source = openForReading(from);
  try {
    writeFileSync(to, "", { mode: 0o600, flag: "wx" });
    source.prepare("VACUUM INTO ?").run(to);
    syncToDisk(to);
  } finally {
    source.close();
  }
}

function backUpFormat(path: string, version: number): void {
  const folder = join(dirname(path), "backups");
  const backup = join(folder, `format-${version}-${timeInName(Date.now())}.db`);
  try {
    mkdirSync(folder, { recursive: true });
    // What an upgrade that was killed has left is as large as the database.
    for (const name of readdirSync(folder)) if (/^format-.*\.part/.test(name)) rmSync(join(folder, name));
    copyDatabase(path, `${backup}.part`);
    renameSync(`${backup}.part`, backup);
    for (const changed of [folder, dirname(folder)]) syncToDisk(changed);
  } catch (error) {
    if (existsSync(`${backup}.part`)) rmSync(`${backup}.part`);
    if (isDamage(error)) throw error;
    throw new CallError(
      "unavailable",
      `${path} needs a new format, and is unchanged because no backup could be made in ${folder}: ${messageOf(error)}.`,
    );
  }
}

function migrate(database: Database, migrations: readonly string[]): void {
  if (formatVersion(database) === migrations.length) return;
  database
    .transaction(() => {
      // Read again under the lock: a command and the daemon may both be starting.
      const version = formatVersion(database);
      if (version > migrations.length) {
        throw new CallError(
          "unavailable",
          `${database.name} has format ${version}, and this version of Hearthgate reads up to ${migrations.length}. ` +
            'Upgrade it, or bring back a backup from before the last upgrade with "hearthgate restore FILE".',
        );
      }
      if (version > 0 && version < migrations.length) backUpFormat(database.name, version);
      for (const migration of migrations.slice(version)) database.exec(migration);
      database.pragma(`user_version = ${migrations.length}`);
    })
    .immediate();
}

/** Closes a database that failed to open, and gives the error to throw. */
export function closeAfter(error: unknown, database: Database): unknown {
  const explained = explainDamage(database.name, error);
  if (explained instanceof DamagedStoreError) closeDamaged(database);
  else database.close();
  return explained;
}

export function openDatabase(path: string, migrations: readonly string[] = MIGRATIONS): Database {
  const database = new Sqlite(path);
  try {
    database.pragma("cache_size = -2000");
    if (!database.memory) checkAtStart(database);
    // A commit rewrites a few rows on each of several pages, so small pages spare an SD card.
    database.pragma("page_size = 1024");
    database.pragma("journal_mode = WAL");
    // In WAL mode the default does not sync a commit, and an intent must be on disk before its command leaves.
    database.pragma("synchronous = FULL");
    // Most commits rewrite the same few pages, and a checkpoint copies each only once.
    database.pragma("wal_autocheckpoint = 4000");
    database.pragma("temp_store = MEMORY");
    migrate(database, migrations);
    return database;
  } catch (error) {
    throw closeAfter(error, database);
  }
}

/** Prepares each statement once, on first use. */
export type Prepare = <Row = unknown>(sql: string) => Statement<unknown[], Row>;

/** A failed write reaches the committer. A failed read would reach only its caller, who may carry on. */
function watchReads(statement: Statement, onDamage: (error: Error) => void): Statement {
  const watch =
    <Rows>(read: (...values: unknown[]) => Rows) =>
    (...values: unknown[]): Rows => {
      try {
        return read.apply(statement, values);
      } catch (error) {
        if (isDamage(error)) onDamage(error);
        throw error;
      }
    };
  return Object.assign(statement, { get: watch(statement.get), all: watch(statement.all) });
}

export function statementCache(database: Database, onDamage: (error: Error) => void): Prepare {
  const statements = new Map<string, Statement>();
  return <Row>(sql: string) => {
    const statement = statements.get(sql) ?? watchReads(database.prepare(sql), onDamage);
    statements.set(sql, statement);
    return statement as Statement<unknown[], Row>;
  };
}

export type Conditions = Record<string, string | number | undefined>;

/** A WHERE clause of those conditions whose value is given. The conditions are ours, and the values are bound. */
export function where(conditions: Conditions): {
  clause: string;
  values: (string | number | undefined)[];
} {
  const given = Object.entries(conditions).filter(([, value]) => value !== undefined);
  return {
    clause: given.map(([condition]) => condition).join(" AND ") || "TRUE",
    values: given.map(([, value]) => value),
  };
}
