import type { ActionRequest } from "../model/action.js";
import { kindOfAction, type State, type Value } from "../model/kinds.js";
import type { ConditionPart } from "../model/rules.js";
import type { Slots } from "../model/slots.js";
import type { Source } from "../model/source.js";
import { type Facts, joinReads, type Reads } from "./facts.js";

// A rule as the engine runs it: checked, with its groups and rooms resolved to devices.

export interface Formula<Answer> {
  reads: Reads;
  /** Each `device.property` that an expression names and does not test with `has()`. */
  needs?(): string[];
  /** The parts of a condition, each with its value. */
  parts?(facts: Facts): ConditionPart[];
  /** Undefined while a value that it needs is unknown. */
  evaluate(facts: Facts): Answer | undefined;
}

export interface ActionStep {
  type: "action";
  /** With only the parameters that are written out. */
  request: ActionRequest;
  computed: Readonly<Record<string, Formula<Value>>>;
  /** The values that a `while` rule keeps while it is not running. */
  otherwise?: State;
}

export type Step = ActionStep | { type: "notify"; text: Formula<string> } | { type: "agent"; prompt: string };

export interface TimeTrigger {
  type: "time";
  slots: Slots;
  cron: boolean;
}

export interface StateTrigger {
  type: "state";
  condition: Formula<boolean>;
  /** After it has fired, this must be true before it can fire again. Left out, the condition must be false. */
  rearm?: Formula<boolean>;
  forMs: number;
  /** The one value that it watches, unless it is a whole condition. */
  watches?: { device: string; property: string };
}

export interface PressTrigger {
  type: "press";
  device: string;
  property?: string;
  /** Left out, any press. */
  value?: Value;
}

export type Trigger = TimeTrigger | StateTrigger | PressTrigger;

export interface WhenBody {
  kind: "when";
  triggers: readonly Trigger[];
  guard?: Formula<boolean>;
  catchUpMs: number;
  steps: readonly Step[];
}

export interface WhileBody {
  kind: "while";
  condition: Formula<boolean>;
  until?: Formula<boolean>;
  afterMs: number;
  atLeastMs: number;
  steps: readonly Step[];
}

export interface TimetableEntry {
  slots: Slots;
  steps: readonly ActionStep[];
}

export interface TimetableBody {
  kind: "timetable";
  entries: readonly TimetableEntry[];
  guard?: Formula<boolean>;
}

export type Body = WhenBody | WhileBody | TimetableBody;

export interface Rule {
  id: string;
  description?: string;
  file: string;
  /** Its file's text as it was loaded, and its place in that list. */
  origin: { text: string; index: number };
  kind: Body["kind"];
  protective: boolean;
  priority?: number;
  /** What starts it, in a few words. */
  trigger: string;
  /** A hash of what the rule does. If it is unchanged at a load, the rule keeps its state. */
  fingerprint: string;
  /** One for each member of its `each`, by device. A rule with none has one, under the empty name. */
  bodies: ReadonlyMap<string, Body>;
  /** `file:line:column: sentence`, at the rule's first line. */
  locate(sentence: string): string;
}

export function ruleSource(id: string): Source {
  return { kind: "rule", name: id };
}

/** Whether a request sets a device's values, which a rule goes on wanting. Any other is made once. */
export function setsValues({ action, device }: ActionRequest): boolean {
  return device !== undefined && kindOfAction(action) !== undefined;
}

export function actionStepsOf({ bodies }: Rule): ActionStep[] {
  return [...bodies.values()]
    .flatMap((body) => (body.kind === "timetable" ? body.entries.flatMap(({ steps }) => steps) : body.steps))
    .filter((step) => step.type === "action");
}

export function commandedDevices(rule: Rule): string[] {
  return [...new Set(actionStepsOf(rule).flatMap(({ request }) => request.device ?? []))];
}

export function usesCron({ bodies }: Rule): boolean {
  return [...bodies.values()].some(
    (body) =>
      body.kind === "when" && body.triggers.some((trigger) => trigger.type === "time" && trigger.cron),
  );
}

/** What the computed parameters of some steps depend on. */
export function readsOfSteps(steps: readonly Step[]): { reads: Reads } {
  return {
    reads: joinReads(steps.flatMap((step) => (step.type === "action" ? Object.values(step.computed) : []))),
  };
}

export function readsOfRule(rule: Rule): Reads {
  const formulas = [...rule.bodies.values()].flatMap((body) => {
    if (body.kind === "timetable") return [body.guard];
    if (body.kind === "while") return [body.condition, body.until];
    return [body.guard, ...body.triggers.map(readsOfTrigger)];
  });
  return joinReads([...formulas, readsOfSteps(actionStepsOf(rule))]);
}

function readsOfTrigger(trigger: Trigger): { reads: Reads } | undefined {
  if (trigger.type === "press") return { reads: new Set([trigger.device]) };
  return trigger.type === "state" ? trigger.condition : undefined;
}

/** The step's request as of now, or undefined while a computed parameter is unknown. */
export function requestOf({ request, computed }: ActionStep, facts: Facts): ActionRequest | undefined {
  const params = { ...request.params };
  for (const [name, formula] of Object.entries(computed)) {
    params[name] = formula.evaluate(facts);
    if (params[name] === undefined) return undefined;
  }
  return { ...request, params };
}
