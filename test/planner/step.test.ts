import { expect, test } from "vitest";
import { PLANNER } from "../../src/model/source.js";
import { type Step, withGoalSteps } from "../../src/planner/step.js";

function step(setpoint: number, fromMs: number, untilMs: number, device = "lounge"): Step {
  return { device, action: "room.set", params: { setpoint }, why: "", source: PLANNER, fromMs, untilMs };
}

test("a room has one step at a time, the warmer of its plan's and its goal's", () => {
  const planned = [step(18, 0, 4), step(22, 6, 7), step(18, 0, 9, "study")];
  expect(withGoalSteps(planned, [step(20, 2, 9)])).toEqual([
    ...[step(18, 0, 2), step(22, 6, 7), step(18, 0, 9, "study")],
    ...[step(20, 2, 6), step(20, 7, 9)],
  ]);
});
