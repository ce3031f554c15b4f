import type { Week } from "../model/climate.js";
import { mapValues, own } from "../model/json.js";
import type { RoomMode } from "../model/kinds/room.js";
import type { State } from "../model/kinds.js";
import type { Source } from "../model/source.js";

// What people, rules and agents have asked of the rooms. It is stored as JSON, so a change here needs a migration.

/** One instant on both clocks. Weeks and holidays go by the wall clock, and lengths of time by steady time. */
export interface Moment {
  wallMs: number;
  steadyMs: number;
}

/** An override's place in the order of precedence. */
export type Rank = "protection" | "person" | "override" | "plan";

export interface Override {
  actionId: string;
  source: Source;
  rank: Rank;
  priority: number;
  setpoint?: number;
  /** The setpoint counts only in this mode, since one for heating means nothing for cooling. */
  setpointFor: "heat" | "cool";
  mode?: RoomMode;
  /** Steady time. */
  sinceMs: number;
  /** Its own end, in steady time. */
  untilMs?: number;
  /** With no end of its own, it ends at this slot of the week, on the wall clock. An empty week has none. */
  slotMs?: number;
  /** A `while` rule renews it. */
  standing?: boolean;
  /** That rule's `otherwise` values, which it asks for itself when it ends. */
  returnsTo?: State;
}

/** `stamp` is the id of the request that last changed a piece. An undo conflicts if it is another's. */
export interface Stamped {
  stamp: string;
}

export interface RoomPlan extends Stamped {
  mode: RoomMode;
  /** Oldest first. */
  overrides: readonly Override[];
}

export interface Holiday {
  fromMs: number;
  untilMs: number;
  setpoint: number;
  by: Source;
  /** It has ended the overrides from before it. */
  begun: boolean;
}

export interface Plans {
  rooms: Readonly<Record<string, RoomPlan>>;
  weeks: Readonly<Record<string, Stamped & { week?: Week }>>;
  holiday: Stamped & { booked?: Holiday };
  presence: Stamped & {
    /** What was said with `presence.set`. It stands until somebody arrives. */
    said?: { home: boolean; by: Source };
    away: boolean;
  };
}

export const NO_PLANS: Plans = {
  rooms: {},
  weeks: {},
  holiday: { stamp: "" },
  presence: { stamp: "", away: false },
};

const NO_ROOM_PLAN: RoomPlan = { stamp: "", mode: "heat", overrides: [] };

export function planOf(plans: Plans, room: string): RoomPlan {
  return own(plans.rooms, room) ?? NO_ROOM_PLAN;
}

export function withPlan(plans: Plans, room: string, change: Partial<RoomPlan>): Plans {
  return { ...plans, rooms: { ...plans.rooms, [room]: { ...planOf(plans, room), ...change } } };
}

/** When an override ends, on the wall clock as it runs now. */
export function endOf({ untilMs, slotMs = Infinity }: Override, now: Moment): number {
  return untilMs === undefined ? slotMs : now.wallMs + untilMs - now.steadyMs;
}

export function isRunning(holiday: Holiday | undefined, { wallMs }: Moment): holiday is Holiday {
  return holiday !== undefined && (holiday.begun || holiday.fromMs <= wallMs) && wallMs < holiday.untilMs;
}

function keepOverrides(plans: Plans, keeps: (override: Override) => boolean, stamp?: string): Plans {
  const isWhole = ({ overrides }: RoomPlan): boolean => overrides.every(keeps);
  if (Object.values(plans.rooms).every(isWhole)) return plans;
  const rooms = mapValues(plans.rooms, (plan) =>
    isWhole(plan) ? plan : { ...plan, overrides: plan.overrides.filter(keeps), stamp: stamp ?? plan.stamp },
  );
  return { ...plans, rooms };
}

export function withoutPlanner(plans: Plans): Plans {
  return keepOverrides(plans, ({ rank }) => rank !== "plan");
}

/** Whether an override outlasts `room.resume`, and the start of a holiday or an absence. */
export function isLasting({ standing, rank, untilMs }: Override): boolean {
  return standing === true || (rank === "protection" && untilMs !== undefined);
}

/** For a look ahead. A `while` rule renews its override, so the end of that foretells no change. */
export function withRenewals(plans: Plans, room: string): Plans {
  const { overrides } = planOf(plans, room);
  return withPlan(plans, room, {
    overrides: overrides.map((one) => (one.standing ? { ...one, untilMs: Infinity } : one)),
  });
}

/** Drops what is over, and begins a holiday or an absence that is due. It returns the same object if nothing is. */
export function advance(before: Plans, now: Moment, devicesAway: boolean): Plans {
  let plans = keepOverrides(before, (override) => endOf(override, now) > now.wallMs);
  const { booked, stamp } = plans.holiday;
  // One that came and went while the daemon was down has ended the overrides all the same.
  if (booked && !booked.begun && booked.fromMs <= now.wallMs)
    plans = {
      ...keepOverrides(plans, isLasting, stamp),
      holiday: { stamp, booked: { ...booked, begun: true } },
    };
  if (booked && booked.untilMs <= now.wallMs) plans = { ...plans, holiday: { stamp } };

  const { presence } = plans;
  const away = presence.said ? !presence.said.home : devicesAway;
  if (away === presence.away) return plans;
  const kept = away ? keepOverrides(plans, isLasting, presence.said ? presence.stamp : "away") : plans;
  return { ...kept, presence: { ...presence, away } };
}

/** The pieces of `before` that `after` has changed, which is what an undo needs. */
export function changedPieces(before: Plans, after: Plans, stamp: string): Partial<Plans> {
  const changed = (pieces: Readonly<Record<string, Stamped>>): string[] =>
    Object.keys(pieces).filter((id) => pieces[id]?.stamp === stamp);
  return {
    rooms: Object.fromEntries(changed(after.rooms).map((id) => [id, planOf(before, id)])),
    weeks: Object.fromEntries(changed(after.weeks).map((id) => [id, own(before.weeks, id) ?? { stamp: "" }])),
    ...(after.holiday.stamp === stamp && { holiday: before.holiday }),
    ...(after.presence.stamp === stamp && { presence: before.presence }),
  };
}

/** Puts back what a request changed. Of the rooms that it changed in passing, those set since stay as they are. */
export function restorePieces(plans: Plans, pieces: Partial<Plans>, stamp: string): Plans {
  const inPassing = pieces.holiday !== undefined || pieces.presence !== undefined;
  const rooms = Object.entries(pieces.rooms ?? {}).filter(
    ([id]) => !inPassing || planOf(plans, id).stamp === stamp,
  );
  const restored = {
    ...plans,
    ...pieces,
    rooms: { ...plans.rooms, ...Object.fromEntries(rooms) },
    weeks: { ...plans.weeks, ...pieces.weeks },
  };
  // The planner's overrides leave no stamp, and so no piece.
  return keepOverrides(restored, ({ actionId }) => actionId !== stamp);
}
