import { Document, isMap, isScalar, parseDocument, visit, type YAMLMap } from "yaml";
import { withLineFeeds } from "../../config/yaml-file.js";

export type NewDevices = Record<string, Record<string, unknown>>;

const WRITING = { lineWidth: 0 };

/** A device as a block, with whatever nests in it on one line. */
function blockOf(devices: NewDevices, indent: number): string[] {
  const document = new Document(devices, { aliasDuplicateObjects: false });
  visit(document, {
    Collection(_key, node, path) {
      node.flow = path.length > 3;
    },
  });
  const lines = document
    .toString({ ...WRITING, indent })
    .trimEnd()
    .split("\n");
  return lines.map((line) => " ".repeat(indent) + line);
}

function columnAt(text: string, offset: number): number {
  return offset - (text.lastIndexOf("\n", offset - 1) + 1);
}

/** The end of the last indented line from `offset` on, so that a commented-out key stays with its device. */
function endOfSection(text: string, offset: number): number {
  const section = /^.*(?:(?:\r?\n[ \t]*)*\r?\n[ \t]+\S.*)*/.exec(text.slice(offset));
  return offset + (section?.[0].length ?? 0);
}

function insert(text: string, root: YAMLMap.Parsed, devices: NewDevices): string | undefined {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const pair = root.items.find(({ key }) => isScalar(key) && key.value === "devices");
  if (!pair) {
    const isPlain = text.charAt(root.range[0] - 1) !== " " && !/^\.\.\./m.test(text);
    return isPlain ? [text.trimEnd(), "", "devices:", ...blockOf(devices, 2), ""].join(newline) : undefined;
  }

  const { value } = pair;
  if (isMap(value) && !value.flow) {
    const end = endOfSection(text, text.slice(0, value.range[1]).trimEnd().length);
    const block = blockOf(devices, columnAt(text, value.range[0]));
    return [text.slice(0, end), ...block].join(newline) + text.slice(end);
  }
  if (!value || (isMap(value) && value.items.length > 0)) return undefined;
  // What is left is "devices: {}", or the key with nothing after it.
  const [start, end] = value.range;
  const rest = endOfSection(text, end);
  const heading = text.slice(0, start).replace(/[ \t]+$/, "") + text.slice(end, rest).replace(/^#/, " #");
  return [heading, ...blockOf(devices, 2)].join(newline) + text.slice(rest);
}

/** The text of a config with more devices. What was there stays as it was written, comments and all. */
export function withDevices(saved: string, devices: NewDevices): string {
  const text = withLineFeeds(saved);
  const document = parseDocument(text);
  const root = document.contents;
  const inserted = isMap(root) && !root.flow ? insert(text, root, devices) : undefined;
  if (inserted !== undefined) return inserted;
  // Lines cannot simply be added between braces or document markers. The library keeps the comments, though not the spacing.
  for (const [id, device] of Object.entries(devices)) document.setIn(["devices", id], device);
  return document.toString(WRITING);
}
