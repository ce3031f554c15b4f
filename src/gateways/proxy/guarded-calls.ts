import { type Cancel, type Clock, every } from "../../model/clock.js";
import { messageOf } from "../../model/errors.js";
import { toolError } from "../../model/gateway.js";
import { canonicalJson, isRecord } from "../../model/json.js";
import { DaemonError, type Gateway, NotSentError, RefusedError } from "../client.js";
import { type Id, isId, isSuccess, serialise, type ToolCall } from "./messages.js";
import type { ToolServer } from "./tool-server.js";

export interface GuardedCallsOptions {
  gateway: Gateway;
  server: ToolServer;
  actionPrefix: string;
  /** How long a call is held open while a person decides. */
  waitMs: number;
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

  constructor(private readonly options: GuardedCallsOptions) {}

  /** Resolves to the line that answers the call. The report comes first: a host may end us once it has that line. */
  async answer(id: Id, call: ToolCall, cancelled: AbortSignal, stopped: AbortSignal): Promise<string> {
    const { gateway, server, actionPrefix, waitMs, clock } = this.options;
    const request = { action: actionPrefix + call.name, params: call.arguments ?? {} };
    const content = canonicalJson(request);
    const stopProgress = this.showProgress(call);
    try {
      this.refuseRepeat(content);
      return await gateway.guard(
        request,
        async ({ tier }) => {
          stopProgress();
          const abandon = (): unknown => tier > 0 && this.abandoned.set(content, clock.monotonic());
          // A listener, because the repeat may be the very next line from the host.
          cancelled.addEventListener("abort", abandon);
          const { message, line } = await server.call(id, call, cancelled).catch((error: unknown) => {
            abandon();
            throw error;
          });
          if (!isSuccess(message)) throw new UnsuccessfulAnswer(line);
          return line;
        },
        { waitMs, signal: AbortSignal.any([cancelled, stopped]) },
      );
    } catch (error) {
      return error instanceof UnsuccessfulAnswer
        ? error.line
        : serialise({ id, result: toolError(explain(error)) });
    } finally {
      stopProgress();
    }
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
