import type { Device } from "../../model/device.js";
import { formatDuration } from "../../model/duration.js";
import { own } from "../../model/json.js";
import type { Value } from "../../model/kinds.js";
import { parseDateTime, parseTimeOfDay } from "../../model/moment.js";
import type { KeyPath } from "../../model/problem.js";
import { parseDays, type Slots, weeklySlots } from "../../model/slots.js";
import type { Formula, PressTrigger, StateTrigger, Trigger } from "../rule.js";
import { cronFault, cronSlots, singleSlot, sunSlots } from "../slots.js";
import type { Expressions } from "./expression.js";
import { NEEDS_LOCATION } from "./expression-analyser.js";
import { absent, type House, RuleFault } from "./house.js";
import { readingOf } from "./readings.js";
import type { WrittenTrigger } from "./schema.js";
import { fieldsOf, propertyFault } from "./vocabulary.js";

/** What the parts of one rule are compiled against. */
export interface Scope {
  house: House;
  expressions: Expressions;
  /** The member of the rule's `each` that is being compiled. */
  it: Device | undefined;
}

type Having<Key extends string> = Extract<WrittenTrigger, Record<Key, unknown>>;
type WrittenState = Exclude<Having<"property">, Having<"pressed">>;

export function compileTrigger(written: WrittenTrigger, path: KeyPath, scope: Scope): Trigger {
  if ("condition" in written) {
    const place = { path: [...path, "condition"], it: scope.it };
    const condition = scope.expressions.condition(written.condition, place);
    return { type: "state", condition, forMs: written.for ?? 0 };
  }
  if ("pressed" in written) return pressTrigger(written, path, watchedDevice(written, path, scope));
  if ("property" in written) return stateTrigger(written, path, watchedDevice(written, path, scope));
  return { type: "time", slots: slotsOf(written, path, scope.house), cron: "cron" in written };
}

export function daysOf(text: string, path: KeyPath): number[] {
  const days = parseDays(text);
  if (!days) throw new RuleFault(path, `"${text}" names no days. Write them as mon-fri, sat,sun or daily.`);
  return days;
}

function slotsOf(written: Having<"cron"> | Having<"at"> | Having<"sun">, path: KeyPath, house: House): Slots {
  const { timezone, location } = house.settings;
  if ("cron" in written) {
    const fault = cronFault(written.cron);
    if (fault)
      throw new RuleFault([...path, "cron"], `The schedule "${written.cron}" cannot be used. ${fault}.`);
    return cronSlots(written.cron, timezone);
  }
  if ("sun" in written) {
    if (!location) throw new RuleFault([...path, "sun"], NEEDS_LOCATION);
    return sunSlots(written.sun, written.offset ?? 0, location);
  }
  const time = parseTimeOfDay(written.at);
  if (time) return weeklySlots(daysOf(written.days ?? "daily", [...path, "days"]), time, timezone);
  const atMs = parseDateTime(written.at, timezone);
  if (atMs === undefined) {
    throw new RuleFault([...path, "at"], `"${written.at}" is no time. Write "06:30", or "2027-01-14 06:30".`);
  }
  if (written.days)
    throw new RuleFault([...path, "days"], '"days" cannot go with a date. Remove one of them.');
  return singleSlot(atMs);
}

function watchedDevice({ device }: { device?: string }, path: KeyPath, { house, it }: Scope): Device {
  if (device !== undefined) return house.device(device, [...path, "device"]);
  if (!it)
    throw new RuleFault(path, 'The trigger names no device. Add "device", or give the rule an "each".');
  return it;
}

function pressTrigger({ pressed, property }: Having<"pressed">, path: KeyPath, device: Device): PressTrigger {
  if (device.events.length === 0) {
    const fix = 'List the property that carries its presses under its "events" in config/hearthgate.yaml.';
    throw new RuleFault([...path, "pressed"], `${device.id} has no button. ${fix}`);
  }
  if (property !== undefined && !device.events.includes(property)) {
    throw new RuleFault(
      [...path, "property"],
      absent(`event of ${device.id} called`, property, device.events),
    );
  }
  return { type: "press", device: device.id, property, value: pressed === true ? undefined : pressed };
}

function checkThreshold(written: WrittenState, path: KeyPath, device: Device): void {
  const { property, above, below, becomes, hysteresis } = written;
  const refuse = (key: string, sentence: string): never => {
    throw new RuleFault([...path, key], sentence);
  };
  const fault = propertyFault(device, property);
  if (fault) refuse("property", fault);
  if ((becomes === undefined) === ((above ?? below) === undefined)) {
    refuse("property", 'The trigger needs "above" or "below", or else "becomes".');
  }
  if ((above ?? -Infinity) >= (below ?? Infinity))
    refuse("below", 'No value is both "above" and "below" these.');
  if (hysteresis && becomes !== undefined) refuse("hysteresis", '"hysteresis" goes with "above" or "below".');
  const field = own(fieldsOf([device]), property);
  const type = becomes === undefined ? "number" : typeof becomes;
  if (field && field.type !== type) {
    refuse("property", `${device.id}.${property} is a ${field.type}, but is compared with a ${type}.`);
  }
  if (typeof becomes === "string" && field?.values?.includes(becomes) === false) {
    refuse("becomes", absent("value", becomes, field.values));
  }
}

function stateTrigger(written: WrittenState, path: KeyPath, device: Device): StateTrigger {
  checkThreshold(written, path, device);
  const { property, above = -Infinity, below = Infinity, becomes, hysteresis } = written;
  const testing = (test: (value: Value) => boolean | undefined): Formula<boolean> => ({
    reads: new Set([device.id]),
    evaluate(facts) {
      const value = own(facts.device(device.id), property);
      return value === undefined ? undefined : test(value);
    },
  });
  const within = (value: Value, margin: number): boolean | undefined =>
    typeof value === "number" ? value > above - margin && value < below + margin : undefined;
  const condition = testing((value) => (becomes === undefined ? within(value, 0) : value === becomes));
  const text = describeTrigger({ ...written, for: undefined }).replace(/^when /, "");
  return {
    type: "state",
    condition: {
      ...condition,
      parts: (facts) => [
        { text, value: condition.evaluate(facts), readings: readingOf(device, property, facts) },
      ],
    },
    rearm: hysteresis ? testing((value) => within(value, hysteresis) === false) : undefined,
    forMs: written.for ?? 0,
    watches: { device: device.id, property },
  };
}

export function describeTrigger(written: WrittenTrigger): string {
  if ("cron" in written) return `on the schedule ${written.cron}`;
  if ("at" in written) return `at ${written.at}${written.days ? `, ${written.days}` : ""}`;
  if ("sun" in written) {
    const { sun, offset } = written;
    return offset
      ? `${formatDuration(Math.abs(offset))} ${offset > 0 ? "after" : "before"} ${sun}`
      : `at ${sun}`;
  }
  if ("pressed" in written) {
    return `when ${written.device ?? "it"} is pressed${written.pressed === true ? "" : ` (${written.pressed})`}`;
  }
  const lasting = written.for ? ` for ${formatDuration(written.for)}` : "";
  if ("condition" in written) return `when ${written.condition}${lasting}`;
  const tests = (["above", "below", "becomes"] as const)
    .filter((key) => written[key] !== undefined)
    .map((key) => `${key === "becomes" ? key : `is ${key}`} ${written[key]}`);
  return `when ${written.device ?? "it"}.${written.property} ${tests.join(" and ")}${lasting}`;
}
