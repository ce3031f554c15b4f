import { mapValues, own } from "../model/json.js";
import type { Value } from "../model/property.js";
import type { ActionRecord, Earlier, UndoPlan } from "../model/records.js";
import { hasControls, sourceKey } from "../model/source.js";
import type { Assessment } from "./assessor.js";
import type { DoorContext } from "./context.js";

// A person's run of taps on one control is a series of requests. The undo of the newest takes back the whole run.

type Member = Pick<ActionRecord, "source" | "request">;

export function isSameSeries(one: Member | undefined, other: Member): boolean {
  return (
    one?.request.series !== undefined &&
    one.request.series === other.request.series &&
    sourceKey(one.source) === sourceKey(other.source)
  );
}

/** What the undo of a device's request goes back to. A series starts afresh once anything else has changed the value. */
export function undoTargets(
  door: DoorContext,
  { submission, candidate, facts, earlier, handler }: Assessment,
  plan: UndoPlan | undefined,
): Record<string, Earlier> {
  if (!hasControls(submission.source)) return earlier;
  return mapValues(earlier, (present, property) => {
    // A value's stamp is the id of the request that set it.
    const previous = submission.request.series ? door.journal.latest(present.stamp) : undefined;
    const start = isSameSeries(previous, submission) ? previous?.earlier?.[property] : undefined;
    const value = candidate.params[property];
    if (start && value !== start.value && value !== present.value) return start;
    // A room's values bear no stamps, so only its handler knows where a series began.
    const isCaptured = handler && submission.request.series && plan?.by === "restore";
    const began = isCaptured ? (own(plan.params, property) as Value | undefined) : undefined;
    return {
      ...present,
      value: began ?? present.value,
      hold: facts.claims.find((claim) => claim.property === property)?.hold,
    };
  });
}
