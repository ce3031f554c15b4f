import type { Clock } from "../../model/clock.js";
import { canonicalJson } from "../../model/json.js";
import type { Id, ToolCall } from "./messages.js";

/** One `tools/call` from the host. A call has several if the server answers with a question. */
export interface Round {
  id: Id;
  call: ToolCall;
  cancelled: AbortSignal;
  reply(line: string): void;
}

function keyOf({ name, arguments: values = {} }: ToolCall, requestState: unknown): string {
  return canonicalJson([name, values, requestState ?? null]);
}

/** The calls whose server has asked a question, until the host comes back with the answer. */
export class OpenQuestions {
  private readonly waiting = new Set<{ key: string; end(next?: Round): void }>();

  constructor(
    private readonly clock: Clock,
    private readonly timeoutMs: number,
  ) {}

  /** Resolves to the next round of `call`, or to nothing if the host does not come back in time. */
  nextRound(call: ToolCall, requestState: unknown, stopped: AbortSignal): Promise<Round | undefined> {
    return new Promise((resolve) => {
      if (stopped.aborted) return resolve(undefined);
      const end = (next?: Round): void => {
        stopTimer();
        stopped.removeEventListener("abort", giveUp);
        this.waiting.delete(question);
        resolve(next);
      };
      const giveUp = (): void => end();
      const question = { key: keyOf(call, requestState), end };
      const stopTimer = this.clock.after(this.timeoutMs, giveUp);
      stopped.addEventListener("abort", giveUp);
      this.waiting.add(question);
    });
  }

  /** False if the round answers no open question. Another tool, other arguments or another state make a new call. */
  answer(round: Round): boolean {
    const { inputResponses, requestState } = round.call;
    if ((inputResponses ?? requestState ?? undefined) === undefined) return false;
    const key = keyOf(round.call, requestState);
    const question = [...this.waiting].find((one) => one.key === key);
    question?.end(round);
    return question !== undefined;
  }
}
