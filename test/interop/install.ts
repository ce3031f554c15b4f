import { execFile } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

export const run = promisify(execFile);

export function cacheFolder(name: string) {
  return join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "hearthgate", name);
}

/** The marker is written last, so that an install that was cut short is done again. */
export async function installOnce(folder: string, install: () => Promise<unknown>) {
  const marker = join(folder, "installed");
  if (existsSync(marker)) return;
  rmSync(folder, { recursive: true, force: true });
  await install();
  writeFileSync(marker, "");
}
