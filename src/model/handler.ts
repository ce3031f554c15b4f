import type { Params, Taint } from "./action.js";
import type { Source } from "./source.js";

export interface HandlerCall {
  id: string;
  source: Source;
  params: Params;
  group?: string;
  /** The source had read free text. */
  tainted: boolean;
  taint: readonly Taint[];
  /** The request that this one takes back. */
  reversalOf?: string;
}

export type HandlerOutcome =
  | { status: "done"; detail?: string; data?: unknown }
  | { status: "refused" | "not_sent" | "unknown"; detail: string };

/** Carries out an action that has no device. The executor alone calls `run` and `restore`. */
export interface ActionHandler {
  /** A built-in read: tier 0 even where no policy lists it. */
  read?: boolean;
  /** Its answer is free text, which taints an outside agent that reads it. */
  freeText?: boolean;
  /** Tier 3 whatever the policy says, and this is who may approve it. */
  approver?: "person" | "owner";
  /** 10 seconds if left out. */
  timeoutMs?: number;
  /** The handler's own bounds: a sentence on what is wrong with the parameters, if anything is. */
  check?(params: Params): string | undefined;
  /** Carries out the action. If it throws it may have acted, so the action is `unconfirmed`. */
  run(call: HandlerCall, deadline: AbortSignal): Promise<HandlerOutcome>;
  /** Makes `undo: restore` possible. */
  undo?: {
    /** What `restore` needs to put things back. It is recorded in the intent. */
    capture(call: HandlerCall): Params;
    /** Whether what the call set has changed since. */
    conflicts?(call: HandlerCall): boolean;
    /** Gets what `capture` returned as its `params`. */
    restore(call: HandlerCall, deadline: AbortSignal): Promise<HandlerOutcome>;
  };
}

export type FindHandler = (action: string) => ActionHandler | undefined;

/** What a battery request would cost in the home's currency, or undefined where a price is unknown. */
export type EstimateCost = (request: {
  device: string;
  params: Params;
  fromMs: number;
  untilMs: number;
}) => number | undefined;
