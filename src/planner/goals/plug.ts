import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../model/duration.js";
import type { History } from "../../model/history.js";
import { costOfDraw, type PriceAt } from "../cost.js";
import { sum } from "../numbers.js";
import { joined, lengthMs, piecesOf, type Stretch } from "../quarters.js";
import { numbersOf, readingsOf } from "../readings.js";
import type { Words } from "../words.js";
import { describeGoal, LAST_WAIT_MS, type Outlook, type PlugGoal, sourceOfGoal } from "./goal.js";

/** Below this a plug is idling, which says nothing of what its appliance draws. */
const IDLE_W = 20;

export interface GoalFacts {
  nowMs: number;
  history: History;
  priceAt: PriceAt;
  ratedW?: number;
  words: Words;
}

/** Picks the cheapest quarter-hours for the time that the plug still has to run. */
export function planPlug(goal: PlugGoal, facts: GoalFacts): Outlook {
  const { nowMs, history, priceAt, words } = facts;
  const past = readingsOf(history, goal.device, "on", { fromMs: goal.setAtMs, untilMs: nowMs });
  const neededMs = goal.durationMs - sum(past.filter(({ value }) => value === true).map(lengthMs));
  const pieces = piecesOf({ fromMs: nowMs, untilMs: goal.byMs });
  const spareMs = goal.byMs - nowMs - neededMs;
  if (
    neededMs >= MINUTE_MS &&
    spareMs > LAST_WAIT_MS &&
    pieces.some(({ fromMs }) => priceAt(fromMs) === undefined)
  ) {
    return { status: "waiting_for_prices", steps: [] };
  }

  // An unknown price comes last. The sort is stable, so of equal prices the earliest wins and runs stay whole.
  const rank = ({ fromMs }: Stretch): number => priceAt(fromMs) ?? Number.MAX_VALUE;
  let leftMs = neededMs;
  const chosen = pieces
    .toSorted((one, other) => rank(one) - rank(other))
    .flatMap(({ fromMs, untilMs }) => {
      // Seconds lost to switching are not worth switching again for.
      if (leftMs < MINUTE_MS) return [];
      const piece = { fromMs, untilMs: Math.min(untilMs, fromMs + leftMs) };
      leftMs -= lengthMs(piece);
      return [piece];
    })
    .sort((one, other) => one.fromMs - other.fromMs);

  return {
    status: leftMs < MINUTE_MS ? "planned" : "out_of_reach",
    extraCost: costOfDraw(facts.ratedW ?? usualDrawW(goal.device, facts), chosen, priceAt),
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

function usualDrawW(device: string, { history, nowMs }: GoalFacts): number | undefined {
  const spans = numbersOf(history, device, "power_w", { fromMs: nowMs - 3 * DAY_MS, untilMs: nowMs });
  const running = spans.filter(({ value }) => value > IDLE_W);
  return sum(running.map((span) => span.value * lengthMs(span))) / sum(running.map(lengthMs)) || undefined;
}
