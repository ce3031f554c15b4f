import type { Clock } from "../model/clock.js";
import type { Tool } from "../model/tool.js";
import { durationWords } from "../model/words/names.js";

// A language model as the agent sees it. `providers/` alone knows the protocols.

export interface ModelCall {
  id: string;
  name: string;
  /** As the model wrote them: any JSON, or the text that was not JSON. */
  arguments: unknown;
}

/** What a provider attached to a part, such as a signature. Only that provider can read it. */
export type Seal = Record<string, Record<string, unknown>>;

/** The nth `call` stands for the message's nth call. */
export type Part = { type: "text" | "reasoning"; text: string; seal?: Seal } | { type: "call"; seal?: Seal };

/** An answer as it came, which goes back only to the model that gave it. */
export interface Original {
  /** Digests of that model's name and address, and of all that it had been sent. */
  by: string;
  after: string;
  parts: Part[];
  /** A compatible endpoint's reasoning, under the keys that it used. */
  fields?: Record<string, unknown>;
}

export interface Said {
  role: "assistant";
  text: string;
  calls: ModelCall[];
  original?: Original;
}

export type Message =
  { role: "user"; text: string } | Said | { role: "tool"; id: string; name: string; content: unknown };

export type ToolOffer = Pick<Tool, "name" | "description" | "parameters">;

export interface ChatRequest {
  system: string;
  /** The end of the prompt, which can differ from turn to turn. It is kept out of what is cached for all of them. */
  briefing?: string;
  /** The conversation's earlier turns, which give way if the context is short. */
  memory?: readonly Message[][];
  messages: readonly Message[];
  tools: readonly ToolOffer[];
}

export interface ChatAnswer extends Omit<Said, "role"> {
  /** `garbled` is a call that the endpoint could not read. */
  finish: "whole" | "cut_short" | "declined" | "garbled" | "failed";
  tokens: number;
  /** How many of them the endpoint says that it read. */
  tokensRead?: number;
}

export type Chat = (request: ChatRequest, signal: AbortSignal) => Promise<ChatAnswer>;

/** Rejects at the deadline or on cancellation, even if the work ignores its signal. */
export async function within<Answer>(
  clock: Clock,
  timeoutMs: number,
  cancelled: AbortSignal,
  work: (signal: AbortSignal) => Promise<Answer>,
): Promise<Answer> {
  cancelled.throwIfAborted();
  const ending = new AbortController();
  const cancel = (): void => ending.abort(cancelled.reason);
  const stopTimer = clock.after(timeoutMs, () =>
    ending.abort(new Error(`It gave no answer within ${durationWords(timeoutMs)}`)),
  );
  cancelled.addEventListener("abort", cancel);
  try {
    return await new Promise((resolve, reject) => {
      ending.signal.addEventListener("abort", () => reject(ending.signal.reason));
      work(ending.signal).then(resolve, reject);
    });
  } finally {
    stopTimer();
    cancelled.removeEventListener("abort", cancel);
  }
}
