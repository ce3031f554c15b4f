import { z } from "zod";
import { type ActionRequest, actionRequest } from "../model/action.js";
import { CallError } from "../model/errors.js";
import { newId } from "../model/id.js";
import type { ActionRecord } from "../model/records.js";
import { sourceKey } from "../model/source.js";
import type { ScrubDocument } from "../store/scrubbing.js";
import type { DoorContext } from "./context.js";
import type { Executor } from "./executor.js";
import { Rations } from "./rations.js";
import type { Revocations } from "./revocations.js";
import { contentOf, type Submission, turnOf } from "./submission.js";

/**
 * Bounds a device's queue, since a silent device clears only one request for each timeout. The limit is per source, so
 * that no source can crowd out a person or a protective rule.
 */
const MAX_WAITING_FOR_A_TURN = 32;

export type Ask = Pick<Submission, "source" | "request" | "context" | "delegated">;

export function checkedRequest(request: ActionRequest): ActionRequest {
  const parsed = actionRequest.safeParse(request);
  if (!parsed.success) throw new CallError("invalid", z.prettifyError(parsed.error));
  return parsed.data;
}

/** Whether two requests are the same. `first` may come from the store, so reasons are compared with secrets hidden. */
function isSameAsk(first: Ask, second: Ask, scrubbed: ScrubDocument): boolean {
  return (
    sourceKey(first.source) === sourceKey(second.source) &&
    Boolean(first.delegated) === Boolean(second.delegated) &&
    contentOf(first) === contentOf(second) &&
    scrubbed(first.request).reason === scrubbed(second.request).reason
  );
}

/** Takes requests from the sources, and makes a retry by id safe. */
export class Intake {
  private readonly underWay = new Map<string, { ask: Ask; answer: Promise<ActionRecord> }>();
  private readonly waiting = new Map<string, number>();
  private readonly rations: Rations;

  constructor(
    private readonly door: DoorContext,
    private readonly executor: Executor,
    private readonly revocations: Revocations,
  ) {
    this.rations = new Rations(door);
  }

  /** The earlier result of a request with this id, if any. Throws if the id belongs to a different request. */
  recall(ask: Ask): ActionRecord | Promise<ActionRecord> | undefined {
    const { id } = ask.request;
    if (id === undefined) return undefined;
    const running = this.underWay.get(id);
    const first = running?.ask ?? this.door.store.actions.get(id);
    if (!first) return undefined;
    if (!isSameAsk(first, ask, this.door.store.scrubbed)) {
      throw new CallError(
        "conflict",
        `The id ${JSON.stringify(id)} belongs to another request. Use a new one.`,
      );
    }
    return running?.answer ?? this.door.journal.latest(id);
  }

  async submit(ask: Ask): Promise<ActionRecord> {
    const isRevoked = this.revocations.watch(ask.source);
    const known = this.recall(ask);
    if (known) return known;
    this.rations.check(ask);
    const submission = { id: ask.request.id ?? newId(), ...ask, isRevoked };
    const turn = turnOf(submission);
    const share = `${sourceKey(ask.source)} ${turn}`;
    if (this.count(share, 0) >= MAX_WAITING_FOR_A_TURN) {
      throw new CallError(
        "too_many",
        `${MAX_WAITING_FOR_A_TURN} requests from this source are already waiting for this device.`,
      );
    }
    const answer = this.executor.inTurn(turn, async () => {
      if (isRevoked()) throw new CallError("unauthorized", "The token was revoked while its request waited.");
      return this.executor.execute(submission);
    });
    this.underWay.set(submission.id, { ask, answer });
    this.count(share, 1);
    try {
      return await answer;
    } finally {
      this.underWay.delete(submission.id);
      this.count(share, -1);
    }
  }

  private count(share: string, change: number): number {
    const count = (this.waiting.get(share) ?? 0) + change;
    if (count > 0) this.waiting.set(share, count);
    else this.waiting.delete(share);
    return count;
  }
}
