import { z } from "zod";

// A regular expression backtracks, and the text comes from a model. While one match runs, the kill switch
// waits. So the text is kept short, and a pattern that could try too many ways through it does not load.

const MAX_MATCHED_LENGTH = 256;
const MAX_WAYS = 4 * MAX_MATCHED_LENGTH ** 3;

function compile(source: string): RegExp | undefined {
  try {
    // Compiled alone first, or `a)|(b` would slip out from between the anchors.
    return new RegExp(`^(?:${new RegExp(source, "u").source})$`, "u");
  } catch {
    return undefined;
  }
}

/** An upper limit on the ways in which a match can be tried. */
function waysThrough(source: string): number {
  const skeleton = source
    .replace(/\\[pPu]\{[^}]*\}|\\[^1-9k]|\[(?:\\.|[^\]\\])*\]/gs, "x")
    .replace(/\(\?/g, "(");
  // What is left of a backslash is a back reference.
  if (/\\|\)[*+{]/.test(skeleton)) return Infinity;
  let ways = 1;
  for (const [sign, least, most] of skeleton.matchAll(/[*+?]|\{(\d+),(\d*)\}|\|[^()*+?{]*/g)) {
    if (most) ways *= Math.min(Number(most) - Number(least) + 1, MAX_MATCHED_LENGTH);
    else if (sign === "?") ways *= 2;
    else ways *= sign.startsWith("|") ? sign.split("|").length : MAX_MATCHED_LENGTH;
  }
  return ways;
}

export const pattern = z
  .string()
  .refine(compile, { error: "is not a valid regular expression", abort: true })
  .refine(
    (source) => waysThrough(source) <= MAX_WAYS,
    "could take too long to match. Use at most three of * and +, repeat no group, and use no back reference",
  );

/** The end of a sentence on why a text does not match a pattern as a whole, if it does not. */
export function patternFault(given: string, source: string): string | undefined {
  if (given.length > MAX_MATCHED_LENGTH)
    return `is longer than the ${MAX_MATCHED_LENGTH} characters that a pattern can match`;
  return compile(source)?.test(given) ? undefined : `does not match the pattern ${source}`;
}
