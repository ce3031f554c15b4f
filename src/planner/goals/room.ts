import { SET_ROOM, type TargetSpan } from "../../model/climate.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../model/duration.js";
import { type History, readingsOf } from "../../model/history.js";
import { durationWords } from "../../model/words/names.js";
import { costOfDraw, type PriceAt } from "../cost.js";
import { clamp, lowest } from "../numbers.js";
import { byQuarter, QUARTER_HOURS, QUARTER_MS, quarterOf, quartersIn } from "../quarters.js";
import { numbersOf, valueAt } from "../readings.js";
import { outside } from "../step.js";
import { LAST_WAIT_MS, type Outlook, type RoomGoal, sourceOfGoal } from "./goal.js";
import type { GoalFacts } from "./plug.js";

/** The room is kept warm this long past its deadline, for whoever it was warmed for. */
export const KEPT_WARM_MS = HOUR_MS;
const LEARNT_FROM_MS = 14 * DAY_MS;
/** Closer to its setpoint than this, a thermostat throttles, and the room shows neither of its rates. */
const SETTLED_DEGREES = 0.5;
const EARLIEST_START_MS = 12 * HOUR_MS;

/** Degrees an hour, both positive. */
export interface Rates {
  warming: number;
  cooling: number;
}

/** They count as one hour of readings, so that the first real ones soon outweigh them. */
const ASSUMED: Rates = { warming: 1, cooling: 0.3 };

export function learnRates(history: History, device: string, nowMs: number): Rates {
  const stretch = { fromMs: quarterOf(nowMs) - LEARNT_FROM_MS, untilMs: quarterOf(nowMs) };
  const means = (property: string): Map<number, number> =>
    byQuarter(numbersOf(history, device, property, stretch), stretch);
  const [temperatures, setpoints] = [means("temperature"), means("setpoint")];
  const modes = readingsOf(history, device, "mode", stretch);
  const seen = {
    warming: { degrees: ASSUMED.warming, hours: 1 },
    cooling: { degrees: ASSUMED.cooling, hours: 1 },
  };
  for (const [startMs, before] of temperatures) {
    const after = temperatures.get(startMs + QUARTER_MS);
    const setpoint = setpoints.get(startMs);
    if (after === undefined || setpoint === undefined || setpoint !== setpoints.get(startMs + QUARTER_MS))
      continue;
    if (
      Math.abs(setpoint - before) <= SETTLED_DEGREES ||
      ["off", "cool", "dry", "fan_only"].includes(String(valueAt(modes, startMs)))
    )
      continue;
    const phase = setpoint > before ? seen.warming : seen.cooling;
    phase.degrees += (after - before) * Math.sign(setpoint - before);
    phase.hours += QUARTER_HOURS;
  }
  return {
    warming: clamp(seen.warming.degrees / seen.warming.hours, 0.1, 10),
    cooling: clamp(seen.cooling.degrees / seen.cooling.hours, 0.05, 5),
  };
}

export interface Room {
  temperature: number;
  /** What its thermostat would hold without the goal. */
  setpoint: number;
  /** It is already being warmed for the goal. */
  started: boolean;
  rates: Rates;
}

/** Whether the room was warm at its deadline, whatever it has reached since. */
function outcomeOf({ device, byMs, temperature }: RoomGoal, room: Room, history: History): "met" | "missed" {
  const then = history.latestAt(device, byMs).find(({ property }) => property === "temperature")?.value;
  return Number(then ?? room.temperature) >= temperature - SETTLED_DEGREES ? "met" : "missed";
}

