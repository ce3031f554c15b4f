import { isCollection, isNode, isPair, type ParsedNode, type YAMLMap, type YAMLSeq } from "yaml";
import { columnAt, newlineOf, onOneLine } from "./additions.js";

// Single cuts into the text of a YAML file. Each leaves every byte outside its node as it is.

export type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;

function startOf(item: unknown): number {
  const node = isPair(item) ? item.key : item;
  return (node as ParsedNode).range[0];
}

/** The parser's own end of a block takes in the comments after it. */
function endOf(text: string, item: unknown): number {
  if (isPair(item)) return endOf(text, isNode(item.value) ? item.value : item.key);
  if (isCollection(item) && !item.flow) return endOf(text, item.items.at(-1));
  return text.slice(0, (item as ParsedNode).range[1]).trimEnd().length;
}

function lineEnd(text: string, offset: number): number {
  return offset + text.slice(offset).search(/\r?\n|$/);
}

function splice(text: string, start: number, end: number, added = ""): string {
  return text.slice(0, start) + added + text.slice(end);
}

/** From a block its lines go, with the comments in them. From brackets it takes one comma along. */
export function withoutItem(text: string, from: Collection, index: number): string {
  const item = from.items[index];
  const [start, end] = [startOf(item), endOf(text, item)];
  if (!from.flow) {
    const lineStart = start - columnAt(text, start);
    return splice(text, text.slice(0, lineStart).replace(/\r?\n$/, "").length, lineEnd(text, end));
  }
  const after = /^[ \t]*,[ \t]*/.exec(text.slice(end))?.[0].length;
  if (after) return splice(text, start, end + after);
  return splice(text, text.slice(0, start).replace(/,[ \t]*$/, "").length, end);
}

/** For a list that has items. */
export function withLastItem(text: string, list: YAMLSeq.Parsed, value: unknown): string {
  const end = endOf(text, list.items.at(-1));
  if (list.flow) return splice(text, end, end, `, ${onOneLine(value)}`);
  const line = `${newlineOf(text)}${" ".repeat(columnAt(text, list.range[0]))}- ${onOneLine(value)}`;
  return splice(text, lineEnd(text, end), lineEnd(text, end), line);
}

/** `item` is a pair of a map, whose key stays, or an item of a list. */
export function withReplacement(text: string, item: unknown, value: unknown): string {
  const node = isPair(item) ? item.value : item;
  if (!isPair(item) || !isCollection(node) || node.flow) {
    const start = startOf(node);
    // A key with nothing after it.
    const gap = text[start - 1] === ":" ? " " : "";
    const end = Math.max(start, endOf(text, node));
    return splice(text, start, end, gap + onOneLine(value) + (text[end] === "#" ? " " : ""));
  }
  // The value moves up to its key's line. Comments between its items stay.
  const emptied = node.items.reduceRight<string>(
    (rest, _, index) => withoutItem(rest, node as Collection, index),
    text,
  );
  const colon = emptied.indexOf(":", endOf(text, item.key)) + 1;
  return splice(emptied, colon, colon, ` ${onOneLine(value)}`);
}
