import { clamp, mean, series, sum } from "../numbers.js";
import { ANY_SLOT, type Pace } from "../pace.js";
import { AUTO, type Battery, type BatteryCommand, type Price, runSlot } from "./battery.js";
import { makeLattice, type Outcome } from "./lattice.js";
import { makeScenarios, type Past, type Scenario } from "./scenarios.js";
import { type Allowance, type Problem, Strategy } from "./strategy.js";

export const HORIZON_HOURS = 48;
export const PRICE_MEMORY_DAYS = 7;
/** The room under a grid limit is counted in steps, so that a flickering load does not rewrite the power. */
const HEADROOM_STEP_KW = 0.5;
/** Heating never draws just what was planned, so the scenarios take these shares of it in turn. */
const PLANNED_SHARES = [1, 1.15, 0.85];

/** The home's load, sun and prices, and its connection to the grid. */
export interface SiteInput {
  past: Past;
  /** The slots before now, oldest first. Undefined where a price is unknown. */
  pastPrices: readonly (Price | undefined)[];
  /** From this slot on, as far as they are known. */
  prices: readonly (Price | undefined)[];
  pvForecastKw?: readonly number[];
  /** Load less PV as the meters read it now, and apart from it what the planned devices draw. */
  presentNetKw?: number;
  presentPlannedKw?: number;
  maxImportKw?: number;
  maxExportKw?: number;
}

export interface BatteryInput {
  battery: Battery;
  storedKwh: number;
  previous: BatteryCommand;
  /** Left out, all that the battery can do. */
  allowed?: Allowance;
  pace?: Pace;
  /** How much of the day's allowance of mode changes the last 24 hours used. */
  wear?: number;
  target?: Problem["target"];
}

/** All that a battery's plan depends on. It is plain data, so the same input gives the same plan. */
export interface PlanInput extends SiteInput, BatteryInput {
  /** What else is planned to draw in each slot. The past load and the present reading are without it. */
  plannedKw?: readonly number[];
}

export interface PlannedSlot {
  command: BatteryCommand;
  /** At the slot's start. */
  storedKwh: number;
  flowKw: number;
  loadKw: number;
  pvKw: number;
  /** Guessed, where the input has none. */
  price: Price;
  /** What the house really pays for a kWh more, and gets for one less, since the battery steps in. */
  buffered: Price;
}

export interface BatteryPlan {
  slots: PlannedSlot[];
  /** What the target adds to the expected bill, and the commands that would run without it. */
  target?: { extraCost: number; commandsWithout: BatteryCommand[] };
}

/** The command for the present slot: the first of `makePlan`, without the work of laying out the rest. */
export function nextCommand(input: PlanInput): BatteryCommand {
  return new Strategy(pose(input).problem).decide(0, input.storedKwh, input.previous).command;
}

export function makePlan(input: PlanInput): BatteryPlan {
  const { problem, scenarios } = pose(input);
  const free = new Strategy({ ...problem, target: undefined });
  const freeSlots = layOut(input, problem, scenarios, free);
  if (!input.target) return { slots: freeSlots };

  const slots = layOut(input, problem, scenarios, new Strategy(problem));
  const at = Math.min(input.target.slot, slots.length - 1);
  // Up to the deadline the two plans are compared slot by slot, and after it by what their charge is worth.
  const costOf = (planned: PlannedSlot[]): number =>
    sum(planned.slice(0, at).map((slot) => run(input, slot).cost)) +
    free.decide(at, planned[at]?.storedKwh ?? 0, AUTO).cost;
  const extraCost = Math.max(0, costOf(slots) - costOf(freeSlots));
  return { slots, target: { extraCost, commandsWithout: freeSlots.map(({ command }) => command) } };
}

/** The prices and the scenarios up to the horizon. */
export function lookAhead(site: SiteInput): { prices: Price[]; scenarios: Scenario[] } {
  const slotCount = Math.round(HORIZON_HOURS / site.past.slotHours);
  return {
    prices: withGuesses(site, slotCount),
    scenarios: makeScenarios(site.past, slotCount, site.pvForecastKw),
  };
}

function pose(input: PlanInput): { problem: Problem; scenarios: Scenario[] } {
  const { slotHours } = input.past;
  const { prices, scenarios } = lookAhead(input);
  scenarios.forEach(({ loadKw }, index) => {
    const share = PLANNED_SHARES[index % PLANNED_SHARES.length] as number;
    input.plannedKw?.forEach((kw, slot) => {
      loadKw[slot] = (loadKw[slot] ?? 0) + share * kw;
    });
  });
  const lattice = makeLattice(scenarios, prices.length, slotHours);
  const problem = {
    battery: input.battery,
    slotHours,
    prices,
    pace: input.pace ?? ANY_SLOT,
    wear: input.wear ?? 0,
    allowances: lattice.slots.map((outcomes, slot) => allowanceFor(input, outcomes, slot)),
    lattice,
    target: input.target,
  };
  return { problem, scenarios };
}

