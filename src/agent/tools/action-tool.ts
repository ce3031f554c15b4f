import type { z } from "zod";
import type { Params, Result } from "../../model/action.js";
import type { ActionHandler, HandlerCall, HandlerOutcome } from "../../model/handler.js";
import { formatLocalTime } from "../../model/local-time.js";
import type { Risk, Tool } from "../../model/tool.js";
import { tellModel } from "../../model/words/programs.js";

const EXCERPT_LENGTH = 500;

export const TAKEN_BACK = "Done. Your request no longer waits for approval.";

/** A tool that is one action with no device: what the model is told of it, and what the door runs. */
export interface ActionTool {
  action: string;
  risk: Risk;
  description: string;
  parameters: Tool["parameters"];
  handler: ActionHandler;
  /** Whether a model is shown it just now. Left out, always. */
  offered?(): boolean;
  /** Names the free text in its answer, for the card. */
  origin?(params: Params): string;
}

export function toolName(action: string): string {
  return action.replaceAll(".", "_");
}

/** The end of a request's id, which a small model can copy without a slip. */
export function shortId(id: string): string {
  return id.slice(-8);
}

/** The JSON Schema of a tool's arguments. */
export function takes(properties: Record<string, object>, required: string[] = []): Tool["parameters"] {
  return { type: "object", properties, ...(required.length > 0 && { required }) };
}

export function text(description?: string): object {
  return { type: "string", description };
}

/** A handler whose parameters have a schema. What does not fit it is out of bounds. */
export function handling<Schema extends z.ZodType>(
  schema: Schema,
  run: (
    params: z.output<Schema>,
    call: HandlerCall,
    deadline: AbortSignal,
  ) => HandlerOutcome | Promise<HandlerOutcome>,
): Required<Pick<ActionHandler, "check" | "run">> {
  return {
    check(params) {
      const [issue] = schema.safeParse(params).error?.issues ?? [];
      return issue && `${[...issue.path, issue.message].join(": ")}.`;
    },
    run: async (call, deadline) => run(schema.parse(call.params), call, deadline),
  };
}

/** A verdict as a model is told it. It holds no free text, but for `data`. */
export function verdictOf(result: Result, timeZone: string): Record<string, unknown> {
  const { outcome, reason, before, lease_until, data } = result;
  const local = (time: string): string => formatLocalTime(Date.parse(time), timeZone);
  return {
    outcome,
    reason,
    detail: tellModel(result, local),
    before,
    ends_at: lease_until && local(lease_until),
    data,
  };
}

/** As `verdictOf`, less the words with which a device refused or failed. */
export function deviceVerdictOf(result: Result, timeZone: string): Record<string, unknown> {
  const fromDevice = result.outcome === "failed" || result.outcome === "unconfirmed";
  return verdictOf(fromDevice ? { ...result, detail: "" } : result, timeZone);
}

export function asTool(
  { action, risk, description, parameters, handler, origin }: ActionTool,
  timeZone: string,
): Tool {
  return {
    name: toolName(action),
    risk,
    description,
    parameters,
    async run(params, { submit }) {
      const result = await submit({ action, params });
      const { data, outcome } = result;
      const content = outcome === "observed" ? data : verdictOf(result, timeZone);
      if (!handler.freeText || data === undefined) return { content };
      const excerpt = (typeof data === "string" ? data : JSON.stringify(data)).slice(0, EXCERPT_LENGTH);
      return { content, taint: { origin: origin?.(params) ?? action, excerpt } };
    },
  };
}
