import { stringify } from "yaml";
import { z } from "zod";
import type { Params } from "../model/action.js";
import { messageOf } from "../model/errors.js";
import type { ActionHandler, HandlerOutcome } from "../model/handler.js";
import { ConfigError } from "../model/problem.js";
import { CHANGE_RULE_ACTION, type Draft } from "../model/rules.js";
import { MAX_DRAFT_LENGTH, type Replays } from "./replays.js";
import type { Rule } from "./rule.js";

/** What the card of a removal shows in place of the new rule. */
const REMOVED = "(removed)";

const changing = z.strictObject({
  rule: z.string(),
  before: z.string(),
  after: z.string(),
  replay: z.string(),
});

export interface RevisionContext {
  /** The rules in force. */
  rules(): readonly Rule[];
  /** Throws a `ConfigError`. */
  compile(name: string, yaml: string): readonly Rule[];
  /** The data of a YAML text. */
  parse(yaml: string): unknown;
  /** A file's text with another item in its list, or with none. Undefined if other items would change too. */
  withItem(text: string, index: number, item: unknown): string | undefined;
  /** Replaces a file of the home, and throws if it no longer holds `before`. */
  rewrite(name: string, before: string, after: string): void;
  load(rules: readonly Rule[]): void;
}

interface Revision {
  old: Rule;
  /** Its file's new text, and the rules in that. */
  text: string;
  rules: readonly Rule[];
}

/** Changes and removals of rules. An owner sees each as before and after, and the rest of its file stays as it is. */
export class Revisions {
  readonly handler: ActionHandler = {
    approver: "owner",
    check: (params) => {
      const revision = this.vouched(params);
      return typeof revision === "string" ? revision : undefined;
    },
    run: async ({ params }) => this.apply(params),
  };

  constructor(
    private readonly context: RevisionContext,
    private readonly replays: Replays,
  ) {}

  written(id: string): unknown {
    const rule = this.find(id);
    return rule && (this.context.parse(rule.origin.text) as unknown[])[rule.origin.index];
  }

  async revise(id: string, written: Params | undefined): Promise<Draft> {
    const after = written ? stringify(written) : REMOVED;
    const revision = this.read(id, after);
    if (Array.isArray(revision)) return { ok: false, problems: revision };
    const rule = revision.rules.find((one) => one.id === id);
    const replay = rule ? await this.replays.summarise(rule) : "It would no longer run.";
    const params = { rule: id, before: stringify(this.written(id)), after, replay };
    this.replays.vouchFor(Object.values(params));
    return { ok: true, replay, request: { action: CHANGE_RULE_ACTION, params } };
  }

  private find(id: string): Rule | undefined {
    return this.context.rules().find((rule) => rule.id === id);
  }

  /** The revision, or all that is wrong with it. */
  private read(id: string, after: string): Revision | string[] {
    const { compile, parse, withItem } = this.context;
    const old = this.find(id);
    if (!old) return ["There is no such rule."];
    if (old.protective) return [`The rule "${id}" is protective. Only an edit of ${old.file} changes it.`];
    if (after.length > MAX_DRAFT_LENGTH) return [`A rule can have ${MAX_DRAFT_LENGTH} characters at most.`];
    try {
      const written = after === REMOVED ? undefined : parse(after);
      const [rule] = written === undefined ? [] : compile("draft", stringify([written]));
      if (rule && rule.id !== id) return ["A changed rule must keep its id."];
      if (rule?.protective) return ['A changed rule cannot be protective. Remove "protective".'];
      const text = withItem(old.origin.text, old.origin.index, written);
      if (text === undefined)
        return [`Other rules in ${old.file} share a part of it. A person must edit that file.`];
      return { old, text, rules: compile(old.file, text) };
    } catch (error) {
      if (error instanceof ConfigError) return [...error.problems];
      throw error;
    }
  }

  private vouched(params: Params): Revision | string {
    const { data } = changing.safeParse(params);
    if (!data || !this.replays.isVouched([data.rule, data.before, data.after, data.replay]))
      return "This change was not drafted here. Draft it first, and ask for exactly what that gives.";
    const revision = this.read(data.rule, data.after);
    if (Array.isArray(revision)) return revision.join(" ");
    return stringify(this.written(data.rule)) === data.before ? revision : "The rule has been changed since.";
  }

  private apply(params: Params): HandlerOutcome {
    const revision = this.vouched(params);
    if (typeof revision === "string") return { status: "refused", detail: revision };
    const { old, text, rules } = revision;
    try {
      this.context.rewrite(old.file, old.origin.text, text);
    } catch (error) {
      return { status: "refused", detail: messageOf(error) };
    }
    // The others keep their places, and take up their file's new text.
    const renewed = (rule: Rule): Rule[] =>
      rule.file === old.file ? rules.filter(({ id }) => id === rule.id) : [rule];
    this.context.load(this.context.rules().flatMap(renewed));
    const done = params.after === REMOVED ? "removed from" : "changed in";
    return { status: "done", detail: `The rule "${old.id}" is ${done} ${old.file}.` };
  }
}
