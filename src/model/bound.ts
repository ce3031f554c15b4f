import { z } from "zod";
import {
  describeEmailRule,
  describeUrlRule,
  emailFault,
  emailRule,
  urlFault,
  urlRule,
} from "./bounds/destination.js";
import { describeFolders, folders, pathFault } from "./bounds/path.js";
import { pattern, patternFault } from "./bounds/pattern.js";
import { isRecord } from "./json.js";
import { value } from "./kinds.js";

const TYPES = {
  number: { words: "a number", holds: (given: unknown) => typeof given === "number" },
  integer: { words: "a whole number", holds: Number.isSafeInteger },
  boolean: { words: "a boolean", holds: (given: unknown) => typeof given === "boolean" },
  string: { words: "a string", holds: (given: unknown) => typeof given === "string" },
  array: { words: "a list", holds: Array.isArray },
  object: { words: "an object", holds: isRecord },
} as const;
export type BoundType = keyof typeof TYPES;

const size = z.int().nonnegative().optional();

const flatBound = z.strictObject({
  type: z.enum(["number", "integer", "boolean", "string", "array", "object"]).optional(),
  required: z.boolean().optional(),
  enum: z.array(value).min(1).optional().describe("The only values that pass"),
  min: z.number().optional(),
  max: z.number().optional(),
  min_length: size.describe("The fewest characters"),
  max_length: size.describe("The most characters"),
  pattern: pattern.optional().describe("A regular expression that the whole text must match"),
  under: folders.optional().describe("A path inside this folder, or inside one of these"),
  url: urlRule.optional().describe("A URL at one of these destinations"),
  email: emailRule.optional().describe("One email address, of these"),
  min_items: size,
  max_items: size,
});

/** What a policy allows for one parameter. */
export interface Bound extends z.infer<typeof flatBound> {
  items?: Bound;
  properties?: Record<string, Bound>;
}
type Bounds = Readonly<Record<string, Bound>>;

/** Each of these keys implies its type, so that no value escapes a limit by being of another type. */
const KEYS_OF_TYPE: readonly [BoundType, (keyof Bound)[]][] = [
  ["number", ["min", "max"]],
  ["string", ["min_length", "max_length", "pattern", "under", "url", "email"]],
  ["array", ["min_items", "max_items", "items"]],
  ["object", ["properties"]],
];

function impliedTypes(limit: Bound): BoundType[] {
  return KEYS_OF_TYPE.filter(([, keys]) => keys.some((key) => limit[key] !== undefined)).map(
    ([type]) => type,
  );
}

/** The type that a bound names or implies, if any. */
export function typeOfBound(limit: Bound): BoundType | undefined {
  return limit.type ?? impliedTypes(limit)[0];
}

function contradiction(limit: Bound): string | undefined {
  const named = limit.type === "integer" ? "number" : limit.type;
  const types = [...new Set([named ?? [], impliedTypes(limit)].flat())];
  if (types.length > 1) return `has limits for ${types.map((type) => TYPES[type].words).join(" and for ")}`;
  for (const suffix of ["", "_length", "_items"] as const) {
    if ((limit[`min${suffix}`] ?? -Infinity) > (limit[`max${suffix}`] ?? Infinity))
      return `has a "min${suffix}" above its "max${suffix}"`;
  }
  return undefined;
}

export const bound: z.ZodType<Bound, Bound> = flatBound
  .extend({
    items: z.lazy(() => bound.optional()).describe("What each item of a list must be"),
    properties: z
      .lazy(() => z.record(z.string(), bound).optional())
      .describe("The keys of an object. One that is not listed is refused"),
  })
  .superRefine((limit, context) => {
    const fault = contradiction(limit);
    if (fault) context.addIssue({ code: "custom", message: `${fault}, so nothing can pass` });
  });

const MAX_SHOWN_LENGTH = 60;

/** Shortens a value for a verdict's `detail`, which is logged and shown to people and models. */
function show(given: unknown): string {
  const text = typeof given === "number" ? String(given) : (JSON.stringify(given) ?? "nothing");
  return text.length > MAX_SHOWN_LENGTH
    ? `${[...text.slice(0, MAX_SHOWN_LENGTH)].slice(0, -1).join("")}…`
    : text;
}

function numberFault(given: number, { min = -Infinity, max = Infinity }: Bound): string | undefined {
  if (!Number.isFinite(given)) return "is not a finite number";
  if (given < min) return `is below the minimum of ${min}`;
  return given > max ? `is above the maximum of ${max}` : undefined;
}

