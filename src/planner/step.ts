import type { State } from "../model/kinds.js";
import type { Source } from "../model/source.js";
import type { Stretch } from "./quarters.js";

/** Values that a device should have for a stretch of time. */
export interface Step extends Stretch {
  device: string;
  action: string;
  params: State;
  why: string;
  /** The id of the goal that it serves. */
  goal?: string;
  /** In whose name it is asked for. */
  source: Source;
  /** False once what it was planned against has changed. It is then not asked for. */
  stands?: () => boolean;
}

/** What is left of some steps outside some stretches of time. */
export function outside(steps: readonly Step[], taken: readonly Stretch[]): Step[] {
  return taken.reduce<Step[]>(
    (left, { fromMs, untilMs }) =>
      left
        .flatMap((step) =>
          step.untilMs <= fromMs || step.fromMs >= untilMs
            ? step
            : [
                { ...step, untilMs: fromMs },
                { ...step, fromMs: untilMs },
              ],
        )
        .filter((step) => step.fromMs < step.untilMs),
    [...steps],
  );
}

/** A device takes one step at a time. Where a room's plan and its goal both have one, the warmer stands. */
export function withGoalSteps(planned: readonly Step[], forGoals: readonly Step[]): Step[] {
  const rivals = (step: Step, others: readonly Step[]): Step[] =>
    others.filter(({ device }) => device === step.device);
  const kept = forGoals.flatMap((step) =>
    outside(
      [step],
      rivals(step, planned).filter(({ params }) => Number(params.setpoint) >= Number(step.params.setpoint)),
    ),
  );
  return [...planned.flatMap((step) => outside([step], rivals(step, kept))), ...kept];
}
