import { HOUR_MS } from "../../model/duration.js";
import { setActionOf } from "../../model/kinds.js";
import { parseTimeOfDay } from "../../model/moment.js";
import { weeklySlots } from "../../model/slots.js";
import { WEEKDAYS } from "../../model/time-units.js";
import {
  type Formula,
  setsValues,
  type TimetableBody,
  type TimetableEntry,
  type WhenBody,
  type WhileBody,
} from "../rule.js";
import { RuleFault } from "./house.js";
import type { WrittenRule, WrittenTrigger } from "./schema.js";
import { actionStep, type CompiledAction, compileStep } from "./steps.js";
import { compileTrigger, daysOf, type Scope } from "./triggers.js";

/** Compiles one part of a rule. Its fault is noted and the rest goes on, so that one run reports them all. */
export type Attempt = <Part>(compile: () => Part) => Part | undefined;

export interface RuleScope extends Scope {
  attempt: Attempt;
}

function conditionAt(
  written: WrittenRule,
  key: "if" | "while" | "until",
  scope: RuleScope,
): Formula<boolean> | undefined {
  const text = written[key];
  if (text === undefined) return undefined;
  return scope.attempt(() => scope.expressions.condition(text, { path: [key], it: scope.it }));
}

export function triggersOf({ when = [] }: WrittenRule): WrittenTrigger[] {
  return [when].flat();
}

export function whenBody(written: WrittenRule, scope: RuleScope): WhenBody {
  const pathOf = (index: number): PropertyKey[] => (Array.isArray(written.when) ? ["when", index] : ["when"]);
  return {
    kind: "when",
    triggers: triggersOf(written).flatMap(
      (trigger, index) => scope.attempt(() => compileTrigger(trigger, pathOf(index), scope)) ?? [],
    ),
    guard: conditionAt(written, "if", scope),
    catchUpMs: written.catch_up ?? HOUR_MS,
    steps: (written.then ?? []).flatMap(
      (step, index) =>
        scope.attempt(() => {
          if ("otherwise" in step)
            throw new RuleFault(
              ["then", index, "otherwise"],
              'Only a "while" rule has an "otherwise". Remove it.',
            );
          return compileStep(step, ["then", index], scope);
        }) ?? [],
    ),
  };
}

export function whileBody(written: WrittenRule, scope: RuleScope): WhileBody | undefined {
  const condition = conditionAt(written, "while", scope);
  const until = conditionAt(written, "until", scope);
  const leased = new Set<string>();
  const steps = (written.then ?? []).flatMap(
    (step, index) =>
      scope.attempt(() => {
        const compiled = compileStep(step, ["then", index], scope);
        for (const one of compiled) {
          const fault = one.type === "action" && leaseFault(one as CompiledAction, leased, scope);
          if (fault) throw new RuleFault(["then", index], fault);
        }
        return compiled;
      }) ?? [],
  );
  const { after: afterMs = 0, at_least: atLeastMs = 0 } = written;
  return condition && { kind: "while", condition, until, afterMs, atLeastMs, steps };
}

/** Why a step cannot hold a standing lease, if it cannot. `leased` gathers what the rule's steps set. */
function leaseFault(
  { request, computed }: CompiledAction,
  leased: Set<string>,
  { it }: Scope,
): string | undefined {
  const { device, params } = request;
  if (!setsValues(request)) return undefined;
  if (request.for)
    return 'A "while" rule\'s lease lasts as long as its condition. Remove "for", or use "at_least".';
  if (it && it.id !== device) {
    return `Every member of "each" would lease ${device}. Remove "each", and write group.NAME.exists(d, …).`;
  }
  for (const name of Object.keys({ ...params, ...computed })) {
    const value = `${device}.${name}`;
    if (leased.has(value)) return `An earlier step already sets ${value}. Keep one of them.`;
    if (computed[name]?.values.has(value))
      return `${value} is computed from itself, so it would never settle.`;
    leased.add(value);
  }
  return undefined;
}

export function timetableBody(written: WrittenRule, scope: RuleScope): TimetableBody {
  const { house, it, attempt } = scope;
  const named = attempt(() => {
    const devices = house.select(written, []) ?? (it && [it]);
    if (!devices) throw new RuleFault(["timetable"], 'A timetable needs a "device", a "group" or a "room".');
    const room = devices.find(({ has_week }) => has_week);
    if (room)
      throw new RuleFault(
        ["timetable"],
        `${room.id} has a week, which is its only timetable. Set that in the app, or with week.set.`,
      );
    return devices;
  });
  const taken = new Set<string>();
  const entryOf = (daysText: string, timeText: string): TimetableEntry => {
    const path = ["timetable", daysText, timeText];
    const params = written.timetable?.[daysText]?.[timeText] ?? {};
    const days = daysOf(daysText, path.slice(0, 2));
    const time = parseTimeOfDay(timeText);
    if (!time) throw new RuleFault(path, `"${timeText}" is no time of day. Write it as "06:30".`);
    for (const day of days) {
      const slot = `${day} ${time.hour}:${time.minute}`;
      if (taken.has(slot))
        throw new RuleFault(path, `${WEEKDAYS[day]} ${timeText} is in the timetable twice.`);
      taken.add(slot);
    }
    // A room holds sensors and lamps too. The timetable is for those that have what it sets.
    const fitting = named?.filter(({ properties }) =>
      Object.keys(params).every((name) => properties[name]?.writable),
    );
    const devices = (fitting?.length ? fitting : named) ?? [];
    return {
      slots: weeklySlots(days, time, house.settings.timezone),
      steps: devices.map((device) => actionStep(setActionOf(device.kind), device, params, path, scope)),
    };
  };
  const cells = Object.entries(written.timetable ?? {}).flatMap(([days, times]) =>
    Object.keys(times).map((time) => ({ days, time })),
  );
  return {
    kind: "timetable",
    entries: cells.flatMap(({ days, time }) => attempt(() => entryOf(days, time)) ?? []),
    guard: conditionAt(written, "if", scope),
  };
}
