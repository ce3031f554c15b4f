import { isoTime } from "../../model/clock.js";
import { formatDuration, HOUR_MS } from "../../model/duration.js";
import type { Goal } from "../../model/energy.js";
import { roundToStep } from "../../model/rounding.js";
import { PLANNER, type Source } from "../../model/source.js";
import { durationWords } from "../../model/words/names.js";
import type { Step } from "../step.js";
import type { Words } from "../words.js";

/** With less time than this to spare, a goal stops waiting for prices that are late. */
export const LAST_WAIT_MS = 7 * HOUR_MS;

export type Aim =
  | { kind: "battery"; soc: number }
  | { kind: "plug"; durationMs: number }
  | { kind: "room"; temperature: number };

/** A goal as it is stored, under its device's id. */
export type StoredGoal = Aim & {
  device: string;
  byMs: number;
  setAtMs: number;
  source: Source;
  /** It ends with this token, even if a new one takes the name. */
  tokenId?: string;
  /** A person approved it, and so made it their own. */
  approved: boolean;
  actionId: string;
};
export type BatteryGoal = Extract<StoredGoal, { kind: "battery" }>;
export type PlugGoal = Extract<StoredGoal, { kind: "plug" }>;
export type RoomGoal = Extract<StoredGoal, { kind: "room" }>;

/** How a goal stands in the present plan. */
export interface Outlook {
  status: Goal["status"];
  extraCost?: number;
  steps: Step[];
}

/**
 * The steps of a goal that an agent set by itself are asked for in that agent's name. Its bounds, tier, caps and trust
 * then apply to each of them, and a goal gets it nothing that it could not have asked for itself.
 */
export function sourceOfGoal({ source, approved }: StoredGoal): Source {
  return source.kind === "agent" && !approved ? source : PLANNER;
}

export function describeGoal(goal: StoredGoal, words: Words): string {
  const by = `by ${words.deadline(goal.byMs)}`;
  const name = words.people.device(goal.device);
  if (goal.kind !== "plug") return `${name} at ${words.people.aim({ ...goal })} ${by}`;
  return `${name} on for the cheapest ${durationWords(goal.durationMs)} ${by}`;
}

export function showGoal(
  goal: StoredGoal,
  { status, extraCost }: Omit<Outlook, "steps">,
  words: Words,
): Goal {
  return {
    id: goal.device,
    kind: goal.kind,
    device: goal.device,
    by: isoTime(goal.byMs),
    soc: goal.kind === "battery" ? goal.soc : undefined,
    duration: goal.kind === "plug" ? formatDuration(goal.durationMs) : undefined,
    temperature: goal.kind === "room" ? goal.temperature : undefined,
    summary: describeGoal(goal, words),
    status,
    extra_cost: extraCost === undefined ? undefined : roundToStep(extraCost, 0.01),
    source: goal.source,
    action_id: goal.actionId,
  };
}
