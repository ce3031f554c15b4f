import type { z } from "zod";
import { isRecord } from "../model/json.js";
import type { KeyPath } from "../model/problem.js";
import { didYouMean } from "../model/suggest.js";

type Issue = z.core.$ZodIssue;
type RawIssue = z.core.$ZodRawIssue;

export interface Complaint {
  path: KeyPath;
  /** Point at the key, not at its value. */
  atKey?: boolean;
  /** It is none of the fixed keys or choices that belong here. */
  unknownWord?: boolean;
  sentence: string;
}

const TYPE_WORDS: Readonly<Record<string, string>> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a mapping of keys to values",
  record: "a mapping of keys to values",
};

const DECIMAL_COMMA = "If it is the end of a number, write that with a point, as in 20.5.";

/** Between braces, YAML reads `20,5` as 20 and then a key `5` with no value. */
function isDecimals(key: PropertyKey | undefined): boolean {
  return /^\d+$/.test(typeof key === "string" ? key : "");
}

function describeType(input: unknown): string {
  if (input === null) return "empty";
  if (typeof input === "boolean") return String(input);
  return TYPE_WORDS[Array.isArray(input) ? "array" : typeof input] ?? typeof input;
}

function oneOf(input: unknown, options: readonly unknown[]): string {
  const names = options.filter((option) => option !== undefined).map(String);
  const hint = typeof input === "string" ? didYouMean(input, names) : "";
  return `${input === undefined ? "is missing. It " : ""}must be one of: ${names.join(", ")}.${hint}`;
}

/** The keys that a strict object, or a record with fixed keys, would have taken. */
function knownKeys(issue: RawIssue): string[] {
  const definition = (issue.inst as z.ZodType | undefined)?.def as { shape?: object; keyType?: z.ZodEnum };
  return definition?.shape
    ? Object.keys(definition.shape)
    : (definition?.keyType?.options?.map(String) ?? []);
}

/** Words zod's own findings as the end of a sentence. It never repeats a value, which may be a secret. */
export function explain(issue: RawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type": {
      const wanted = TYPE_WORDS[issue.expected] ?? issue.expected;
      if (issue.input === undefined) return `is missing. Add it, as ${wanted}`;
      if (issue.input === null && isDecimals(issue.path?.at(-1))) return `is empty. ${DECIMAL_COMMA}`;
      const hint = issue.expected === "string" && typeof issue.input === "number" ? ". Put it in quotes" : "";
      return `is ${describeType(issue.input)}, but must be ${wanted}${hint}`;
    }
    case "invalid_value":
      return oneOf(issue.input, issue.values);
    case "too_small":
    case "too_big": {
      const [word, limit] = issue.code === "too_small" ? ["least", issue.minimum] : ["most", issue.maximum];
      if (issue.origin === "string") return `must have at ${word} ${limit} characters`;
      if (issue.origin === "array") return `must have at ${word} ${limit} items`;
      return issue.inclusive
        ? `must be at ${word} ${limit}`
        : `must be ${word === "least" ? "above" : "below"} ${limit}`;
    }
    case "not_multiple_of":
      return `must be a multiple of ${issue.divisor}`;
    case "invalid_format":
      return `is not a valid ${issue.format === "url" ? "URL" : issue.format}`;
    case "invalid_union": {
      const { discriminator, options } = issue as { discriminator?: string; options?: unknown[] };
      if (!discriminator || !options)
        return issue.input === undefined ? "is missing" : "has none of the forms that it can take";
      return oneOf(isRecord(issue.input) ? issue.input[discriminator] : undefined, options);
    }
    case "unrecognized_keys": {
      const known = knownKeys(issue);
      const listing = known.length > 0 ? ` Remove it, or use one of: ${known.join(", ")}.` : " Remove it.";
      // One issue stands for several keys, so its message holds a line for each.
      return issue.keys
        .map((key) => {
          const advice = isDecimals(key) ? ` ${DECIMAL_COMMA}` : didYouMean(key, known) || listing;
          return `has an unknown key ${JSON.stringify(key)}.${advice}`;
        })
        .join("\n");
    }
    default:
      return undefined;
  }
}

export function describePath(path: KeyPath): string {
  const text = path.map((part) => (typeof part === "number" ? `[${part}]` : `.${String(part)}`)).join("");
  return text.replace(/^\./, "") || "The file";
}

function sentence(path: KeyPath, message: string): string {
  return `${describePath(path)} ${message}${/[.?]$/.test(message) ? "" : "."}`;
}

/** Of a union's branches, the one that the writer most likely meant: the nearest to passing. */
function likeliestBranch(branches: readonly Issue[][]): Issue[] | undefined {
  const isOtherForm = ({ path, code }: Issue): boolean =>
    path.length === 0 && (code === "invalid_type" || code === "invalid_value");
  const faults = (issues: Issue[]): number =>
    issues.reduce((sum, issue) => sum + (issue.code === "unrecognized_keys" ? issue.keys.length : 1), 0);
  return branches.filter((issues) => !issues.some(isOtherForm)).sort((a, b) => faults(a) - faults(b))[0];
}

export function complaintsOf(issues: readonly Issue[], base: KeyPath = []): Complaint[] {
  return issues.flatMap((issue): Complaint[] => {
    const path = [...base, ...issue.path];
    if (issue.code === "unrecognized_keys") {
      const lines = issue.message.split("\n");
      return issue.keys.map((key, index) => ({
        path: [...path, key],
        atKey: true,
        unknownWord: true,
        sentence: sentence(path, lines[index] ?? issue.message),
      }));
    }
    if (issue.code === "invalid_key") {
      return complaintsOf(issue.issues, path).map((complaint) => ({ ...complaint, atKey: true }));
    }
    const branch = issue.code === "invalid_union" && likeliestBranch(issue.errors);
    if (branch) return complaintsOf(branch, path);
    const unknownWord = issue.code === "invalid_value" || "discriminator" in issue;
    return [{ path, unknownWord, sentence: sentence(path, issue.message) }];
  });
}
