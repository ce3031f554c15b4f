import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * How a command at the home's own shell reaches the daemon. Whoever can read the data folder could make a
 * token anyway. The port is on loopback and has no TLS, and the secret dies with the daemon.
 */
export interface ShellAccess {
  port: number;
  token: string;
}

const pathIn = (dataDirectory: string): string => join(dataDirectory, "shell.json");

export function removeShellAccess(dataDirectory: string): void {
  rmSync(pathIn(dataDirectory), { force: true });
}

export function writeShellAccess(dataDirectory: string, access: ShellAccess): void {
  // The mode only applies to a new file.
  removeShellAccess(dataDirectory);
  writeFileSync(pathIn(dataDirectory), JSON.stringify(access), { mode: 0o600, flag: "wx" });
}

export function readShellAccess(dataDirectory: string): ShellAccess {
  return JSON.parse(readFileSync(pathIn(dataDirectory), "utf8")) as ShellAccess;
}
