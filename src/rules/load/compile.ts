import { createHash } from "node:crypto";
import type { Device } from "../../model/device.js";
import { formatDuration } from "../../model/duration.js";
import { canonicalJson } from "../../model/json.js";
import type { KeyPath, LoadedFile } from "../../model/problem.js";
import type { Body, Rule } from "../rule.js";
import { type Attempt, type RuleScope, timetableBody, triggersOf, whenBody, whileBody } from "./bodies.js";
import { Expressions } from "./expression.js";
import { House, type HouseSettings, RuleFault } from "./house.js";
import type { WrittenRule } from "./schema.js";
import { describeTrigger } from "./triggers.js";

export type RuleFile = LoadedFile<WrittenRule[]>;

interface Form {
  /** The keys that only some kinds of rule can have. */
  keys: readonly (keyof WrittenRule)[];
  compile(written: WrittenRule, scope: RuleScope): Body | undefined;
  describe(written: WrittenRule): string;
}

const FORMS: Readonly<Record<Rule["kind"], Form>> = {
  when: {
    keys: ["when", "if", "catch_up", "then"],
    compile: whenBody,
    describe: (written) => triggersOf(written).map(describeTrigger).join(", or "),
  },
  while: {
    keys: ["while", "after", "until", "at_least", "priority", "then"],
    compile: whileBody,
    describe: ({ while: condition, after, until }) =>
      `while ${condition}${after ? `, after ${formatDuration(after)}` : ""}${until ? `, until ${until}` : ""}`,
  },
  timetable: {
    keys: ["timetable", "if", "device", "group", "room"],
    compile: timetableBody,
    describe: ({ timetable = {} }) =>
      Object.entries(timetable)
        .map(([days, times]) => `${days} at ${Object.keys(times).join(", ")}`)
        .join("; "),
  },
};

function kindOf(written: WrittenRule): Rule["kind"] {
  const kind = (["when", "while", "timetable"] as const).find((key) => written[key] !== undefined);
  if (!kind) throw new RuleFault(["id"], 'Nothing starts it. Add "when", "while" or "timetable".');
  const { keys } = FORMS[kind];
  const stray = Object.values(FORMS)
    .flatMap((form) => form.keys)
    .find((key) => written[key] !== undefined && !keys.includes(key));
  if (stray) {
    throw new RuleFault([stray], `A "${kind}" rule cannot have "${stray}". It takes: ${keys.join(", ")}.`);
  }
  if (keys.includes("then") && !written.then) throw new RuleFault(["id"], 'It does nothing. Add "then".');
  return kind;
}

function membersOf({ each }: WrittenRule, house: House): (Device | undefined)[] {
  const members = each ? house.select(each, ["each"]) : [undefined];
  if (!members) throw new RuleFault(["each"], '"each" needs a "group" or a "room".');
  return members;
}

function compileRule(
  written: WrittenRule,
  scope: Omit<RuleScope, "it">,
): Omit<Rule, "file" | "origin" | "locate"> {
  const kind = kindOf(written);
  const bodies = new Map<string, Body>();
  for (const it of membersOf(written, scope.house)) {
    const body = FORMS[kind].compile(written, { ...scope, it });
    if (body) bodies.set(it?.id ?? "", body);
  }
  const { id, description, protective, each, ...meaning } = written;
  // The bodies are hashed too, so that a change in a group's or room's members changes the fingerprint.
  const fingerprint = createHash("sha256")
    .update(canonicalJson([meaning, protective, [...bodies]]))
    .digest("base64url");
  const trigger = FORMS[kind].describe(written) + (each ? `, for each of ${each.group ?? each.room}` : "");
  return { id, description, kind, protective, priority: written.priority, trigger, fingerprint, bodies };
}

/** Checks rule files against the house. The rules can be used only if there are no problems. */
export function compileRules(
  files: readonly RuleFile[],
  devices: readonly Device[],
  settings: HouseSettings,
): { rules: Rule[]; problems: string[] } {
  const house = new House(devices, settings);
  const expressions = new Expressions(house);
  const rules: Rule[] = [];
  const fileOfId = new Map<string, string>();
  // Keyed by position, so that a fault which every member of an `each` meets is reported once.
  const problems = new Map<string, string>();
  for (const file of files) {
    file.content.forEach((written, index) => {
      const at = (path: KeyPath, sentence: string, offset?: number): string =>
        file.problem([index, ...path], `In the rule "${written.id}": ${sentence}`, offset);
      const attempt: Attempt = (compile) => {
        try {
          return compile();
        } catch (error) {
          if (!(error instanceof RuleFault)) throw error;
          problems.set(at(error.path, "", error.offset), at(error.path, error.message, error.offset));
          return undefined;
        }
      };
      const rule = attempt(() => {
        const other = fileOfId.get(written.id);
        if (other) throw new RuleFault(["id"], `Another rule in ${other} has this id. Rename one.`);
        fileOfId.set(written.id, file.name);
        return compileRule(written, { house, expressions, attempt });
      });
      const origin = { text: file.text, index };
      if (rule) rules.push({ ...rule, file: file.name, origin, locate: (sentence) => at(["id"], sentence) });
    });
  }
  return { rules, problems: [...problems.values()] };
}
