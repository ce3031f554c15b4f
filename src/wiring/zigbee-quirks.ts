import { existsSync } from "node:fs";
import { join } from "node:path";
import { SHIPPED } from "../../connectors/mapping/files.js";
import { type QuirkTable, quirkTable } from "../../connectors/zigbee2mqtt/quirks.js";
import { loadFile } from "../config/folder.js";
import type { LoadedFile } from "../model/problem.js";

const HOME_FILE = "config/zigbee-quirks.yaml";

/** The home's own file of quirks, if it has one. */
export function homeQuirks(directory: string): LoadedFile<QuirkTable>[] {
  return existsSync(join(directory, HOME_FILE))
    ? [loadFile(directory, HOME_FILE, quirkTable, { empty: [] })]
    : [];
}

/** The shipped rows, and after them the home's own. */
export function zigbeeQuirks(directory: string): QuirkTable {
  const files = [loadFile(SHIPPED, "zigbee2mqtt/quirks.yaml", quirkTable), ...homeQuirks(directory)];
  return files.flatMap(({ content }) => content);
}
