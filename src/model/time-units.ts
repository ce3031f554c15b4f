// No zod here: the MCP proxy reads durations, and must start quickly.

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;
export const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"] as const;

const UNIT_MS = { d: DAY_MS, h: HOUR_MS, m: MINUTE_MS, s: SECOND_MS, ms: 1 } as const;
export const DURATION = /^(\d{1,12}(?:\.\d{1,3})?) ?(ms|s|m|h|d)$/;

/** Reads `500ms`, `30s`, `15m`, `2h` or `14d` as milliseconds. */
export function parseDuration(text: string): number | undefined {
  const [, amount, unit] = DURATION.exec(text) ?? [];
  return unit ? Math.round(Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]) : undefined;
}

/** The inverse of `parseDuration`, in the largest unit that loses nothing. */
export function formatDuration(durationMs: number): string {
  const wholeMs = Math.round(durationMs);
  const [unit, unitMs] = Object.entries(UNIT_MS).find(
    ([, size]) => wholeMs >= size && wholeMs % size === 0,
  ) ?? ["s", SECOND_MS];
  return `${wholeMs / unitMs}${unit}`;
}
