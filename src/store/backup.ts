import { copyFileSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import Sqlite from "better-sqlite3";
import { CallError } from "../model/errors.js";
import { type Link, verifyChain } from "./audit-chain.js";
import { archives, auditLines } from "./audit-lines.js";
import { DamagedStoreError, explainDamage, findDamage, isSqliteError } from "./damage.js";
import { copyDatabase, type Database, formatVersion } from "./database.js";
import { archivePath, databasePath, syncToDisk } from "./files.js";
import { MIGRATIONS } from "./migrations.js";

// A backup is a copy of the database with one more table, which holds files under their paths in the home.
// That table is SQLite's own archive format, so the `sqlite3` program can list and unpack it too.
const FILES_TABLE = "CREATE TABLE sqlar (name TEXT PRIMARY KEY, mode INT, mtime INT, sz INT, data BLOB)";
const ARCHIVES = "data/audit/";

function isPlainPath(name: string): boolean {
  return name.split("/").every((part) => !["", ".", ".."].includes(part));
}

/** What is wrong with the audit log's chain, if anything. */
async function chainFault(
  database: Database,
  dataDirectory: string,
  head?: Link,
): Promise<string | undefined> {
  try {
    const finding = await verifyChain(auditLines(database, dataDirectory), head);
    return finding.whole ? undefined : finding.fault;
  } catch (error) {
    if (error instanceof CallError) return error.message;
    throw error;
  }
}

/** Writes a backup to a new file, and checks it. `files` maps names in the backup to paths. */
export async function writeBackup(
  dataDirectory: string,
  target: string,
  files: ReadonlyMap<string, string>,
  head: Link | undefined,
): Promise<{ chainFault?: string }> {
  const source = databasePath(dataDirectory);
  let copy: Database | undefined;
  try {
    copyDatabase(source, target);
    copy = new Sqlite(target);
    const damage = formatVersion(copy) === 0 ? "it is empty" : findDamage(copy);
    if (damage) throw new DamagedStoreError(source, damage);
    // An archive never changes, so those that the copy lists belong to its moment.
    const archived = archives(copy).map(
      ({ file }) => [ARCHIVES + file, archivePath(dataDirectory, file)] as const,
    );
    const insert = copy.exec(`BEGIN; ${FILES_TABLE}`).prepare("INSERT INTO sqlar VALUES (?, ?, ?, ?, ?)");
    for (const [name, path] of [...files, ...archived.filter(([, path]) => existsSync(path))]) {
      const [{ mode, mtimeMs }, content] = [statSync(path), readFileSync(path)];
      insert.run(name, mode, Math.floor(mtimeMs / 1000), content.length, content);
    }
    copy.exec("COMMIT");
    return { chainFault: await chainFault(copy, dataDirectory, head) };
  } catch (error) {
    throw explainDamage(source, error);
  } finally {
    copy?.close();
  }
}

function checkBackup(database: Database, file: string): void {
  const version = formatVersion(database);
  if (version === 0) throw new CallError("invalid", `${file} is not a backup of Hearthgate.`);
  if (version > MIGRATIONS.length)
    throw new CallError("invalid", `${file} was made by a newer version of Hearthgate. Upgrade it first.`);
  const damage = findDamage(database);
  if (damage) throw new CallError("invalid", `${file} is damaged: ${damage}. Try an earlier backup.`);
}

/** Writes out the archives, and returns the other files. */
function takeFiles(database: Database, into: string): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  if (!database.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'sqlar'").get()) return files;
  const rows = database.prepare<[], { name: string; data: Buffer }>("SELECT name, data FROM sqlar");
  for (const { name, data } of rows.iterate()) {
    if (!isPlainPath(name)) continue;
    if (name.startsWith(ARCHIVES))
      writeFileSync(archivePath(into, name.slice(ARCHIVES.length)), data, { mode: 0o600 });
    else files.set(name, data);
  }
  database.exec("DROP TABLE sqlar");
  return files;
}

/** A bare database, such as a migration's backup, has its archives beside it or in the home's data folder. */
function gatherArchives(database: Database, into: string, places: readonly string[]): void {
  for (const { file } of archives(database).filter((archive) => isPlainPath(archive.file))) {
    const target = archivePath(into, file);
    const found = [into, ...places].map((place) => archivePath(place, file)).find(existsSync);
    if (found && found !== target) copyFileSync(found, target);
    if (found) syncToDisk(target);
  }
  syncToDisk(archivePath(into));
}

/** Makes a data folder from a backup, and checks it. It returns the home's other files by name. */
export async function unpackBackup(
  file: string,
  into: string,
  dataDirectory: string,
): Promise<{ files: Map<string, Buffer>; chainFault?: string }> {
  let database: Database | undefined;
  try {
    mkdirSync(archivePath(into), { recursive: true });
    copyDatabase(file, databasePath(into));
    database = new Sqlite(databasePath(into));
    checkBackup(database, file);
    const files = takeFiles(database, into);
    gatherArchives(database, into, [dirname(file), dataDirectory]);
    return { files, chainFault: await chainFault(database, into) };
  } catch (error) {
    if (!isSqliteError(error) || !/^SQLITE_(CORRUPT|NOTADB|ERROR)/.test(error.code)) throw error;
    throw new CallError("invalid", `${file} is damaged, or is not a backup of Hearthgate: ${error.message}.`);
  } finally {
    database?.close();
  }
}
