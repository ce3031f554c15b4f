import { hash } from "node:crypto";
import { z } from "zod";
import type { Params } from "../model/action.js";
import type { Clock } from "../model/clock.js";
import { messageOf } from "../model/errors.js";
import type { ActionHandler, HandlerOutcome } from "../model/handler.js";
import type { KeyValueStore, OpenKeyValueStore } from "../model/key-value-store.js";
import { ConfigError } from "../model/problem.js";
import { ADD_RULE_ACTION, type Draft } from "../model/rules.js";
import type { Rule } from "./rule.js";

const MAX_LENGTH = 4000;
const MAX_KEPT = 100;

const adding = z.strictObject({ yaml: z.string().max(MAX_LENGTH), replay: z.string() });

export interface DraftContext {
  clock: Clock;
  keyValues: OpenKeyValueStore;
  /** The rules in force. */
  rules(): readonly Rule[];
  /** Throws a `ConfigError`. */
  compile(name: string, yaml: string): readonly Rule[];
  /** A few sentences on what the last week would have been like with this rule added. */
  replay(rule: Rule): Promise<string>;
  /** Writes a file of the home, and throws if it is there already. */
  create(name: string, text: string): void;
  adopt(rule: Rule): void;
}

function fileOf({ id }: Rule): string {
  return `rules/${id}.yaml`;
}

/** Rules that an agent has written. Each is checked and replayed here, and only an owner's approval adds one. */
export class Drafts {
  /** When each draft was replayed, by the hash of its text and summary, so that a card's summary cannot be forged. */
  private readonly replayed: KeyValueStore<number>;
  private replaying: Promise<unknown> = Promise.resolve();

  readonly handler: ActionHandler = {
    approver: "owner",
    check: (params) => {
      const rule = this.vouchedRule(params);
      return typeof rule === "string" ? rule : undefined;
    },
    run: async ({ params }) => this.add(params),
  };

  constructor(private readonly context: DraftContext) {
    this.replayed = context.keyValues("rule_drafts");
  }

  async draft(text: string): Promise<Draft> {
    const yaml = asFile(text);
    const rule = this.read(yaml);
    if (Array.isArray(rule)) return { ok: false, problems: rule };
    // A replay holds a week of history in memory, so only one runs at a time.
    const summary = this.replaying.then(() => this.context.replay(rule));
    this.replaying = summary.catch(() => {});
    const params = { yaml, replay: await summary };
    const oldestLast = this.replayed.entries().sort(([, a], [, b]) => b - a);
    for (const [key] of oldestLast.slice(MAX_KEPT)) this.replayed.putLater(key, undefined);
    this.replayed.putLater(keyOf(params), this.context.clock.now());
    return { ok: true, replay: params.replay, request: { action: ADD_RULE_ACTION, params } };
  }

  /** The one rule in a text, or all that is wrong with it. */
  private read(yaml: string): Rule | string[] {
    if (yaml.length > MAX_LENGTH) return [`A draft can have ${MAX_LENGTH} characters at most.`];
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
    if (!data || this.replayed.get(keyOf(data)) === undefined) {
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

function keyOf({ yaml, replay }: z.infer<typeof adding>): string {
  return hash("sha256", JSON.stringify([yaml, replay]));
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
