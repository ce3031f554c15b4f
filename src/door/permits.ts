import type { ActionRequest, Reason, Result } from "../model/action.js";
import type { Permits, ReportedOutcome } from "../model/door.js";
import { CallError } from "../model/errors.js";
import type { ActionRecord } from "../model/records.js";
import { type Caller, type Source, sourceKey, sourceOf } from "../model/source.js";
import { Alarms } from "./alarms.js";
import type { Assessor } from "./assessor.js";
import type { DoorContext } from "./context.js";
import { STOPPED } from "./dispatcher.js";
import type { Executor } from "./executor.js";
import { type Ask, checkedRequest, type Intake } from "./intake.js";
import type { Revocations } from "./revocations.js";
import { refund } from "./spending.js";
import { contentOf } from "./submission.js";

function refusal({ id, tier }: ActionRecord, reason: Reason, detail: string): Result {
  return { id, outcome: "denied", reason, detail, tier };
}

/** Issues permits to callers that send for themselves, such as gateways, and takes their reports of the outcome. */
export class PermitIssuer implements Permits {
  private readonly alarms: Alarms;

  constructor(
    private readonly door: DoorContext,
    private readonly intake: Intake,
    private readonly executor: Executor,
    private readonly assessor: Assessor,
    private readonly revocations: Revocations,
  ) {
    this.alarms = new Alarms(door, (id) => this.lapse(id));
    door.events.on("action.updated", ({ id, outcome }) => {
      this.alarms.set(id, (outcome === "permitted" && door.journal.latest(id)?.deadlineMs) || Infinity);
    });
  }

  start(): void {
    const { actions } = this.door.store;
    for (const { id, deadlineMs = 0 } of [...actions.awaiting("collection"), ...actions.awaiting("report")]) {
      this.alarms.set(id, deadlineMs);
    }
  }

  stop(): void {
    this.alarms.stop();
  }

  async decide(caller: Caller, request: ActionRequest): Promise<Result> {
    const ask: Ask = {
      source: sourceOf(caller),
      request: checkedRequest(request),
      context: {},
      delegated: true,
    };
    this.door.store.committer.catchUp();
    this.revocations.catchUp();
    const known = this.intake.recall(ask);
    if (known instanceof Promise) return this.answerRetry(ask, await known);
    if (known) return this.answerRetry(ask, known);
    const permit = this.door.store.actions.awaiting("collection").find((one) => this.canCollect(ask, one));
    return this.handOver(await (permit ? this.collect(ask, permit) : this.intake.submit(ask)));
  }

  async report(caller: Caller, id: string, outcome: ReportedOutcome): Promise<Result> {
    this.door.store.committer.catchUp();
    const record = this.door.journal.latest(id);
    if (!record?.delegated) throw new CallError("not_found", "There is no such permit.");
    if (sourceKey(record.source) !== sourceKey(sourceOf(caller))) {
      throw new CallError("forbidden", "Only the token that was given a permit can report on it.");
    }
    if (record.awaits === "collection" || record.outcome === "proposed") {
      throw new CallError("conflict", "No permit has been collected for this request.");
    }
    if (!record.awaits) return refusal(record, "already_resolved", `It is already ${record.outcome}.`);
    if (this.isLate(record)) return refusal(record, "expired", "The time to report has passed.");
    const reason = outcome === "executed" ? "ok" : "connector_error";
    return this.door.journal.result(
      await this.executor.reportResult(record, {
        outcome,
        reason,
        detail: `Its caller reports it as ${outcome}.`,
      }),
    );
  }

  /** Closes an expired permit. One that was never collected cannot have acted, so its caps are refunded. */
  lapse(id: string): void {
    const record = this.door.journal.latest(id);
    if (record?.awaits === "report") {
      void this.executor.reportResult(record, {
        outcome: "unconfirmed",
        reason: "timeout",
        detail: "Its caller never reported. The caps stay spent.",
      });
    } else if (record?.awaits === "collection") {
      const conclusion = {
        outcome: "denied",
        reason: "expired",
        detail: "It was approved, but its caller never collected it.",
      } as const;
      void this.door.journal.concluded(record, conclusion, () => refund(this.door, record));
    }
  }

  /** Closes every open permit of a source. */
  lapseAll(source: Source): void {
    const { actions } = this.door.store;
    for (const permit of [...actions.awaiting("collection"), ...actions.awaiting("report")]) {
      if (sourceKey(permit.source) === sourceKey(source)) this.lapse(permit.id);
    }
  }

  /** Rechecks the kill switch before a permit is returned, since it may have been engaged during the commit. */
  private async handOver(record: ActionRecord): Promise<Result> {
    const isStopped = record.outcome === "permitted" && this.isUnderSwitch(record);
    return this.door.journal.result(isStopped ? await this.executor.reportResult(record, STOPPED) : record);
  }

  /** Answers a repeated request. The caller acts on `permitted`, so only a valid permit gives it, and to one id only. */
  private async answerRetry(ask: Ask, record: ActionRecord): Promise<Result> {
    const { journal } = this.door;
    if (record.outcome !== "permitted") return journal.result(record);
    if (this.isUnderSwitch(record)) return refusal(record, "kill_switch", "The kill switch is engaged.");
    const uncollected = record.awaits === "collection";
    if (uncollected ? !this.canCollect(ask, record) : this.isLate(record)) {
      return refusal(record, "expired", "The permit has expired, or the policy no longer allows it.");
    }
    if (uncollected) return this.handOver(await this.collect(ask, record));
    return (record.collectedAs ?? ask.request.id) === ask.request.id
      ? journal.result(record)
      : refusal(record, "already_resolved", "Its permit has already been collected.");
  }

  private canCollect(ask: Ask, permit: ActionRecord): boolean {
    return (
      !this.door.switchState.engaged &&
      !this.isLate(permit) &&
      sourceKey(permit.source) === sourceKey(ask.source) &&
      contentOf(permit) === contentOf(ask) &&
      this.assessor.assess({ ...ask, id: permit.id }).decision.reason !== "bounds"
    );
  }

  private collect({ source, request }: Ask, permit: ActionRecord): Promise<ActionRecord> {
    const { store, journal } = this.door;
    const { nowMs, policy } = this.assessor.assess({
      source,
      request,
      id: permit.id,
      context: {},
      delegated: true,
    }).facts;
    return store.committer.commit(() => {
      if (request.id !== undefined && !store.actions.get(request.id)) {
        journal.decided({
          ...permit,
          id: request.id,
          request,
          joins: permit.id,
          awaits: undefined,
          undo: undefined,
        });
      }
      const detail = `Approved by ${permit.approvedBy}.`;
      return journal.decided({
        ...permit,
        detail,
        awaits: "report",
        deadlineMs: nowMs + policy.reportWithinMs,
        collectedAs: request.id ?? "",
      });
    });
  }

  private isUnderSwitch({ tier }: ActionRecord): boolean {
    return tier > 0 && this.door.switchState.engaged;
  }

  private isLate({ deadlineMs = 0 }: ActionRecord): boolean {
    return deadlineMs <= this.door.timeline.now();
  }
}
