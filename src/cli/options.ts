import { resolve } from "node:path";
import type { Command } from "commander";

/** The home's folder, from `--home` anywhere on the command line. */
export function homeOf(command: Command): string {
  return resolve(command.optsWithGlobals<{ home?: string }>().home ?? ".");
}
