import {
  Document,
  isMap,
  isScalar,
  type Pair,
  type ParsedNode,
  parseDocument,
  visit,
  type YAMLMap,
} from "yaml";
import { isRecord } from "../model/json.js";
import { withLineFeeds } from "./yaml-file.js";

/** By key: plain values, or nodes of another document, which keep their comments and their layout. */
export type Entries = Record<string, unknown>;

const WRITING = { lineWidth: 0 };

function nested(path: readonly string[], entries: Entries): Entries {
  return path.reduceRight((inner, key) => ({ [key]: inner }), entries);
}

/** Plain collections that lie deeper than `blockDepth` go on one line. */
function written(entries: Entries, blockDepth: number): string {
  const document = new Document(entries, { aliasDuplicateObjects: false });
  visit(document, {
    Collection(_key, node, path) {
      if (!node.range || blockDepth === 0) node.flow = (path.length + 1) / 2 > blockDepth;
    },
    Scalar(_key, node) {
      if (/^\d\d:\d\d$/.test(String(node.value))) node.type = "QUOTE_DOUBLE";
    },
  });
  return document.toString(WRITING).trimEnd();
}

export function onOneLine(value: unknown): string {
  return written({ value: [value] }, 0).replace(/^\{ value: \[ | \] \}$/g, "");
}

export function newlineOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

/** A single setting, such as `safe`, or a list of ids, fits on its key's line. */
function isShort(value: unknown): boolean {
  if (Array.isArray(value)) return !value.some(isRecord);
  return !isMap(value) && (!isRecord(value) || Object.keys(value).length <= 1);
}

/** The lines of some entries under their keys. Each entry is a block, with whatever nests in it on one line. */
export function blockOf(path: readonly string[], entries: Entries, column = 0): string[] {
  return written(nested(path, entries), path.length + (Object.values(entries).every(isShort) ? 1 : 2))
    .split("\n")
    .map((line) => line && " ".repeat(column) + line);
}

export function columnAt(text: string, offset: number): number {
  return offset - (text.lastIndexOf("\n", offset - 1) + 1);
}

/** The end of the last line from `offset` on that starts at `column` or later, so that a commented-out key stays put. */
function endOfSection(text: string, offset: number, column: number): number {
  const section = new RegExp(`^.*(?:(?:\\r?\\n[ \\t]*)*\\r?\\n[ \\t]{${column},}\\S.*)*`).exec(
    text.slice(offset),
  );
  return offset + (section?.[0].length ?? 0);
}

function pairOf(
  map: YAMLMap.Parsed,
  name: string | undefined,
): Pair<ParsedNode, ParsedNode | null> | undefined {
  return map.items.find(({ key }) => isScalar(key) && key.value === name);
}

/** Adds entries at `path` under a map. Undefined if that takes more than adding text. */
function insert(
  text: string,
  map: YAMLMap.Parsed,
  path: readonly string[],
  entries: Entries,
): string | undefined {
  const newline = newlineOf(text);
  const [first, ...rest] = path;
  const pair = pairOf(map, first);
  if (pair) {
    const { key, value } = pair;
    if (isMap(value) && value.items.length > 0) return insert(text, value, rest, entries);
    if (map.flow || !value || !(isMap(value) || (isScalar(value) && value.value === null))) return undefined;
    // What is left is "KEY: {}", or the key with nothing after it.
    const [[start, end], column] = [value.range, columnAt(text, key.range[0])];
    const after = endOfSection(text, end, column + 1);
    const heading = text.slice(0, start).replace(/[ \t]+$/, "") + text.slice(end, after).replace(/^#/, " #");
    return [heading, ...blockOf(rest, entries, column + 2)].join(newline) + text.slice(after);
  }
  if (first === undefined && Object.keys(entries).some((name) => pairOf(map, name))) return undefined;

  if (map.flow) {
    const end = map.items.at(-1)?.value?.range[1];
    const added = written(JSON.parse(JSON.stringify(nested(path, entries))), 0).slice(2, -2);
    return end === undefined ? undefined : `${text.slice(0, end)}, ${added}${text.slice(end)}`;
  }
  const column = columnAt(text, map.range[0]);
  if (column === 0 || map.range[0] === 1) {
    return /^\.\.\./m.test(text)
      ? undefined
      : [text.trimEnd(), "", ...blockOf(path, entries), ""].join(newline);
  }
  const end = endOfSection(text, text.slice(0, map.range[1]).trimEnd().length, column);
  const block = blockOf(path, entries, column);
  return [text.slice(0, end), ...block].join(newline) + text.slice(end);
}

/** The text of a YAML file with more entries at `path`. What was there stays as it was written, comments and all. */
export function withEntries(saved: string, path: readonly string[], entries: Entries): string {
  const text = withLineFeeds(saved);
  const document = parseDocument(text);
  const root = document.contents;
  const inserted = isMap(root) ? insert(text, root, path, entries) : undefined;
  if (inserted !== undefined) return inserted;
  // Lines cannot simply be added between document markers. The library keeps the comments, though not the spacing.
  for (const [key, entry] of Object.entries(entries)) document.setIn([...path, key], entry);
  return document.toString(WRITING).replace(/\r?\n/g, newlineOf(text));
}
