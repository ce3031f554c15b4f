import type { Activity, Result } from "../model/action.js";
import type { AuditEntry } from "../model/audit.js";
import { isoTime } from "../model/clock.js";
import type { EventBus } from "../model/events.js";
import { mapValues } from "../model/json.js";
import type { ActionRecord } from "../model/records.js";
import type { Store } from "../store/store.js";
import { cutDown } from "./oversized.js";
import { hashParams } from "./submission.js";

function withoutBlanks<Shape extends object>(shape: Shape): Shape {
  const filled = {} as Shape;
  for (const key in shape) if (shape[key] !== undefined) filled[key] = shape[key];
  return filled;
}

/** Writes each request to the audit log and the actions table in one transaction. */
export class Journal {
  constructor(
    private readonly store: Store,
    private readonly events: EventBus,
  ) {}

  /** A request's latest record. For a request that joined another's card, it is that other request's record. */
  latest(id: string): ActionRecord | undefined {
    const record = this.store.actions.get(id);
    return record?.joins ? this.store.actions.get(record.joins) : record;
  }

  /** Call inside a write. An intent is announced as started, and any other decision as a result. */
  decided(draft: ActionRecord): ActionRecord {
    const record = cutDown(this.withoutSecrets(draft));
    record.sequence = this.store.audit.append(this.decisionRow(record));
    // A request that joined another is kept only if its caller knows it by an id of its own.
    if (!record.joins || record.request.id) this.store.actions.put(record);
    if (record.awaits !== "result" && !record.joins)
      this.store.committer.afterCommit(() => this.announce(record));
    else if (record.awaits === "result" && record.tier > 0)
      this.store.committer.afterCommit(() => this.events.emit("action.started", this.activity(record)));
    return record;
  }

  /** Stores a request's result. If the disk is full, the result is kept in memory and written later. */
  async concluded(
    record: ActionRecord,
    change: Partial<ActionRecord>,
    alongside?: () => void,
  ): Promise<ActionRecord> {
    const { actions, audit, committer } = this.store;
    const closing = {
      awaits: undefined,
      deadlineMs: undefined,
      ground: undefined,
      ...this.store.scrubbed(change),
    };
    const concluded = { ...this.store.scrubbed(record), ...closing };
    const { id, source, request, outcome, reason, detail, confirmedBy } = concluded;
    const { wallMs } = audit.timeline.mark();
    await committer.keep(() => {
      const data = { outcome, reason, detail, confirmed_by: confirmedBy };
      const sequence = audit.append(
        { kind: "result", source, action_id: id, device: request.device, data },
        wallMs,
      );
      const stored = actions.get(id);
      // A read's data is stored only if the caller gave an id, since only then can it retry.
      const kept = record.tier === 0 && !request.id ? { ...closing, data: undefined } : closing;
      if (stored) actions.update(cutDown(Object.assign(stored, kept)));
      else actions.put({ ...this.withoutSecrets(record), ...kept, sequence });
      alongside?.();
    });
    this.announce(concluded);
    // The caller gets the handler's data unscrubbed. Only the stored copy has its secrets hidden.
    return change.data === undefined ? concluded : { ...concluded, data: change.data };
  }

  /** Changes a stored request without adding an audit row, for example to mark it as undone. */
  amend(id: string, change: Partial<ActionRecord>): Promise<void> {
    const { actions, committer } = this.store;
    return committer.keep(() => {
      const stored = actions.get(id);
      if (!stored) return;
      actions.update({ ...stored, ...change });
      committer.afterCommit(() =>
        this.events.emit("action.updated", this.activity({ ...stored, ...change })),
      );
    });
  }

  decisionRow(record: ActionRecord): AuditEntry {
    const { id, data: _data, ...result } = this.result(record);
    const { source, request, context, params, approvedBy, purpose, joins } = record;
    const { group, protective, standing, taint } = context;
    return {
      kind: record.awaits ? "intent" : "decision",
      source,
      action_id: id,
      device: request.device,
      data: {
        request,
        // Only a device's params can differ from the request's, by rounding. A tool's can be large, so are not repeated.
        params: request.device === undefined ? undefined : params,
        ...result,
        ...(record.awaits && { outcome: "permitted", detail: undefined }),
        group,
        protective,
        standing,
        read: taint?.map(({ origin }) => origin),
        approved_by: approvedBy,
        allowance: record.allowance,
        purpose,
        joins,
      },
    };
  }

  result(record: ActionRecord): Result {
    const { id, outcome, reason, detail, tier, earlier, undo, undoneBy } = record;
    const acted = outcome === "executed" || outcome === "unconfirmed";
    return withoutBlanks({
      id,
      outcome,
      reason,
      detail,
      ground: record.ground,
      tier,
      before: earlier && mapValues(earlier, ({ value }) => value),
      undo_until: this.time(acted && !undoneBy ? undo?.untilMs : undefined),
      lease_until: this.time(acted ? record.leaseUntilMs : undefined),
      approval_id: record.approvalId,
      reversal_of: record.reversalOf,
      undone_by: undoneBy,
      confirmed_by: record.confirmedBy,
      report_by: this.time(record.awaits === "report" ? record.deadlineMs : undefined),
      data: record.data,
    });
  }

  activity(record: ActionRecord): Activity {
    const { sequence, source, request, params, purpose, policy, context } = record;
    return withoutBlanks({
      sequence,
      at: isoTime(record.wallMs),
      ...this.result(record),
      source,
      request,
      params,
      group: context.group,
      protective: context.protective,
      renewal: record.renewal,
      resumes: context.resumes,
      approved_by: record.approvedBy,
      allowance: record.allowance,
      purpose,
      ended_by: record.endedBy,
      policy,
    });
  }

  /** A copy with secrets hidden, to store and show. The checks and an immediate send use the original. */
  private withoutSecrets(record: ActionRecord): ActionRecord {
    const { actions, scrubbed } = this.store;
    const clean = { ...scrubbed(record) };
    if (clean.request !== record.request) {
      const asked = hashParams(record.request.params);
      if (asked !== hashParams(clean.request.params)) clean.paramsHash = asked;
    }
    // Drop an undo whose parameters hold a secret, since it would run with the placeholder instead.
    if (scrubbed(record.undo) !== record.undo) clean.undo = undefined;
    // An approval re-decides the stored request, whose secrets are hidden, so keep the original params' hash.
    if (record.approvalId) clean.paramsHash ??= actions.get(record.id)?.paramsHash;
    return clean;
  }

  private announce(record: ActionRecord): void {
    // A read's data goes only to its caller, so events leave it out.
    const activity = this.activity(record.tier === 0 ? { ...record, data: undefined } : record);
    this.events.emit("action.updated", activity);
    this.events.emit("action.concluded", activity);
  }

  private time(steadyMs: number | undefined): string | undefined {
    return steadyMs === undefined ? undefined : isoTime(this.store.audit.timeline.toWall(steadyMs));
  }
}
