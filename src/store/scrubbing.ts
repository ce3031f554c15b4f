import { isRecord, mapValues } from "../model/json.js";
import type { Scrub } from "../model/log.js";

/**
 * The keys under which stored documents keep what people, models and devices have written. Names and ids are
 * left alone, so that a password which is also part of a device's name does not rename that device.
 */
const FREE_TEXT = new Set([
  ...["reason", "params", "detail", "details", "data", "excerpt", "asked"],
  ...["title", "subject", "message", "text", "turns", "memory"],
]);

/** Hides the secrets in a document's free text. One that has none is returned itself, and not a copy. */
export type ScrubDocument = <Document>(document: Document) => Document;

export function documentScrubber(scrub: Scrub): ScrubDocument {
  const holdsSecret = (value: unknown, isFree: boolean): boolean => {
    if (typeof value === "string") return isFree && scrub(value) !== value;
    if (typeof value !== "object" || value === null) return false;
    for (const key in value) {
      if (holdsSecret(key, isFree) || holdsSecret(value[key as never], isFree || FREE_TEXT.has(key)))
        return true;
    }
    return false;
  };
  const hide = (value: unknown, isFree: boolean): unknown => {
    if (typeof value === "string") return isFree ? scrub(value) : value;
    if (Array.isArray(value)) return value.map((item) => hide(item, isFree));
    if (!isRecord(value)) return value;
    if (!isFree) return mapValues(value, (item, key) => hide(item, FREE_TEXT.has(key)));
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [scrub(key), hide(item, true)]));
  };
  return (document) => (holdsSecret(document, false) ? (hide(document, false) as typeof document) : document);
}
