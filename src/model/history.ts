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
