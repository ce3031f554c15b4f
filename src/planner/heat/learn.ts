import { clamp, lowest, mean, series, sum } from "../numbers.js";
import { QUARTER_MS, QUARTERS_PER_DAY } from "../quarters.js";
import { leastSquares, type Unknown } from "./least-squares.js";
import { type Conditions, efficiencyAt, hourOfDay, leakOf, runAt, type ThermalModel } from "./model.js";

/** A thermostat's cycles and a radiator's lag are shorter than this many quarter-hours, so means over it hide them. */
const WINDOW = 8;
const WALLS_FOLLOW = [0.02, 0.04, 0.08];
const PER_OUTDOOR_DEGREE = [0, 0.015, 0.03, 0.045];
/** An hour of the day is believed by half once it has been seen on this many days. */
const HOUR_DOUBT_DAYS = 4;

/** One quarter-hour of a zone's history. */
export interface Lesson extends Conditions {
  /** Its temperature at the start and the end. */
  before: number;
  after: number;
  setpoint?: number;
  /** The share of the time that it ran, and what it drew if that was measured. */
  share: number;
  kw?: number;
}

export interface Learnt {
  model: ThermalModel;
  days: number;
  /** By how many degrees it typically missed, two hours ahead. Left out until there are two hours to try. */
  errorC?: number;
}

export interface Known {
  first: ThermalModel;
  /** A setpoint further ahead of the room than this may have called a backup heater. */
  maxLead: number;
}

/** The walls' temperature before each of these quarter-hours' air, and last after them all. */
export function wallsThrough(airs: readonly number[], follow: number): number[] {
  const walls = [mean(airs.slice(0, QUARTERS_PER_DAY))];
  for (const air of airs) walls.push(Number(walls.at(-1)) * (1 - follow) + air * follow);
  return walls;
}

/** Fits a model to a zone's history, oldest first. The less there is of it, the closer it stays to the first model. */
export function learn(history: readonly Lesson[], { first, maxLead }: Known): Learnt {
  const days = history.length / QUARTERS_PER_DAY;
  const fullKw = fullPowerOf(history, first, maxLead);
  const lessons = history.map((one) =>
    one.kw === undefined || !fullKw ? one : { ...one, share: one.kw / fullKw },
  );
  const starts = lessons.flatMap(({ startMs }, index) =>
    lessons[index + WINDOW - 1]?.startMs === startMs + (WINDOW - 1) * QUARTER_MS ? index : [],
  );
  if (starts.length === 0) return { model: { ...first, fullKw }, days };

  const isRoom = first.toWalls > 0;
  const base = {
    ...first,
    fullKw,
    offset: offsetOf(lessons, starts),
    usualOutdoorC: mean(lessons.map(({ outdoorC }) => outdoorC)),
  };
  const fits = (isRoom ? WALLS_FOLLOW : [0]).flatMap((wallsFollow) =>
    (isRoom ? PER_OUTDOOR_DEGREE : [0]).map((slope) =>
      fit(lessons, starts, { ...base, wallsFollow, perOutdoorDegree: slope * Math.sign(first.atFull) }),
    ),
  );
  const best = lowest(fits, ({ misses }) => sum(misses.map((miss) => miss * miss))) as Fit;
  // When a tank ran says more of its plan than of when water is drawn, so its hours are not told apart.
  const model = isRoom ? withHours(best, lessons, starts) : best.model;
  return { model, days, errorC: errorOf(model, lessons, starts, best.byBackup) };
}

/** What it draws when it runs for a whole quarter-hour with no backup heater. */
function fullPowerOf(lessons: readonly Lesson[], first: ThermalModel, maxLead: number): number | undefined {
  const isGentle = ({ setpoint = 0, before }: Lesson): boolean =>
    first.atFull < 0 || setpoint - before <= maxLead;
  const draws = lessons.flatMap((one) => (one.kw && isGentle(one) ? one.kw : [])).sort((a, b) => a - b);
  const running = draws.filter((kw) => kw > 0.2 * Number(draws[Math.floor(0.97 * draws.length)]));
  return running[Math.floor(0.9 * running.length)] ?? first.fullKw;
}

/** Taken where the setpoint stood still, and the zone was neither idle nor at its limit. */
function offsetOf(lessons: readonly Lesson[], starts: readonly number[]): number {
  const gaps = starts.flatMap((start) => {
    const window = lessons.slice(start, start + WINDOW);
    const [early, late] = [window.slice(0, WINDOW / 2), window.slice(WINDOW / 2)];
    const isHolding = [early, late]
      .map((half) => mean(half.map(({ share }) => share)))
      .every((share) => share > 0.05 && share < 0.8);
    const { setpoint } = window[0] as Lesson;
    return setpoint !== undefined && isHolding && window.every((one) => one.setpoint === setpoint)
      ? mean(late.map(({ after }) => after)) - setpoint
      : [];
  });
  return sum(gaps) / (gaps.length + WINDOW);
}

