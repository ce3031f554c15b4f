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
  /** Only the last sample of each property in each stretch of this length. */
  stepMs?: number;
}

/** What one property did while it was known. A value counts for as long as it stood. */
export interface Summary {
  /** Where it ends. That is before the time asked for if there were many samples, and the rest is a new question. */
  untilMs: number;
  /** Left out if it was never a number. Each extreme has the time at which it was first reached. */
  numbers?: { least: Point; most: Point; area: number; knownMs: number };
  /** How long each other value stood, of the 64 that stood longest. */
  others: { value: string | boolean; lengthMs: number }[];
}

export interface Point {
  atMs: number;
  value: number;
}

/** Recorded state. Only changes are kept, so a value stands until its next sample. */
export interface History {
  /** Oldest first, from `fromMs` up to but not including `toMs`. */
  samples(query: HistoryQuery): Sample[];
  /** The newest sample of each of a device's properties at that time. */
  latestAt(device: string, atMs: number): Sample[];
  /** Sums up a stretch without reading its samples into memory. It knows nothing of the device's absences. */
  summary(device: string, property: string, stretch: { fromMs: number; untilMs: number }): Summary;
}

/** The parts of a stretch in which a device was not recorded as away. */
export function presencesIn(
  history: History,
  device: string,
  { fromMs, untilMs }: { fromMs: number; untilMs: number },
): { fromMs: number; untilMs: number }[] {
  const first =
    history.latestAt(device, fromMs).find(({ property }) => property === AVAILABLE)?.value ?? true;
  const changes = [
    { atMs: fromMs, value: first },
    ...history.samples({ device, property: AVAILABLE, fromMs, toMs: untilMs }),
  ];
  return changes.flatMap(({ atMs, value }, index) =>
    value === true ? { fromMs: atMs, untilMs: changes[index + 1]?.atMs ?? untilMs } : [],
  );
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
