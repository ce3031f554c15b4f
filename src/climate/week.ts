import type { Week } from "../model/climate.js";
import { DAY_MS, WEEKDAYS } from "../model/duration.js";
import { canonicalJson, isRecord } from "../model/json.js";
import { degrees } from "../model/kinds/thermostat.js";
import { parseTimeOfDay } from "../model/moment.js";
import { parseDays, type Slots, weeklySlots } from "../model/slots.js";

const MAX_SLOTS_A_DAY = 24;
/** Enough for the two days that a plan looks ahead. */
const KNOWN_SPANS = 3 * MAX_SLOTS_A_DAY;
const EXAMPLE = '{ mon-fri: { "06:30": 21, "22:00": 17 } }';

/** A request whose parameters make no sense. Its message is a sentence for whoever asked. */
export class BadParams extends Error {}

function quoted(text: string): string {
  return JSON.stringify(text.slice(0, 40));
}

export function isSetpoint(value: unknown, { min, max }: Range = degrees): value is number {
  return typeof value === "number" && value >= min && value <= max;
}

export interface Range {
  min: number;
  max: number;
}

function parseDay(days: string, slots: unknown, range: Range): Record<string, number> {
  if (!isRecord(slots)) throw new BadParams(`${quoted(days)} needs times and setpoints, as in ${EXAMPLE}.`);
  const written = Object.entries(slots);
  if (written.length > MAX_SLOTS_A_DAY)
    throw new BadParams(`${quoted(days)} has more than ${MAX_SLOTS_A_DAY} times.`);
  const day = new Map<string, number>();
  for (const [text, setpoint] of written) {
    const time = parseTimeOfDay(text);
    if (!time)
      throw new BadParams(`${quoted(text)} is not a time. Write it as "06:30", from 00:00 to 23:59.`);
    const key = [time.hour, time.minute].map((part) => String(part).padStart(2, "0")).join(":");
    if (day.has(key)) throw new BadParams(`${quoted(days)} has ${key} twice.`);
    if (!isSetpoint(setpoint, range))
      throw new BadParams(`${quoted(days)} at ${key} needs a number from ${range.min} to ${range.max} °C.`);
    day.set(key, setpoint);
  }
  return Object.fromEntries([...day].sort(([a], [b]) => a.localeCompare(b)));
}

/** Reads a week as people write it, and gives it day by day, from `mon` to `sun`, with its times in order. */
export function parseWeek(written: unknown, range: Range = degrees): Week {
  if (!isRecord(written)) throw new BadParams(`A week lists days, times and setpoints, as in ${EXAMPLE}.`);
  const byDay = new Map<number, { days: string; slots: Record<string, number> }>();
  for (const [days, slots] of Object.entries(written)) {
    const indexes = parseDays(days);
    if (!indexes) throw new BadParams(`${quoted(days)} is not a day. Write mon, mon-fri or "sat,sun".`);
    for (const index of indexes) {
      const other = byDay.get(index);
      if (other)
        throw new BadParams(`${WEEKDAYS[index]} is in both ${quoted(other.days)} and ${quoted(days)}.`);
      byDay.set(index, { days, slots: parseDay(days, slots, range) });
    }
  }
  return Object.fromEntries(
    WEEKDAYS.flatMap((day, index) => {
      const slots = byDay.get(index)?.slots ?? {};
      return Object.keys(slots).length > 0 ? [[day, slots]] : [];
    }),
  );
}

/** A week that was asked for when it was `base`, with the days that have been edited since as they are `now`. */
export function rebaseWeek(asked: Week, base: Week, now: Week): Week {
  return Object.fromEntries(
    WEEKDAYS.flatMap((day) => {
      const isEdited = canonicalJson(now[day] ?? {}) !== canonicalJson(base[day] ?? {});
      const slots = (isEdited ? now : asked)[day];
      return slots ? [[day, slots]] : [];
    }),
  );
}

interface Point {
  day: number;
  time: string;
  setpoint: number;
}

/** The slots of a parsed week, in order from Monday. */
function pointsOf(week: Week): Point[] {
  return WEEKDAYS.flatMap((name, day) =>
    Object.entries(week[name] ?? {}).map(([time, setpoint]) => ({ day, time, setpoint })),
  );
}

/** Every pair of setpoints in which two parsed weeks differ at some time. */
export function differences(before: Week, after: Week): { from?: number; to: number }[] {
  const [old, fresh] = [pointsOf(before), pointsOf(after)];
  const valueAt = (points: readonly Point[], { day, time }: Point): number | undefined =>
    (points.findLast((one) => one.day < day || (one.day === day && one.time <= time)) ?? points.at(-1))
      ?.setpoint;
  return [...old, ...fresh].flatMap((point) => {
    const [from, to] = [valueAt(old, point), valueAt(fresh, point)];
    return to === undefined || to === from ? [] : [{ from, to }];
  });
}

/** What a week says now, and when its next slot begins. */
export interface Span {
  setpoint: number;
  nextMs: number;
}

/** A parsed week in a time zone. A setpoint lasts until the next slot, over midnight and over days with none. */
export class Schedule {
  private readonly points: { setpoint: number; slots: Slots }[];
  /** The last answers, which are kept since time zone arithmetic is slow. */
  private known: (Span & { fromMs: number })[] = [];

  constructor(
    readonly week: Week,
    timeZone: string,
  ) {
    this.points = pointsOf(week).flatMap(({ day, time, setpoint }) => {
      const parsed = parseTimeOfDay(time);
      return parsed ? [{ setpoint, slots: weeklySlots([day], parsed, timeZone) }] : [];
    });
  }

  /** Undefined for an empty week. */
  at(wallMs: number): Span | undefined {
    const { points } = this;
    const known = this.known.find(({ fromMs, nextMs }) => fromMs <= wallMs && wallMs < nextMs);
    if (known) return known;
    const coming = points.map(({ slots }) => slots(wallMs) ?? Infinity);
    const nextMs = Math.min(...coming);
    const setpoint = points.at(coming.indexOf(nextMs) - 1)?.setpoint;
    if (setpoint === undefined) return undefined;
    const span = { setpoint, nextMs, fromMs: wallMs };
    this.known = [...this.known.slice(-KNOWN_SPANS), span];
    return span;
  }
}

/** The first time from `fromMs` at which two schedules differ, if they do. */
export function firstDifference(one: Schedule, other: Schedule, fromMs: number): number | undefined {
  // A day more than a week, for the hour that summer time adds.
  for (let atMs = fromMs; atMs < fromMs + 8 * DAY_MS; ) {
    const [a, b] = [one.at(atMs), other.at(atMs)];
    if (!a || !b || a.setpoint !== b.setpoint) return atMs;
    atMs = Math.min(a.nextMs, b.nextMs);
  }
  return undefined;
}
