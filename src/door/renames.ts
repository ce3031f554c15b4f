import type { KeyValueStore } from "../model/key-value-store.js";

/**
 * The devices that have another id than at the last start, by their old one. A device is known by its address,
 * so its leases and holds can follow it. This also stores the present addresses for the next start.
 */
export function takeRenames(
  stored: KeyValueStore<string>,
  addresses: Readonly<Record<string, string>>,
): Map<string, string> {
  const before = new Map(stored.entries());
  const changed = Object.entries(addresses).filter(([id, address]) => before.get(id) !== address);
  const renames = new Map<string, string>();
  for (const [id, address] of changed) {
    const [oldId] =
      [...before].find(([old, was]) => was === address && addresses[old] !== was && !renames.has(old)) ?? [];
    if (oldId !== undefined) renames.set(oldId, id);
  }
  // The address of a device that is merely gone is kept, since it may come back under another id.
  for (const oldId of renames.keys()) stored.putLater(oldId, undefined);
  for (const [id, address] of changed) stored.putLater(id, address);
  return renames;
}
