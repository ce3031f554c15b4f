import type { RoomMode, TargetReason } from "../model/kinds/room.js";
import { endOf, isRunning, type Moment, type Override, type Plans, planOf, type Rank } from "./plans.js";
import type { Schedule } from "./week.js";

export const FROST = { beginsBelow: 7, endsAt: 9, setpoint: 10 } as const;
export const WINDOW = { setpoint: 10, atMost: 12 } as const;
/** In `cool`, a setpoint below `comfort` is a setback. It is mirrored about `middle`, so 16 °C becomes 28 °C. */
const COOLING = { comfort: 20, middle: 22, warmest: 30 } as const;
/** A tank that is set under this is meant to stay cold, as when it is drained. */
const COLD_WATER = 30;
const RANKS: readonly Rank[] = ["protection", "person", "override", "plan"];

/** All that a room's target depends on, but for the plans and the time. */
export interface Situation {
  room: string;
  schedule: Schedule;
  /** The target while nobody is home. Left out, that changes nothing. */
  setback?: number;
  /** The target during a holiday, in place of the holiday's own. */
  onHoliday?: number;
  /** The least target, while a tank's hygiene run is under way. */
  hygiene?: number;
  frost: boolean;
  windowOpen: boolean;
  /** What the valves were set to by hand. It counts only while the week is empty. */
  byHand?: number;
}

export interface Target {
  mode: RoomMode;
  setpoint?: number;
  reason: TargetReason;
  /** The overrides whose values stand in the target. */
  setBy: { setpoint?: Override; mode?: Override };
}

export function isProtective({ reason }: Target): boolean {
  return reason === "frost" || reason === "window" || reason === "protection";
}

export function isLeftCold({ reason, setpoint }: Target): boolean {
  return (reason === "person" || reason === "protection") && Number(setpoint) < COLD_WATER;
}

/** Equal for targets that ask the same of a room's members. */
export function keyOf({ mode, setpoint, reason, setBy }: Target): string {
  return [mode, setpoint, reason, setBy.setpoint?.sinceMs].join();
}

/** By rank, then priority, then the latest. */
export function strongestFirst(overrides: readonly Override[]): Override[] {
  return overrides
    .toReversed()
    .sort((a, b) => RANKS.indexOf(a.rank) - RANKS.indexOf(b.rank) || b.priority - a.priority);
}

function inMode(setpoint: number, mode: RoomMode): number {
  const isSetback = mode === "cool" && setpoint < COOLING.comfort;
  return isSetback ? Math.min(COOLING.warmest, 2 * COOLING.middle - setpoint) : setpoint;
}

/** A room's overrides that count, strongest first. */
function inForce(plans: Plans, room: string, now: Moment): Override[] {
  const isHoliday = isRunning(plans.holiday.booked, now);
  return strongestFirst(planOf(plans, room).overrides).filter(
    (one) => endOf(one, now) > now.wallMs && !(isHoliday && one.rank === "override"),
  );
}

/** A setpoint keeps a lower rank from changing the mode that it was set for. A person may still switch a room off. */
function keepsModeOut({ rank, setpoint, setpointFor }: Override, other: Override): boolean {
  const isAbove = RANKS.indexOf(rank) < RANKS.indexOf(other.rank);
  const isAllowed = other.mode === setpointFor || (other.mode === "off" && rank === "protection");
  return setpoint !== undefined && isAbove && !isAllowed;
}

function modeOverride(overrides: readonly Override[]): Override | undefined {
  return overrides.find((one) => one.mode && !overrides.some((other) => keepsModeOut(other, one)));
}

/** The mode that a setpoint is for, if it is asked for now, with this mode or with none. */
export function modeOfSetpoint(plans: Plans, room: string, now: Moment, asked?: RoomMode): "heat" | "cool" {
  const modes = [asked, modeOverride(inForce(plans, room, now))?.mode, planOf(plans, room).mode];
  return modes.find((mode) => mode === "heat" || mode === "cool") ?? "heat";
}

/** The target that was asked for, before frost and windows have their say. */
function askedFor(plans: Plans, situation: Situation, now: Moment): Target {
  const { room, schedule, setback, onHoliday, byHand } = situation;
  const holiday = isRunning(plans.holiday.booked, now) ? plans.holiday.booked : undefined;
  const overrides = inForce(plans, room, now);
  const modeBy = { mode: modeOverride(overrides) };
  const mode = modeBy.mode?.mode ?? planOf(plans, room).mode;
  const override = overrides.find(
    ({ setpoint, setpointFor }) => setpoint !== undefined && (mode === "off" || mode === setpointFor),
  );
  const overridden = override && {
    mode,
    setpoint: override.setpoint,
    reason: override.rank,
    setBy: { ...modeBy, setpoint: override },
  };
  if (overridden?.reason === "protection" || overridden?.reason === "person") return overridden;
  // The planner knows when a holiday ends, and warms the house for that.
  if (holiday && overridden) return overridden;
  if (holiday)
    return { mode, setpoint: onHoliday ?? inMode(holiday.setpoint, mode), reason: "holiday", setBy: modeBy };

  const scheduled = schedule.at(now.wallMs)?.setpoint;
  const usual: Target =
    overridden ??
    (scheduled === undefined
      ? {
          mode,
          setpoint: mode === "cool" ? undefined : byHand,
          reason: modeBy.mode?.rank ?? "manual",
          setBy: modeBy,
        }
      : { mode, setpoint: inMode(scheduled, mode), reason: "week", setBy: modeBy });
  if (!plans.presence.away || setback === undefined) return usual;
  // An absence only ever saves: a room that is already set further back stays so.
  const setpoint = inMode(setback, mode);
  const saves =
    mode === "cool" ? setpoint > (usual.setpoint ?? -Infinity) : setpoint < (usual.setpoint ?? Infinity);
  return saves ? { mode, setpoint, reason: "away", setBy: modeBy } : usual;
}

/** What a room is to do, and why. It is pure, and the one place that knows the order of precedence. */
export function targetOf(plans: Plans, situation: Situation, now: Moment): Target {
  const asked = askedFor(plans, situation, now);
  const { frost, windowOpen, hygiene } = situation;
  if (hygiene !== undefined && !isLeftCold(asked) && !(Number(asked.setpoint) > hygiene))
    return { mode: "heat", setpoint: hygiene, reason: "hygiene", setBy: {} };
  if (frost) {
    const isWarmer = asked.mode === "heat" && !windowOpen && (asked.setpoint ?? -Infinity) >= FROST.setpoint;
    return isWarmer
      ? { ...asked, reason: "frost" }
      : { mode: "heat", setpoint: FROST.setpoint, reason: "frost", setBy: {} };
  }
  if (asked.mode === "off") return { ...asked, reason: "off", setBy: { mode: asked.setBy.mode } };
  if (!windowOpen) return asked;
  return asked.mode === "cool"
    ? { mode: "off", setpoint: asked.setpoint, reason: "window", setBy: {} }
    : {
        mode: "heat",
        setpoint: Math.min(WINDOW.setpoint, asked.setpoint ?? Infinity),
        reason: "window",
        setBy: {},
      };
}
