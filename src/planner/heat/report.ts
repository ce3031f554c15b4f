import { mayDrift } from "../../model/climate.js";
import type { ZonePlan } from "../../model/energy.js";
import type { TargetReason } from "../../model/kinds/room.js";
import { roundToStep } from "../../model/rounding.js";
import { PLANNER } from "../../model/source.js";
import type { PlannerContext } from "../context.js";
import type { Draws } from "../draws.js";
import { quarterOf } from "../quarters.js";
import { placeIn, type Schedule } from "../scheduler.js";
import type { Step } from "../step.js";
import { isSteerable, spanAt } from "./plain-slots.js";
import { goesByPrice } from "./zone-plan.js";

type Zone = Schedule["zones"][number];

/** The door's reasons that stop a whole plan, whatever it asks for. */
const STOPS: readonly string[] = ["dry_run", "kill_switch", "hold"];

/** A zone's part of the plan, for the slots that begin at `starts`. */
export function zoneReport(
  zone: Zone,
  schedule: Schedule,
  starts: readonly number[],
  draws: Draws,
  context: PlannerContext,
): ZonePlan {
  const { id, fit, spans, slots } = zone;
  const { steps } = schedule;
  const presentMs = quarterOf(context.clock.now());
  const plainAt = (startMs: number): number | undefined => {
    const span = spanAt(spans, startMs);
    return span?.mode === "off" ? undefined : span?.setpoint;
  };
  const column = (
    past: (startMs: number) => number | undefined,
    coming: (startMs: number) => number | undefined,
  ): (number | null)[] =>
    starts.map((startMs) => {
      const value = (startMs < presentMs ? past : coming)(startMs);
      return value === undefined ? null : roundToStep(value, 0.1);
    });
  return {
    ...{ id, fit, ...statusOf(zone, steps, context) },
    temperatures: column(
      (startMs) => draws.at(id, startMs)?.endC,
      (startMs) => slots?.[placeIn(schedule, startMs)]?.airC,
    ),
    setpoints: column(
      (startMs) => draws.at(id, startMs)?.setpoint,
      (startMs) => (slots ? slots[placeIn(schedule, startMs)]?.setpoint : plainAt(startMs)),
    ),
    plain_setpoints: column(() => undefined, plainAt),
  };
}

function statusOf(
  { id, input, whyPlain, fit }: Zone,
  steps: readonly Step[],
  { home, words, zones, hasTariff, previewFor }: PlannerContext,
): Pick<ZonePlan, "status" | "detail"> {
  const { reason } = home.device(id)?.state ?? {};
  if (whyPlain || !input) return { status: "plain", detail: `${whyPlain} Its week runs as it is written.` };
  if (!isSteerable(reason))
    return {
      status: "gives_way",
      detail: `The plan gives way: ${words.targetReason(reason as TargetReason)}.`,
    };
  const next = steps.find(({ device }) => device === id);
  const verdict = next && previewFor(PLANNER)({ action: next.action, device: id, params: next.params });
  if (verdict && STOPS.includes(verdict.reason))
    return { status: "plain", detail: `The plan is not carried out. ${words.verdict(verdict)}` };
  if (goesByPrice(input))
    return { status: "planning", detail: "It drifts within your limits, to use cheap power." };
  const { kind, warm_up, drift = {} } = zones[id] ?? {};
  const does = kind === "room" && warm_up ? "It is made ready on time" : "It keeps to its week";
  if (!mayDrift(drift)) return { status: "planning", detail: `${does}, and may not drift.` };
  const lacks = !hasTariff
    ? "the home has a tariff"
    : fit?.quality === "learning"
      ? "it has learnt for three days"
      : "its draw is known, by a meter or a rated power";
  return { status: "planning", detail: `${does}. It drifts once ${lacks}.` };
}
