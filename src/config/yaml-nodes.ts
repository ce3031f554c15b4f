import { type Document, isAlias, isMap, isNode, isScalar, isSeq } from "yaml";
import type { KeyPath } from "../model/problem.js";
import type { Complaint } from "./issues.js";

interface Place {
  /** Of the last key on the path that the file has. */
  keyOffset: number;
  parent?: unknown;
  key?: unknown;
  value?: unknown;
}

function follow(document: Document, path: KeyPath): Place {
  let place: Place = { keyOffset: document.contents?.range?.[0] ?? 0, value: document.contents };
  for (const part of path) {
    const parent = isAlias(place.value) ? place.value.resolve(document) : place.value;
    const pair = isMap(parent) ? parent.items.find(({ key }) => String(key) === String(part)) : undefined;
    const key = isSeq(parent) ? parent.items[Number(part)] : pair?.key;
    if (!isNode(key)) return { keyOffset: place.keyOffset };
    place = { keyOffset: key.range?.[0] ?? place.keyOffset, parent, key, value: pair ? pair.value : key };
  }
  return place;
}

/** Where a path leads in the text. A key that is missing points at the key of its parent. */
export function locate(
  document: Document,
  path: KeyPath,
  atKey: boolean,
  within: number | undefined,
): number {
  const { keyOffset, value } = follow(document, path);
  if (atKey || !isScalar(value) || !value.range) return keyOffset;
  if (within === undefined) return value.range[0];
  const quoted = value.type === "QUOTE_DOUBLE" || value.type === "QUOTE_SINGLE";
  return Math.min(value.range[0] + within + (quoted ? 1 : 0), value.range[1]);
}

/** Puts the unknown keys and choices into lower case, as all of ours are. It says whether any changed. */
export function lowerCase(document: Document, complaints: readonly Complaint[]): boolean {
  let changed = false;
  for (const { path, atKey } of complaints.filter(({ unknownWord }) => unknownWord)) {
    const { parent, key, value } = follow(document, path);
    const word = atKey ? key : value;
    if (!isScalar(word) || typeof word.value !== "string") continue;
    const lower = word.value.toLowerCase();
    // With both spellings of a key, nobody can say which is meant.
    if (lower === word.value || (atKey && isMap(parent) && parent.has(lower))) continue;
    word.value = lower;
    changed = true;
  }
  return changed;
}
