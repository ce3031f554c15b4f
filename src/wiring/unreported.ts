import { neverReported } from "../home/devices.js";
import { mappedAbilities } from "./connectors.js";
import type { Settings } from "./settings.js";
import { lastStored } from "./stored-home.js";

/** What each device never reports: by its mapping, or else as its connector last told a running daemon. */
export function unreportedProperties(settings: Settings, directory: string): Map<string, string[]> {
  const unreported = new Map(lastStored(directory, "unreported"));
  const abilities = mappedAbilities(settings, directory);
  for (const [id, device] of Object.entries(settings.devices)) {
    const mapped = abilities.get(id);
    if (mapped?.reports) unreported.set(id, neverReported(device, mapped));
  }
  return unreported;
}
