import { type BatteryMode, batteryMode } from "../../model/energy.js";
import { clamp, lowest, mean, series } from "../numbers.js";
import { isOnPace, type Pace } from "../pace.js";
import {
  AUTO,
  type Battery,
  type BatteryCommand,
  flowForKw,
  gainKwh,
  leftoverValue,
  type Price,
  possibleFlowKw,
  slotCost,
  wantedFlowKw,
} from "./battery.js";
import { type Lattice, type Outcome, within } from "./lattice.js";

const LEVELS = 41;
const TOP = LEVELS - 1;
const MODES = batteryMode.options;
/** A forced power is one of this many steps, so that it seldom changes. */
const POWER_STEPS = 20;
/** A change of mode must earn this share of what a full battery costs. */
const MODE_CHANGE_SHARE = 0.001;
/** Past this many changes of mode in a day, each further one must earn much more. */
export const MODE_CHANGES_A_DAY = 5;
/** A new power is a write too, though a smaller one. */
const POWER_CHANGE_SHARE = MODE_CHANGE_SHARE / 3;
/** And so must each hour out of `auto`, or a forced mode would outstay its use wherever the two cost the same. */
const FORCED_HOUR_SHARE = 0.0005;
/** A kWh short of a target costs this many times the dearest kWh, so that only the impossible is left undone. */
const SHORTFALL_FACTOR = 20;

/** What may be forced in a slot. Zero rules a mode out. */
export interface Allowance {
  chargeKw: number;
  dischargeKw: number;
  /** The lowest power that can be forced. */
  leastKw: number;
  hold: boolean;
}

export interface Problem {
  battery: Battery;
  slotHours: number;
  prices: readonly Price[];
  allowances: readonly Allowance[];
  lattice: Lattice;
  pace: Pace;
  /** How much of the day's allowance of mode changes is used. Past one, a change gets dear quickly. */
  wear: number;
  /** At least this much should be stored when that slot begins. */
  target?: { slot: number; kwh: number };
}

/** The cost from a slot's start to the end of the plan, at each charge level. */
type Curve = Float64Array;
/** A curve for each branch and for the mode that the battery is already in. */
type Outlook = Record<BatteryMode, Curve>[];

/**
 * A stochastic dynamic programme. Working back from the horizon, it finds what each charge level is worth, judging
 * only commands that a battery really has, and each against every scenario at once.
 */
export class Strategy {
  private readonly stepKwh: number;
  private readonly fullCost: number;
  private readonly modeChangeCost: number;
  private readonly outlooks: Outlook[] = [];
  private readonly store: Float64Array;
  private used = 0;
  private readonly scratch = new Float64Array(LEVELS);

  constructor(private readonly problem: Problem) {
    const { battery, prices, lattice, target } = problem;
    this.stepKwh = Math.max(1e-6, battery.capacityKwh - battery.floorKwh) / TOP;
    this.fullCost = battery.capacityKwh * Math.max(1e-3, mean(prices.map((price) => Math.abs(price.import))));
    this.modeChangeCost = MODE_CHANGE_SHARE * this.fullCost * Math.max(1, problem.wear ** 14);
    this.store = new Float64Array((prices.length + 1) * lattice.branches * (MODES.length + 1) * LEVELS);

    const worth = leftoverValue(battery, prices) - battery.wearPerKwh * battery.efficiency;
    let outlook: Outlook = series(lattice.branches, () =>
      this.forEachMode(() => this.curve().map((_, level) => -worth * this.kwhAt(level))),
    );
    for (let slot = prices.length - 1; slot >= 0; slot--) {
      if (target?.slot === slot + 1) this.chargeForShortfall(outlook, target.kwh);
      this.outlooks[slot] = outlook;
      if (slot > 0) outlook = series(lattice.branches, (branch) => this.stepBack(slot, branch));
    }
  }

  /** The best command for a slot, with the expected cost from there on. A tie goes to `auto`. */
  decide(
    slot: number,
    storedKwh: number,
    previous: BatteryCommand,
  ): { command: BatteryCommand; cost: number } {
    const commands = this.commands(slot, previous);
    // Between the slots of its pace it stays as it is, or goes to `auto` if that is no longer allowed.
    const kept = commands.find((one) => one.mode === previous.mode && one.powerKw === previous.powerKw);
    const options = (isOnPace(this.problem.pace, slot) ? commands : [kept ?? AUTO]).map((command) => ({
      command,
      cost: this.expectedCost(slot, storedKwh, command) + this.changeCost(previous, command),
    }));
    return lowest(options, ({ cost }) => cost) ?? { command: AUTO, cost: Number.NaN };
  }

