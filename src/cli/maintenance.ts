import { type Command, InvalidArgumentError } from "commander";
import { homeOf } from "./options.js";

function parseCount(text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Write a whole number, 1 or more.");
}

export function addMaintenanceCommands(program: Command): void {
  program
    .command("backup")
    .description(
      "write the database, the audit archives and the home's files to one file, and print its path",
    )
    .argument("[target]", "a new file, or a folder (default: backups/ in the home)")
    .option(
      "--keep <count>",
      "then delete all but the newest of this command's backups in that folder",
      parseCount,
    )
    .action(async (target: string | undefined, { keep }: { keep?: number }, command: Command) => {
      const { backup } = await import("./maintenance/backup.js");
      await backup(homeOf(command), target, keep);
    });

  program
    .command("restore")
    .description("bring a backup back, and keep what it replaces; a running daemon pauses for it")
    .argument("<file>", "a backup")
    .option("--force", "even if the backup's audit log does not verify")
    .action(async (file: string, { force = false }: { force?: boolean }, command: Command) => {
      const { restore } = await import("./maintenance/restore.js");
      await restore(homeOf(command), file, force);
    });
}
