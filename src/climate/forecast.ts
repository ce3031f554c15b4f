import type { TargetSpan } from "../model/climate.js";
import { advance, endOf, type Moment, type Plans, planOf } from "./plans.js";
import { type Situation, type Target, targetOf } from "./target.js";

/** A week of slots that all say the same has no next change, so the search must end. */
const MAX_STEPS = 30;

/** The next time at which a room's target may change by the clock alone. */
export function nextEdge(plans: Plans, { room, schedule }: Situation, now: Moment): number {
  const { booked } = plans.holiday;
  const edges = [
    ...planOf(plans, room).overrides.map((override) => endOf(override, now)),
    ...(booked ? [booked.fromMs, booked.untilMs] : []),
    ...(booked?.begun ? [] : [schedule.at(now.wallMs)?.nextMs ?? Infinity]),
  ];
  return Math.min(...edges.filter((edgeMs) => edgeMs > now.wallMs));
}

/** A room's targets from now on, each with its start, if nobody asks for anything and no window or presence changes. */
function* targetsFrom(
  plans: Plans,
  situation: Situation,
  now: Moment,
): Generator<{ atMs: number; target: Target }> {
  let [wallMs, planned] = [now.wallMs, plans];
  while (wallMs < Infinity) {
    const then = { wallMs, steadyMs: now.steadyMs + wallMs - now.wallMs };
    planned = advance(planned, then, plans.presence.away);
    yield { atMs: wallMs, target: targetOf(planned, situation, then) };
    wallMs = nextEdge(planned, situation, then);
  }
}

export function nextChange(
  plans: Plans,
  situation: Situation,
  now: Moment,
): { atMs: number; target: Target } | undefined {
  const { mode, setpoint } = targetOf(plans, situation, now);
  let steps = 0;
  for (const change of targetsFrom(plans, situation, now)) {
    const { target } = change;
    if (target.mode !== mode || (mode !== "off" && target.setpoint !== setpoint)) return change;
    if (++steps > MAX_STEPS) break;
  }
  return undefined;
}

export function targetSpans(plans: Plans, situation: Situation, now: Moment, untilMs: number): TargetSpan[] {
  const spans: TargetSpan[] = [];
  for (const { atMs, target } of targetsFrom(plans, situation, now)) {
    if (atMs >= untilMs) break;
    Object.assign(spans.at(-1) ?? {}, { untilMs: atMs });
    spans.push({
      fromMs: atMs,
      untilMs,
      mode: target.mode,
      setpoint: target.setpoint,
      reason: target.reason,
    });
  }
  return spans;
}
