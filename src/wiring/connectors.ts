import type { Connector } from "../model/connector.js";
import type { LoadedFile } from "../model/problem.js";
import type { Core } from "./part.js";
import type { Settings } from "./settings.js";

export function connectionProblems(_config: LoadedFile<Settings>, _directory: string): string[] {
  return [];
}

export async function wireConnectors(
  _context: Pick<Core, "directory" | "settings" | "clock" | "log">,
): Promise<Connector> {
  throw new Error("No connector is built in.");
}
