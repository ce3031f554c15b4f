import { Temporal } from "temporal-polyfill";
import { DAY_MS } from "../../model/duration.js";
import { expand } from "./expand.js";
import type { Component, Property } from "./ics.js";
import { instantOf, type Stamp, type Times, wallOf } from "./times.js";

/** Expanding such a rule would stall the daemon. */
const TOO_FREQUENT = /FREQ=(SECOND|MINUTE)LY|BY(SECOND|MINUTE)=\d+,/;
const RULE_PART = /^((FREQ|UNTIL|COUNT|INTERVAL|WKST|RSCALE|SKIP|BY[A-Z]+|X-[\w-]+)=[\w,+-]+)?$/;
/** The standard wants one. Each can take its time, and nothing else runs between them. */
const MAX_RULES = 4;
/** More than any two clocks differ, so that a stretch can be judged on any of them. */
const MARGIN_MS = 2 * DAY_MS;

export interface Period {
  fromMs: number;
  toMs: number;
}

export interface Occurrence extends Period {
  event: Component;
  isAllDay: boolean;
}

/** Days are counted on the clock, and the rest as time that passes. */
interface Length {
  wallMs: number;
  exactMs: number;
}

interface Timing {
  event: Component;
  start: Stamp;
  length: Length;
}

function durationOf(text: string): Length {
  const duration = Temporal.Duration.from(text);
  const { weeks, days } = duration;
  return {
    wallMs: (7 * weeks + days) * DAY_MS,
    exactMs: duration.with({ weeks: 0, days: 0 }).total("millisecond"),
  };
}

function lengthTo(end: Stamp, start: Stamp): Length {
  return end.zone === start.zone
    ? { wallMs: end.wallMs - start.wallMs, exactMs: 0 }
    : { wallMs: 0, exactMs: instantOf(end) - instantOf(start) };
}

function timingOf(event: Component, times: Times): Timing {
  const [[first], [last], duration] = [event.all("DTSTART"), event.all("DTEND"), event.value("DURATION")];
  if (!first) throw new Error("It has no start.");
  const start = times.read(first);
  const length = last ? lengthTo(times.read(last, start.zone), start) : durationOf(duration || "PT0S");
  const isEmpty = length.wallMs + length.exactMs === 0;
  return { event, start, length: start.isDate && isEmpty ? { wallMs: DAY_MS, exactMs: 0 } : length };
}

function isNear({ start, length }: Timing, { fromMs, toMs }: Period): boolean {
  const ends = [start.wallMs, start.wallMs + length.wallMs + length.exactMs];
  return Math.min(...ends) < toMs + MARGIN_MS && Math.max(...ends) > fromMs - MARGIN_MS;
}

function occurrenceOf({ event, start, length }: Timing): Occurrence {
  const endMs = instantOf({ ...start, wallMs: start.wallMs + length.wallMs }) + length.exactMs;
  const ends = [instantOf(start), endMs];
  return { event, isAllDay: start.isDate, fromMs: Math.min(...ends), toMs: Math.max(...ends) };
}

function listed(event: Component, name: string): Property[] {
  return event
    .all(name)
    .flatMap(({ params, value }) => value.split(",").map((one) => ({ params, value: one })));
}

function rulesOf(event: Component): readonly Property[] {
  const rules = event.all("RRULE");
  if (rules.length > MAX_RULES) throw new Error(`It has over ${MAX_RULES} rules of repeats.`);
  return rules;
}

/** The last start that a rule allows, on the clock of its series. */
function lastStartOf(rule: string, start: Stamp, times: Times): number {
  const [, until] = /UNTIL=(\w+)/i.exec(rule) ?? [];
  if (!until) return Infinity;
  const end = times.read({ params: new Map(), value: until }, start.zone);
  return end.isDate ? end.wallMs + DAY_MS - 1 : onClockOf(start, end);
}

/** The starts that a rule gives within a stretch of its own clock. */
async function repeats(rule: string, { start }: Timing, within: Period, times: Times): Promise<number[]> {
  const parts = rule.toUpperCase().replaceAll(" ", "").split(";");
  const toMs = Math.min(within.toMs, lastStartOf(rule, start, times));
  if (toMs < Math.max(within.fromMs, start.wallMs)) return [];
  // A misspelt UNTIL would otherwise make it endless.
  if (!parts.every((part) => RULE_PART.test(part)))
    throw new Error("Its rule of repeats has an unknown part.");
  const plain = parts.filter((part) => part !== "" && !/^(UNTIL=|COUNT=-|X-)/.test(part)).join(";");
  if (TOO_FREQUENT.test(plain)) throw new Error("It repeats more often than once an hour.");
  const first = new Date(start.wallMs).toISOString().replace(/[-:]|\.\d+/g, "");
  return expand([`DTSTART:${first}`, `RRULE:${plain}`], new Date(within.fromMs), new Date(toMs));
}

/** What the clock of a series shows at a time that may be written in another zone. */
function onClockOf(start: Stamp, time: Stamp): number {
  if (time.zone === start.zone || time.isDate) return time.wallMs;
  // Outlook names a day of an all-day series by its midnight in some zone.
  if (start.isDate && time.wallMs % DAY_MS === 0) return time.wallMs;
  return wallOf(instantOf(time), start.zone);
}

