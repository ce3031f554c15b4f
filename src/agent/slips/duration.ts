import {
  DAY_MS,
  formatDuration,
  HOUR_MS,
  MINUTE_MS,
  parseDuration,
  SECOND_MS,
} from "../../model/time-units.js";

const UNIT_MS: Record<string, number> = { w: 7 * DAY_MS, d: DAY_MS, h: HOUR_MS, m: MINUTE_MS, s: SECOND_MS };
const NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
const TERM =
  /(\d{1,6}(?:\.\d{1,3})?) ?(weeks?|w|days?|d|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s)(?![a-z])/g;

/** "2 hours", "half an hour", "1h30m" or "PT45M" as the door writes it. What leaves any doubt stays as it is. */
export function mendDuration(written: string): string {
  if (parseDuration(written) !== undefined) return written;
  let totalMs = 0;
  const rest = written
    .toLowerCase()
    .replace(/^\s*(for |pt(?=\d))/, "")
    .replace(/^(a )?half( an?)? /, "0.5 ")
    .replace(/^an? /, "1 ")
    .replace(/[a-z]+/g, (word) => (NUMBERS.includes(word) ? String(NUMBERS.indexOf(word)) : word))
    .replace(TERM, (_term, amount: string, unit: string) => {
      totalMs += Number(amount) * (UNIT_MS[unit.charAt(0)] ?? 0);
      return "";
    });
  return totalMs > 0 && /^(\s|\band\b)*$/.test(rest) ? formatDuration(totalMs) : written;
}
