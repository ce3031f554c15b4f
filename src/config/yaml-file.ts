import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
} from "yaml";
import type { z } from "zod";
import { messageOf } from "../model/errors.js";
import { nestsWithin } from "../model/json.js";
import { ConfigError, type KeyPath, type LoadedFile } from "../model/problem.js";
import { complaintsOf, explain } from "./issues.js";

const MAX_FILE_NESTING = 32;
const MAX_ALIASES = 2000;
const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

export interface ParseOptions {
  /** What a file with nothing but comments stands for. */
  empty?: unknown;
  /** Where `${NAME}` is read from. Left out, it stays as written. */
  environment?: NodeJS.ProcessEnv;
}

type Complain = (offset: number | undefined, sentence: string) => void;

/** Where a path leads in the text. A key that is missing points at the key of its parent. */
function locate(document: Document, path: KeyPath, atKey: boolean, within: number | undefined): number {
  let node: unknown = document.contents;
  let keyOffset = document.contents?.range?.[0] ?? 0;
  for (const part of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === String(part)) : undefined;
    const marker = isSeq(node) ? node.items[Number(part)] : pair?.key;
    if (!isNode(marker)) return keyOffset;
    keyOffset = marker.range?.[0] ?? keyOffset;
    node = pair ? pair.value : marker;
  }
  if (atKey || !isScalar(node) || !node.range) return keyOffset;
  if (within === undefined) return node.range[0];
  const quoted = node.type === "QUOTE_DOUBLE" || node.type === "QUOTE_SINGLE";
  return Math.min(node.range[0] + within + (quoted ? 1 : 0), node.range[1]);
}

function checkSyntax(document: Document, complain: Complain): void {
  for (const { code, message, pos } of [...document.errors, ...document.warnings]) {
    if (code === "TAG_RESOLVE_FAILED") continue;
    // What follows a colon is the offending text, which may be a secret.
    const fault = code === "MULTIPLE_DOCS" ? "The file holds several documents" : message.split(": ")[0];
    complain(
      pos[0],
      `${fault}. Check the indentation, and put a value in quotes if it holds any of : # { } * ! &.`,
    );
  }
  visit(document, {
    Node(_key, node) {
      // YAML reads the `!` of `if: ! home.door.open` as a tag, and drops it without a word.
      if (node.tag)
        complain(node.range?.[0], 'YAML reads a leading "!" as a tag. Put the whole value in quotes.');
      if (isAlias(node) && !node.resolve(document)) {
        complain(node.range?.[0], 'YAML reads a leading "*" as an alias. Put the whole value in quotes.');
      }
    },
  });
}

function fillVariables(document: Document, environment: NodeJS.ProcessEnv, complain: Complain): void {
  visit(document, {
    Scalar(key, node) {
      if (key === "key" || typeof node.value !== "string") return;
      node.value = node.value.replace(VARIABLE, (written, name: string) => {
        const filled = environment[name];
        if (filled === undefined)
          complain(
            node.range?.[0],
            `The environment variable ${name} is not set. Set it, or write the value here.`,
          );
        return filled ?? written;
      });
    },
  });
}

/** Checks YAML against a schema. It throws a `ConfigError` with every problem, each at its line and column. */
export function parseYaml<Schema extends z.ZodType>(
  name: string,
  text: string,
  schema: Schema,
  { empty = {}, environment }: ParseOptions = {},
): LoadedFile<z.output<Schema>> {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number, sentence: string): string => {
    const { line, col } = lineCounter.linePos(offset);
    return `${name}:${line}:${col}: ${sentence}`;
  };
  const found: { offset: number; sentence: string }[] = [];
  const complain: Complain = (offset = 0, sentence = "") => found.push({ offset, sentence });
  const failure = (): ConfigError =>
    new ConfigError([
      ...new Set(found.sort((a, b) => a.offset - b.offset).map((one) => at(one.offset, one.sentence))),
    ]);

  let data: unknown;
  try {
    checkSyntax(document, complain);
    if (found.length === 0) {
      if (environment) fillVariables(document, environment, complain);
      data = document.toJS({ maxAliasCount: MAX_ALIASES }) ?? empty;
      if (!nestsWithin(data, MAX_FILE_NESTING))
        throw new Error(`It nests deeper than ${MAX_FILE_NESTING} levels`);
    }
  } catch (error) {
    complain(0, `The file cannot be read as YAML. ${messageOf(error)}.`);
    throw failure();
  }
  if (data === undefined) throw failure();

  const parsed = schema.safeParse(data, { error: explain });
  for (const { path, atKey = false, sentence } of complaintsOf(parsed.error?.issues ?? [])) {
    complain(locate(document, path, atKey, undefined), sentence);
  }
  if (!parsed.success || found.length > 0) throw failure();
  return {
    name,
    text,
    content: parsed.data,
    problem: (path, sentence, offset) => at(locate(document, path, false, offset), sentence),
  };
}
