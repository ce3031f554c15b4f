import type { Price } from "../optimiser/battery.js";

/** One slot of a home's record. */
export interface Row {
  /** As it was written. */
  start: string;
  startMs: number;
  hours: number;
  /** The local date and hour that `start` shows. */
  date: string;
  hour: number;
  price: Price;
  loadKw: number;
  pvKw: number;
}