interface Fit {
  model: ThermalModel;
  /** Degrees for each share of power beyond the full one. */
  byBackup: number;
  /** What is left unexplained in each window. */
  misses: number[];
}

function fit(lessons: readonly Lesson[], starts: readonly number[], base: ThermalModel): Fit {
  const walls = wallsThrough(
    lessons.map(({ before }) => before),
    base.wallsFollow,
  );
  const sign = Math.sign(base.atFull);
  // The gap to the outside is taken from its mean, or it could hardly be told from the steady gains.
  const usualGap = mean(lessons.map(({ outdoorC, before }) => outdoorC - before));
  const terms = lessons.map((lesson, index) => [
    (walls[index] as number) - lesson.before,
    lesson.outdoorC - lesson.before - usualGap,
    lesson.lateOutdoorC - lesson.before - usualGap,
    lesson.sunWM2 / 1000,
    lesson.lateSunWM2 / 1000,
    1,
    sign * Math.min(1, lesson.share) * efficiencyAt(base, lesson.outdoorC),
    sign * Math.max(0, lesson.share - 1),
    lesson.after - lesson.before,
  ]);
  const rows = starts.map((start) => {
    const means = (terms[start] as number[]).map((_, term) => {
      let total = 0;
      for (let index = start; index < start + WINDOW; index++) total += terms[index]?.[term] as number;
      return total / WINDOW;
    });
    return { terms: means, result: means.pop() as number };
  });
  const factors = leastSquares(rows, unknownsOf(base, usualGap));
  const [toWalls = 0, toOutside = 0, toLateOutside = 0, bySun = 0, byLateSun = 0] = factors;
  const [steady = 0, atFull = 0, byBackup = 0] = factors.slice(5);
  const byHour = series(24, () => steady - (toOutside + toLateOutside) * usualGap);
  return {
    model: { ...base, toWalls, toOutside, toLateOutside, bySun, byLateSun, byHour, atFull: sign * atFull },
    byBackup: sign * byBackup,
    misses: rows.map((row) => row.result - sum(row.terms.map((term, at) => term * (factors[at] as number)))),
  };
}

/** Each belief weighs as much as a few hours of history. A tank has no walls or sun, and its small loss is assumed. */
function unknownsOf(first: ThermalModel, usualGap: number): Unknown[] {
  const isRoom = first.toWalls > 0;
  const atFull = Math.abs(first.atFull);
  const ofRoom = (prior: number, weight: number, least: number, most: number): Unknown =>
    isRoom ? { prior, weight, least, most } : { prior, weight, least: prior, most: prior };
  return [
    ofRoom(first.toWalls, 4, 0.005, 0.6),
    ofRoom(first.toOutside, 100, 0.0005, 0.1),
    ofRoom(first.toLateOutside, 100, 0, 0.1),
    ofRoom(first.bySun, 0.1, 0, 5),
    ofRoom(first.byLateSun, 0.1, 0, 5),
    { prior: mean(first.byHour) + leakOf(first) * usualGap, weight: 0.1, least: -5, most: 5 },
    { prior: atFull, weight: 0.5, least: atFull / 10, most: atFull * 10 },
    ofRoom(0, 0.1, 0, atFull * 10),
  ];
}

/** Adds what each hour of the day usually has beyond the model, such as cooking, or sun on a west window. */
function withHours(
  { model, misses }: Fit,
  lessons: readonly Lesson[],
  starts: readonly number[],
): ThermalModel {
  const byHour = series(24, (): number[] => []);
  starts.forEach((start, index) => {
    byHour[hourOfDay((lessons[start + WINDOW / 2] as Lesson).startMs)]?.push(misses[index] as number);
  });
  const extras = byHour.map((seen) => sum(seen) / (seen.length + 4 * HOUR_DOUBT_DAYS));
  return { ...model, byHour: model.byHour.map((gains, hour) => gains + (extras[hour] as number)) };
}

/** The root mean square over the last week, given how much it really ran. */
function errorOf(
  model: ThermalModel,
  lessons: readonly Lesson[],
  starts: readonly number[],
  byBackup: number,
): number {
  const walls = wallsThrough(
    lessons.map(({ before }) => before),
    model.wallsFollow,
  );
  const squares = starts.slice(-7 * QUARTERS_PER_DAY).map((start) => {
    const window = lessons.slice(start, start + WINDOW);
    let warmth = { air: (window[0] as Lesson).before, walls: walls[start] as number };
    for (const lesson of window) {
      warmth = runAt(model, warmth, lesson, clamp(lesson.share, 0, 1));
      warmth.air += byBackup * Math.max(0, lesson.share - 1);
    }
    return (warmth.air - (window.at(-1) as Lesson).after) ** 2;
  });
  return Math.sqrt(mean(squares));
}
