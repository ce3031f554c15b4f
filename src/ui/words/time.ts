import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../model/time-units.js";
import { count } from "../../model/words/names.js";

/** `14:59` for the last hour, and `3 hours` or `12 days` before it. */
export function countdownWords(leftMs: number): string {
  if (leftMs >= 2 * DAY_MS) return count(Math.round(leftMs / DAY_MS), "day");
  if (leftMs >= 2 * HOUR_MS) return count(Math.round(leftMs / HOUR_MS), "hour");
  if (leftMs >= HOUR_MS) return `${Math.round(leftMs / MINUTE_MS)} min`;
  const seconds = Math.max(0, Math.floor(leftMs / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
