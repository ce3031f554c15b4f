import { lowest, series } from "../numbers.js";
import { type Band, followed, type PlainSlot } from "./band.js";
import { type Axis, across, along, lower, onlyAt } from "./grid.js";
import { efficiencyAt, gainsOf, holdAt, leakOf, type ThermalModel, type Warmth } from "./model.js";

const WALL_POINTS = 5;
/** The air's points lie this many degrees apart, on those at which a thermostat holds it. Past the most, they thin out. */
const AIR_STEP = 0.5;
const MOST_AIR_POINTS = 25;
/** A slot's cost is given at this many shares of full power, from none to all. */
export const POWER_POINTS = 5;

// These prices are in quarter-hours at full power and the usual price.
/** For each degree short of what is due, in each slot. */
const SHORTFALL = 3;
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
  /** The setpoint that it should have reached when each slot begins, if any. */
  due: readonly (number | undefined)[];
  /** For each slot, what each of the `POWER_POINTS` costs, in quarter-hours at full power and the usual price. */
  costs: readonly Float32Array[];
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
  private readonly air: Axis;
  /** For the start of each slot, since the walls can be only a little warmer or colder at first. */
  private readonly walls: Axis[];
  private readonly points: number;
  /** The cost from each slot's start on: by slot, by the setpoint before it, and by point of the grid. */
  private readonly values: Float32Array;
  private readonly choices: number[][];

  constructor(private readonly problem: HeatProblem) {
    const { model, warmth, slots, bands } = problem;
    const sign = Math.sign(model.atFull);
    this.sign = sign;
    this.levels = [...problem.levels, undefined];
    this.choices = bands.map((band) =>
      series(this.levels.length, (level) => level).filter((level) => isIn(band, this.levels[level])),
    );
    const [lows, highs] = (["low", "high"] as const).map((side) => [
      warmth,
      ...followed(model, warmth, slots, (slot) => bands[slot]?.[side]),
    ]) as [Warmth[], Warmth[]];
    this.air = airAxis(
      [...lows, ...highs].map(({ air }) => sign * air),
      sign * model.offset,
    );
    const count = model.toWalls > 0 ? WALL_POINTS : 2;
    this.walls = lows.map(({ walls }, slot) => {
      const ends = [sign * walls, sign * Number(highs[slot]?.walls)];
      return {
        first: Math.min(...ends),
        step: Math.max(0.01, Math.abs(Number(ends[0]) - Number(ends[1])) / (count - 1)),
        count,
      };
    });
    this.points = this.air.count * count;
    this.values = new Float32Array((slots.length + 1) * this.levels.length * this.points);
    this.valueLeftovers();
    for (let slot = slots.length - 1; slot > 0; slot--) this.stepBack(slot);
  }

  decide(slot: number, { air, walls }: Warmth, present: number | undefined): number | undefined {
    const { sign, levels, problem } = this;
    const choices = this.choices[slot] as number[];
    const kept = choices.find((level) => levels[level] === present);
    if (kept !== undefined && !problem.mayChange(slot) && !this.isEdge(slot)) return present;
    // What the week asks for is never held back, and nor is the first step above it, or a ramp might never start.
    const plain = sign * Number(problem.slots[slot]?.setpoint);
    const first = Math.min(...problem.levels.map((level) => sign * level).filter((level) => level > plain));
    const most = Math.max(sign * air + problem.maxLead, first - plain > problem.maxLead ? first : plain);
    const gentle = choices.filter((level) => level === kept || !(sign * Number(levels[level]) > most));
    const cost = new Float32Array(1);
    const best = lowest(gentle, (level) => {
      this.price(slot, level, onlyAt(sign * air), onlyAt(sign * walls), cost);
      return (cost[0] as number) + (level === kept ? 0 : problem.changeCost);
    });
    return best === undefined ? problem.slots[slot]?.setpoint : levels[best];
  }

  /** The week's own change needs no leave. */
  private isEdge(slot: number): boolean {
    const { slots } = this.problem;
    return slot > 0 && slots[slot]?.setpoint !== slots[slot - 1]?.setpoint;
  }

  private curve(slot: number, level: number): Float32Array {
    const start = (slot * this.levels.length + level) * this.points;
    return this.values.subarray(start, start + this.points);
  }

  /** Only differences count, so they are taken from the coldest point. Small numbers keep their precision. */
  private valueLeftovers(): void {
    const { air, problem } = this;
    const { model, slots } = problem;
    const wallsHold = model.wallsFollow > 0 ? model.toWalls / model.wallsFollow : 0;
    const wallsStep = wallsHold * Number(this.walls[slots.length]?.step);
    const curve = series(this.points, (point) => {
      const degrees = air.step * (point % air.count) + wallsStep * Math.floor(point / air.count);
      return (-LEFTOVER * degrees) / Math.abs(model.atFull);
    });
    for (let level = 0; level < this.levels.length; level++) this.curve(slots.length, level).set(curve);
  }

  private stepBack(slot: number): void {
    const { changeCost, mayChange } = this.problem;
    const [before = [], choices = []] = this.choices.slice(slot - 1);
    const changing = new Float32Array(this.points).fill(Infinity);
    for (const level of choices) {
      const curve = this.curve(slot, level);
      this.price(slot, level, this.air, this.walls[slot] as Axis, curve);
      lower(changing, curve, changeCost);
    }
    const isFree = mayChange(slot) || this.isEdge(slot);
    for (const level of before) {
      if (!choices.includes(level)) this.curve(slot, level).set(changing);
      else if (isFree) lower(this.curve(slot, level), changing, 0);
    }
  }

  /** What it costs from some states to hold one setpoint for a slot, and then do the best. Most of the time goes here. */
  private price(slot: number, level: number, airs: Axis, walls: Axis, costs: Float32Array): void {
    const { sign, problem } = this;
    const { model, slots, maxLead } = problem;
    const { toWalls, wallsFollow } = model;
    const at = slots[slot] as PlainSlot;
    const setpoint = this.levels[level] === undefined ? -Infinity : sign * Number(this.levels[level]);
    const aim = setpoint + sign * model.offset;
    const [gains, full] = [sign * gainsOf(model, at), sign * model.atFull * efficiencyAt(model, at.outdoorC)];
    const [leak, floor] = [leakOf(model), sign * (Number(problem.due[slot + 1]) + model.offset)];
    const [prices, later] = [problem.costs[slot] as Float32Array, this.curve(slot + 1, level)];
    const [nextAirs, nextWalls] = [this.air, this.walls[slot + 1] as Axis];
    for (let column = 0; column < airs.count; column++) {
      const air = airs.first + column * airs.step;
      const fixed =
        (this.levels[level] === at.setpoint ? 0 : AWAY_FROM_WEEK) +
        BACKUP * Math.max(0, setpoint - air - maxLead);
      for (let row = 0; row < walls.count; row++) {
        const wall = walls.first + row * walls.step;
        const free = air + toWalls * (wall - air) - leak * air + gains;
        const next = free > aim ? free : Math.min(free + full, aim);
        costs[row * airs.count + column] =
          fixed +
          along(prices, 0, POWER_POINTS, ((POWER_POINTS - 1) * (next - free)) / full) +
          (next < floor ? SHORTFALL * (floor - next) : 0) +
          across(later, nextAirs, next, nextWalls, wall + wallsFollow * (air - wall));
      }
    }
  }
}

function isIn(band: Band | undefined, setpoint: number | undefined): boolean {
  return band && setpoint !== undefined ? band.low <= setpoint && setpoint <= band.high : !band && !setpoint;
}

function airAxis(reached: readonly number[], offset: number): Axis {
  const [coldest, warmest] = [Math.min(...reached), Math.max(...reached)];
  const step = AIR_STEP * Math.max(1, Math.ceil((warmest - coldest) / AIR_STEP / (MOST_AIR_POINTS - 2)));
  const first = offset + step * Math.floor((coldest - offset) / step);
  return { first, step, count: 2 + Math.floor((warmest - first) / step) };
}
