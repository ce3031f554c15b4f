import { messageOf } from "../model/errors.js";
import type { ActionRecord } from "../model/records.js";
import type { Assessment, Assessor } from "./assessor.js";
import type { Cards } from "./cards.js";
import type { DoorContext } from "./context.js";
import type { Conclusion, Dispatcher } from "./dispatcher.js";
import { claimProperties, draftRecord, intentRecord } from "./intent.js";
import { KeyedQueue } from "./keyed-queue.js";
import type { Offers } from "./offers.js";
import { refund, reserve } from "./spending.js";
import type { Submission } from "./submission.js";
import type { Trust } from "./trust.js";

interface Decided {
  record: ActionRecord;
  assessment: Assessment;
}

/** Runs each request in three steps: decide and reserve, send, report the result. Every change goes through it. */
export class Executor {
  private readonly queue = new KeyedQueue();
  private phase: "running" | "winding_down" | "stopped" = "running";

  constructor(
    private readonly door: DoorContext,
    private readonly assessor: Assessor,
    private readonly dispatcher: Dispatcher,
    private readonly cards: Cards,
    private readonly trust: Trust,
    private readonly offers: Offers,
  ) {}

  /** Queues `work` under the key `turn`. Writes that a full disk delayed are retried first, so that `work` sees them. */
  inTurn<Value>(turn: string, work: () => Promise<Value>): Promise<Value> {
    return this.queue.take(turn, () => {
      this.door.store.committer.catchUp();
      return work();
    });
  }

  /** Runs one request. Call it inside `inTurn`. The decision is made synchronously, before the first await. */
  async execute(submission: Submission): Promise<ActionRecord> {
    const { device } = submission.request;
    if (device !== undefined) this.dispatcher.occupy(device, submission.id);
    try {
      const { record, assessment } = await this.decideAndReserve(submission);
      if (record.awaits !== "result") return record;
      const obstacle = this.whyNotSend(submission);
      const conclusion = obstacle ? this.notSent(obstacle) : await this.dispatcher.send(assessment);
      return await this.reportResult(record, conclusion);
    } finally {
      if (device !== undefined) this.dispatcher.occupy(device, undefined);
    }
  }

  /** Stores the result, in the second transaction. Only a certain failure gives back the caps, lease and hold. */
  reportResult(record: ActionRecord, conclusion: Conclusion): Promise<ActionRecord> {
    if (conclusion.outcome === "failed") {
      this.unclaim(record);
      return this.door.journal.concluded(record, { ...conclusion, undo: undefined }, () =>
        refund(this.door, record),
      );
    }
    const undo = record.undo && { ...record.undo, untilMs: this.door.timeline.now() + record.undo.windowMs };
    return this.door.journal.concluded(record, { undo, ...conclusion });
  }

  /** From here on, only the ends of leases are sent. */
  windDown(): void {
    this.phase = "winding_down";
    this.dispatcher.interruptAll();
  }

  stop(): Promise<void> {
    this.phase = "stopped";
    this.dispatcher.interruptAll();
    return this.idle();
  }

  idle(): Promise<void> {
    return this.queue.idle();
  }

  /** Decides and stores the intent, in the first transaction. Resolves once that is on disk. */
  private async decideAndReserve(submission: Submission): Promise<Decided> {
    try {
      return await this.door.store.committer.commit(() => {
        const assessment = this.assessor.assess(submission);
        this.trust.note(assessment.submission, assessment.decision, assessment.handler);
        return { assessment, record: this.write(assessment) };
      });
    } catch (error) {
      this.unclaim(submission);
      return this.withoutDisk(this.assessor.assess(submission), error);
    }
  }

  private write(assessment: Assessment): ActionRecord {
    const { door } = this;
    const { submission, candidate, facts, decision } = assessment;
    if (decision.outcome === "proposed") return this.cards.raise(draftRecord(door, assessment), assessment);
    this.cards.settle(assessment);
    if (decision.outcome !== "permitted") return door.journal.decided(draftRecord(door, assessment));

    const spent = submission.reversal ? undefined : reserve(door, submission.id, candidate, facts);
    const record = door.journal.decided({ ...intentRecord(door, assessment), spent });
    this.offers.note(assessment);
    claimProperties(door, assessment);
    submission.alongside?.();
    return record;
  }

  /** If the intent cannot be stored, only a read or the end of a lease goes ahead. The audit row is written later. */
  private withoutDisk(assessment: Assessment, error: unknown): Decided {
    const { door } = this;
    const { facts, decision } = assessment;
    const continues =
      decision.outcome === "permitted" && (facts.tier === 0 || facts.grants.includes("lease_end"));
    const record = continues
      ? intentRecord(door, assessment)
      : {
          ...draftRecord(door, assessment),
          ...this.notSent(messageOf(error)),
        };
    if (continues) claimProperties(door, assessment);
    door.store.audit.record(door.journal.decisionRow(record));
    return { record, assessment };
  }

  private unclaim({ id, request }: Pick<Submission, "id" | "request">): void {
    if (request.device !== undefined)
      this.door.records.applyWhere(request.device, { type: "failed", actionId: id });
  }

  private whyNotSend({ grants, isRevoked }: Submission): string | undefined {
    if (isRevoked?.()) return "Its token was revoked.";
    const maySend =
      this.phase === "running" || (this.phase === "winding_down" && grants?.includes("lease_end"));
    return maySend ? undefined : "The daemon is stopping.";
  }

  private notSent(why: string): Conclusion {
    return { outcome: "failed", reason: "unavailable", detail: `Nothing was sent. ${why}` };
  }
}
