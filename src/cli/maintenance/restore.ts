import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { type Clock, systemClock } from "../../model/clock.js";
import { MINUTE_MS } from "../../model/duration.js";
import { CallError } from "../../model/errors.js";
import type { Link } from "../../store/audit-chain.js";
import { writeHead } from "../../store/audit-head.js";
import { unpackBackup } from "../../store/backup.js";
import { tryLock } from "../../store/daemon-lock.js";
import { archivePath, databasePath, headPath, syncToDisk, timeInName } from "../../store/files.js";
import { CONFIG_FILE, dataDirectoryOf, requireHome, WRITTEN_FOLDERS } from "../../wiring/stored-home.js";
import { withDaemon } from "../local-client.js";
import { type CarriedOver, carryOver } from "./carry-over.js";
import { explainFailure } from "./shared.js";

const PATIENCE_MS = MINUTE_MS;
const POLL_MS = 100;

export interface Restored extends CarriedOver {
  /** Where the data from before now is, if there was any. */
  keptIn?: string;
  filesWritten: number;
  daemonPaused: boolean;
}

/** Tries until it gives a value, or patience runs out. */
async function soon<Value>(
  attempt: () => Value | undefined | Promise<Value | undefined>,
): Promise<Value | undefined> {
  for (const endMs = performance.now() + PATIENCE_MS; performance.now() < endMs; await pause(POLL_MS)) {
    const value = await attempt();
    if (value) return value;
  }
  return undefined;
}

/** Takes the home's lock, from the daemon if one runs. */
async function takeHome(directory: string): Promise<{ unlock: () => void; daemonPaused: boolean }> {
  const take = (): (() => void) | undefined => tryLock(dataDirectoryOf(directory), "daemon");
  const free = take();
  if (free) return { unlock: free, daemonPaused: false };
  await withDaemon(directory, (daemon) => daemon.call("daemon.pause_for_restore", {}));
  const unlock = await soon(take);
  if (!unlock)
    throw new CallError("unavailable", "Nothing was restored: the daemon did not pause. Stop it first.");
  return { unlock, daemonPaused: true };
}

/** Only renames, so nothing is lost. Once the new head is written, no daemon starts on a half-done swap. */
function swap(staged: string, dataDirectory: string, keptIn: string, head: Link): void {
  const database = basename(databasePath(dataDirectory));
  const old = readdirSync(dataDirectory)
    .filter((name) => name.startsWith(database))
    .map((name) => join(dataDirectory, name))
    .concat([archivePath(dataDirectory)].filter(existsSync));
  if (old.length > 0) {
    mkdirSync(keptIn);
    if (existsSync(headPath(dataDirectory))) copyFileSync(headPath(dataDirectory), headPath(keptIn));
  }
  writeHead(headPath(dataDirectory), head);
  for (const path of [headPath(dataDirectory), dataDirectory]) syncToDisk(path);
  for (const path of old) renameSync(path, join(keptIn, basename(path)));
  for (const pathIn of [archivePath, databasePath]) renameSync(pathIn(staged), pathIn(dataDirectory));
  for (const folder of [keptIn, dataDirectory].filter(existsSync)) syncToDisk(folder);
}

/** Only into a folder that is no home yet: an older policy must not replace today's unseen. */
function writeFiles(directory: string, files: ReadonlyMap<string, Buffer>): number {
  if (existsSync(join(directory, CONFIG_FILE))) return 0;
  const missing = [...files].filter(
    ([name]) =>
      WRITTEN_FOLDERS.some((folder) => name.startsWith(`${folder}/`)) && !existsSync(join(directory, name)),
  );
  for (const [name, content] of missing) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content, { mode: 0o600, flush: true });
  }
  return missing.length;
}

export async function restoreHome(
  directory: string,
  file: string,
  force: boolean,
  clock: Clock,
): Promise<Restored> {
  const dataDirectory = dataDirectoryOf(directory);
  const staged = join(dataDirectory, "restoring");
  const keptIn = join(dataDirectory, `replaced-${timeInName(Date.now())}`);
  mkdirSync(dataDirectory, { recursive: true, mode: 0o700 });
  const endRestore = tryLock(dataDirectory, "restore");
  if (!endRestore) throw new CallError("conflict", "Another restore is under way.");
  let home: Awaited<ReturnType<typeof takeHome>> | undefined;
  try {
    // All that is slow or can be refused comes first, while a daemon still runs the house.
    rmSync(staged, { recursive: true, force: true });
    const { files, chainFault } = await unpackBackup(file, staged, dataDirectory);
    if (chainFault && !force)
      throw new CallError(
        "invalid",
        `The backup's audit log does not verify. ${chainFault} With --force it is restored as it is.`,
      );
    const filesWritten = writeFiles(directory, files);
    requireHome(directory);
    home = await takeHome(directory);
    const carried = carryOver(staged, dataDirectory, clock, {
      from: basename(file),
      chain_fault: chainFault,
    });
    swap(staged, dataDirectory, keptIn, carried.head);
    return { ...carried, keptIn: [keptIn].find(existsSync), filesWritten, daemonPaused: home.daemonPaused };
  } finally {
    rmSync(staged, { recursive: true, force: true });
    home?.unlock();
    endRestore();
  }
}

function describe({ keptIn, filesWritten, complete, engaged, tokenNames }: Restored): string[] {
  const unknown = [
    "What has happened since the backup is not known. Before you release the kill switch:",
    "- Look at each heater and battery, since a lease that began later may never be ended.",
    "- Mind that caps and budgets may count only what was spent before the backup.",
    `- Revoke any token that should be gone. These work: ${tokenNames.join(", ") || "none"}.`,
  ];
  return [
    filesWritten > 0 && `Wrote ${filesWritten} files of config, policies and rules.`,
    keptIn && `The data from before is kept in ${keptIn}.`,
    engaged && "The kill switch is engaged: nothing runs by itself until an owner releases it.",
    ...(complete ? ["Tokens, spent caps, leases and holds are as they were before the restore."] : unknown),
  ].filter((line) => typeof line === "string");
}

/** Files that root makes could not be opened by the daemon's user. */
function checkUser(directory: string): void {
  const owner = [dataDirectoryOf(directory), directory]
    .filter(existsSync)
    .map((path) => statSync(path).uid)[0];
  if (owner !== undefined && owner !== process.getuid?.())
    throw new CallError("forbidden", `Run this as the user that owns ${directory}, as the daemon does.`);
}

export async function restore(directory: string, file: string, force: boolean): Promise<void> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new CallError("not_found", `There is no file ${file}.`);
  checkUser(directory);
  const restored = await restoreHome(directory, resolve(file), force, systemClock).catch((error: unknown) => {
    throw explainFailure("The restore failed", error);
  });
  console.log([`Restored ${file}.`, ...describe(restored)].join("\n"));
  if (!restored.daemonPaused) return;
  const isBack = await soon(() => withDaemon(directory, async () => true).catch(() => false));
  if (!isBack) throw new CallError("unavailable", "The daemon has not started again. Its log says why.");
  console.log("The daemon is running again.");
}
