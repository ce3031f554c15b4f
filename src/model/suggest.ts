import { closest, distance } from "fastest-levenshtein";

/** ` Did you mean "x"?`, or nothing if no candidate is close. */
export function didYouMean(word: string, candidates: readonly string[]): string {
  if (candidates.length === 0) return "";
  const typed = word.toLowerCase();
  const best = closest(typed, candidates);
  return distance(typed, best.toLowerCase()) <= Math.max(2, word.length / 4)
    ? ` Did you mean "${best}"?`
    : "";
}
