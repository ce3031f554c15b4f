import type { Drift } from "../../model/climate.js";
import { clamp } from "../numbers.js";
import { type Conditions, holdAt, runAt, type ThermalModel, type Warmth } from "./model.js";

/** A warm-up may begin as early as it would have to at this share of full power, in case the model is wrong. */
const WARM_UP_SHARE = 0.6;
/** Degrees a quarter-hour. The least lets 4 °C take eight hours at most, and the most leaves time for a ramp's steps. */
const WARM_UP_RATE = { least: 0.125, most: 0.4 };
/** The most for a tank, which has no walls to warm and takes far larger steps. */
const TANK_WARM_UP_RATE = 1.5;

/** What a zone would be told in one slot if there were no plan. */
export interface PlainSlot extends Conditions {
  /** Undefined while it is off. */
  setpoint: number | undefined;
  /** The plan may warm it up for what follows, and in a `week` slot also let it drift. */
  freedom: "none" | "warm_up" | "week";
  /** The setpoint that it should have reached when this slot begins. */
  due?: number;
  /** A warmer slot of the week begins within this one, at this time. Its setpoint is given already. */
  earlyForMs?: number;
}

/** The setpoints that a plan may choose from in one slot. */
export interface Band {
  low: number;
  high: number;
}

export function driftBand(setpoint: number, { below, above, min, max }: Drift): Band {
  const low = Math.max(setpoint - (below ?? (min === undefined ? 0 : Infinity)), min ?? -Infinity);
  const high = Math.min(setpoint + (above ?? (max === undefined ? 0 : Infinity)), max ?? Infinity);
  return { low: Math.min(low, setpoint), high: Math.max(high, setpoint) };
}

/** Follows a zone through some slots, with their plain setpoints or others. */
export function followed(
  model: ThermalModel,
  start: Warmth,
  slots: readonly PlainSlot[],
  setpointIn = (slot: number): number | undefined => slots[slot]?.setpoint,
): (Warmth & { share: number })[] {
  let warmth = { ...start, share: 0 };
  return slots.map((slot, index) => {
    warmth = holdAt(model, warmth, slot, setpointIn(index));
    return warmth;
  });
}

/** The owner's drift, widened ahead of each slot that is due by what its warm-up needs. An idle slot has no band. */
export function bandsOf(
  slots: readonly PlainSlot[],
  { model, warmth, maxLead }: { model: ThermalModel; warmth: Warmth; maxLead: number },
  driftIn: (slot: number) => Drift,
): (Band | undefined)[] {
  // Cooling is heating upside down.
  const sign = Math.sign(model.atFull);
  const plain = followed(model, warmth, slots);
  const fastest = model.toWalls > 0 ? WARM_UP_RATE.most : TANK_WARM_UP_RATE;
  const bands: (Band | undefined)[] = [];
  let [needed, aim] = [-Infinity, -Infinity];
  for (let index = slots.length - 1; index >= 0; index--) {
    const slot = slots[index] as PlainSlot;
    const { setpoint, freedom, due } = slot;
    if (setpoint === undefined || freedom === "none") {
      bands[index] = setpoint === undefined ? undefined : { low: setpoint, high: setpoint };
      [needed, aim] = [-Infinity, -Infinity];
      continue;
    }
    const { low, high } = driftBand(setpoint, freedom === "week" ? driftIn(index) : {});
    const ahead = needed > sign * setpoint ? sign * Math.min(aim, needed + maxLead) : setpoint;
    bands[index] = { low: Math.min(low, ahead), high: Math.max(high, ahead) };
    if (needed > -Infinity) {
      const air = sign * needed;
      const rise =
        runAt(model, { air, walls: (plain[index] as Warmth).walls }, slot, WARM_UP_SHARE).air - air;
      needed -= clamp(sign * rise, WARM_UP_RATE.least, fastest);
    }
    if (due !== undefined && sign * due > needed) {
      aim = needed > sign * setpoint ? Math.max(aim, sign * due) : sign * due;
      needed = sign * due;
    }
  }
  return bands;
}
