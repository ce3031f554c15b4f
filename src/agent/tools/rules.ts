import { z } from "zod";
import type { Params } from "../../model/action.js";
import type { HomeView } from "../../model/device.js";
import { CallError } from "../../model/errors.js";
import { isRecord } from "../../model/json.js";
import { setActionOf } from "../../model/kinds.js";
import { CHANGE_RULE_ACTION, type Draft, type RuleBook, SCHEDULE_ACTION } from "../../model/rules.js";
import type { Tool, ToolAnswer, ToolCall } from "../../model/tool.js";
import { hasHiddenText, withEarlierText } from "../guards/typed-rule.js";
import { type ActionTool, handling, takes, text, toolName, verdictOf } from "./action-tool.js";
import { deviceRequest } from "./devices.js";

const RULE_EXAMPLE =
  '{id: night, when: {at: "23:30"}, then: [{action: thermostat.set, device: DEVICE, params: {setpoint: 19}}]}';

export function deviceWhy(ruleBook: RuleBook, home: HomeView): ActionTool {
  const question = z.strictObject({ device: z.string(), at: z.string().nullish() });
  return {
    action: "device.why",
    risk: "read",
    description:
      "Find out why a device or room is or was as it is: who changed it, and what was stopped. For a rule's id, why it does not run.",
    parameters: takes({ device: text(), at: text("A past time, HH:MM. Leave out for now") }, ["device"]),
    handler: {
      read: true,
      ...handling(question, ({ device, at }) => {
        try {
          const isRule = !home.device(device) && ruleBook.rules().some(({ id }) => id === device);
          const { sentences } = isRule
            ? ruleBook.explainRule(device, "model")
            : ruleBook.explain(device, at || undefined, "model");
          return { status: "done", data: sentences };
        } catch (error) {
          if (error instanceof CallError) return { status: "refused", detail: error.message };
          throw error;
        }
      }),
    },
  };
}

export function scheduleTool(home: HomeView, timeZone: string): Tool {
  return {
    name: toolName(SCHEDULE_ACTION),
    risk: "write_reversible",
    description: "Only when a later time is named: change a device once, at that time.",
    parameters: takes(
      {
        at: text("HH:MM, or tomorrow HH:MM, or YYYY-MM-DD HH:MM"),
        device: text(),
        params: { type: "object", description: 'What to set: {"setpoint": NUMBER} or {"on": BOOLEAN}' },
        for: text("Only for a temporary change: how long, in m or h"),
      },
      ["at", "device", "params"],
    ),
    async run({ at, params, ...rest }: Params, { submit }) {
      const device = home.device(String(rest.device));
      if (!device) throw new CallError("not_found", "There is no such device.");
      if (!isRecord(params)) throw new CallError("invalid", '"params" must be an object of what to set.');
      // As JSON, which has no `undefined`, since it is stored until its time.
      const request: unknown = JSON.parse(
        JSON.stringify(deviceRequest(setActionOf(device.kind), { ...params, ...rest })),
      );
      const result = await submit({ action: SCHEDULE_ACTION, params: { at, request } });
      return { content: verdictOf({ ...result, data: undefined }, timeZone) };
    },
  };
}

export function draftTool(ruleBook: RuleBook, timeZone: string): Tool {
  return {
    name: "rule_add",
    risk: "write_reversible",
    description: `Draft a lasting rule, for "every day" or "from now on". An owner must approve it.`,
    parameters: takes({ yaml: text(`Such as ${RULE_EXAMPLE}`) }, ["yaml"]),
    async run({ yaml }, { submit }) {
      if (typeof yaml !== "string") throw new CallError("invalid", '"yaml" must be the text of one rule.');
      return propose(await ruleBook.draft(yaml), submit, timeZone);
    },
  };
}

export function reviseTool(ruleBook: RuleBook, timeZone: string): Tool {
  return {
    name: toolName(CHANGE_RULE_ACTION),
    risk: "write_reversible",
    description: "Change or remove a rule from rules_read. An owner must approve it.",
    parameters: takes(
      {
        id: text(),
        set: {
          type: "object",
          description: 'The keys that change, each whole, such as "when". null drops one',
        },
        remove: { type: "boolean" },
      },
      ["id"],
    ),
    async run({ id, set, remove }, { submit }) {
      const earlier = ruleBook.written(String(id));
      if (!isRecord(earlier)) throw new CallError("not_found", "There is no such rule.");
      if ((remove === true) === (isRecord(set) && Object.keys(set).length > 0))
        throw new CallError("invalid", 'Give either "set" or "remove".');
      const changed = remove === true ? undefined : withChanges(earlier, set);
      return propose(await ruleBook.revise(String(id), changed), submit, timeZone);
    },
  };
}

function withChanges(earlier: Params, set: unknown): Params {
  const changes = withEarlierText(set, earlier) as Params;
  if (hasHiddenText(changes))
    throw new CallError(
      "invalid",
      'Leave each "(text)" in the place where it was, or write new words for it.',
    );
  return Object.fromEntries(Object.entries({ ...earlier, ...changes }).filter(([, item]) => item !== null));
}

async function propose(draft: Draft, submit: ToolCall["submit"], timeZone: string): Promise<ToolAnswer> {
  if (!draft.ok) throw new CallError("invalid", draft.problems.join("\n"));
  return { content: { ...verdictOf(await submit(draft.request), timeZone), last_week: draft.replay } };
}
