import { z } from "zod";
import { DURATION, parseDuration } from "./time-units.js";

export * from "./time-units.js";

function explainDuration({ input }: { input?: unknown }): string | undefined {
  if (input === undefined) return undefined;
  const fault = /^[\d.]+$/.test(String(input)) ? "has no unit" : "is not a duration";
  return `is ${JSON.stringify(input)}, which ${fault}. Write a duration in ms, s, m, h or d, such as 10s`;
}

/** A duration, kept as it was written. */
export const durationText = z.string({ error: explainDuration }).regex(DURATION, { error: explainDuration });

/** A duration, read as milliseconds. Give it a default with `.prefault("10s")`. */
export const duration = durationText.transform((text) => parseDuration(text) ?? 0);

export const positiveDuration = duration.refine((durationMs) => durationMs > 0, "must be longer than zero");