/** Picks when to turn the thermostat up. An early start can warm the room cheaply, but must then keep it warm. */
export function planRoom(goal: RoomGoal, room: Room, facts: GoalFacts): Outlook {
  const { nowMs, priceAt, words } = facts;
  const { warming, cooling } = room.rates;
  const warmAtMs = (startMs: number): number => {
    const cooled = room.temperature - (cooling * (startMs - nowMs)) / HOUR_MS;
    const temperature = Math.max(cooled, Math.min(room.temperature, room.setpoint));
    return startMs + (Math.max(0, goal.temperature - temperature) / warming) * HOUR_MS;
  };
  const costFrom = (startMs: number, watts: number, prices: PriceAt): number => {
    const warmMs = Math.min(warmAtMs(startMs), Math.max(startMs, goal.byMs));
    const keepWarmW = (watts * cooling) / (warming + cooling);
    return (
      Number(costOfDraw(watts, [{ fromMs: startMs, untilMs: warmMs }], prices)) +
      Number(costOfDraw(keepWarmW, [{ fromMs: warmMs, untilMs: Math.max(warmMs, goal.byMs) }], prices))
    );
  };

  const window = { fromMs: Math.max(nowMs, goal.byMs - EARLIEST_START_MS), untilMs: goal.byMs };
  const prices = new Map(quartersIn(window).map((startMs) => [startMs, priceAt(startMs)]));
  // Latest first, so that a tie, or prices that never came, heat for no longer than is needed.
  const starts = [...prices.keys()]
    .map((startMs) => Math.max(startMs, nowMs))
    .filter((startMs) => warmAtMs(startMs) <= goal.byMs)
    .reverse();
  const score = (startMs: number): number => {
    const cost = costFrom(startMs, 1000, (timeMs) => prices.get(quarterOf(timeMs)));
    return Number.isNaN(cost) ? Number.MAX_VALUE : cost;
  };
  const justInTimeMs = Math.max(nowMs, quarterOf(goal.byMs - (warmAtMs(window.fromMs) - window.fromMs)));
  const fromMs = room.started ? nowMs : (lowest(starts, score) ?? justInTimeMs);
  if (fromMs - nowMs > LAST_WAIT_MS && [...prices.values()].includes(undefined))
    return { status: "waiting_for_prices", steps: [] };

  const extraCost = costFrom(fromMs, Number(facts.ratedW), priceAt);
  const warmingMs = warmAtMs(fromMs) - fromMs;
  // It names no degrees, since each phone has its own unit. The step's own value stands beside it.
  const takes = warmingMs < MINUTE_MS ? "" : ` Warming up takes about ${durationWords(warmingMs)}.`;
  const why =
    nowMs < goal.byMs
      ? `The cheapest way to have it warm by ${words.deadline(goal.byMs)}.${takes}`
      : `It was to be warm by ${words.deadline(goal.byMs)}, and is heated for an hour more.`;
  const expected = warmAtMs(fromMs) > goal.byMs + QUARTER_MS ? "out_of_reach" : "planned";
  const step = {
    device: goal.device,
    action: "thermostat.set",
    params: { setpoint: goal.temperature },
    why,
    goal: goal.device,
  };
  return {
    status: nowMs < goal.byMs ? expected : outcomeOf(goal, room, facts.history),
    extraCost: Number.isNaN(extraCost) ? undefined : extraCost,
    // A goal never turns a thermostat down.
    steps:
      room.setpoint < goal.temperature
        ? [{ ...step, fromMs, untilMs: goal.byMs + KEPT_WARM_MS, source: sourceOfGoal(goal) }]
        : [],
  };
}

/** A goal stands above a room's week, and below all else: a holiday, an absence and any override. */
function yieldsToGoal({ mode, reason }: TargetSpan): boolean {
  return mode === "heat" && (reason === "week" || reason === "manual");
}

/** As `planRoom`, for a room with a week. `targets` gives what it would have without any plan. */
export function planOverWeek(
  goal: RoomGoal,
  room: Room,
  facts: GoalFacts,
  targets: (untilMs: number) => TargetSpan[],
): Outlook {
  const spans = targets(goal.byMs + KEPT_WARM_MS);
  const isWarm = ({ mode, setpoint }: TargetSpan): boolean =>
    mode === "heat" && Number(setpoint) >= goal.temperature;
  // The week can fall below the goal at any time, so a step is always planned, and then cut to where it is needed.
  const setpoint = Math.min(
    goal.temperature - SETTLED_DEGREES,
    ...spans.flatMap((span) => span.setpoint ?? []),
  );
  const outlook = planRoom(goal, { ...room, setpoint }, facts);
  const stands = (): boolean =>
    targets(facts.nowMs + DAY_MS)
      .slice(0, 1)
      .every(yieldsToGoal);
  const steps = outside(
    outlook.steps.map((step) => ({ ...step, action: SET_ROOM, stands })),
    spans.filter((span) => isWarm(span) || !yieldsToGoal(span)),
  );
  const atDeadline = spans.find(({ fromMs, untilMs }) => fromMs < goal.byMs && goal.byMs <= untilMs);
  const isBarred = atDeadline && !isWarm(atDeadline) && !yieldsToGoal(atDeadline);
  return { ...outlook, steps, status: isBarred ? "out_of_reach" : outlook.status };
}
