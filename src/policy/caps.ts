import type { Verdict } from "../model/door.js";
import { formatDuration } from "../model/duration.js";
import type { CapLeft } from "../model/ground.js";
import type { Cap } from "../model/policy.js";
import { type Candidate, type Check, deny, type Facts, propose, wallTime } from "./facts.js";

export function setsOnlySafeValues({ params }: Candidate, { device }: Facts): boolean {
  const values = Object.entries(params);
  return (
    values.length > 0 && values.every(([name, given]) => given !== undefined && device?.safe[name] === given)
  );
}

/** Whether a request only moves a running lease's deadline. It does not if the device has left the leased value. */
export function isRenewal({ params, leaseMs }: Candidate, { claims, earlier }: Facts): boolean {
  return (
    leaseMs !== undefined &&
    claims.length > 0 &&
    claims.every(
      ({ property, lease }) => lease?.value === params[property] && earlier[property] === params[property],
    )
  );
}

/** What a request takes from the caps if it runs. */
export function spendOf(request: Candidate, facts: Facts): Record<Cap["unit"], number> {
  if (setsOnlySafeValues(request, facts)) return { count: 0, amount: 0 };
  return {
    // Free renewals would let an agent stretch an allowed hour into a week.
    count: isRenewal(request, facts) && !facts.allowance ? 0 : 1,
    amount: typeof facts.cost === "number" ? facts.cost : 0,
  };
}

/** How far a request would move a property's value, in hundredths. */
export function moveOf({ params }: Candidate, { earlier }: Facts, property: string): number {
  const [from, to] = [earlier[property], params[property]];
  return typeof from === "number" && typeof to === "number" ? Math.round((to - from) * 100) : 0;
}

export function capLeftOf({ cap: { scope, unit, per, limit }, spent }: Facts["usage"][number]): CapLeft {
  const size = unit === "amount" ? 100 : 1;
  return { scope, unit, per, limit: limit / size, left: Math.max(0, limit - spent) / size };
}

function overCap(usage: Facts["usage"][number], facts: Facts): Verdict {
  const ground = { type: "cap", ...capLeftOf(usage), until: wallTime(facts, usage.freesAtMs) } as const;
  const { scope, unit, per, limit, left } = ground;
  const period = `${per === "hour" ? "an" : "a"} ${per} for ${scope}`;
  if (unit === "count") return propose("cap", `The cap of ${limit} ${period} is used up.`, ground);
  const detail = `It costs more than the ${left.toFixed(2)} left of the cap of ${limit.toFixed(2)} ${period}.`;
  return (facts.policy.money ? deny : propose)("cap", detail, ground);
}

export const caps: Check = (request, facts) => {
  if (setsOnlySafeValues(request, facts)) return undefined;
  if (facts.cost === "unknown")
    return propose("cap", "The price of the energy is not known, so neither is its cost.", {
      type: "unknown_price",
    });
  const spend = spendOf(request, facts);
  const over = facts.usage
    // A count cap never stops a protective request, though the request is counted. An amount cap still applies.
    .filter(({ cap }) => !(request.protective && cap.unit === "count"))
    .filter(({ cap, spent }) => spend[cap.unit] > 0 && spent + spend[cap.unit] > cap.limit)
    .map((usage) => overCap(usage, facts));
  return over.find(({ outcome }) => outcome === "denied") ?? over[0];
};

/** The least time between two changes, which spares relays and compressors. */
export const wear: Check = (request, facts) => {
  const { nowMs, changedAtMs = -Infinity, policy, earlier } = facts;
  const changes = Object.entries(request.params).some(([name, given]) => earlier[name] !== given);
  if (!changes || nowMs - changedAtMs >= policy.minIntervalMs || setsOnlySafeValues(request, facts))
    return undefined;
  return propose(
    "cap",
    `${request.device} must rest for ${formatDuration(policy.minIntervalMs)} between changes.`,
    {
      type: "wear",
      rest_ms: policy.minIntervalMs,
      until: wallTime(facts, changedAtMs + policy.minIntervalMs),
    },
  );
};

/** Many small steps, each within bounds, must not add up to a large one. */
export const creep: Check = (request, facts) => {
  if (setsOnlySafeValues(request, facts)) return undefined;
  for (const [property, { by, within }] of Object.entries(facts.policy.maxMove)) {
    const move = moveOf(request, facts, property);
    let total = 0;
    for (const step of [move, ...(facts.moves[property] ?? [])]) {
      total += step;
      // Only a move that takes the value further is stopped, never one back toward where it was.
      if (total * Math.sign(move) > Math.round(by * 100)) {
        return propose(
          "cap",
          `It would move ${property} by more than ${by} within ${formatDuration(within)}.`,
          { type: "max_move", property, by, within_ms: within },
        );
      }
    }
  }
  return undefined;
};
