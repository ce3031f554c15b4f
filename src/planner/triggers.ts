import type { Activity } from "../model/action.js";
import { CANCEL_HOLIDAY, SET_HOLIDAY } from "../model/climate.js";
import type { Cancel } from "../model/clock.js";
import type { DeviceChange } from "../model/device.js";
import { SET_WEEK } from "../model/kinds/room.js";
import type { PlannerContext } from "./context.js";
import type { Goals } from "./goals/goals.js";
import { isSteerable } from "./heat/plain-slots.js";
import { QUARTER_MS } from "./quarters.js";
import { presentNetKw } from "./readings.js";
import type { Scheduler } from "./scheduler.js";
import type { TimedSlot } from "./why.js";

/** A charge level that is this far from the plan's, in %, is worth a new plan. */
const SOC_JUMP = 10;

/** What the triggers look at of the planner. */
interface Seen {
  goals: Goals;
  scheduler: Scheduler;
  slotAt(timeMs: number): TimedSlot | undefined;
}

/** Calls `replan` for whatever should not wait for the next quarter-hour. */
export function listenForTriggers(context: PlannerContext, planner: Seen, replan: () => void): Cancel[] {
  const { events, weather } = context;
  let hadForecast = weather.forecast().length > 0;
  return [
    events.on("device.changed", (change) => {
      const wasTried = change.device.untried !== change.previous.untried;
      if (wasTried || mattersToZone(change, planner) || mattersToPower(change, context, planner)) replan();
    }),
    events.on("action.concluded", (activity) => changesWeeks(activity) && replan()),
    events.on("policy.changed", replan),
    events.on("clock.changed", replan),
    events.on("token.revoked", replan),
    // Someone may have turned the room up beyond its goal, and the old step would turn it down again.
    events.on("claims.changed", ({ device }) => planner.goals.get(device)?.kind === "room" && replan()),
    weather.onChange(() => {
      if (hadForecast === weather.forecast().length > 0) return;
      hadForecast = !hadForecast;
      replan();
    }),
  ];
}

function changesWeeks({ outcome, request }: Activity): boolean {
  return outcome === "executed" && [SET_WEEK, SET_HOLIDAY, CANCEL_HOLIDAY].includes(request.action);
}

function mattersToZone({ device, previous, changed, unknown }: DeviceChange, { scheduler }: Seen): boolean {
  const zone = scheduler.zones.find(({ id }) => id === device.id);
  if (!zone) return false;
  const isOthers = !isSteerable(device.state.reason) || !isSteerable(previous.state.reason);
  return (
    "mode" in changed ||
    (isOthers && ("reason" in changed || "setpoint" in changed)) ||
    unknown.includes("temperature") ||
    ("temperature" in changed && (!("temperature" in previous.state) || zone.hasJumped(changed.temperature)))
  );
}

function mattersToPower(
  { device, previous, changed, unknown }: DeviceChange,
  context: PlannerContext,
  planner: Seen,
): boolean {
  const { battery, load, pv, grid } = context.settings;
  const isUsed = [battery, load, pv, grid].some((part) => part?.device === device.id);
  if (!isUsed && !planner.goals.get(device.id)) return false;
  const isBack = (name: string): boolean => name in changed && !(name in previous.state);
  // A meter may skip a value often. Its loss waits for the next plan, and its return only ends a fallback.
  const meter = load ?? grid;
  const meterIsBack =
    meter?.device === device.id && isBack(meter.property) && !planner.slotAt(context.clock.now());
  const gainedSight = isBack("soc") || isBack("temperature") || meterIsBack;
  const lostSight = ["soc", "temperature", "reserve"].some((name) => unknown.includes(name));
  const changesPlan =
    device.available !== previous.available || "reserve" in changed || "setpoint" in changed;
  const hasJumped = device.id === battery?.device && isOffPlan(changed.soc, context, planner);
  return changesPlan || gainedSight || lostSight || hasJumped || overloadsGrid(context, planner);
}

/** The plan's level runs from this slot's to the next one's. */
function isOffPlan(soc: unknown, { clock, settings }: PlannerContext, planner: Seen): boolean {
  const levels = [0, QUARTER_MS].map(
    (laterMs) =>
      (100 * Number(planner.slotAt(clock.now() + laterMs)?.storedKwh)) /
      Number(settings.battery?.capacity_kwh),
  );
  return Number(soc) < Math.min(...levels) - SOC_JUMP || Number(soc) > Math.max(...levels) + SOC_JUMP;
}

/** A car or a cooker may come on in the middle of a charge. */
function overloadsGrid({ home, settings, clock }: PlannerContext, planner: Seen): boolean {
  if (settings.max_import_w === undefined) return false;
  const slot = planner.slotAt(clock.now());
  if (slot?.command.mode !== "charge") return false;
  return slot.command.powerKw + (presentNetKw(home, settings) ?? 0) > settings.max_import_w / 1000 + 1e-6;
}
