import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { CallError } from "../model/errors.js";
import { isSqliteError } from "./database.js";

/** Takes the home for one daemon. It is the kernel's lock, so a crash frees it. Returns the way to let go. */
export function lockHome(dataDirectory: string): () => void {
  const lock = new Sqlite(join(dataDirectory, "daemon.lock"), { timeout: 0 });
  try {
    lock.pragma("journal_mode = MEMORY");
    lock.exec("BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    if (!isSqliteError(error) || error.code !== "SQLITE_BUSY") throw error;
    throw new CallError("conflict", `A daemon is already running on ${dataDirectory}. Stop it first.`);
  }
  return () => lock.close();
}
