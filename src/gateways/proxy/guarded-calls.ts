import { type Cancel, type Clock, every } from "../../model/clock.js";
import { messageOf } from "../../model/errors.js";
import { canonicalJson, isRecord } from "../../model/json.js";
import { DaemonError, type Gateway, NotSentError, RefusedError, type Result } from "../client.js";
import { inputWanted, isId, isSuccess, refusal, serialise, type ToolCall } from "./messages.js";
import { OpenQuestions, type Round } from "./rounds.js";
import type { Received, ToolServer } from "./tool-server.js";

export interface GuardedCallsOptions {
  gateway: Gateway;
  server: ToolServer;
  actionPrefix: string;
  /** How long a call is held open while a person decides. */
  waitMs: number;
  /** How long the host has to answer a server's question. */
  timeoutMs: number;
  clock: Clock;
  toHost(line: string): void;
}

const PROGRESS_EVERY_MS = 10_000;
const REPEAT_WINDOW_MS = 60_000;

/** Carries the server's own answer through `guard`, which reports work that throws as `unconfirmed`. */
class UnsuccessfulAnswer extends Error {
  constructor(readonly line: string) {
    super("The server answered with an error.");
  }
}

function explain(error: unknown): string {
  if (error instanceof RefusedError || error instanceof NotSentError) return error.message;
  if (error instanceof DaemonError) return `Not done: no call passes without a verdict. ${error.message}`;
  return `${messageOf(error)} The call may have taken effect, so check before you make it again.`;
}

/** Takes a host's tool call to the door, and to the server only if the door permits it. */
export class GuardedCalls {
  /** Changes that were forwarded and never answered, each with the time at which it was given up. */
  private readonly abandoned = new Map<string, number>();
  private readonly questions: OpenQuestions;
  private readonly running = new Set<Promise<void>>();

  constructor(private readonly options: GuardedCallsOptions) {
    this.questions = new OpenQuestions(options.clock, options.timeoutMs);
  }

  take(round: Round, stopped: AbortSignal): void {
    if (this.questions.answer(round)) return;
    const running = this.run(round, stopped).finally(() => this.running.delete(running));
    this.running.add(running);
  }

  /** Resolves when every call so far has been reported. */
  async idle(): Promise<void> {
    await Promise.all(this.running);
  }

  /** All rounds of a call have one permit. The report comes before the last answer: a host may end us once it has that. */
  private async run(first: Round, stopped: AbortSignal): Promise<void> {
    const { gateway, actionPrefix, waitMs } = this.options;
    const request = { action: actionPrefix + first.call.name, params: first.call.arguments ?? {} };
    const content = canonicalJson(request);
    const stopProgress = this.showProgress(first.call);
    /** The round that the host waits on, if it does. */
    let round: Round | undefined = first;

    const work = async (permit: Result): Promise<string> => {
      stopProgress();
      while (round) {
        const { message, line } = await this.forward(round, permit, content);
        if (isSuccess(message)) return line;
        const wanted = inputWanted(message);
        if (!wanted) throw new UnsuccessfulAnswer(line);
        round.reply(line);
        round = await this.questions.nextRound(round.call, wanted.requestState, stopped);
        // The kill switch may have been engaged while a person thought about the question.
        if (round) await gateway.recheck(permit);
        round?.cancelled.throwIfAborted();
      }
      throw new Error("The host did not answer the server's question.");
    };

    try {
      this.refuseRepeat(content);
      const line = await gateway.guard(request, work, {
        waitMs,
        signal: AbortSignal.any([first.cancelled, stopped]),
      });
      round.reply(line);
    } catch (error) {
      round?.reply(
        error instanceof UnsuccessfulAnswer ? error.line : refusal(round.id, round.call, explain(error)),
      );
    } finally {
      stopProgress();
    }
  }

  private forward({ id, call, cancelled }: Round, { tier }: Result, content: string): Promise<Received> {
    const { server, clock } = this.options;
    const abandon = (): unknown => tier > 0 && this.abandoned.set(content, clock.monotonic());
    // A listener, because the repeat may be the very next line from the host.
    cancelled.addEventListener("abort", abandon);
    return server.call(id, call, cancelled).catch((error: unknown) => {
      abandon();
      throw error;
    });
  }

  /** A host that times out repeats the call under a new id, while the first may still be running. */
  private refuseRepeat(content: string): void {
    const nowMs = this.options.clock.monotonic();
    for (const [earlier, atMs] of this.abandoned)
      if (nowMs - atMs >= REPEAT_WINDOW_MS) this.abandoned.delete(earlier);
    if (this.abandoned.has(content))
      throw new NotSentError(
        "Not sent again: the same call was given up less than a minute ago, and may have taken effect. Check whether it did.",
      );
  }

  /** Tells the host why the call is slow. Many hosts also start their timeout afresh. */
  private showProgress({ _meta }: ToolCall): Cancel {
    const progressToken = isRecord(_meta) ? _meta.progressToken : undefined;
    if (!isId(progressToken) || this.options.waitMs === 0) return () => {};
    let ticks = 0;
    return every(this.options.clock, PROGRESS_EVERY_MS, () => {
      // Progress must rise, and stay below whatever the server reports later.
      const params = { progressToken, progress: ++ticks / 1e6, message: "Waiting for a person to approve" };
      this.options.toHost(serialise({ method: "notifications/progress", params }));
    });
  }
}
