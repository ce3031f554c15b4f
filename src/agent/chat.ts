import type { Clock } from "../model/clock.js";
import type { Tool } from "../model/tool.js";
import { durationWords } from "../model/words/names.js";

// A language model as the agent sees it. `providers.ts` alone knows the protocols.

export interface ModelCall {
  id: string;
  name: string;
  /** As the model wrote them: any JSON, or the text that was not JSON. */
  arguments: unknown;
}

export type Message =
  | { role: "user"; text: string }
  | { role: "assistant"; text: string; calls: ModelCall[] }
  | { role: "tool"; id: string; name: string; content: unknown };

export interface ChatRequest {
  system: string;
  messages: readonly Message[];
  tools: readonly Pick<Tool, "name" | "description" | "parameters">[];
}

export interface ChatAnswer {
  text: string;
  calls: ModelCall[];
  tokens: number;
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
