import type { HandlerCall, KeptLease } from "../model/handler.js";
import type { RoomMode } from "../model/kinds/room.js";
import { PLANNER, sourceKey } from "../model/source.js";
import { isLasting, type Moment, type Override, type Rank, type RoomPlan } from "./plans.js";
import { strongestFirst } from "./target.js";

export const OVERRIDDEN = ["setpoint", "mode"] as const;

export function rankOf({ source, terms: { protective, person, standing, owner } }: HandlerCall): Rank {
  if (protective) return "protection";
  // The planner also asks in the name of an agent whose goal it works on.
  if (owner === "planner" || sourceKey(source) === sourceKey(PLANNER)) return "plan";
  // A `while` rule renews its request for ever, so one approval must not make it a person's.
  return person !== undefined && !standing ? "person" : "override";
}

/** Whether a new override takes the place of an earlier one, rather than standing above or below it. */
function replaces(added: Override, earlier: Override, { terms }: HandlerCall): boolean {
  if (earlier.standing && terms.takesOver?.includes(earlier.source.name)) return true;
  const isOwn = sourceKey(earlier.source) === sourceKey(added.source) && earlier.rank === added.rank;
  if (isLasting(earlier)) return isOwn;
  if (
    earlier.rank === "person" &&
    earlier.sinceMs < (terms.personAtMs ?? -Infinity) &&
    added.rank === "override"
  )
    return true;
  if (earlier.rank === "protection" && added.rank === "person") return true;
  // A boost stands above an earlier tap, which returns when the boost ends.
  if (added.untilMs !== undefined) return isOwn && earlier.untilMs !== undefined;
  return earlier.rank === added.rank;
}

/** A room's plan after `room.set`, with the new override last. `slotMs` is the week's next slot. */
export function withOverride(
  plan: RoomPlan,
  call: HandlerCall,
  now: Moment,
  { slotMs, setpointFor }: Pick<Override, "slotMs" | "setpointFor">,
): RoomPlan {
  const { id, source, params, terms } = call;
  const { leaseMs, standing, returnsTo, priority = 0 } = terms;
  const values = params as { setpoint?: number; mode?: RoomMode };
  const added: Override = {
    ...{ actionId: id, source, rank: rankOf(call), priority, sinceMs: now.steadyMs, standing },
    ...{ setpointFor, returnsTo },
    ...(leaseMs === undefined ? { slotMs } : { untilMs: now.steadyMs + leaseMs }),
    ...values,
  };
  const renewed = plan.overrides.find(
    (one) =>
      standing &&
      one.standing &&
      sourceKey(one.source) === sourceKey(source) &&
      [...OVERRIDDEN, "rank" as const, "priority" as const].every((name) => one[name] === added[name]),
  );
  // A renewal keeps its place and the stamp, so that it never spoils another request's undo.
  if (renewed)
    return {
      ...plan,
      overrides: plan.overrides.map((one) =>
        one === renewed ? { ...one, actionId: id, untilMs: added.untilMs, setpointFor, returnsTo } : one,
      ),
    };
  const kept = plan.overrides.flatMap((one) => {
    if (!replaces(added, one, call)) return [one];
    const setpoint = values.setpoint === undefined ? one.setpoint : undefined;
    const mode = values.mode === undefined ? one.mode : undefined;
    return setpoint === undefined && mode === undefined ? [] : [{ ...one, setpoint, mode }];
  });
  // The planner moves a room all day, and that must not spoil a person's undo either.
  return { ...plan, stamp: added.rank === "plan" ? plan.stamp : id, overrides: [...kept, added] };
}

/** A room's plan after `room.resume`. Only a person ends a person's override. */
export function withoutOverrides(plan: RoomPlan, call: HandlerCall): RoomPlan {
  const endsPersons = ["protection", "person"].includes(rankOf(call));
  const personAtMs = call.terms.personAtMs ?? -Infinity;
  const stays = (one: Override): boolean =>
    isLasting(one) ||
    one.rank === "plan" ||
    (one.rank !== "override" && !endsPersons && one.sinceMs >= personAtMs);
  return { ...plan, stamp: call.id, overrides: plan.overrides.filter(stays) };
}

/** The overrides that have an end of their own, strongest first, as the door lists leases. */
export function leasesOf(device: string, { overrides }: RoomPlan): KeptLease[] {
  const timed = strongestFirst(overrides).filter(({ untilMs }) => untilMs !== undefined);
  return timed.flatMap(
    ({ actionId, source, untilMs = 0, rank, standing = false, priority, returnsTo, ...values }) =>
      OVERRIDDEN.flatMap((property) => {
        const value = values[property];
        const protective = rank === "protection";
        const owner = rank === "plan" ? ("planner" as const) : undefined;
        const lease = { actionId, source, untilMs, standing, priority, protective, owner, returnStamp: "" };
        return value === undefined
          ? []
          : [{ device, property, lease: { ...lease, value, returnsTo: returnsTo?.[property] } }];
      }),
  );
}
