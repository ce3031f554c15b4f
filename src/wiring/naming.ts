import { takenIds } from "../climate/proposals.js";
import { idForName, takeFreeId } from "../model/id-for-name.js";
import { printable } from "../model/words/printable.js";
import { addressesOf, type FoundDevice } from "./discovery.js";
import type { Settings } from "./settings.js";

export interface Candidate extends FoundDevice {
  /** The id that it has in the config, or would get. */
  id: string;
  configured: boolean;
}

const MAX_NAME_LENGTH = 100;

/** Gives each device an id. The same finds get the same ids, so that one run's list serves the next run. */
export function nameCandidates(found: readonly FoundDevice[], settings: Settings): Candidate[] {
  const known = new Map(
    Object.entries(settings.devices).flatMap(([id, device]) =>
      addressesOf(device).map((address) => [address, id] as const),
    ),
  );
  const taken = takenIds(settings);
  const keyOf = ({ name, entry }: FoundDevice): string => `${name}\n${JSON.stringify(entry)}`;

  return found
    .toSorted((a, b) => keyOf(a).localeCompare(keyOf(b), "en"))
    .map(({ name: given, model, entry }) => {
      const name = printable(given).slice(0, MAX_NAME_LENGTH) || entry.kind;
      const knownId = known.get(addressesOf(entry)[0] ?? "");
      const id = knownId ?? takeFreeId(idForName(name, entry.kind), taken);
      return { id, configured: knownId !== undefined, name, model: printable(model), entry };
    });
}

/** Its keys for the config. */
export function entryFor({ name, entry: { kind, ...rest } }: Candidate): Record<string, unknown> {
  return { kind, name, ...rest };
}
