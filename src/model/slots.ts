import { Temporal } from "temporal-polyfill";
import { DAY_MS, SECOND_MS } from "./duration.js";
import { inZone } from "./local-time.js";
import { resolveLocal } from "./moment.js";

const MAX_REMEMBERED = 2000;

/** The moments at which something is due. It gives the first one after a time, if there is any. */
export type Slots = (afterMs: number) => number | undefined;

/** Memoises a function, since time zone arithmetic is slow and all the rules ask about the same few moments. */
function remembering<Inputs extends unknown[]>(
  compute: (...inputs: Inputs) => number,
): (...inputs: Inputs) => number {
  const answers = new Map<string, number>();
  return (...inputs) => {
    const key = inputs.join();
    const answer = answers.get(key) ?? compute(...inputs);
    if (answers.size === MAX_REMEMBERED) answers.clear();
    answers.set(key, answer);
    return answer;
  };
}

/** The local date, in days since 1970. */
const localDay = remembering((timeMs: number, timeZone: string) =>
  Math.floor((timeMs + inZone(timeMs, timeZone).offsetNanoseconds / 1e6) / DAY_MS),
);

const localSlot = remembering((day: number, hour: number, minute: number, timeZone: string) =>
  resolveLocal(new Temporal.PlainDateTime(1970, 1, 1, hour, minute).add({ days: day }), timeZone),
);

/** `days` count from 0 for Monday. */
export function weeklySlots(
  days: readonly number[],
  { hour, minute }: { hour: number; minute: number },
  timeZone: string,
): Slots {
  return (afterMs) => {
    const today = localDay(afterMs, timeZone);
    for (let day = today; day <= today + 7; day++) {
      // Day 0 was a Thursday.
      if (!days.includes((day + 3) % 7)) continue;
      const slotMs = localSlot(day, hour, minute, timeZone);
      if (slotMs > afterMs) return slotMs;
    }
    return undefined;
  };
}

export function anySlots(schedules: readonly Slots[]): Slots {
  return (afterMs) => {
    const slotMs = Math.min(...schedules.map((slots) => slots(afterMs) ?? Infinity));
    return Number.isFinite(slotMs) ? slotMs : undefined;
  };
}

/** The last slot after `afterMs` and up to `untilMs`. It looks back in widening steps, so a long gap costs little. */
export function latestSlot(slots: Slots, afterMs: number, untilMs: number): number | undefined {
  for (let spanMs = SECOND_MS; ; spanMs *= 16) {
    const fromMs = Math.max(afterMs, untilMs - spanMs);
    let latestMs: number | undefined;
    for (let slotMs = slots(fromMs); slotMs !== undefined && slotMs <= untilMs; slotMs = slots(slotMs)) {
      latestMs = slotMs;
    }
    if (latestMs !== undefined || fromMs === afterMs) return latestMs;
  }
}

const DAY_NAMES = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const DAY_SETS = new Map(
  Object.entries({ daily: "mon-sun", weekdays: "mon-fri", weekend: "sat-sun", weekends: "sat-sun" }),
);

/** Reads `mon-fri`, `sat,sun`, `fri-mon` or `daily`, as days that count from 0 for Monday. */
export function parseDays(text: string): number[] | undefined {
  const days = new Set<number>();
  for (const part of text.toLowerCase().split(",")) {
    const ends = (DAY_SETS.get(part.trim()) ?? part)
      .split(/[-–]/)
      .map((name) => DAY_NAMES.findIndex((day) => name.trim().length >= 3 && day.startsWith(name.trim())));
    const [first = -1, last = first] = ends;
    if (ends.length > 2 || first < 0 || last < 0) return undefined;
    for (let step = 0; step <= (last - first + 7) % 7; step++) days.add((first + step) % 7);
  }
  return [...days];
}
