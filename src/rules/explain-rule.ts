import { isoTime } from "../model/clock.js";
import type { ConditionPart, RuleCondition, RuleExplanation, RuleStatus } from "../model/rules.js";
import { capitalise, durationWords } from "../model/words/names.js";
import type { PeopleWords } from "../model/words/people.js";
import type { Facts } from "./facts.js";
import type { Body, Formula, Rule } from "./rule.js";

/** The last time that a rule was due, and did not run. */
export interface Skip {
  atMs: number;
  /** Left out if its `if` was true, and a computed parameter was unknown. */
  guard?: RuleCondition;
}

/** The key under which one `each` member's last skip is stored in its rule's memory. */
export function skipKey(member: string): string {
  return `${member}/skip`;
}

export function conditionOf(
  key: RuleCondition["key"],
  formula: Formula<boolean>,
  facts: Facts,
): RuleCondition {
  return { key, value: formula.evaluate(facts), parts: formula.parts?.(facts) ?? [] };
}

function conditionsOf(body: Body, facts: Facts): RuleCondition[] {
  const triggers = body.kind === "when" ? body.triggers : [];
  const formulas: [RuleCondition["key"], Formula<boolean> | undefined][] =
    body.kind === "while"
      ? [
          ["while", body.condition],
          ["until", body.until],
        ]
      : [
          ...triggers.map((one): ["when", Formula<boolean> | undefined] => [
            "when",
            one.type === "state" ? one.condition : undefined,
          ]),
          ["if", body.guard],
        ];
  return formulas.flatMap(([key, formula]) => (formula ? conditionOf(key, formula, facts) : []));
}

/** Values are given as the rule's own text has them, so in °C. */
function describePart({ text, value, readings }: ConditionPart, verb: string): string {
  const told = readings.map(({ name, value }) => `${name} ${verb} ${value ?? "unknown"}`);
  const isBare = readings.length === 1 && text.endsWith(readings[0]?.name ?? "") && /^[\w.]+$/.test(text);
  return `“${text}” ${verb} ${value ?? "unknown"}${told.length > 0 && !isBare ? `: ${told.join(", ")}` : ""}.`;
}

function describeCondition({ key, value, parts }: RuleCondition, verb: "is" | "was"): string {
  return [
    `Its “${key}” ${verb} ${value ?? "unknown"}.`,
    ...parts.map((part) => describePart(part, verb)),
  ].join(" ");
}

export function describeSkip(rule: string, { atMs, guard }: Skip, words: PeopleWords): string {
  const why = guard ? describeCondition(guard, "was") : "A value that its steps compute was unknown.";
  return `The rule “${rule}” was due at ${words.time(atMs)}, and did not run. ${why}`;
}

function describeStatus(rule: Rule, status: RuleStatus, words: PeopleWords): string[] {
  const { paused, active, next_run, last_run, waiting } = status;
  const [body] = rule.bodies.values();
  const afterMs = body?.kind === "while" ? body.afterMs : 0;
  const subject = `The rule “${rule.id}”`;
  const only = paused?.devices ? ` for ${paused.devices.map((id) => words.device(id)).join(", ")}` : "";
  const stopped = last_run?.results.filter(({ outcome }) => outcome !== "executed") ?? [];
  return [
    rule.kind === "while"
      ? `${subject} is ${active ? "" : "not "}running.`
      : `${subject} runs ${rule.kind === "when" ? rule.trigger : "by its timetable"}.`,
    paused &&
      `It has been paused${only} since ${words.time(paused.since)}, ${paused.by ? `by ${paused.by}.` : `by itself. ${paused.reason}`}`,
    !active && afterMs > 0 && `It starts once its condition has been true for ${durationWords(afterMs)}.`,
    last_run ? `It last ran at ${words.time(last_run.at)}.` : "It has not run yet.",
    stopped.length > 0 &&
      waiting.length === 0 &&
      `That did not all come through. ${[...new Set(stopped.map(({ reason, ground }) => words.obstacle(reason, ground)))].join(" ")}`,
    next_run && `It is next due at ${words.time(next_run)}.`,
    ...waiting.map(({ device, detail }) => `It is waiting to set ${words.device(device)}. ${detail}`),
  ].filter((sentence) => typeof sentence === "string");
}

export interface RuleFindings {
  rule: Rule;
  status: RuleStatus;
  facts: Facts;
  skipOf(member: string): Skip | undefined;
}

/** Says why a rule runs or does not, with the value of each part of its conditions now, and when it last skipped a run. */
export function explainRule(
  { rule, status, facts, skipOf }: RuleFindings,
  words: PeopleWords,
): RuleExplanation {
  const bodies = [...rule.bodies].map(([member, body]) => ({
    member,
    conditions: conditionsOf(body, facts),
    skip: skipOf(member),
  }));
  const sentences = bodies.flatMap(({ member, conditions, skip }) =>
    [
      ...(skip ? [describeSkip(rule.id, skip, words)] : []),
      ...conditions.map((one) => describeCondition(one, "is")),
    ].map((sentence) => (member ? `${capitalise(words.device(member))}: ${sentence}` : sentence)),
  );
  return {
    status,
    bodies: bodies.map(({ member, conditions, skip }) => ({
      device: member || undefined,
      conditions,
      skipped: skip && { at: isoTime(skip.atMs), condition: skip.guard },
    })),
    sentences: [...describeStatus(rule, status, words), ...sentences],
  };
}