/** Whether a time in EXDATE or RECURRENCE-ID names the occurrence with this start. A date names all of its day. */
function namer(start: Stamp, named: readonly Stamp[]): (wallMs: number) => boolean {
  const dayOf = (wallMs: number): number => Math.floor(wallMs / DAY_MS);
  const [days, exact] = [new Set<number>(), new Set<number>()];
  for (const time of named) {
    if (time.isDate || start.isDate) days.add(dayOf(onClockOf(start, time)));
    else exact.add(onClockOf(start, time));
  }
  return (wallMs) => exact.has(wallMs) || days.has(dayOf(wallMs));
}

function extraDates(main: Timing, times: Times): Timing[] {
  return listed(main.event, "RDATE").map(({ params, value }) => {
    const [from = "", to] = value.split("/");
    const time = times.read({ params, value: from }, main.start.zone);
    const wallMs = onClockOf(main.start, time) + (time.isDate ? main.start.wallMs % DAY_MS : 0);
    const start = { ...main.start, wallMs };
    if (to === undefined) return { ...main, start };
    const length = /^\+?P/.test(to)
      ? durationOf(to)
      : lengthTo(times.read({ params, value: to }, time.zone), time);
    return { ...main, start, length };
  });
}

/** The occurrences of a series that no other event of it replaces. */
async function unmoved(
  main: Timing,
  moved: readonly Timing[],
  period: Period,
  times: Times,
): Promise<Timing[]> {
  const { event, start } = main;
  const read = (property: Property): Stamp => times.read(property, start.zone);
  const ids = moved.flatMap((timing) => timing.event.all("RECURRENCE-ID").map((id) => ({ timing, id })));
  const onwards = ids
    .filter(({ id }) => id.params.get("RANGE")?.toUpperCase() === "THISANDFUTURE")
    .map(({ timing, id }) => {
      const fromMs = onClockOf(start, read(id));
      return { ...timing, fromMs, shiftMs: onClockOf(start, timing.start) - fromMs };
    })
    .sort((one, other) => one.fromMs - other.fromMs);
  const reaches = [{ ...main, shiftMs: 0 }, ...onwards].map(
    ({ length, shiftMs }) => Math.abs(length.wallMs + length.exactMs) + Math.abs(shiftMs),
  );
  const aheadMs = Math.max(0, ...onwards.map(({ shiftMs }) => -shiftMs));
  const within = {
    fromMs: period.fromMs - Math.max(...reaches) - MARGIN_MS,
    toMs: period.toMs + aheadMs + MARGIN_MS,
  };
  const repeated: Timing[] = [];
  for (const { value } of rulesOf(event))
    for (const wallMs of await repeats(value, main, within, times))
      repeated.push({ ...main, start: { ...start, wallMs } });
  const byStart = new Map(
    [main, ...repeated, ...extraDates(main, times)].map((one) => [one.start.wallMs, one]),
  );
  const isLeftOut = namer(start, [...listed(event, "EXDATE"), ...ids.map(({ id }) => id)].map(read));
  return [...byStart.values()]
    .filter((one) => !isLeftOut(one.start.wallMs))
    .map((one) => {
      const change = onwards.findLast(({ fromMs }) => fromMs <= one.start.wallMs);
      return change ? { ...change, start: { ...start, wallMs: one.start.wallMs + change.shiftMs } } : one;
    });
}

function sequenceOf(event: Component): number {
  return Number(event.value("SEQUENCE")) || 0;
}

/** Whether a newer version of its series has deleted the occurrence that an event had moved. */
function isLeftOver(moved: Component, { event, start }: Timing, times: Times): boolean {
  const [id] = moved.all("RECURRENCE-ID");
  if (!id || sequenceOf(moved) >= sequenceOf(event)) return false;
  const read = (property: Property): Stamp => times.read(property, start.zone);
  const wallMs = onClockOf(start, read(id));
  const isPastEnd = !event.value("RDATE") && wallMs > lastStartOf(event.value("RRULE"), start, times);
  return isPastEnd || namer(start, listed(event, "EXDATE").map(read))(wallMs);
}

/** Of several versions of one event, that with the highest SEQUENCE. */
function latest(series: readonly Component[]): Component[] {
  const oldestFirst = series.toSorted((one, other) => sequenceOf(one) - sequenceOf(other));
  return [...new Map(oldestFirst.map((event) => [event.value("RECURRENCE-ID"), event])).values()];
}

/**
 * The occurrences within a period of the events that share a UID. An event that does not count is not expanded, but
 * still takes away the occurrence that it replaces. It throws if one cannot be read.
 */
export async function occurrencesOf(
  series: readonly Component[],
  counts: (event: Component) => boolean,
  period: Period,
  times: Times,
): Promise<Occurrence[]> {
  const events = latest(series);
  if (!events.some(counts)) return [];
  const timings = events.map((event) => timingOf(event, times));
  const main = timings.find(({ event }) => !event.value("RECURRENCE-ID"));
  const moved = timings.filter((one) => one !== main && !(main && isLeftOver(one.event, main, times)));
  return [...moved, ...(main && counts(main.event) ? await unmoved(main, moved, period, times) : [])]
    .filter((timing) => isNear(timing, period) && counts(timing.event))
    .map(occurrenceOf)
    .filter(({ fromMs, toMs }) => fromMs < period.toMs && (toMs > period.fromMs || fromMs >= period.fromMs));
}