  /** What a stored kWh is worth at a slot's end, taken over a tenth of the battery to either side. */
  worthAfter(slot: number, storedKwh: number): number {
    const level = (storedKwh - this.problem.battery.floorKwh) / this.stepKwh;
    const [low, high] = [clamp(level - TOP / 10, 0, TOP - 1), clamp(level + TOP / 10, 1, TOP)];
    const drops = (this.outlooks[slot] ?? []).map(({ auto }) => read(auto, low) - read(auto, high));
    return mean(drops) / ((high - low) * this.stepKwh);
  }

  private commands(slot: number, previous: BatteryCommand): BatteryCommand[] {
    const { battery, allowances } = this.problem;
    const { chargeKw, dischargeKw, leastKw, hold } = allowances[slot] as Allowance;
    const forced = (mode: BatteryMode, mostKw: number, ratedKw: number): BatteryCommand[] => {
      const steps = series(POWER_STEPS, (step) => (ratedKw * (POWER_STEPS - step)) / POWER_STEPS);
      return [mostKw, ...(previous.mode === mode ? [previous.powerKw] : []), ...steps]
        .filter((powerKw) => powerKw > 0 && powerKw >= leastKw && powerKw <= mostKw)
        .map((powerKw) => ({ mode, powerKw }));
    };
    return [
      AUTO,
      ...(hold ? [{ mode: "hold", powerKw: 0 } as const] : []),
      ...forced("charge", chargeKw, battery.maxChargeKw),
      ...forced("discharge", dischargeKw, battery.maxDischargeKw),
    ];
  }

  private changeCost(previous: BatteryCommand, command: BatteryCommand): number {
    if (previous.mode !== command.mode) return this.modeChangeCost;
    return previous.powerKw === command.powerKw ? 0 : POWER_CHANGE_SHARE * this.fullCost;
  }

  private expectedCost(slot: number, storedKwh: number, command: BatteryCommand): number {
    const { battery, slotHours, prices, lattice } = this.problem;
    let cost = command.mode === "auto" ? 0 : FORCED_HOUR_SHARE * this.fullCost * slotHours;
    for (const { weight, netKw, nextBranch } of lattice.slots[slot] ?? []) {
      const flowKw = possibleFlowKw(battery, storedKwh, wantedFlowKw(battery, command, netKw), slotHours);
      const level = (storedKwh + gainKwh(battery, flowKw, slotHours) - battery.floorKwh) / this.stepKwh;
      const later = read(this.after(slot, nextBranch, command.mode), level);
      cost += weight * (slotCost(battery, prices[slot] as Price, netKw, flowKw, slotHours) + later);
    }
    return cost;
  }

  /** One branch's curves at the start of a slot, from those at its end. */
  private stepBack(slot: number, branch: number): Record<BatteryMode, Curve> {
    const outcomes = within(this.problem.lattice.slots[slot] ?? [], branch);
    const { battery, allowances, pace } = this.problem;
    const holdFollows = battery.chargesInHold && allowances[slot]?.hold;
    const curves = this.forEachMode((mode) =>
      mode === "auto" || (mode === "hold" && holdFollows)
        ? this.followingCurve(slot, outcomes, mode)
        : this.forcedCurve(slot, outcomes, mode),
    );
    const { auto, charge, discharge, hold } = curves;
    if (!isOnPace(pace, slot)) {
      for (const curve of [charge, discharge, hold])
        curve.set(curve.map((cost, level) => (cost < Infinity ? cost : (auto[level] as number))));
      return curves;
    }
    for (let level = 0; level < LEVELS; level++) {
      const best = Math.min(auto[level] ?? 0, charge[level] ?? 0, discharge[level] ?? 0, hold[level] ?? 0);
      const changing = best + this.modeChangeCost;
      auto[level] = Math.min(auto[level] ?? 0, changing);
      charge[level] = Math.min(charge[level] ?? 0, changing);
      discharge[level] = Math.min(discharge[level] ?? 0, changing);
      hold[level] = Math.min(hold[level] ?? 0, changing);
    }
    return curves;
  }

  /** For a mode whose flow follows the house, and so differs from one scenario to the next. */
  private followingCurve(slot: number, outcomes: readonly Outcome[], mode: BatteryMode): Curve {
    const { battery, slotHours, prices } = this.problem;
    const price = prices[slot] as Price;
    const curve = this.curve().fill(mode === "auto" ? 0 : FORCED_HOUR_SHARE * this.fullCost * slotHours);
    for (const { weight, netKw, nextBranch } of outcomes) {
      const later = this.after(slot, nextBranch, mode);
      const flowKw = wantedFlowKw(battery, { mode, powerKw: 0 }, netKw);
      const wantedKw = clamp(flowKw, -battery.maxDischargeKw, battery.maxChargeKw);
      const move = gainKwh(battery, wantedKw, slotHours) / this.stepKwh;
      const wholeCost = slotCost(battery, price, netKw, wantedKw, slotHours);
      for (let level = 0; level < LEVELS; level++) {
        const next = clamp(level + move, 0, TOP);
        const cost =
          next === level + move
            ? wholeCost
            : slotCost(battery, price, netKw, this.flowFor(next - level), slotHours);
        curve[level] = (curve[level] ?? 0) + weight * (cost + read(later, next));
      }
    }
    return curve;
  }

