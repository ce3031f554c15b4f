import { isRecord, own, parseJson } from "../src/model/json.js";
import { parseQuantity, scaled } from "../src/model/units.js";

/** Far above any device's report. A longer one is ignored unparsed. */
export const MAX_PAYLOAD_BYTES = 256 * 1024;

/** Keys of objects, and as numbers, places in lists. */
export type Path = readonly (string | number)[];

export function parseRecord(text: string): Record<string, unknown> | undefined {
  const parsed = parseJson(text);
  return isRecord(parsed) ? parsed : undefined;
}

/** What a path leads to, through objects and lists alike. */
export function dig(document: unknown, ...path: Path): unknown {
  let found = document;
  for (const key of path) {
    if (typeof found !== "object" || found === null) return undefined;
    found = own(found as Record<string, unknown>, String(key));
  }
  return found;
}

/** A number, also one sent as text with no unit, times a factor. */
export function numberOf(raw: unknown, factor = 1): number | undefined {
  const { amount, unit } = parseQuantity(raw) ?? {};
  if (amount === undefined || unit || !Number.isFinite(amount * factor)) return undefined;
  return scaled(amount, factor);
}

/** Empty for all but a plain value. `String` would throw on some objects that a device can send. */
export function plainText(raw: unknown): string {
  return typeof raw === "object" || raw === undefined ? "" : String(raw);
}

/** Leaves out what a payload did not hold. */
export function present<Item>(values: Record<string, Item | undefined | null>): Record<string, Item> {
  const found: Record<string, Item> = {};
  for (const [name, item] of Object.entries(values))
    if (item !== undefined && item !== null) found[name] = item;
  return found;
}
