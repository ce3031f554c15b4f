import { z } from "zod";
import type { ActionRequest, Params, Result, Taint } from "./action.js";
import type { Source } from "./source.js";

export const risk = z.enum(["read", "write_reversible", "irreversible", "network", "delete", "spend"]);
export type Risk = z.infer<typeof risk>;

/** All that a tool can do: ask the door, as the agent that called it. */
export interface ToolCall {
  source: Source;
  /** Bound to the agent, its turn and its taint. */
  submit(request: ActionRequest): Promise<Result>;
  /** Takes back one of the agent's own waiting cards. */
  withdraw(cardId: string): Promise<Result>;
}

export interface ToolAnswer {
  /** What the model is told, as JSON. */
  content: unknown;
  /** The free text in it, if there is any. */
  taint?: Taint;
}

/** One definition serves the built-in agent and the house's MCP server. */
export interface Tool {
  /** Its action's name, with `_` for `.`. */
  name: string;
  risk: Risk;
  description: string;
  /** A JSON Schema. It only guides the model: the door judges the raw arguments. */
  parameters: Record<string, unknown>;
  run(rawArguments: Params, call: ToolCall): Promise<ToolAnswer>;
}

/** Called afresh for each turn, so that descriptions carry today's bounds. */
export type ListTools = () => Tool[];
