import type { Cancel } from "./clock.js";
import { HOUR_MS } from "./time-units.js";

export const CONDITIONS = [
  "clear",
  "partly_cloudy",
  "cloudy",
  "fog",
  "rain",
  "snow",
  "thunderstorm",
] as const;
export type Condition = (typeof CONDITIONS)[number];

/** The weather at one time. What is unknown is left out. */
export interface Weather {
  outdoorC?: number;
  /** Sunshine on level ground, direct and diffuse together. */
  sunWM2?: number;
  /** In an hour. Snow counts as its water. */
  rainMm?: number;
  windKmh?: number;
  gustKmh?: number;
  condition?: Condition;
}

/** The hour that begins at `startMs`: its means, its rain and its strongest gust. */
export interface WeatherHour extends Weather {
  startMs: number;
}

/** The start of the weather's hour in which a time lies. */
export function hourOf(timeMs: number): number {
  return Math.floor(timeMs / HOUR_MS) * HOUR_MS;
}

/** Finds the hour in which a time lies. */
export function byHour(hours: readonly WeatherHour[]): (timeMs: number) => WeatherHour | undefined {
  const known = new Map(hours.map((hour) => [hour.startMs, hour]));
  return (timeMs) => known.get(hourOf(timeMs));
}

export interface WeatherView {
  now(): Weather;
  /** From the present hour on, oldest first. It is empty if there is no forecast, or only a stale one. */
  forecast(): readonly WeatherHour[];
  /** The hours that begin in a stretch of the last four weeks, oldest first: as measured, or else as last forecast. */
  past(fromMs: number, untilMs: number): readonly WeatherHour[];
  /** Told when a forecast arrives or goes stale, and when the present weather changes. */
  onChange(listener: () => void): Cancel;
}

/** A weather entity of Home Assistant, as it came. */
export interface WeatherEntity {
  state: string;
  attributes: Record<string, unknown>;
  forecast: unknown;
}

export type ReadWeatherEntity = (stop: AbortSignal) => Promise<WeatherEntity>;

/** For a home with no source of weather. */
export const NO_WEATHER: WeatherView = {
  now: () => ({}),
  forecast: () => [],
  past: () => [],
  onChange: () => () => {},
};
