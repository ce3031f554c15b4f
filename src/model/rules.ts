import { z } from "zod";
import { type ActionRequest, actionRequest, type Params, result } from "./action.js";
import { roomExplanation } from "./climate.js";
import { value } from "./kinds.js";
import { source } from "./source.js";

// What people and the agent see of schedules and rules.

/** The `broadcast`, with no parameters, that says the rules or the one-offs are worth reading again. */
export const RULES_UPDATED = "rules.updated";

/** Stores a request for later: `{ at, request }`. Its result's `data` is the `OneOff`. */
export const SCHEDULE_ACTION = "schedule.add";

/** Drops a one-off: `{ id }`. */
export const CANCEL_ONE_OFF_ACTION = "schedule.cancel";

/** Changes or removes a rule in its file: `{ rule, before, after, replay }`. Only an owner can approve it. */
export const CHANGE_RULE_ACTION = "rule.change";

/** Adds a drafted rule as a new file: `{ yaml, replay }`. Only an owner can approve it. */
export const ADD_RULE_ACTION = "rule.add";

export const rulePause = z.object({
  /** Left out where the rule paused itself. */
  by: z.string().optional(),
  since: z.string(),
  reason: z.string(),
  /** The devices that the pause applies to. The rule still runs for its other devices. */
  devices: z.array(z.string()).optional(),
});
export type RulePause = z.infer<typeof rulePause>;

export const ruleStatus = z.object({
  id: z.string(),
  description: z.string().optional(),
  file: z.string(),
  kind: z.enum(["when", "while", "timetable"]),
  /** What starts it, in a few words. */
  trigger: z.string(),
  /** The devices that it commands. */
  devices: z.array(z.string()),
  protective: z.boolean(),
  /** A `while` rule whose condition holds. */
  active: z.boolean(),
  paused: rulePause.optional(),
  next_run: z.string().optional(),
  /** Its `group` takes the whole run back with one undo. */
  last_run: z
    .object({
      at: z.string(),
      group: z.string(),
      results: z.array(result),
      /** Why its step for the agent got no answer. */
      problem: z.string().optional(),
    })
    .optional(),
  /** What it will ask for again once the obstacle is gone. */
  waiting: z.array(
    z.object({
      device: z.string(),
      detail: z.string(),
      /** The request, if a rehearsal is all that holds it back. */
      rehearsed: actionRequest.optional(),
    }),
  ),
});
export type RuleStatus = z.infer<typeof ruleStatus>;

export const oneOff = z.object({
  /** The id of the request that scheduled it. */
  id: z.string(),
  at: z.string(),
  /** The source in whose name the request will be made. */
  source,
  request: actionRequest,
  /** Its source had read free text, so it took a person's approval. */
  tainted: z.boolean(),
  approved_by: z.string().optional(),
});
export type OneOff = z.infer<typeof oneOff>;

export const explanation = z.object({
  device: z.string(),
  at: z.string(),
  values: z.array(
    z.object({
      property: z.string(),
      value,
      /** `outside` is a change at the device or by another system. */
      cause: z.enum(["request", "lease_end", "undo", "outside", "unknown"]),
      since: z.string().optional(),
      /** Who was behind an `outside` change, and their name in Home Assistant. */
      by: z.enum(["person", "device", "automation", "unknown"]).optional(),
      user: z.string().optional(),
      source: source.optional(),
      /** For `lease_end`: who ended the lease before its time. */
      ended_by: source.optional(),
      action_id: z.string().optional(),
      /** The hash of the policy that decided it. */
      policy: z.string().optional(),
    }),
  ),
  /** For a room as it stands now, while the daemon runs. */
  room: roomExplanation.omit({ sentences: true }).optional(),
  /** The explanation in plain words, then the requests that were stopped. It quotes no requester, so it does not taint. */
  sentences: z.array(z.string()),
});
export type Explanation = z.infer<typeof explanation>;

export const COMPARISONS = ["==", "!=", "<", "<=", ">", ">="] as const;

/** Whatever is unknown has no `value`. */
const conditionPart = z.object({
  /** As it is written in the rule. */
  text: z.string(),
  value: z.boolean().optional(),
  /** How it is joined to what is before it. A greater `depth` binds more tightly, as brackets do. */
  join: z.object({ word: z.enum(["and", "or"]), depth: z.number() }).optional(),
  /** What it reads, such as `lounge.temperature` or `now.time`. A device's own text is left out. */
  readings: z.array(z.object({ name: z.string(), value: value.optional() })),
  /** Given if all that it does is compare the reading `name` with a `value`, or with an `other` reading. */
  test: z
    .object({
      name: z.string(),
      is: z.enum(COMPARISONS),
      value: value.optional(),
      other: z.string().optional(),
    })
    .optional(),
});
export type ConditionPart = z.infer<typeof conditionPart>;

const ruleCondition = z.object({
  key: z.enum(["when", "if", "while", "until"]),
  value: z.boolean().optional(),
  /** The parts that `&&` and `||` join. */
  parts: z.array(conditionPart),
});
export type RuleCondition = z.infer<typeof ruleCondition>;

export const ruleExplanation = z.object({
  status: ruleStatus,
  /** One for each `device` of its `each`, or else just one. */
  bodies: z.array(
    z.object({
      device: z.string().optional(),
      conditions: z.array(ruleCondition),
      /** The last time that it was due and did not run, with its `if` as it was then. A later run clears it. */
      skipped: z.object({ at: z.string(), condition: ruleCondition.optional() }).optional(),
    }),
  ),
  sentences: z.array(z.string()),
});
export type RuleExplanation = z.infer<typeof ruleExplanation>;

export type Draft =
  | { ok: false; problems: readonly string[] }
  /** Submit `request` as it is. The door refuses a draft that was not replayed here. */
  | { ok: true; replay: string; request: ActionRequest };

/** The rule functions behind the agent's tools. Those that take a device or a time throw a `CallError` for a bad one. */
export interface RuleBook {
  /** `at` is ISO, or local: `07:30` (the latest one), `yesterday 22:00`, `2027-01-14 07:30`. Left out, now. A model is told in °C. */
  explain(device: string, at?: string, reader?: "model"): Explanation;
  explainRule(id: string, reader?: "model"): RuleExplanation;
  /** Checks the YAML of one rule, and replays the last week with it. It changes nothing. */
  draft(yaml: string): Promise<Draft>;
  /** As `draft`, for a rule's new form, or with none for its removal. */
  revise(id: string, written: Params | undefined): Promise<Draft>;
  /** A rule as its file has it, free text and all. Undefined if there is none. */
  written(id: string): unknown;
  /** Soonest first. */
  oneOffs(): OneOff[];
  rules(): RuleStatus[];
}
