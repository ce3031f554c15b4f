import { existsSync } from "node:fs";
import { CallError } from "../../model/errors.js";
import { databasePath } from "../../store/files.js";
import { dataDirectoryOf, openStoredHome, type StoredHome } from "../../wiring/stored-home.js";

/** Reads what a home has recorded. It makes no database where the daemon has never run. */
export async function withRecord<Value>(
  directory: string,
  read: (record: StoredHome) => Value | Promise<Value>,
): Promise<Value> {
  if (!existsSync(databasePath(dataDirectoryOf(directory)))) {
    throw new CallError("not_found", 'This home has recorded nothing yet. Start it with "hearthgate run".');
  }
  const record = openStoredHome(directory);
  try {
    return await read(record);
  } finally {
    record.close();
  }
}
