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

/** The next change of a room's target, if nobody asks for anything and no window or presence changes. */
export function nextChange(
  plans: Plans,
  situation: Situation,
  now: Moment,
): { atMs: number; target: Target } | undefined {
  const { mode, setpoint } = targetOf(plans, situation, now);
  let [then, planned] = [now, plans];
  for (let step = 0; step < MAX_STEPS; step++) {
    const wallMs = nextEdge(planned, situation, then);
    if (wallMs === Infinity) return undefined;
    then = { wallMs, steadyMs: now.steadyMs + wallMs - now.wallMs };
    planned = advance(planned, then, plans.presence.away);
    const target = targetOf(planned, situation, then);
    if (target.mode !== mode || (mode !== "off" && target.setpoint !== setpoint))
      return { atMs: wallMs, target };
  }
  return undefined;
}