function sizeFault(count: number, unit: string, least = 0, most = Infinity): string | undefined {
  if (count < least) return `has fewer ${unit} than the minimum of ${least}`;
  return count > most ? `has more ${unit} than the maximum of ${most}` : undefined;
}

function textFault(given: string, limit: Bound): string | undefined {
  return (
    sizeFault([...given].length, "characters", limit.min_length, limit.max_length) ??
    (limit.pattern === undefined ? undefined : patternFault(given, limit.pattern)) ??
    (limit.under && pathFault(given, limit.under)) ??
    (limit.url && urlFault(given, limit.url)) ??
    (limit.email && emailFault(given, limit.email))
  );
}

/** What is wrong with a value, as the end of a sentence. Its items and properties are not checked here. */
function ownFault(given: unknown, limit: Bound): string | undefined {
  const type = typeOfBound(limit);
  if (type && !TYPES[type].holds(given)) return `is not ${TYPES[type].words}`;
  if (limit.enum && !limit.enum.some((item) => item === given))
    return `is not one of ${limit.enum.join(", ")}`;
  if (typeof given === "number") return numberFault(given, limit);
  if (typeof given === "string") return textFault(given, limit);
  return Array.isArray(given)
    ? sizeFault(given.length, "items", limit.min_items, limit.max_items)
    : undefined;
}

/** What is wrong with a value, as a sentence that names the bound. */
function violation(name: string, given: unknown, limit: Bound): string | undefined {
  const fault = ownFault(given, limit);
  if (fault) return `${name} ${show(given)} ${fault}.`;
  if (isRecord(given)) return limit.properties && violationAmong(`${name}.`, given, limit.properties);
  for (const [index, item] of Array.isArray(given) ? given.entries() : []) {
    const inner = violation(`${name}[${index}]`, item, limit.items ?? {});
    if (inner) return inner;
  }
  return undefined;
}

function violationAmong(
  prefix: string,
  given: Readonly<Record<string, unknown>>,
  bounds: Bounds,
): string | undefined {
  const unlisted = Object.keys(given).find((name) => !Object.hasOwn(bounds, name));
  if (unlisted !== undefined) return `The policy lists no parameter ${show(prefix + unlisted)}.`;
  for (const [name, limit] of Object.entries(bounds)) {
    const fault = Object.hasOwn(given, name)
      ? violation(prefix + name, given[name], limit)
      : limit.required && `${prefix}${name} is required.`;
    if (fault) return fault;
  }
  return undefined;
}

/** The first thing wrong with a set of parameters. One that the bounds do not list is wrong. */
export function firstViolation(
  params: Readonly<Record<string, unknown>>,
  bounds: Bounds,
): string | undefined {
  return violationAmong("", params, bounds);
}

/** Whether any of these bounds, at any depth, limits a value to listed URLs or email addresses. */
export function listsDestinations(bounds: Bounds): boolean {
  return Object.values(bounds).some(
    ({ url, email, items, properties = {} }) =>
      url ?? email ?? ((items && listsDestinations({ items })) || listsDestinations(properties)),
  );
}

function describeRange(least: number | undefined, most: number | undefined, unit = ""): string | undefined {
  if (least === undefined) return most === undefined ? undefined : `at most ${most}${unit}`;
  return most === undefined ? `at least ${least}${unit}` : `${least} to ${most}${unit}`;
}

/** A bound in a few words, such as `17 to 23`, for tool descriptions and reports. */
export function describeBound(limit: Bound): string {
  if (limit.enum) return limit.enum.join(" or ");
  const keys = Object.entries(limit.properties ?? {}).map(
    ([name, inner]) => `${name}: ${describeBound(inner)}`,
  );
  const phrases = [
    describeRange(limit.min, limit.max, limit.type === "integer" ? " in whole numbers" : ""),
    limit.under && `a path under ${describeFolders(limit.under)}`,
    limit.url && `a URL at ${describeUrlRule(limit.url)}`,
    limit.email && `an email address: ${describeEmailRule(limit.email)}`,
    limit.pattern && `text that matches ${limit.pattern}`,
    describeRange(limit.min_length, limit.max_length, " characters"),
    limit.items && `a list of (${describeBound(limit.items)})`,
    describeRange(limit.min_items, limit.max_items, " items"),
    limit.properties && `{ ${keys.join("; ")} }`,
  ];
  return phrases.filter(Boolean).join(", ") || `any ${limit.type ?? "value"}`;
}
