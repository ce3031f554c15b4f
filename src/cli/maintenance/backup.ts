import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { CallError } from "../../model/errors.js";
import { readHead } from "../../store/audit-head.js";
import { writeBackup } from "../../store/backup.js";
import { headPath, syncToDisk, timeInName } from "../../store/files.js";
import { dataDirectoryOf, requireHome, WRITTEN_FOLDERS } from "../../wiring/stored-home.js";
import { explainFailure } from "./shared.js";

const OWN_NAME = /^hearthgate-\d{8}T\d{9}Z\.db$/;

/** By name in the backup. Hidden folders are left out, since one of them may be a whole git repository. */
function writtenFiles(directory: string): Map<string, string> {
  const names = WRITTEN_FOLDERS.filter((folder) => existsSync(join(directory, folder))).flatMap((folder) =>
    readdirSync(join(directory, folder), { recursive: true, encoding: "utf8" }).map((name) =>
      join(folder, name),
    ),
  );
  return new Map(
    names
      .filter((name) => !dirname(name).includes("/."))
      .map((name) => [name, join(directory, name)] as const)
      .filter(([, path]) => statSync(path, { throwIfNoEntry: false })?.isFile()),
  );
}

function chooseFile(target: string, keep: number | undefined): string {
  const found = statSync(target, { throwIfNoEntry: false });
  if (found?.isDirectory()) return resolve(target, `hearthgate-${timeInName(Date.now())}.db`);
  if (found) throw new CallError("conflict", `${target} exists already. Name a new file, or a folder.`);
  // A drive that is not mounted must not be replaced by a new folder on the SD card.
  const folder = keep !== undefined || target.endsWith("/") ? target : dirname(target);
  if (!existsSync(folder)) throw new CallError("not_found", `There is no folder ${folder}.`);
  return resolve(target);
}

/** The new one stays whatever its name says, since the clock may be behind. */
function deleteOlder(newest: string, keep: number): void {
  const folder = dirname(newest);
  const others = readdirSync(folder).filter((name) => OWN_NAME.test(name) && name !== basename(newest));
  for (const name of others
    .sort()
    .reverse()
    .slice(keep - 1))
    rmSync(join(folder, name));
}

export async function backup(directory: string, target: string | undefined, keep?: number): Promise<void> {
  requireHome(directory);
  const dataDirectory = dataDirectoryOf(directory);
  let draft: string | undefined;
  try {
    const usual = join(directory, "backups");
    if (target === undefined) mkdirSync(usual, { recursive: true, mode: 0o700 });
    const file = chooseFile(target ?? usual, keep);
    draft = `${file}.${process.pid}.part`;
    // The head is read first, since a running daemon may move it past the copy.
    const head = readHead(headPath(dataDirectory));
    const { chainFault } = await writeBackup(dataDirectory, draft, writtenFiles(directory), head);
    renameSync(draft, file);
    syncToDisk(dirname(file));
    console.log(file);
    if (chainFault)
      throw new CallError(
        "invalid",
        `The backup is written, but its audit log does not verify. ${chainFault}`,
      );
    if (keep !== undefined) deleteOlder(file, keep);
  } catch (error) {
    throw explainFailure("The backup failed", error);
  } finally {
    if (draft) rmSync(draft, { force: true });
  }
}
