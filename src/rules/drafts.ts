import { z } from "zod";
import type { Params } from "../model/action.js";
import { messageOf } from "../model/errors.js";
import type { ActionHandler, HandlerOutcome } from "../model/handler.js";
import { ConfigError } from "../model/problem.js";
import { ADD_RULE_ACTION, type Draft } from "../model/rules.js";
import { MAX_DRAFT_LENGTH, type Replays } from "./replays.js";
import type { Rule } from "./rule.js";

const adding = z.strictObject({ yaml: z.string().max(MAX_DRAFT_LENGTH), replay: z.string() });

export interface DraftContext {
  /** The rules in force. */
  rules(): readonly Rule[];
  /** Throws a `ConfigError`. */
  compile(name: string, yaml: string): readonly Rule[];
  /** Writes a file of the home, and throws if it is there already. */
  create(name: string, text: string): void;
  adopt(rule: Rule): void;
}

function fileOf({ id }: Rule): string {
  return `rules/${id}.yaml`;
}

/** Rules that an agent has written. Each is checked and replayed here, and only an owner's approval adds one. */
export class Drafts {
  readonly handler: ActionHandler = {
    approver: "owner",
    check: (params) => {
      const rule = this.vouchedRule(params);
      return typeof rule === "string" ? rule : undefined;
    },
    run: async ({ params }) => this.add(params),
  };

  constructor(
    private readonly context: DraftContext,
    private readonly replays: Replays,
  ) {}

  async draft(text: string): Promise<Draft> {
    const yaml = asFile(text);
    const rule = this.read(yaml);
    if (Array.isArray(rule)) return { ok: false, problems: rule };
    const params = { yaml, replay: await this.replays.summarise(rule) };
    this.replays.vouchFor([yaml, params.replay]);
    return { ok: true, replay: params.replay, request: { action: ADD_RULE_ACTION, params } };
  }

  /** The one rule in a text, or all that is wrong with it. */
  private read(yaml: string): Rule | string[] {
    if (yaml.length > MAX_DRAFT_LENGTH) return [`A draft can have ${MAX_DRAFT_LENGTH} characters at most.`];
    try {
      const [rule, second] = this.context.compile("draft", yaml);
      if (!rule || second) return ["A draft must hold exactly one rule."];
      if (rule.protective) return ['A drafted rule cannot be protective. Remove "protective".'];
      if (this.context.rules().some(({ id }) => id.toLowerCase() === rule.id.toLowerCase())) {
        return [`There is already a rule "${rule.id}". Give it another id.`];
      }
      return rule;
    } catch (error) {
      if (error instanceof ConfigError) return [...error.problems];
      throw error;
    }
  }

  private vouchedRule(params: Params): Rule | string {
    const { data } = adding.safeParse(params);
    if (!data || !this.replays.isVouched([data.yaml, data.replay])) {
      return "This draft has not been replayed here. Draft it first, and ask for exactly what that gives.";
    }
    const rule = this.read(data.yaml);
    return Array.isArray(rule) ? rule.join(" ") : rule;
  }

  private add(params: Params): HandlerOutcome {
    const rule = this.vouchedRule(params);
    if (typeof rule === "string") return { status: "refused", detail: rule };
    const file = fileOf(rule);
    try {
      this.context.create(file, String(params.yaml));
    } catch (error) {
      const exists = (error as NodeJS.ErrnoException).code === "EEXIST";
      return {
        status: "refused",
        detail: exists ? `${file} is there already.` : `${file} cannot be written: ${messageOf(error)}`,
      };
    }
    this.context.adopt({ ...rule, file });
    return {
      status: "done",
      detail: `The rule "${rule.id}" is running. Delete ${file} and reload to remove it.`,
    };
  }
}

/** Wraps a single rule in a YAML list if needed, since a draft often lacks the leading dash. */
function asFile(text: string): string {
  const body = text
    .replace(/\r\n/g, "\n")
    .replace(/^\s*\n/, "")
    .trimEnd();
  const first = body.split("\n").find((line) => !/^\s*(#|---|$)/.test(line)) ?? "";
  return /^\s*[-[]/.test(first) ? `${body}\n` : `- ${body.replaceAll("\n", "\n  ")}\n`;
}
