import { createRequire } from "node:module";
import type { RE2JS } from "re2js";
import { z } from "zod";
import { messageOf } from "../errors.js";

// The text comes from a model, and a running match blocks even the kill switch. JavaScript's own engine backtracks and can
// take hours, so patterns run on RE2, whose time is linear in the text.

const MAX_MATCHED_LENGTH = 256;

const load = createRequire(import.meta.url);
const compiled = new Map<string, RE2JS>();

/** Throws for a pattern that is not valid in JavaScript, or that RE2 cannot run. */
function compile(source: string): RE2JS {
  const engine = (load("re2js") as { RE2JS: typeof RE2JS }).RE2JS;
  // Translated from a RegExp, so that `.` and `\s` mean what they do in JavaScript.
  const regex = compiled.get(source) ?? engine.compile(engine.translateRegExp(new RegExp(source, "u")));
  compiled.set(source, regex);
  return regex;
}

export const pattern = z.string().superRefine((source, context) => {
  try {
    compile(source);
  } catch (error) {
    context.addIssue(
      error instanceof SyntaxError
        ? "is not a valid regular expression"
        : `cannot be matched in linear time (${messageOf(error)}). Use no lookahead, lookbehind or back reference, no count over 1000, and short names such as \\p{L} or \\p{Greek}`,
    );
  }
});

/** The end of a sentence on why a text does not match a pattern as a whole, if it does not. */
export function patternFault(given: string, source: string): string | undefined {
  if (given.length > MAX_MATCHED_LENGTH)
    return `is longer than the ${MAX_MATCHED_LENGTH} characters that a pattern can match`;
  return compile(source).matches(given) ? undefined : `does not match the pattern ${source}`;
}
