import type { Snapshot } from "../../model/api.js";
import type { Clock } from "../../model/clock.js";
import { CallError } from "../../model/errors.js";
import type { Surroundings } from "../../wiring/discovery.js";
import { loadConfig } from "../../wiring/home-files.js";
import { silentLog } from "../../wiring/log.js";
import { withDaemon } from "../local-client.js";

export function surroundingsOf(directory: string, clock: Clock): Surroundings {
  return { directory, settings: loadConfig(directory).content, clock, log: silentLog };
}

/** Undefined if no daemon runs for this home. */
export async function daemonsSnapshot(directory: string): Promise<Snapshot | undefined> {
  try {
    return await withDaemon(directory, (daemon) => daemon.call("home.snapshot", {}));
  } catch (error) {
    if (error instanceof CallError && error.fault === "unavailable") return undefined;
    throw error;
  }
}
