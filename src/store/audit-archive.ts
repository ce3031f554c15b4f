import { createWriteStream } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { isoTime } from "../model/clock.js";
import { exportLine, GENESIS, hashRow, type Link } from "./audit-chain.js";
import { archives, storedRows } from "./audit-lines.js";
import { archivePath, syncToDisk } from "./files.js";
import type { Store } from "./store.js";

/** So few that a request which waits behind one batch is not held up. */
const BATCH_ROWS = 500;

interface RowTimes {
  sequence: number;
  atMs: number;
  steadyMs: number;
}

/** The month (by UTC) that follows `start`, if it ended before that steady time. No step of the clock ages it. */
function oldMonth(
  { prepare, audit }: Store,
  start: Link,
  beforeMs: number,
): { name: string; end: number } | undefined {
  const select = "SELECT sequence, at_ms AS atMs, steady_ms AS steadyMs FROM audit WHERE sequence > ?";
  const first = prepare<RowTimes>(`${select} ORDER BY sequence LIMIT 1`).get(start.sequence);
  if (!first || first.steadyMs >= beforeMs) return undefined;
  const name = isoTime(first.atMs).slice(0, "2027-01".length);
  const from = new Date(name);
  const untilMs = Date.UTC(from.getUTCFullYear(), from.getUTCMonth() + 1);
  // This row stays, so there is always one for the next to be chained to.
  const outside = prepare<RowTimes>(
    `${select} AND sequence <= ? AND (at_ms < ? OR at_ms >= ?) ORDER BY sequence LIMIT 1`,
  );
  let next: RowTimes | undefined;
  for (const { after, upTo } of audit.index.mayLieOutside(start.sequence, from.getTime(), untilMs)) {
    next = outside.get(after, upTo, from.getTime(), untilMs);
    if (next) break;
  }
  return next && next.steadyMs < beforeMs ? { name, end: next.sequence } : undefined;
}

/** Writes the rows between `start` and `end`. It refuses to carry a broken chain into an archive. */
async function writeArchive(
  store: Store,
  path: string,
  start: Link,
  end: number,
  signal: AbortSignal,
): Promise<Link> {
  let last = start;
  async function* lines(): AsyncGenerator<string> {
    for await (const row of storedRows(store.database, start.sequence)) {
      if (row.sequence >= end) return;
      if (row.hash !== hashRow(last.hash, row.content))
        throw new Error(`row ${row.sequence} of the audit log breaks the chain`);
      last = row;
      yield `${exportLine(row)}\n`;
    }
  }
  const draft = `${path}.part`;
  try {
    await pipeline(lines, createGzip(), createWriteStream(draft, { flush: true, mode: 0o600 }), { signal });
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
  return last;
}

/** Deletes a few of the rows that are in an archive, and the requests that go with them. False when done. */
function dropArchivedRows({ database, prepare, audit }: Store): boolean {
  const oldest = prepare<number>("SELECT min(sequence) FROM audit").pluck().get() ?? 0;
  const upTo = Math.min(archives(database).at(-1)?.sequence ?? 0, oldest + BATCH_ROWS);
  prepare(
    `DELETE FROM actions WHERE sequence <= ? AND awaits IS NULL AND coalesce(undo_until_ms, 0) <= ?
     AND id NOT IN (SELECT record ->> 'actionId' FROM cards WHERE status = 'waiting')`,
  ).run(upTo, audit.timeline.now());
  return prepare("DELETE FROM audit WHERE sequence <= ?").run(upTo).changes > 0;
}

/** Deletes a few of the cards whose requests are gone. Gives the last that it looked at, until none is left. */
function dropOldCards({ prepare }: Store, after: number): number | undefined {
  const batch = `SELECT max(sequence) FROM (SELECT sequence FROM cards WHERE sequence > ? ORDER BY sequence LIMIT ${BATCH_ROWS})`;
  const upTo = prepare<number | null>(batch).pluck().get(after) ?? undefined;
  prepare(
    `DELETE FROM cards WHERE sequence > ? AND sequence <= ? AND status <> 'waiting'
     AND NOT EXISTS (SELECT 1 FROM actions WHERE id = cards.record ->> 'actionId')`,
  ).run(after, upTo);
  return upTo;
}

/**
 * Moves each month that ended more than `keepMs` ago to a file, and forgets its requests, cards and spends.
 * A crash at any point loses nothing, and the next run takes up the work.
 */
export async function archiveOldMonths(
  store: Store,
  dataDirectory: string,
  keepMs: number,
  signal: AbortSignal,
): Promise<void> {
  const { database, prepare, committer, audit, spends } = store;
  const beforeMs = audit.timeline.now() - keepMs;
  while (!signal.aborted) {
    const start = archives(database).at(-1) ?? GENESIS;
    const month = oldMonth(store, start, beforeMs);
    if (!month) break;
    const file = `${month.name}.from-${start.sequence + 1}.jsonl.gz`;
    await mkdir(archivePath(dataDirectory), { recursive: true });
    const last = await writeArchive(store, archivePath(dataDirectory, file), start, month.end, signal);
    // The file's name must be on disk too before the rows may go.
    for (const folder of [archivePath(dataDirectory), dataDirectory]) syncToDisk(folder);
    await committer.commit(() => {
      prepare("INSERT INTO audit_archives VALUES (?, ?, ?)").run(last.sequence, last.hash, file);
      audit.append({ kind: "storage", data: { archived: file, last_sequence: last.sequence } });
    });
  }
  while (!signal.aborted && (await committer.commit(() => dropArchivedRows(store))));
  for (let after: number | undefined = 0; after !== undefined && !signal.aborted; ) {
    const from: number = after;
    after = await committer.commit(() => dropOldCards(store, from));
  }
  for (let scope = spends.scopeAfter(""); scope !== undefined && !signal.aborted; ) {
    const one = scope;
    if ((await committer.commit(() => spends.dropBefore(one, beforeMs, BATCH_ROWS))) < BATCH_ROWS)
      scope = spends.scopeAfter(one);
  }
}
