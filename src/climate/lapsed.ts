import { canonicalJson } from "../model/json.js";
import { sourceKey } from "../model/source.js";
import { endOf, type Moment, type RoomPlan } from "./plans.js";

/** What counts of a plan now. The planner's moves spoil no undo, and nor does a renewal's new id and end. */
function inForce({ mode, overrides }: RoomPlan, now: Moment): string {
  const running = overrides.filter(
    (one) => one.rank !== "plan" && (one.standing || endOf(one, now) > now.wallMs),
  );
  return canonicalJson([
    mode,
    running.map((one) => [sourceKey(one.source), one.sinceMs, one.setpoint ?? null, one.mode ?? null]),
  ]);
}

/** Whether all that a room was asked after the request `id` has left no trace, as with a boost that is over. */
export function hasLapsedSince(
  id: string,
  plan: RoomPlan,
  now: Moment,
  planBefore: (id: string) => RoomPlan | undefined,
): boolean {
  let left: RoomPlan | undefined = plan;
  // A caller chooses its request's id, which may be a word such as "away" that also serves as a stamp.
  const seen = new Set([id]);
  while (left && !seen.has(left.stamp)) {
    seen.add(left.stamp);
    left = planBefore(left.stamp);
  }
  return left?.stamp === id && inForce(left, now) === inForce(plan, now);
}
