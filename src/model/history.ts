import type { Value } from "./kinds.js";

/** The pseudo-property under which a device's availability is recorded. */
export const AVAILABLE = "$available";

export interface Sample {
  atMs: number;
  device: string;
  /** A property, one of the device's `events`, or `AVAILABLE`. */
  property: string;
  /** Null: it became unknown. */
  value: Value | null;
}

export interface HistoryQuery {
  device?: string;
  property?: string;
  fromMs: number;
  toMs: number;
  limit?: number;
}

/** Recorded state. Only changes are kept, so a value stands until its next sample. */
export interface History {
  /** Oldest first, from `fromMs` up to but not including `toMs`. */
  samples(query: HistoryQuery): Sample[];
  /** The newest sample of each of a device's properties at that time. */
  latestAt(device: string, atMs: number): Sample[];
}

/** A property's values through a stretch of history. It has none while it is unknown, or its device unavailable. */
export function readingsOf(
  history: History,
  device: string,
  property: string,
  { fromMs, untilMs }: { fromMs: number; untilMs: number },
): { fromMs: number; untilMs: number; value: Value }[] {
  const samples = [
    ...history.latestAt(device, fromMs),
    ...[property, AVAILABLE]
      .flatMap((name) => history.samples({ device, property: name, fromMs, toMs: untilMs }))
      .sort((one, other) => one.atMs - other.atMs),
  ];
  let value: Value | undefined;
  let available = true;
  return samples.flatMap((sample, index) => {
    if (sample.property === property) value = sample.value ?? undefined;
    if (sample.property === AVAILABLE) available = sample.value === true;
    const stretch = { fromMs: Math.max(fromMs, sample.atMs), untilMs: samples[index + 1]?.atMs ?? untilMs };
    return available && value !== undefined && stretch.untilMs > stretch.fromMs
      ? [{ ...stretch, value }]
      : [];
  });
}
