import { createReadStream, existsSync } from "node:fs";
import { pipeline } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { createGunzip } from "node:zlib";
import { CallError, messageOf } from "../model/errors.js";
import { exportLine, type Link } from "./audit-chain.js";
import type { StoredRow } from "./audit-log.js";
import type { Database } from "./database.js";
import { archivePath } from "./files.js";

const PAGE_ROWS = 500;

/** A file of the log, and its last row. */
export interface Archive extends Link {
  file: string;
}

/** Oldest first. */
export function archives(database: Database): Archive[] {
  const sql =
    "SELECT last_sequence AS sequence, last_hash AS hash, file FROM audit_archives ORDER BY last_sequence";
  return database.prepare<[], Archive>(sql).all();
}

/** A page at a time, so that no statement stays open and a daemon stays responsive. */
export async function* storedRows(database: Database, afterSequence: number): AsyncGenerator<StoredRow> {
  const pageAfter = database.prepare<[number], StoredRow>(
    `SELECT sequence, hash, content FROM audit WHERE sequence > ? ORDER BY sequence LIMIT ${PAGE_ROWS}`,
  );
  for (let page = pageAfter.all(afterSequence); page.length > 0; ) {
    yield* page;
    await setImmediate();
    page = pageAfter.all((page.at(-1) as StoredRow).sequence);
  }
}

/** The lines of an export or an archive. Not by `readline`, which in newer Nodes also splits at U+2028. */
export async function* fileLines(path: string): AsyncGenerator<string> {
  const file = createReadStream(path);
  // An error in either stream ends the last one, and so reaches the loop.
  const text = /\.gz$/i.test(path) ? pipeline(file, createGunzip(), () => {}) : file;
  let rest = "";
  try {
    for await (const chunk of text.setEncoding("utf8")) {
      const [first, ...others] = (chunk as string).split("\n");
      const lines = [rest + first, ...others];
      rest = lines.pop() as string;
      yield* lines;
    }
  } catch (error) {
    throw new CallError("invalid", `${path} cannot be read: ${messageOf(error)}.`);
  }
  if (rest) yield rest;
}

/** The whole log as lines of JSON, from its first row: the archives, and then the database. */
export async function* auditLines(database: Database, dataDirectory: string): AsyncGenerator<string> {
  // One moment of the database, since a daemon may move rows to an archive meanwhile.
  database.exec("BEGIN");
  try {
    const archived = archives(database);
    for (const { file } of archived) {
      const path = archivePath(dataDirectory, file);
      if (!existsSync(path)) throw new CallError("not_found", `The archive ${path} is missing. Put it back.`);
      yield* fileLines(path);
    }
    for await (const row of storedRows(database, archived.at(-1)?.sequence ?? 0)) yield exportLine(row);
  } finally {
    if (database.inTransaction) database.exec("ROLLBACK");
  }
}
