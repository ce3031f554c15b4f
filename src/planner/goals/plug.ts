import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../model/duration.js";
import { type History, readingsOf } from "../../model/history.js";
import { costOfDraw, type PriceAt } from "../cost.js";
import { mean, sum } from "../numbers.js";
import type { Pace } from "../pace.js";
import { joined, lengthMs, piecesOf, QUARTER_MS, type Stretch } from "../quarters.js";
import { numbersOf } from "../readings.js";
import type { Words } from "../words.js";
import { describeGoal, LAST_WAIT_MS, type Outlook, type PlugGoal, sourceOfGoal } from "./goal.js";
import type { Headroom } from "./headroom.js";

/** Below this a plug is idling, which says nothing of what its appliance draws. */
const IDLE_W = 20;

export interface GoalFacts {
  nowMs: number;
  history: History;
  priceAt: PriceAt;
  ratedW?: number;
  words: Words;
  headroom: Headroom;
  /** The plug's wear limit. */
  pace: Pace;
}

/** Picks the cheapest quarter-hours for the time that the plug still has to run. */
export function planPlug(goal: PlugGoal, facts: GoalFacts): Outlook {
  const { nowMs, history, priceAt, words } = facts;
  const past = readingsOf(history, goal.device, "on", { fromMs: goal.setAtMs, untilMs: nowMs });
  const runs = joined(past.filter(({ value }) => value === true));
  const running = runs.find(({ untilMs }) => untilMs === nowMs);
  // A run that has begun lasts out the plug's wear limit, even if the goal needs no more.
  const owedMs = running && facts.pace.every > 1 ? facts.pace.every * QUARTER_MS - lengthMs(running) : 0;
  const neededMs = Math.max(owedMs, goal.durationMs - sum(runs.map(lengthMs)));
  const pieces = piecesOf({ fromMs: nowMs, untilMs: goal.byMs });
  const spareMs = goal.byMs - nowMs - neededMs;
  if (
    neededMs >= MINUTE_MS &&
    spareMs > LAST_WAIT_MS &&
    pieces.some(({ fromMs }) => priceAt(fromMs) === undefined)
  ) {
    return { status: "waiting_for_prices", steps: [] };
  }

  const watts = facts.ratedW ?? usualDrawW(goal.device, facts);
  const chosen = cheapest(pieces, neededMs, (watts ?? 0) / 1000, running !== undefined, facts);
  for (const run of joined(chosen)) facts.headroom.take(run, (watts ?? 0) / 1000);
  const leftMs = neededMs - sum(chosen.map(lengthMs));
  return {
    status: leftMs < MINUTE_MS ? "planned" : "out_of_reach",
    extraCost: costOfDraw(watts, chosen, priceAt),
    steps: joined(chosen).map((run) => {
      const cost = costOfDraw(1000, [run], priceAt);
      const price = cost === undefined ? "an unknown price" : words.price((cost * HOUR_MS) / lengthMs(run));
      const why = `Runs at ${price}, to have ${describeGoal(goal, words)}.`;
      return {
        ...run,
        device: goal.device,
        action: "plug.set",
        params: { on: true },
        why,
        goal: goal.device,
        source: sourceOfGoal(goal),
      };
    }),
  };
}

/** It chooses whole blocks of the plug's pace, so that no run and no rest is shorter than its wear limit. */
function cheapest(
  pieces: readonly Stretch[],
  neededMs: number,
  kw: number,
  isOn: boolean,
  { nowMs, priceAt, headroom, pace }: GoalFacts,
): Stretch[] {
  const blockMs = pace.every * QUARTER_MS;
  const blockOf = ({ fromMs }: Stretch): number => Math.floor(fromMs / blockMs);
  const isPaced = pace.every > 1;
  const rank = (block: Stretch): number => {
    // A block that has begun goes on as it began, and a short one at the deadline is a last resort.
    if (isPaced && lengthMs(block) < blockMs) return isOn && block.fromMs === nowMs ? -Infinity : Infinity;
    const prices = piecesOf(block).map(({ fromMs }) => Number(priceAt(fromMs)));
    return prices.some(Number.isNaN) ? Number.MAX_VALUE : mean(prices);
  };
  const ranked = joined(pieces, (one, other) => blockOf(one) === blockOf(other))
    .filter((block) => headroom.fits(block, kw))
    .map((block) => ({ ...block, rank: rank(block) }))
    // The sort is stable, so of equal prices the earliest wins and runs stay whole.
    .sort((one, other) => (one.rank === other.rank ? 0 : one.rank < other.rank ? -1 : 1));
  const chosen: Stretch[] = [];
  let leftMs = neededMs;
  for (const { fromMs, untilMs } of ranked) {
    // Seconds lost to switching are not worth switching again for.
    if (leftMs < MINUTE_MS) break;
    const endsRun = chosen.some((one) => one.untilMs === fromMs) || (isOn && fromMs === nowMs);
    const mayCut = !isPaced || (endsRun && !chosen.some((one) => one.fromMs === untilMs));
    chosen.push({ fromMs, untilMs: mayCut ? Math.min(untilMs, fromMs + leftMs) : untilMs });
    leftMs -= lengthMs(chosen.at(-1) as Stretch);
  }
  return chosen.sort((one, other) => one.fromMs - other.fromMs);
}

function usualDrawW(device: string, { history, nowMs }: GoalFacts): number | undefined {
  const spans = numbersOf(history, device, "power_w", { fromMs: nowMs - 3 * DAY_MS, untilMs: nowMs });
  const running = spans.filter(({ value }) => value > IDLE_W);
  return sum(running.map((span) => span.value * lengthMs(span))) / sum(running.map(lengthMs)) || undefined;
}
