import { type Document, isAlias, LineCounter, parseDocument, visit } from "yaml";
import type { z } from "zod";
import { messageOf } from "../model/errors.js";
import { nestsWithin } from "../model/json.js";
import { ConfigError, type LoadedFile } from "../model/problem.js";
import { complaintsOf, explain } from "./issues.js";
import { locate, lowerCase } from "./yaml-nodes.js";

const MAX_FILE_NESTING = 32;
const MAX_ALIASES = 2000;
const MAX_FENCES_NAMED = 10;
const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

// These two come along when YAML is pasted from a web page. In a file that fails, they are the likely cause.
const FENCE = /^[ \t]*(```|~~~)/gm;
const NO_BREAK_SPACE = /(?<=^ *|:|-)\u00a0/m;

export interface ParseOptions {
  /** What a file with nothing but comments stands for. */
  empty?: unknown;
  /** Where `${NAME}` is read from. Left out, it stays as written. */
  environment?: NodeJS.ProcessEnv;
}

type Complain = (offset: number | undefined, sentence: string) => void;

/** The parser ends no line at a lone CR, so a file that opens with a comment would be read as empty. */
export function withLineFeeds(text: string): string {
  return text.replace(/\r(?!\n)/g, "\n");
}

function checkSyntax(document: Document, text: string, complain: Complain): void {
  for (const { code, message, pos } of [...document.errors, ...document.warnings]) {
    if (code === "TAG_RESOLVE_FAILED") continue;
    // What follows a colon is the offending text, which may be a secret.
    const fault = code === "MULTIPLE_DOCS" ? "The file holds several documents" : message.split(": ")[0];
    const line = text.slice(text.lastIndexOf("\n", pos[0] - 1) + 1);
    complain(
      pos[0],
      /^ *\t/.test(line) && code !== "DUPLICATE_KEY"
        ? `${fault}. YAML takes no tabs as indentation, so indent this line with spaces.`
        : `${fault}. Check the indentation, and put a value in quotes if it holds any of : # { } * ! &.`,
    );
    // After any other fault the parser has lost its place, and complains of each word that follows.
    if (code !== "DUPLICATE_KEY") break;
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

/** Where Markdown fences start. One inside a block of text, as in a prompt, belongs there. */
function strayFences(document: Document, text: string): number[] {
  const fences = new Set([...text.matchAll(FENCE)].map(({ index }) => index));
  if (fences.size === 0) return [];
  visit(document, {
    Scalar(_key, { type, range }) {
      if (!range || !type?.startsWith("BLOCK")) return;
      for (const { index } of text.slice(range[0], range[1]).matchAll(FENCE)) fences.delete(range[0] + index);
    },
  });
  return [...fences].slice(0, MAX_FENCES_NAMED);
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
  const source = withLineFeeds(text);
  const document = parseDocument(source, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number, sentence: string): string => {
    const { line, col } = lineCounter.linePos(offset);
    return `${name}:${line}:${col}: ${sentence}`;
  };
  const found: { offset: number; sentence: string }[] = [];
  const complain: Complain = (offset = 0, sentence = "") => found.push({ offset, sentence });
  const failure = (): ConfigError => {
    const fences = strayFences(document, source);
    // What the parser makes of the lines around a fence only leads away from it.
    if (fences.length > 0) found.length = 0;
    for (const offset of fences) complain(offset, "This line is a Markdown fence. Remove it.");
    if (NO_BREAK_SPACE.test(source))
      complain(source.search(NO_BREAK_SPACE), "This is a no-break space. Type plain spaces instead.");
    found.sort((a, b) => a.offset - b.offset);
    return new ConfigError([...new Set(found.map((one) => at(one.offset, one.sentence)))]);
  };
  const contents = (): unknown => document.toJS({ maxAliasCount: MAX_ALIASES }) ?? empty;

  let data: unknown;
  try {
    checkSyntax(document, source, complain);
    if (found.length === 0) {
      if (environment) fillVariables(document, environment, complain);
      data = contents();
      if (!nestsWithin(data, MAX_FILE_NESTING))
        throw new Error(`It nests deeper than ${MAX_FILE_NESTING} levels`);
    }
  } catch (error) {
    complain(0, `The file cannot be read as YAML. ${messageOf(error)}.`);
    throw failure();
  }
  if (data === undefined) throw failure();

  let parsed = schema.safeParse(data, { error: explain });
  // A word that is put right can uncover more below it. Each round lowers a letter, so this ends.
  while (parsed.error && lowerCase(document, complaintsOf(parsed.error.issues)))
    parsed = schema.safeParse(contents(), { error: explain });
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
