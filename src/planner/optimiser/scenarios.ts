import { clamp, mean, series, sum } from "../numbers.js";

export const HISTORY_DAYS = 28;

/** Mean powers of the slots before now, oldest first, with no gaps and at least a day long. */
export interface Past {
  slotHours: number;
  loadKw: readonly number[];
  pvKw: readonly number[];
}

/** One way in which the coming slots could go. */
export interface Scenario {
  /** The weights of all scenarios add up to one. */
  weight: number;
  loadKw: number[];
  pvKw: number[];
}

/** A day counts half as much as one this many days later. */
const AGE_HALF_LIFE_DAYS = 14;
/** Something switched on or off: how much of it is left after an hour. */
const LOAD_SURPRISE_KEPT = 0.5;
/** A cold spell, guests, a holiday: how much of the last day's difference carries on. */
const LOAD_LEVEL_KEPT = 0.3;
/** Today's sky says most about the next hour of sun, and still a little about tomorrow's. */
const SKY_KEPT = { atOnce: 0.9, perSunHour: 0.85, atLeast: 0.25 };
/** How long the sky is remembered, in hours of full sun. */
const SKY_MEMORY_HOURS = 1;
/** The sunniest of this many days stands for a clear sky. More would lag behind the season. */
const CLEAR_DAYS = 14;
/** How far a weather forecast is believed over the past days. */
const FORECAST_WEIGHT = 0.75;

/**
 * Replays each past day from this time of day, moved by how today differs from it so far. The days keep their own
 * kettles and clouds, which a mean would smooth away. `pvForecastKw` may be short, or NaN where it is unknown.
 */
export function makeScenarios(past: Past, slots: number, pvForecastKw: readonly number[] = []): Scenario[] {
  const perDay = Math.round(24 / past.slotHours);
  const days = Math.min(HISTORY_DAYS, Math.floor(past.loadKw.length / perDay));
  const replayLoad = loadReplay(past, perDay, slots);
  const replayPv = pvReplay(past, perDay, slots);
  const weights = series(days, (index) => 0.5 ** (index / AGE_HALF_LIFE_DAYS));
  const total = sum(weights);
  return weights.map((weight, index) => {
    const start = past.loadKw.length - (index + 1) * perDay;
    return {
      weight: weight / total,
      loadKw: replayLoad(start),
      pvKw: replayPv(start).map((pvKw, slot) => {
        const forecastKw = pvForecastKw[slot] ?? Number.NaN;
        return Number.isNaN(forecastKw) ? pvKw : pvKw + FORECAST_WEIGHT * (forecastKw - pvKw);
      }),
    };
  });
}

/** Gives the coming slots as they would be if they went like those from `start` on. */
type Replay = (start: number) => number[];

/** Yesterday has only 24 hours to follow, so a replay that reaches the present goes round again. */
function follow(values: readonly number[], start: number, slot: number): number {
  return values[start + (slot % (values.length - start))] ?? 0;
}

function loadReplay({ loadKw, slotHours }: Past, perDay: number, slots: number): Replay {
  const before = (end: number, count: number): number => mean(loadKw.slice(Math.max(0, end - count), end));
  // The oldest day has nothing before it, and so is not moved.
  const change = (start: number, count: number): number =>
    start < count ? 0 : before(loadKw.length, count) - before(start, count);
  const fading = series(slots, (slot) => LOAD_SURPRISE_KEPT ** ((slot + 1) * slotHours));
  return (start) => {
    const levelKw = LOAD_LEVEL_KEPT * change(start, perDay);
    const surpriseKw = change(start, 1) - levelKw;
    return fading.map((kept, slot) => Math.max(0, follow(loadKw, start, slot) + levelKw + surpriseKw * kept));
  };
}

function pvReplay({ pvKw, slotHours }: Past, perDay: number, slots: number): Replay {
  const now = pvKw.length;
  const clearDay = series(perDay, (slot) =>
    Math.max(...series(CLEAR_DAYS, (day) => pvKw[now + slot - (day + 1) * perDay] ?? 0)),
  );
  const clearKw = (index: number): number => clearDay[(((index - now) % perDay) + perDay) % perDay] ?? 0;
  const peakKw = Math.max(...clearDay);
  if (peakKw <= 0) return () => series(slots, () => 0);
  const sunHours = (index: number): number => (clearKw(index) / peakKw) * slotHours;

  /** The share of a clear sky's power that came lately. Nights say nothing, and so do not count. */
  const skyBefore = (end: number): number => {
    let [made, possible, weight] = [0, 0, 1];
    for (let index = end - 1; index >= 0 && weight > 0.01; index--) {
      made += weight * (pvKw[index] ?? 0);
      possible += weight * clearKw(index);
      weight *= Math.exp(-sunHours(index) / SKY_MEMORY_HOURS);
    }
    return made / possible;
  };

  const sky = skyBefore(now);
  let darkHours = 0;
  while (darkHours < 24 && sunHours(now - 1 - darkHours / slotHours) < 0.05 * slotHours)
    darkHours += slotHours;
  const pullKw = series(slots, (slot) => {
    const kept = SKY_KEPT.perSunHour ** (darkHours + slot * slotHours);
    return clearKw(now + slot) * (SKY_KEPT.atLeast + (SKY_KEPT.atOnce - SKY_KEPT.atLeast) * kept);
  });
  return (start) => {
    const change = sky - skyBefore(start) || 0;
    return pullKw.map((pull, slot) =>
      clamp(follow(pvKw, start, slot) + change * pull, 0, clearKw(now + slot)),
    );
  };
}
