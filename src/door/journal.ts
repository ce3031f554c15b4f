import type { Activity, Result } from "../model/action.js";
import type { AuditEntry } from "../model/audit.js";
import { isoTime } from "../model/clock.js";
import type { EventBus } from "../model/events.js";
import { mapValues } from "../model/json.js";
import type { ActionRecord } from "../model/records.js";
import type { Store } from "../store/store.js";
import { hashParams } from "./submission.js";

function withoutBlanks<Shape extends object>(shape: Shape): Shape {
  const filled = {} as Shape;
  for (const key in shape) if (shape[key] !== undefined) filled[key] = shape[key];
  return filled;
}

/** A request's two homes, kept in step: its rows in the audit log, and its latest state. */
export class Journal {
  constructor(
    private readonly store: Store,
    private readonly events: EventBus,
  ) {}

  /** Follows a request that joined another. */
  latest(id: string): ActionRecord | undefined {
    const record = this.store.actions.get(id);
    return record?.joins ? this.store.actions.get(record.joins) : record;
  }

  /** From inside a write. An intent is announced only when it has a result. */
  decided(draft: ActionRecord): ActionRecord {
    const record = this.withoutSecrets(draft);
    record.sequence = this.store.audit.append(this.decisionRow(record));
    // A request that joined another is kept only if its caller knows it by an id of its own.
    if (!record.joins || record.request.id) this.store.actions.put(record);
    if (record.awaits !== "result" && !record.joins)
      this.store.committer.afterCommit(() => this.announce(record));
    return record;
  }

  /** Adds a result. It has happened whether or not it can be written, so a full disk only delays the row. */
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
      // What a read returned is kept only for a caller that can ask again by its own id.
      const kept = record.tier === 0 && !request.id ? { ...closing, data: undefined } : closing;
      if (stored) actions.update(Object.assign(stored, kept));
      else actions.put({ ...this.withoutSecrets(record), ...kept, sequence });
      alongside?.();
    });
    this.announce(concluded);
    // Its caller gets what a read returned as it is.
    return change.data === undefined ? concluded : { ...concluded, data: change.data };
  }

  /** A change that is no new result, such as having been undone. */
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
        // Only a device's values are rounded, and a tool's arguments can be large.
        params: request.device === undefined ? undefined : params,
        ...result,
        ...(record.awaits && { outcome: "permitted", detail: undefined }),
        group,
        protective,
        standing,
        read: taint?.map(({ origin }) => origin),
        approved_by: approvedBy,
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
      purpose,
      policy,
    });
  }

  /** A copy to store and to show. The checks, and whatever is sent at once, have the request as it was asked. */
  private withoutSecrets(record: ActionRecord): ActionRecord {
    const { actions, scrubbed } = this.store;
    const clean = { ...scrubbed(record) };
    if (clean.request !== record.request) {
      const asked = hashParams(record.request.params);
      if (asked !== hashParams(clean.request.params)) clean.paramsHash = asked;
    }
    // An undo with a blank in its parameters would do something else than take this back.
    if (scrubbed(record.undo) !== record.undo) clean.undo = undefined;
    // An approval decides again on the stored request.
    if (record.approvalId) clean.paramsHash ??= actions.get(record.id)?.paramsHash;
    return clean;
  }

  private announce(record: ActionRecord): void {
    // What a read returned is for its caller alone.
    const activity = this.activity(record.tier === 0 ? { ...record, data: undefined } : record);
    this.events.emit("action.updated", activity);
    this.events.emit("action.concluded", activity);
  }

  private time(steadyMs: number | undefined): string | undefined {
    return steadyMs === undefined ? undefined : isoTime(this.store.audit.timeline.toWall(steadyMs));
  }
}
