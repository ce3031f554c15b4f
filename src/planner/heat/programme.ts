import { clamp, lowest, series } from "../numbers.js";
import type { Band, PlainSlot } from "./band.js";
import { efficiencyAt, gainsOf, holdAt, leakOf, type ThermalModel, type Warmth } from "./model.js";

const AIR_POINTS = 21;
const WALL_POINTS = 3;
const POINTS = AIR_POINTS * WALL_POINTS;
/** A slot's cost is given at this many shares of full power, from none to all. */
export const POWER_POINTS = 5;

// These prices are in quarter-hours at full power and the usual price.
/** For each degree short of what is due, in each slot. */
const SHORTFALL = 12;
/** For each degree that a setpoint leads by too much, in each slot. */
const BACKUP = 6;
/** For each slot away from the week, so that a tie goes to the week. */
const AWAY_FROM_WEEK = 0.001;
/** The share of its cost that warmth is still worth when the plan ends. */
const LEFTOVER = 0.6;

export interface HeatProblem {
  model: ThermalModel;
  warmth: Warmth;
  slots: readonly PlainSlot[];
  bands: readonly (Band | undefined)[];
  /** For each slot, what each of the `POWER_POINTS` costs, in quarter-hours at full power and the usual price. */
  costs: readonly Float64Array[];
  /** The setpoints to choose from. Those of the plain slots are among them. */
  levels: readonly number[];
  /** The setpoint that it has now. */
  present: number | undefined;
  maxLead: number;
  changeCost: number;
  /** Whether a plan of its own may begin, or change, with this slot. */
  mayChange(slot: number): boolean;
}

/**
 * A dynamic programme over the temperatures of air and walls, and the setpoint in force. Working back from the horizon,
 * it finds what each state will cost, and then follows the cheapest setpoints from the present one.
 */
export function chooseSetpoints(problem: HeatProblem): (number | undefined)[] {
  const programme = new Programme(problem);
  let { warmth, present } = problem;
  return problem.slots.map((slot, index) => {
    present = programme.decide(index, warmth, present);
    warmth = holdAt(problem.model, warmth, slot, present);
    return present;
  });
}

/** Inside, cooling is turned upside down, so that more is always warmer and dearer. */
class Programme {
  private readonly sign: number;
  /** The last one stands for off. */
  private readonly levels: readonly (number | undefined)[];
  private readonly coldest: number;
  private readonly span: number;
  /** The cost from each slot's start on: by slot, by the setpoint before it, and by point of the grid. */
  private readonly values: Float32Array;
  private readonly airs = new Float64Array(POINTS);
  private readonly walls = new Float64Array(POINTS);

  constructor(private readonly problem: HeatProblem) {
    const { model, warmth, slots, bands } = problem;
    this.sign = Math.sign(model.atFull);
    this.levels = [...problem.levels, undefined];
    let [lows, highs] = [warmth, warmth];
    const reached = [warmth.air, warmth.walls];
    slots.forEach((slot, index) => {
      lows = holdAt(model, lows, slot, bands[index]?.low);
      highs = holdAt(model, highs, slot, bands[index]?.high);
      reached.push(lows.air, highs.air);
    });
    const mirrored = reached.map((degrees) => this.sign * degrees);
    this.coldest = Math.min(...mirrored) - 0.1;
    this.span = Math.max(...mirrored) + 0.1 - this.coldest;
    for (let point = 0; point < POINTS; point++) {
      this.airs[point] = this.coldest + (this.span * (point % AIR_POINTS)) / (AIR_POINTS - 1);
      this.walls[point] = this.coldest + (this.span * Math.floor(point / AIR_POINTS)) / (WALL_POINTS - 1);
    }
    this.values = new Float32Array((slots.length + 1) * this.levels.length * POINTS);
    this.valueLeftovers();
    for (let slot = slots.length - 1; slot > 0; slot--) this.stepBack(slot);
  }

  decide(slot: number, { air, walls }: Warmth, present: number | undefined): number | undefined {
    const { sign, levels, problem } = this;
    const choices = this.choices(slot);
    const kept = choices.find((level) => levels[level] === present);
    if (kept !== undefined && !problem.mayChange(slot) && !this.isEdge(slot)) return present;
    // What the week asks for is never held back, and nor is the first step above it, or a ramp might never start.
    const plain = sign * Number(problem.slots[slot]?.setpoint);
    const first = Math.min(...problem.levels.map((level) => sign * level).filter((level) => level > plain));
    const most = Math.max(sign * air + problem.maxLead, first - plain > problem.maxLead ? first : plain);
    const gentle = choices.filter((level) => level === kept || !(sign * Number(levels[level]) > most));
    const cost = new Float64Array(1);
    const best = lowest(gentle, (level) => {
      this.price(slot, level, Float64Array.of(sign * air), Float64Array.of(sign * walls), cost);
      return (cost[0] as number) + (level === kept ? 0 : problem.changeCost);
    });
    return best === undefined ? problem.slots[slot]?.setpoint : levels[best];
  }

