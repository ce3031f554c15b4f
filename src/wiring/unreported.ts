import { existsSync } from "node:fs";
import { neverReported } from "../home/devices.js";
import { databasePath } from "../store/files.js";
import { mappedAbilities } from "./connectors.js";
import type { Settings } from "./settings.js";
import { dataDirectoryOf, openStoredHome } from "./stored-home.js";

function asLastStored(directory: string): [string, string[]][] {
  if (!existsSync(databasePath(dataDirectoryOf(directory)))) return [];
  try {
    const stored = openStoredHome(directory);
    try {
      return stored.keyValues("unreported").entries();
    } finally {
      stored.close();
    }
  } catch {
    // The files can be checked by someone who may not read the database. `doctor` looks after that.
    return [];
  }
}

/** What each device never reports: by its mapping, or else as its connector last told a running daemon. */
export function unreportedProperties(settings: Settings, directory: string): Map<string, string[]> {
  const unreported = new Map(asLastStored(directory));
  const abilities = mappedAbilities(settings, directory);
  for (const [id, device] of Object.entries(settings.devices)) {
    const mapped = abilities.get(id);
    if (mapped?.reports) unreported.set(id, neverReported(device, mapped));
  }
  return unreported;
}