  /** A forced flow is the same in every scenario, so each move is priced once for all levels. */
  private forcedCurve(slot: number, outcomes: readonly Outcome[], mode: BatteryMode): Curve {
    const { battery, slotHours, prices } = this.problem;
    const price = prices[slot] as Price;
    const later = this.blend(slot, outcomes, mode);
    const curve = this.curve().fill(Number.POSITIVE_INFINITY);
    for (const move of this.moves(slot, mode)) {
      const flowKw = this.flowFor(move);
      let cost = FORCED_HOUR_SHARE * this.fullCost * slotHours;
      for (const { weight, netKw } of outcomes)
        cost += weight * slotCost(battery, price, netKw, flowKw, slotHours);
      // A charge stands still only at the top, and a discharge only at the bottom.
      const first = move === 0 && mode === "charge" ? TOP : Math.max(0, Math.ceil(-move));
      const last = move === 0 && mode === "discharge" ? 0 : Math.min(TOP, Math.floor(TOP - move));
      lower(curve, later, move, cost, first, last);
    }
    return curve;
  }

  /** The changes of level that a forced mode can make in a slot: whole levels, and full power. */
  private moves(slot: number, mode: BatteryMode): number[] {
    const { battery, slotHours, allowances } = this.problem;
    const { chargeKw, dischargeKw, hold } = allowances[slot] as Allowance;
    if (mode === "hold") return hold ? [0] : [];
    const most = gainKwh(battery, mode === "charge" ? chargeKw : -dischargeKw, slotHours) / this.stepKwh;
    if (most === 0) return [];
    return [most, ...series(Math.min(LEVELS, Math.ceil(Math.abs(most))), (move) => move * Math.sign(most))];
  }

  /** The curve at a slot's end, over the branches that these outcomes lead to. */
  private blend(slot: number, outcomes: readonly Outcome[], mode: BatteryMode): Curve {
    const blended = this.scratch.fill(0);
    for (let branch = 0; branch < this.problem.lattice.branches; branch++) {
      let share = 0;
      for (const { weight, nextBranch } of outcomes) if (nextBranch === branch) share += weight;
      const later = this.after(slot, branch, mode);
      for (let level = 0; level < LEVELS; level++)
        blended[level] = (blended[level] ?? 0) + share * (later[level] ?? 0);
    }
    return blended;
  }

  private chargeForShortfall(outlook: Outlook, targetKwh: number): void {
    const dearest = Math.max(0.01, ...this.problem.prices.map((price) => Math.abs(price.import)));
    for (const curve of outlook.flatMap((curves) => Object.values(curves))) {
      curve.forEach((cost, level) => {
        curve[level] = cost + SHORTFALL_FACTOR * dearest * Math.max(0, targetKwh - this.kwhAt(level));
      });
    }
  }

  private after(slot: number, branch: number, mode: BatteryMode): Curve {
    return this.outlooks[slot]?.[branch]?.[mode] as Curve;
  }

  private forEachMode(make: (mode: BatteryMode) => Curve): Record<BatteryMode, Curve> {
    return { auto: make("auto"), charge: make("charge"), discharge: make("discharge"), hold: make("hold") };
  }

  /** Cut from one block, since thousands of small buffers would cost more than the sums done in them. */
  private curve(): Curve {
    this.used += LEVELS;
    return this.store.subarray(this.used - LEVELS, this.used);
  }

  private kwhAt(level: number): number {
    return this.problem.battery.floorKwh + level * this.stepKwh;
  }

  private flowFor(move: number): number {
    return flowForKw(this.problem.battery, move * this.stepKwh, this.problem.slotHours);
  }
}

/** Takes a move at each level where it is cheaper. Half of a plan's time is spent here. */
function lower(curve: Curve, later: Curve, move: number, cost: number, first: number, last: number): void {
  const whole = move | 0;
  const landsOnLevel = whole === move;
  for (let level = first | 0; level <= last; level++) {
    const total = cost + (landsOnLevel ? (later[level + whole] as number) : read(later, level + move));
    if (total < (curve[level] as number)) curve[level] = total;
  }
}

/** Between levels the curve is a straight line, and below the floor it goes on as one. */
function read(curve: Curve, level: number): number {
  const below = level <= 0 ? 0 : level >= TOP ? TOP - 1 : level | 0;
  const low = curve[below] ?? 0;
  return low + (level - below) * ((curve[below + 1] ?? 0) - low);
}