  /** The week's own change needs no leave. */
  private isEdge(slot: number): boolean {
    const { slots } = this.problem;
    return slot > 0 && slots[slot]?.setpoint !== slots[slot - 1]?.setpoint;
  }

  private choices(slot: number): number[] {
    const band = this.problem.bands[slot];
    return series(this.levels.length, (level) => level).filter((level) => {
      const setpoint = this.levels[level];
      return band && setpoint !== undefined
        ? band.low <= setpoint && setpoint <= band.high
        : !band && !setpoint;
    });
  }

  private curve(slot: number, level: number): Float32Array {
    const start = (slot * this.levels.length + level) * POINTS;
    return this.values.subarray(start, start + POINTS);
  }

  private valueLeftovers(): void {
    const { model, slots } = this.problem;
    const wallsHold = model.wallsFollow > 0 ? model.toWalls / model.wallsFollow : 0;
    const worth = this.airs.map(
      (air, point) =>
        (-LEFTOVER * (air + wallsHold * (this.walls[point] as number))) / Math.abs(model.atFull),
    );
    // Only differences count, and small numbers keep their precision.
    const curve = worth.map((value) => value - (worth[0] as number));
    for (let level = 0; level < this.levels.length; level++) this.curve(slots.length, level).set(curve);
  }

  private stepBack(slot: number): void {
    const { changeCost, mayChange } = this.problem;
    const choices = this.choices(slot);
    const changing = new Float64Array(POINTS).fill(Infinity);
    const costs = new Float64Array(POINTS);
    for (const level of choices) {
      this.price(slot, level, this.airs, this.walls, costs);
      this.curve(slot, level).set(costs);
      for (let point = 0; point < POINTS; point++)
        changing[point] = Math.min(changing[point] as number, (costs[point] as number) + changeCost);
    }
    const isFree = mayChange(slot) || this.isEdge(slot);
    for (const level of this.choices(slot - 1)) {
      const curve = this.curve(slot, level);
      if (!choices.includes(level)) curve.set(changing);
      else if (isFree)
        for (let point = 0; point < POINTS; point++)
          curve[point] = Math.min(curve[point] as number, changing[point] as number);
    }
  }

  /** What it costs from some states to hold one setpoint for a slot, and then do the best. Most of the time goes here. */
  private price(
    slot: number,
    level: number,
    airs: Float64Array,
    walls: Float64Array,
    costs: Float64Array,
  ): void {
    const { sign, coldest, span, problem } = this;
    const { model, slots, bands, maxLead } = problem;
    const { toWalls, wallsFollow } = model;
    const leak = leakOf(model);
    const at = slots[slot] as PlainSlot;
    const setpoint = this.levels[level] === undefined ? -Infinity : sign * Number(this.levels[level]);
    const aim = setpoint + sign * model.offset;
    const [gains, full] = [sign * gainsOf(model, at), sign * model.atFull * efficiencyAt(model, at.outdoorC)];
    const plain = at.setpoint === undefined ? -Infinity : sign * at.setpoint;
    const fixed = setpoint === plain ? 0 : AWAY_FROM_WEEK;
    const floor = this.floorAt(slot + 1, bands[slot + 1]);
    const [prices, later] = [problem.costs[slot] as Float64Array, this.curve(slot + 1, level)];
    for (let point = 0; point < airs.length; point++) {
      const air = airs[point] as number;
      const wall = walls[point] as number;
      const free = air + toWalls * (wall - air) - leak * air + gains;
      const share = clamp((aim - free) / full, 0, 1);
      const next = free + share * full;
      costs[point] =
        fixed +
        along(prices, 0, POWER_POINTS, share) +
        SHORTFALL * Math.max(0, floor - next) +
        BACKUP * Math.max(0, setpoint - air - maxLead) +
        across(later, (next - coldest) / span, (wall + wallsFollow * (air - wall) - coldest) / span);
    }
  }

  /** The air that is due when a slot begins, less what it may drift. */
  private floorAt(slot: number, band: Band | undefined): number {
    const { sign, problem } = this;
    const { due, setpoint } = problem.slots[slot] ?? {};
    if (due === undefined || setpoint === undefined || !band) return -Infinity;
    const slack = sign * setpoint - Math.min(sign * band.low, sign * band.high);
    return sign * (due + problem.model.offset) - slack;
  }
}

/** Reads a line of points at a share of its length. Past its ends it goes on straight. */
function along(points: Float32Array | Float64Array, start: number, count: number, share: number): number {
  const place = share * (count - 1);
  const below = place <= 0 ? 0 : place >= count - 1 ? count - 2 : place | 0;
  const low = points[start + below] as number;
  return low + (place - below) * ((points[start + below + 1] as number) - low);
}

function across(curve: Float32Array, air: number, walls: number): number {
  const place = walls * (WALL_POINTS - 1);
  const below = place <= 0 ? 0 : place >= WALL_POINTS - 1 ? WALL_POINTS - 2 : place | 0;
  const low = along(curve, below * AIR_POINTS, AIR_POINTS, air);
  return low + (place - below) * (along(curve, (below + 1) * AIR_POINTS, AIR_POINTS, air) - low);
}
