import type { Drift } from "../../model/climate.js";
import { roundToStep } from "../../model/rounding.js";
import { series } from "../numbers.js";
import { isOnPace, type Pace } from "../pace.js";
import { type Band, bandsOf, driftBand, followed, type PlainSlot } from "./band.js";
import type { ThermalModel, Warmth } from "./model.js";
import { chooseSetpoints, POWER_POINTS } from "./programme.js";

/** What a change of setpoint must earn, in quarter-hours at full power. */
const CHANGE_COST = 0.02;
/** A slot is dear from this multiple of the usual price. */
const DEAR = 1.1;

/** All that one room's or tank's plan depends on, but for what power costs. */
export interface ZoneInput {
  id: string;
  model: ThermalModel;
  warmth: Warmth;
  slots: PlainSlot[];
  drift: Drift;
  maxLead: number;
  /** The setpoints that the policy lets the planner ask for. */
  allowed: Band;
  /** Left out, it is either at its week's setpoint or as high as it may go. */
  step?: number;
  /** Its setpoint may change only every so many slots. */
  pace: Pace;
  present: number | undefined;
  /** How much of the day's allowance of changes the last 24 hours used. Past one, a change gets dear quickly. */
  wear: number;
}

export interface ZoneSlot {
  setpoint: number | undefined;
  /** At the slot's end. */
  airC: number;
  kw: number;
  /** What it would draw if it kept to its week from now on. */
  plainKw: number;
}

/** What a steady draw through a slot costs, as a multiple of what a kW costs in a usual one. */
export type PowerCost = (slot: number, kw: number) => number;

/** A zone that may not drift only warms up in time, and a cheap hour must not make it start early. */
export function goesByPrice({ model, drift }: ZoneInput): boolean {
  return Boolean(model.fullKw) && Object.values(drift).some(Boolean);
}

export function planZone(zone: ZoneInput, costOf: PowerCost): ZoneSlot[] {
  const { model, warmth, slots, allowed, maxLead, present, pace } = zone;
  const { fullKw = 0 } = model;
  const bands = bandsOf(slots, zone, (slot) => driftIn(zone, slot, costOf)).map((band, index) => {
    const plain = Number(slots[index]?.setpoint);
    return (
      band && {
        low: Math.min(plain, Math.max(band.low, allowed.low)),
        high: Math.max(plain, Math.min(band.high, allowed.high)),
      }
    );
  });
  const shares = Float32Array.from(series(POWER_POINTS, (point) => point / (POWER_POINTS - 1)));
  const setpoints = chooseSetpoints({
    ...{ model, warmth, slots, bands, present, maxLead },
    due: slots.map(
      ({ due }) =>
        due && driftBand(due, goesByPrice(zone) ? zone.drift : {})[model.atFull > 0 ? "low" : "high"],
    ),
    costs: slots.map((_, slot) =>
      goesByPrice(zone) ? shares.map((share) => costOf(slot, share * fullKw) / fullKw) : shares,
    ),
    levels: levelsOf(zone, bands),
    changeCost: CHANGE_COST * Math.max(1, zone.wear ** 6),
    mayChange: (slot) => isOnPace(pace, slot),
  });
  const plain = followed(model, warmth, slots);
  return followed(model, warmth, slots, (slot) => setpoints[slot]).map(({ air, share }, index) => ({
    setpoint: setpoints[index],
    airC: air,
    kw: share * fullKw,
    plainKw: Number(plain[index]?.share) * fullKw,
  }));
}

/** Less comfort is always cheaper, so it is allowed only in dear slots. Else a room would live at its limit. */
function driftIn(zone: ZoneInput, slot: number, costOf: PowerCost): Drift {
  const { drift, model } = zone;
  const { fullKw = 0 } = model;
  if (!goesByPrice(zone)) return {};
  if (costOf(slot, fullKw) > DEAR * fullKw) return drift;
  return model.atFull > 0 ? { above: drift.above, max: drift.max } : { below: drift.below, min: drift.min };
}

function levelsOf({ slots, step, allowed }: ZoneInput, bands: readonly (Band | undefined)[]): number[] {
  const levels = new Set(slots.flatMap(({ setpoint }) => setpoint ?? []));
  const steps = new Set<number>();
  for (const { low, high } of bands.filter((band) => band !== undefined)) {
    if (!step) levels.add(Math.floor(high));
    else
      for (
        let index = Math.ceil(Math.max(low, allowed.low) / step);
        index * step <= Math.min(high, allowed.high);
        index++
      )
        steps.add(index);
  }
  for (const index of steps) levels.add(roundToStep(index * Number(step), Number(step)));
  return [...levels].sort((a, b) => a - b);
}
