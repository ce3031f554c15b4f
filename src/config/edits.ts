import { isDeepStrictEqual } from "node:util";
import { isCollection, isMap, isScalar, isSeq, parseDocument } from "yaml";
import { isRecord, own } from "../model/json.js";
import { withEntries } from "./additions.js";
import { type Collection, withLastItem, withoutItem, withReplacement } from "./text-cuts.js";
import { withLineFeeds } from "./yaml-file.js";

type Path = readonly (string | number)[];

/** Undefined if the text does not parse. */
export function dataOf(text: string): unknown {
  const document = parseDocument(text, { merge: true });
  try {
    return document.errors.length > 0 ? undefined : plain(document.toJS());
  } catch {
    return undefined;
  }
}

function valueAt(data: unknown, path: Path): unknown {
  return path.reduce((inner, key) => own(inner as Record<string, unknown>, String(key)), data);
}

function dataWith(data: unknown, [key, ...rest]: readonly string[], value: unknown): unknown {
  if (key === undefined) return value;
  return { ...(isRecord(data) && data), [key]: dataWith(valueAt(data, [key]), rest, value) };
}

/** Where a path's last key is written. The index is -1 if it is not, as when a merge brings it. */
function placeOf(text: string, path: Path): { parent?: Collection; index: number } {
  const parent = parseDocument(text).getIn(path.slice(0, -1), true);
  const last = path.at(-1);
  if (!isCollection(parent)) return { index: -1 };
  const index = isMap(parent)
    ? parent.items.findIndex(({ key }) => isScalar(key) && key.value === last)
    : Number(last);
  return { parent: parent as Collection, index };
}

function putList(saved: string, path: Path, before: unknown[], value: unknown[]): string {
  let [text, length] = [saved, before.length];
  // An item that goes takes its comment along, and leaves none to the item that comes in its place.
  for (const [index, item] of [...before.entries()].reverse()) {
    const isGone = !value.some((one) => isDeepStrictEqual(one, item));
    if (!isGone || (isRecord(item) && length <= value.length)) continue;
    text = put(text, [...path, index], undefined);
    length -= 1;
  }
  for (; length > value.length; length -= 1) text = put(text, [...path, length - 1], undefined);
  if (length === 0) return put(text, path, value);
  return value.reduce<string>((sum, item, index) => {
    if (index < length) return put(sum, [...path, index], item);
    const { parent } = placeOf(sum, [...path, index]);
    return isSeq(parent) ? withLastItem(sum, parent, item) : sum;
  }, text);
}

/** It goes down to what differs, so that the rest keeps its comments and its layout. */
function put(text: string, path: Path, value: unknown): string {
  const data = dataOf(text);
  const before = valueAt(data, path);
  if (data === undefined || isDeepStrictEqual(before, value)) return text;
  const { parent, index } = placeOf(text, path);
  const above = path.slice(0, -1);
  if (!parent || index < 0) {
    const key = String(path.at(-1));
    const holder = valueAt(data, above);
    // An alias has no keys of its own, so it is written out.
    if (!parent && isRecord(holder)) return put(text, above, plain({ ...holder, [key]: value }));
    return value === undefined ? text : withEntries(text, above.map(String), { [key]: value });
  }
  const item = parent.items[index];
  if (value === undefined) {
    if (parent.items.length > 1 || above.length === 0) return withoutItem(text, parent, index);
    const holder = placeOf(text, above);
    return withReplacement(text, holder.parent?.items[holder.index], isMap(parent) ? {} : []);
  }
  const node = parent.get(path.at(-1), true);
  if (isSeq(node) && Array.isArray(before) && before.length > 0 && Array.isArray(value))
    return putList(text, path, before, value);
  if (isMap(node) && isRecord(before) && isRecord(value)) {
    // New keys come first, so that the map is never empty on the way.
    const keys = [...new Set([...Object.keys(value), ...Object.keys(before)])];
    if (isMap(parent) || keys.every((key) => key in before && key in value))
      return keys.reduce((sum, key) => put(sum, [...path, key], own(value, key)), text);
  }
  return withReplacement(text, item, value);
}

/** A copy with no undefined values, in which an anchor and its aliases share no object. */
function plain(value: unknown): unknown {
  return value === undefined ? undefined : JSON.parse(JSON.stringify(value));
}

/**
 * The text of a YAML file with a new value at `path`, or with none. Undefined if that cannot be had without
 * changing another value too, as where an anchor shares it.
 */
export function withValue(saved: string, path: readonly string[], value: unknown): string | undefined {
  const text = withLineFeeds(saved);
  const data = dataOf(text);
  if (value === undefined && valueAt(data, path) === undefined) return text;
  const edited = put(text, path, plain(value));
  return isDeepStrictEqual(dataOf(edited), plain(dataWith(data, path, value))) ? edited : undefined;
}

/** As `withValue`, for one item of a file that is a list. */
export function withItem(saved: string, index: number, item: unknown): string | undefined {
  const text = withLineFeeds(saved);
  const list = dataOf(text);
  if (!Array.isArray(list)) return undefined;
  const wanted = item === undefined ? list.toSpliced(index, 1) : list.with(index, plain(item));
  const edited = put(text, [index], plain(item));
  const data = dataOf(edited);
  return isDeepStrictEqual(data === null ? [] : data, wanted) ? edited : undefined;
}
