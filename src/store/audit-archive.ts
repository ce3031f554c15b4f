import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { mkdir, open, rename } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { createGunzip, createGzip } from "node:zlib";
import { CallError, messageOf } from "../model/errors.js";
import { exportLine, GENESIS, hashRow, type Link } from "./audit-chain.js";
import type { StoredRow } from "./audit-log.js";
import type { Store } from "./store.js";

const PAGE_ROWS = 500;

interface Archive extends Link {
  file: string;
}

export function archivePath(dataDirectory: string, file = ""): string {
  return join(dataDirectory, "audit", file);
}

export function archives({ prepare }: Store): Archive[] {
  const sql =
    "SELECT last_sequence AS sequence, last_hash AS hash, file FROM audit_archives ORDER BY last_sequence";
  return prepare<Archive>(sql).all();
}

/** A page at a time, so that no statement stays open and a daemon stays responsive. */
async function* storedRows({ audit }: Store, afterSequence: number): AsyncGenerator<StoredRow> {
  for (let page = audit.rowsAfter(afterSequence, PAGE_ROWS); page.length > 0; ) {
    yield* page;
    await setImmediate();
    page = audit.rowsAfter((page.at(-1) as StoredRow).sequence, PAGE_ROWS);
  }
}

/** The whole log as lines of JSON, from its first row: the archives, and then the database. */
export async function* auditLines(store: Store, dataDirectory: string): AsyncGenerator<string> {
  const archived = archives(store);
  for (const { file } of archived) {
    const path = archivePath(dataDirectory, file);
    if (!existsSync(path)) throw new CallError("not_found", `The archive ${path} is missing. Put it back.`);
    try {
      yield* createInterface({ input: createReadStream(path).pipe(createGunzip()) });
    } catch (error) {
      throw new CallError("invalid", `The archive ${path} is damaged: ${messageOf(error)}.`);
    }
  }
  for await (const row of storedRows(store, archived.at(-1)?.sequence ?? 0)) yield exportLine(row);
}

function monthOf({ content }: StoredRow): string {
  return (JSON.parse(content) as { at: string }).at.slice(0, "2027-01".length);
}

/** Writes the rows of one month that follow `start`. It refuses to carry a broken chain into an archive. */
async function writeArchive(store: Store, path: string, start: Link, month: string): Promise<Link> {
  const newest = store.audit.head().sequence;
  let last = start;
  async function* lines(): AsyncGenerator<string> {
    for await (const row of storedRows(store, start.sequence)) {
      // The newest row always stays: the next one is chained to it.
      if (monthOf(row) > month || row.sequence >= newest) return;
      if (row.hash !== hashRow(last.hash, row.content))
        throw new Error(`Row ${row.sequence} of the audit log breaks the chain.`);
      last = row;
      yield `${exportLine(row)}\n`;
    }
  }
  await pipeline(lines, createGzip(), createWriteStream(`${path}.part`, { flush: true, mode: 0o600 }));
  await rename(`${path}.part`, path);
  return last;
}

/** Moves the oldest month (by UTC) to a file, if it is before `beforeMonth`. True if there was one to move. */
export async function archiveOldestMonth(
  store: Store,
  dataDirectory: string,
  beforeMonth: string,
): Promise<boolean> {
  const start = archives(store).at(-1) ?? GENESIS;
  const [first, second] = store.audit.rowsAfter(start.sequence, 2);
  if (!first || !second || monthOf(first) >= beforeMonth) return false;
  const file = `${monthOf(first)}.from-${first.sequence}.jsonl.gz`;
  await mkdir(archivePath(dataDirectory), { recursive: true });
  const last = await writeArchive(store, archivePath(dataDirectory, file), start, monthOf(first));
  // The file's name must be on disk too before the rows may go.
  const folder = await open(archivePath(dataDirectory));
  await folder.sync().finally(() => folder.close());
  await store.committer.commit(() =>
    store.prepare("INSERT INTO audit_archives VALUES (?, ?, ?)").run(last.sequence, last.hash, file),
  );
  return true;
}

/** Deletes a few of the rows that are in an archive, and the requests and cards that go with them. False when done. */
export function dropArchivedRows(store: Store): Promise<boolean> {
  const { prepare, committer } = store;
  return committer.commit(() => {
    const oldest = prepare<number>("SELECT min(sequence) FROM audit").pluck().get() ?? 0;
    const upTo = Math.min(archives(store).at(-1)?.sequence ?? 0, oldest + PAGE_ROWS);
    const closed = "sequence BETWEEN @oldest AND @upTo AND awaits IS NULL AND outcome <> 'proposed'";
    prepare(
      `DELETE FROM cards WHERE status <> 'waiting' AND id IN (SELECT record ->> 'approvalId' FROM actions WHERE ${closed})`,
    ).run({ oldest, upTo });
    prepare(`DELETE FROM actions WHERE ${closed}`).run({ oldest, upTo });
    return prepare("DELETE FROM audit WHERE sequence <= ?").run(upTo).changes > 0;
  });
}
