import { addressesOf, type FoundDevice } from "../../wiring/discovery.js";
import type { Settings } from "../../wiring/settings.js";
import { printable } from "../plain-text.js";

export interface Candidate extends FoundDevice {
  /** The id that it has in the config, or would get. */
  id: string;
  configured: boolean;
}

const MAX_ID_LENGTH = 56;
const MAX_NAME_LENGTH = 100;

/** `Küche / Heizung` becomes `kuche_heizung`. A name with no Latin letter to start on is named for its kind. */
function idFor(name: string, kind: string): string {
  const words =
    name
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .replaceAll("ß", "ss")
      .match(/[a-z0-9]+/g) ?? [];
  return (/^[a-z]/.test(words[0] ?? "") ? words : [kind, ...words]).join("_").slice(0, MAX_ID_LENGTH);
}

/** Gives each device an id. The same finds get the same ids, so that one run's list serves the next run. */
export function nameCandidates(found: readonly FoundDevice[], { devices, variables }: Settings): Candidate[] {
  const known = new Map(
    Object.entries(devices).flatMap(([id, device]) =>
      addressesOf(device).map((address) => [address, id] as const),
    ),
  );
  const taken = new Set([...Object.keys(devices), ...Object.keys(variables)]);
  const freeId = (base: string): string => {
    let id = base;
    for (let count = 2; taken.has(id); count += 1) id = `${base}_${count}`;
    taken.add(id);
    return id;
  };
  const keyOf = ({ name, entry }: FoundDevice): string => `${name}\n${JSON.stringify(entry)}`;

  return found
    .toSorted((a, b) => keyOf(a).localeCompare(keyOf(b), "en"))
    .map(({ name: given, model, entry }) => {
      const name = printable(given).slice(0, MAX_NAME_LENGTH) || entry.kind;
      const knownId = known.get(addressesOf(entry)[0] ?? "");
      const id = knownId ?? freeId(idFor(name, entry.kind));
      return { id, configured: knownId !== undefined, name, model: printable(model), entry };
    });
}

/** Its keys for the config. `${NAME}` there would be filled from the environment, so no find may bring one. */
export function entryFor({ name, entry: { kind, ...rest } }: Candidate): Record<string, unknown> {
  return JSON.parse(JSON.stringify({ kind, name, ...rest }).replaceAll("${", "$ {"));
}