/** An unknown price is taken as the last week's mean for that time of day, and never as free. */
function withGuesses({ past, pastPrices, prices }: SiteInput, slotCount: number): Price[] {
  const perDay = Math.round(24 / past.slotHours);
  const all = [...pastPrices, ...prices];
  const meanOf = (candidates: readonly (Price | undefined)[]): Price | undefined => {
    const known = candidates.filter((price) => price !== undefined);
    if (known.length === 0) return undefined;
    return {
      import: mean(known.map((price) => price.import)),
      export: mean(known.map((price) => price.export)),
    };
  };
  const overall = meanOf(all);
  if (!overall) throw new Error("No price is known.");
  const sameTime = (slot: number): (Price | undefined)[] =>
    series(PRICE_MEMORY_DAYS, (day) => all[pastPrices.length + slot - (day + 1) * perDay]);
  return series(slotCount, (slot) => prices[slot] ?? meanOf(sameTime(slot)) ?? overall);
}

/** A forced flow must fit through the grid connection beside the worst of the scenarios, and the present load. */
function allowanceFor(input: PlanInput, outcomes: readonly Outcome[], slot: number): Allowance {
  const {
    battery,
    allowed,
    presentNetKw,
    presentPlannedKw = 0,
    maxImportKw = Infinity,
    maxExportKw = Infinity,
  } = input;
  const nets = outcomes.map(({ netKw }) => netKw);
  if (slot === 0 && presentNetKw !== undefined)
    nets.push(presentNetKw + presentPlannedKw, presentNetKw + (input.plannedKw?.[0] ?? 0));
  const inSteps = (kw: number): number => Math.floor(kw / HEADROOM_STEP_KW) * HEADROOM_STEP_KW;
  return {
    chargeKw: clamp(inSteps(maxImportKw - Math.max(...nets)), 0, allowed?.chargeKw ?? battery.maxChargeKw),
    dischargeKw: clamp(
      inSteps(maxExportKw + Math.min(...nets)),
      0,
      allowed?.dischargeKw ?? battery.maxDischargeKw,
    ),
    leastKw: allowed?.leastKw ?? 0,
    hold: allowed?.hold ?? true,
  };
}

/** Follows the strategy through the mean of the scenarios, which is the plan that people see. */
function layOut(
  input: PlanInput,
  problem: Problem,
  scenarios: Scenario[],
  strategy: Strategy,
): PlannedSlot[] {
  let { storedKwh, previous } = input;
  return problem.prices.map((price, index) => {
    const expected = (key: "loadKw" | "pvKw"): number =>
      sum(scenarios.map((scenario) => scenario.weight * (scenario[key][index] ?? 0)));
    const { command } = strategy.decide(index, storedKwh, previous);
    const slot = { command, storedKwh, price, loadKw: expected("loadKw"), pvKw: expected("pvKw") };
    const after = run(input, slot);
    storedKwh = after.storedKwh;
    previous = command;
    const worth = strategy.worthAfter(index, storedKwh);
    return { ...slot, flowKw: after.flowKw, buffered: bufferedPrice(input.battery, slot, storedKwh, worth) };
  });
}

/** In `auto` the battery gives a kWh more unless it ends empty, and takes one unless it ends full. */
function bufferedPrice(
  { floorKwh, capacityKwh, efficiency, wearPerKwh }: Battery,
  { command, price }: Pick<PlannedSlot, "command" | "price">,
  leftKwh: number,
  worthPerKwh: number,
): Price {
  if (command.mode !== "auto") return price;
  const marginKwh = 0.01 * capacityKwh;
  const within = (worth: number): number => clamp(worth, Math.min(price.export, price.import), price.import);
  return {
    import: leftKwh > floorKwh + marginKwh ? within(worthPerKwh / efficiency + wearPerKwh) : price.import,
    export: leftKwh < capacityKwh - marginKwh ? within(worthPerKwh * efficiency) : price.export,
  };
}

function run(
  { battery, past }: PlanInput,
  slot: Omit<PlannedSlot, "flowKw" | "buffered">,
): ReturnType<typeof runSlot> {
  const conditions = { price: slot.price, netKw: slot.loadKw - slot.pvKw, hours: past.slotHours };
  return runSlot(battery, slot.storedKwh, slot.command, conditions);
}
