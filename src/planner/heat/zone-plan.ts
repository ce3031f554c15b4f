import { type Drift, mayDrift } from "../../model/climate.js";
import { roundToStep } from "../../model/rounding.js";
import { clamp, series } from "../numbers.js";
import { isOnPace, type Pace } from "../pace.js";
import { type Band, bandsOf, driftBand, followed, type PlainSlot } from "./band.js";
import type { ThermalModel, Warmth } from "./model.js";
import { chooseSetpoints, POWER_POINTS } from "./programme.js";

/** What a change of setpoint must earn, in quarter-hours at full power. */
const CHANGE_COST = 0.02;
/** A slot is dear from this multiple of the usual price. */
const DEAR = 1.1;
/** Where power is not dear, a room that may drift arrives this many degrees short at most, as within a thermostat's cycle. */
const ARRIVES_WITHIN = 0.5;
/** A kWh past the connection's limit costs this many usual ones. */
const OVER_LIMIT = 30;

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
}

/** What a steady draw through a slot costs, as a multiple of what a kW costs in a usual one. */
export type PowerCost = (slot: number, kw: number) => number;

/** A zone that may not drift only warms up in time, and a cheap hour must not make it start early. */
export function goesByPrice({ model, drift }: ZoneInput): boolean {
  return Boolean(model.fullKw) && mayDrift(drift);
}

/** `headroomKw` is what it may draw in a slot under the connection's limit. */
export function planZone(
  zone: ZoneInput,
  priceOf: PowerCost,
  headroomKw: (slot: number) => number = () => Infinity,
): ZoneSlot[] {
  const { model, warmth, slots, allowed, maxLead, present, pace } = zone;
  const { fullKw = 0 } = model;
  const overLimit: PowerCost = (slot, kw) => OVER_LIMIT * clamp(kw - headroomKw(slot), 0, kw);
  const costOf: PowerCost = (slot, kw) => (goesByPrice(zone) ? priceOf(slot, kw) : kw) + overLimit(slot, kw);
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
    due: slots.map((_, slot) => dueIn(zone, slot, costOf)),
    costs: slots.map((_, slot) =>
      fullKw ? shares.map((share) => costOf(slot, share * fullKw) / fullKw) : shares,
    ),
    levels: levelsOf(zone, bands),
    changeCost: CHANGE_COST * Math.max(1, zone.wear ** 6),
    mayChange: (slot) => isOnPace(pace, slot),
  });
  return courseOf(zone, (slot) => setpoints[slot]);
}

/** What its model expects of a zone under some setpoints, or else under its week's. */
export function courseOf(
  { model, warmth, slots }: ZoneInput,
  setpointIn = (slot: number): number | undefined => slots[slot]?.setpoint,
): ZoneSlot[] {
  return followed(model, warmth, slots, setpointIn).map(({ air, share }, index) => ({
    setpoint: setpointIn(index),
    airC: air,
    kw: share * (model.fullKw ?? 0),
  }));
}

function isDear({ model: { fullKw = 0 } }: ZoneInput, slot: number, costOf: PowerCost): boolean {
  return costOf(slot, fullKw) > DEAR * fullKw;
}

function dueIn(zone: ZoneInput, slot: number, costOf: PowerCost): number | undefined {
  const due = zone.slots[slot]?.due;
  if (due === undefined || !goesByPrice(zone)) return due;
  const eased = driftBand(due, zone.drift)[zone.model.atFull > 0 ? "low" : "high"];
  return isDear(zone, slot, costOf) ? eased : clamp(eased, due - ARRIVES_WITHIN, due + ARRIVES_WITHIN);
}

/** Less comfort is always cheaper, so it is allowed only in dear slots. Else a room would live at its limit. */
function driftIn(zone: ZoneInput, slot: number, costOf: PowerCost): Drift {
  const { drift, model } = zone;
  if (!goesByPrice(zone)) return {};
  if (isDear(zone, slot, costOf)) return drift;
  return model.atFull > 0 ? { above: drift.above, max: drift.max } : { below: drift.below, min: drift.min };
}

function levelsOf(
  { slots, step, allowed, maxLead }: ZoneInput,
  bands: readonly (Band | undefined)[],
): number[] {
  const levels = new Set(slots.flatMap(({ setpoint }) => setpoint ?? []));
  for (const [slot, band] of bands.entries()) {
    if (!band) continue;
    // After a holiday a tank climbs by steps too, and each must be in reach of the one before.
    const by =
      step ?? (slots[slot]?.freedom === "warm_up" ? Math.max(1, Math.floor(maxLead / 2)) : undefined);
    if (!by) levels.add(Math.floor(band.high));
    else
      for (
        let index = Math.ceil(Math.max(band.low, allowed.low) / by);
        index * by <= Math.min(band.high, allowed.high);
        index++
      )
        levels.add(roundToStep(index * by, by));
  }
  return [...levels].sort((a, b) => a - b);
}
