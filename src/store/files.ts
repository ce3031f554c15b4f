import { closeSync, fsyncSync, openSync } from "node:fs";
import { join } from "node:path";

export function databasePath(dataDirectory: string): string {
  return join(dataDirectory, "hearthgate.db");
}

export function headPath(dataDirectory: string): string {
  return join(dataDirectory, "audit.head");
}

export function archivePath(dataDirectory: string, file = ""): string {
  return join(dataDirectory, "audit", file);
}

/** Waits until a file's content, or a folder's names, are on disk. */
export function syncToDisk(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** A moment in UTC for a file's name, which sorts by age and suits any file system. */
export function timeInName(timeMs: number): string {
  return new Date(timeMs).toISOString().replace(/[-:.]/g, "");
}
