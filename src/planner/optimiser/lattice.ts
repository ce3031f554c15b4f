import { series, sum } from "../numbers.js";
import type { Scenario } from "./scenarios.js";

const MOST_BRANCHES = 3;
/** With fewer scenarios than this, a branch would know its own future. */
const LEAST_PER_BRANCH = 4;
/** How long a run of sun or load is remembered when scenarios are sorted into branches. */
const MEMORY_HOURS = 3;

/** One scenario in one slot. */
export interface Outcome {
  weight: number;
  /** Load less PV. */
  netKw: number;
  /** The branch that it is in when the slot begins, and when the next one does. */
  branch: number;
  nextBranch: number;
}

export interface Lattice {
  branches: number;
  /** For each slot, an outcome for each scenario. */
  slots: Outcome[][];
}

/**
 * Sorts the scenarios, slot by slot, into branches by how their last hours went. A dull morning then leads to a dull
 * afternoon, as it does outside. Were slots drawn independently, every day would add up to an average one.
 */
export function makeLattice(scenarios: readonly Scenario[], slotCount: number, slotHours: number): Lattice {
  const branches = Math.max(1, Math.min(MOST_BRANCHES, Math.floor(scenarios.length / LEAST_PER_BRANCH)));
  const kept = Math.exp(-slotHours / MEMORY_HOURS);
  const paths = scenarios.map((scenario) => ({ scenario, recentKw: 0, branch: 0, nextBranch: 0, netKw: 0 }));
  const slots = series(slotCount, (slot) => {
    for (const path of paths) {
      path.netKw = (path.scenario.loadKw[slot] ?? 0) - (path.scenario.pvKw[slot] ?? 0);
      path.recentKw = path.recentKw * kept + path.netKw;
      path.branch = path.nextBranch;
    }
    paths.sort((one, other) => one.recentKw - other.recentKw);
    return paths.map((path, rank) => {
      path.nextBranch = Math.floor((rank * branches) / paths.length);
      return {
        weight: path.scenario.weight,
        netKw: path.netKw,
        branch: path.branch,
        nextBranch: path.nextBranch,
      };
    });
  });
  return { branches, slots };
}

/** The outcomes of one branch, with weights that add up to one again. */
export function within(outcomes: readonly Outcome[], branch: number): Outcome[] {
  const members = outcomes.filter((outcome) => outcome.branch === branch);
  const total = sum(members.map(({ weight }) => weight));
  return members.map(({ weight, netKw, nextBranch }) => ({
    weight: weight / total,
    netKw,
    branch,
    nextBranch,
  }));
}
