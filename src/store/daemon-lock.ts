import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { CallError } from "../model/errors.js";
import { isSqliteError } from "./damage.js";

/** It is the kernel's lock, so a crash frees it. Returns the way to let go, or nothing if another has it. */
export function tryLock(dataDirectory: string, holder: "daemon" | "restore"): (() => void) | undefined {
  const lock = new Sqlite(join(dataDirectory, `${holder}.lock`), { timeout: 0 });
  try {
    lock.pragma("journal_mode = MEMORY");
    lock.exec("BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    if (isSqliteError(error) && error.code === "SQLITE_BUSY") return undefined;
    throw error;
  }
  return () => lock.close();
}

/** Takes the home for one daemon. Returns the way to let go. */
export function lockHome(dataDirectory: string): () => void {
  const unlock = tryLock(dataDirectory, "daemon");
  if (unlock) return unlock;
  throw new CallError("conflict", `A daemon is already running on ${dataDirectory}. Stop it first.`);
}

export function isRestoring(dataDirectory: string): boolean {
  const unlock = tryLock(dataDirectory, "restore");
  unlock?.();
  return !unlock;
}
