import { HOUR_MS } from "../../model/duration.js";
import { clamp, series } from "../numbers.js";

/** A tank stands indoors, whatever the weather. */
const AROUND_TANK_C = 18;

/**
 * How a room or a tank moves in one quarter-hour. A room is air that heating moves quickly, and walls that follow it
 * slowly and give the warmth back. It is plain data, so it can go to a worker.
 */
export interface ThermalModel {
  /** The shares of the gap that the air closes toward the walls and the outside, and the walls toward the air. */
  toWalls: number;
  toOutside: number;
  wallsFollow: number;
  /** Degrees for each kW/m² of sun. */
  bySun: number;
  /** As `toOutside` and `bySun`, for what comes through the roof and walls hours late. */
  toLateOutside: number;
  byLateSun: number;
  /** Degrees from people, cooking and drawn water, for each hour of the day in UTC. */
  byHour: number[];
  /** Degrees at full power, when it is `usualOutdoorC` outside. Below zero, it cools. */
  atFull: number;
  usualOutdoorC: number;
  /** The share by which that grows for each degree more outside, as a heat pump's does. */
  perOutdoorDegree: number;
  /** How far from its setpoint its thermostat holds it, on average. */
  offset: number;
  /** What it draws at full power. Left out, it does not run on metered electricity. */
  fullKw?: number;
}

export interface Outdoors {
  startMs: number;
  outdoorC: number;
  sunWM2: number;
}

export interface Conditions extends Outdoors {
  /** The weather of the last hours, as it reaches the inside of the walls. */
  lateOutdoorC: number;
  lateSunWM2: number;
}

/** The shares by which those follow the weather in a quarter-hour. */
const LATE = { outdoor: 0.05, sun: 0.1 };

/** Takes quarter-hours in order. */
export function withLateWeather(quarters: readonly Outdoors[]): Conditions[] {
  let { outdoorC: lateOutdoorC = 0, sunWM2: lateSunWM2 = 0 } = quarters[0] ?? {};
  return quarters.map(({ startMs, outdoorC, sunWM2 }) => {
    const conditions = { startMs, outdoorC, sunWM2, lateOutdoorC, lateSunWM2 };
    lateOutdoorC += LATE.outdoor * (outdoorC - lateOutdoorC);
    lateSunWM2 += LATE.sun * (sunWM2 - lateSunWM2);
    return conditions;
  });
}

export function indoors(startMs: number): Conditions {
  return { startMs, outdoorC: AROUND_TANK_C, sunWM2: 0, lateOutdoorC: AROUND_TANK_C, lateSunWM2: 0 };
}

export interface Warmth {
  air: number;
  walls: number;
}

const ROOM = {
  ...{ toWalls: 0.1, wallsFollow: 0.03, toOutside: 0.004, toLateOutside: 0.006 },
  ...{ bySun: 0.15, byLateSun: 0.15, gains: 0.03, atFull: 0.75 },
};
/** 200 litres and a 3 kW element, in a household that uses them once a day. */
const TANK = {
  ...{ toWalls: 0, wallsFollow: 0, toOutside: 0.002, toLateOutside: 0 },
  ...{ bySun: 0, byLateSun: 0, gains: -0.35, atFull: 3.2 },
};

/** What is assumed of a zone that has no history: a room that gains 4 °C in about three hours of a cold morning. */
export function firstModel(kind: "room" | "water_heater", cools: boolean): ThermalModel {
  const { gains, atFull, ...rest } = kind === "room" ? ROOM : TANK;
  return {
    ...rest,
    byHour: series(24, () => gains),
    atFull: cools ? -atFull : atFull,
    usualOutdoorC: 0,
    perOutdoorDegree: 0,
    offset: 0,
  };
}

export function hourOfDay(timeMs: number): number {
  return Math.floor(timeMs / HOUR_MS) % 24;
}

/** What the weather and the household add to air of 0 °C. */
export function gainsOf(model: ThermalModel, at: Conditions): number {
  return (
    model.toOutside * at.outdoorC +
    model.toLateOutside * at.lateOutdoorC +
    (model.bySun * at.sunWM2 + model.byLateSun * at.lateSunWM2) / 1000 +
    (model.byHour[hourOfDay(at.startMs)] ?? 0)
  );
}

/** The share of each further degree that is lost outside. */
export function leakOf({ toOutside, toLateOutside }: ThermalModel): number {
  return toOutside + toLateOutside;
}

export function efficiencyAt(
  { usualOutdoorC, perOutdoorDegree }: Pick<ThermalModel, "usualOutdoorC" | "perOutdoorDegree">,
  outdoorC: number,
): number {
  return clamp(1 + perOutdoorDegree * (outdoorC - usualOutdoorC), 0.3, 1.7);
}

/** A quarter-hour at a share of full power. */
export function runAt(model: ThermalModel, { air, walls }: Warmth, at: Conditions, share: number): Warmth {
  const heat = share * model.atFull * efficiencyAt(model, at.outdoorC);
  return {
    air: air + model.toWalls * (walls - air) - leakOf(model) * air + gainsOf(model, at) + heat,
    walls: walls + model.wallsFollow * (air - walls),
  };
}

/** A quarter-hour under a thermostat, which runs for as much of it as its setpoint needs. With none, it is off. */
export function holdAt(
  model: ThermalModel,
  warmth: Warmth,
  at: Conditions,
  setpoint: number | undefined,
): Warmth & { share: number } {
  const free = runAt(model, warmth, at, 0);
  const full = model.atFull * efficiencyAt(model, at.outdoorC);
  const share = setpoint === undefined ? 0 : clamp((setpoint + model.offset - free.air) / full, 0, 1);
  return { air: free.air + share * full, walls: free.walls, share };
}
