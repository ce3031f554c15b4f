import type { Activity, Reason, Result, UndoPreview } from "../model/action.js";
import { isDormant } from "../model/behaviour.js";
import { CallError } from "../model/errors.js";
import { newId } from "../model/id.js";
import { mapValues, own } from "../model/json.js";
import type { ActionRecord, Earlier, PropertyRecord, UndoPlan } from "../model/records.js";
import type { Source } from "../model/source.js";
import type { Grant } from "../policy/facts.js";
import { type DoorContext, handlerOf } from "./context.js";
import type { Executor } from "./executor.js";
import type { HoldsAndLeases } from "./holds-and-leases.js";
import type { Offers } from "./offers.js";
import { earlierOf } from "./property-record.js";
import { isSameSeries } from "./series.js";
import { withSideEffects } from "./side-effects.js";
import { type Submission, turnOf } from "./submission.js";
import type { Trust } from "./trust.js";

export interface UndoOptions {
  by: Source;
  force?: boolean;
  /** If false, a person's change gives back the holds from before it, and its undo starts none. */
  hold?: boolean;
  /** Set for a rollback, with the steady time the kill switch was engaged. `sweep` silently skips what is refused. */
  rollback?: { engagedAtMs: number; sweep: boolean };
}

const REFUSALS = {
  not_undoable: "It cannot be undone.",
  already_undone: "It has already been undone.",
  undo_expired: "The time to undo it has passed.",
  kill_switch: "The kill switch is engaged. Engage it again with a rollback to take this back.",
  undo_conflict: "It has been changed since. Force the undo to overrule that change.",
} as const satisfies Partial<Record<Reason, string>>;

function hasActed({ outcome }: ActionRecord): boolean {
  return outcome === "executed" || outcome === "unconfirmed";
}

function noSuchRequest(): never {
  throw new CallError("not_found", "There is no such request.");
}

/** An undo is a new request through the door, marked as the reversal of its parent. */
export class Undo {
  constructor(
    private readonly door: DoorContext,
    private readonly executor: Executor,
    private readonly trust: Trust,
    private readonly holdsAndLeases: HoldsAndLeases,
    private readonly offers: Offers,
  ) {
    door.events.on("action.concluded", (activity) => this.followReversal(activity));
  }

  find(id: string): ActionRecord {
    return this.door.journal.latest(id) ?? noSuchRequest();
  }

  /** Newest first. */
  findAll(ids: readonly string[]): ActionRecord[] {
    return [...new Set(ids)].map((id) => this.find(id)).sort((a, b) => b.sequence - a.sequence);
  }

  /** Each action is judged as if the newer ones had been undone. */
  preview(ids: readonly string[], by: Source): UndoPreview[] {
    const assumed = new Map<string | undefined, Record<string, Earlier>>();
    return this.findAll(ids).map((parent) => {
      const { device } = parent.request;
      const reason = this.whyNot(parent, { by }, assumed.get(device)) ?? "ok";
      const undo = parent.undo && this.reversalOf(parent, parent.undo, { by });
      if (reason === "ok") assumed.set(device, { ...assumed.get(device), ...undo?.reversal?.restores });
      return { id: parent.id, reason, params: undo?.request.params ?? {} };
    });
  }

  async one(id: string, options: UndoOptions): Promise<Result> {
    const [result] = await this.all([this.find(id)], options);
    return result ?? noSuchRequest();
  }

  /** Undoes the actions of one rule run or agent turn that have not been undone yet. */
  group(
    group: string,
    options: UndoOptions,
    matches: (record: ActionRecord) => boolean = () => true,
  ): Promise<Result[]> {
    const records = this.door.store.actions.query({ group, limit: -1 }).filter(matches);
    return this.all(
      records.filter((record) => hasActed(record) && !record.undoneBy && !record.reversalOf),
      options,
    );
  }

  /** Undoes actions newest first, in one sequence per device and one for those with none. Sequences run in parallel. */
  async all(parents: readonly ActionRecord[], options: UndoOptions): Promise<Result[]> {
    const lines = new Map<string | undefined, Promise<unknown>>();
    const reversals = parents
      .toSorted((a, b) => b.sequence - a.sequence)
      .map((parent) => {
        const inTurn = (): Promise<ActionRecord | undefined> =>
          this.executor.inTurn(turnOf(parent), () => this.reverse(parent.id, options));
        const reversal = lines.get(parent.request.device)?.then(inTurn) ?? inTurn();
        lines.set(parent.request.device, reversal);
        return reversal;
      });
    return (await Promise.all(reversals)).flatMap((record) =>
      record ? this.door.journal.result(record) : [],
    );
  }

  private async reverse(id: string, options: UndoOptions): Promise<ActionRecord | undefined> {
    const { journal } = this.door;
    // The parent is missing if its commit failed while this undo was queued. Skip it, so that a rollback continues.
    const parent = journal.latest(id);
    if (!parent) return undefined;
    const refusal = this.whyNot(parent, options);
    if (refusal) return options.rollback?.sweep ? undefined : this.refuse(parent, options, refusal);
    const submission = this.reversalOf(parent, parent.undo as UndoPlan, options);
    const reversal = await this.executor.execute({
      ...submission,
      alongside: () => {
        void journal.amend(parent.id, { undoneBy: submission.id });
        if (options.hold === false) this.restoreHolds(parent);
        if (options.by.kind !== "person") return;
        this.trust.strike(parent, "undone");
        this.offers.undone(parent, options.by);
        if (!options.rollback?.sweep) this.holdRoom(parent, options.by);
      },
    });
    if (reversal.outcome === "failed") await journal.amend(parent.id, { undoneBy: undefined });
    return reversal;
  }

  /** An undo that its device has not confirmed can be tried again, and counts after all if it lands late. */
  private followReversal({ id, request, outcome, purpose, reversal_of }: Activity): void {
    // Only setting a device's values is safe to do twice.
    if (!reversal_of || purpose === "lease_end" || request.device === undefined) return;
    const { journal } = this.door;
    const parent = journal.latest(reversal_of);
    if (parent?.undo?.by !== "restore") return;
    if (outcome === "unconfirmed" && parent.undoneBy === id)
      void journal.amend(parent.id, { undoneBy: undefined });
    if (outcome === "executed" && !parent.undoneBy) void journal.amend(parent.id, { undoneBy: id });
  }

  /** No command carries a hold to a room, and without one a `while` rule or the planner would set it again at once. */
  private holdRoom({ request, context }: ActionRecord, by: Source): void {
    const device = this.door.home.device(request.device ?? "");
    if (device && (context.standing || context.owner === "planner") && handlerOf(this.door, request))
      this.holdsAndLeases.holdAgainst(by, device);
  }

  private restoreHolds({ source, request, earlier }: ActionRecord): void {
    if (source.kind !== "person" || request.device === undefined || !earlier) return;
    this.door.records.apply(
      request.device,
      mapValues(earlier, ({ hold }) => ({ type: "set_hold", hold })),
    );
  }

  /** A property as it is now. An earlier try at undoing this action is no change by someone else. */
  private present(parentId: string, record: PropertyRecord): Earlier | undefined {
    const pending = record.pending.filter(({ actionId }) => {
      const action = this.door.journal.latest(actionId);
      return action?.reversalOf !== parentId || action.purpose === "lease_end";
    });
    return earlierOf({ ...record, pending });
  }

  private whyNot(
    parent: ActionRecord,
    { force, rollback }: UndoOptions,
    assumed: Record<string, Earlier> = {},
  ): keyof typeof REFUSALS | undefined {
    if (!parent.undo || !hasActed(parent)) return "not_undoable";
    if (parent.undoneBy) return "already_undone";
    if (parent.undo.untilMs <= (rollback?.engagedAtMs ?? this.door.timeline.now())) return "undo_expired";
    if (this.door.switchState.engaged && !rollback) return "kill_switch";
    return !force && this.hasChanged(parent, rollback?.sweep ?? false, assumed) ? "undo_conflict" : undefined;
  }

  private hasChanged(parent: ActionRecord, sweep: boolean, assumed: Record<string, Earlier>): boolean {
    const { id, source, request, params, context, outcome } = parent;
    const { action, device } = request;
    const handler = handlerOf(this.door, request);
    if (handler || device === undefined) {
      const { group, taint = [] } = context;
      const call = { id, source, action, device, params, terms: {}, group, taint, tainted: taint.length > 0 };
      return handler?.undo?.conflicts?.(call) ?? false;
    }
    return Object.entries(params).some(([property, value]) => {
      const record = this.door.records.get(device, property);
      const [before, now] = [parent.earlier?.[property], own(assumed, property) ?? this.present(id, record)];
      if (!before && parent.undo?.by === "restore") return false;
      // A bulk rollback skips a value that a person or a protective rule has since asked for.
      const adopted =
        now?.lease?.protective ||
        (record.hold && this.door.timeline.toWall(record.hold.sinceMs) >= parent.wallMs);
      if (sweep && adopted) return true;
      if (now?.stamp === (before?.value === value ? before?.stamp : id)) return false;
      // An unconfirmed action is no conflict if the property still has its earlier stamp: the value never arrived.
      return outcome === "executed" || now?.stamp !== before?.stamp;
    });
  }

  /** What an undo restores: the earlier value and its lease, or that lease's return value if it would have ended. */
  private restored({ value, stamp, lease }: Earlier): Earlier {
    if (!lease) return { value, stamp };
    const isOver =
      lease.untilMs <= this.door.timeline.now() || (this.door.switchState.engaged && !lease.protective);
    return isOver ? { value: lease.returnsTo ?? value, stamp: lease.returnStamp } : { value, stamp, lease };
  }

  private restoresOf(parent: ActionRecord): Record<string, Earlier> | undefined {
    const { id, request, earlier } = parent;
    const device = this.door.home.device(request.device ?? "");
    const restores = earlier && mapValues(earlier, (one) => this.restored(one));
    if (!device || !restores) return restores;
    const values = mapValues(restores, ({ value }) => value);
    // Leave out a setpoint below the minimum: a valve shows it by itself when off, and cannot be sent it.
    const settable = Object.entries(restores).filter(
      ([name, { value }]) =>
        Object.keys(values).length === 1 ||
        !(isDormant(device, name, values) && Number(value) < (device.properties[name]?.min ?? -Infinity)),
    );
    const records = this.door.records.of(device.id);
    return withSideEffects(
      device,
      records,
      Object.fromEntries(settable),
      ({ actionId }) => actionId === id || isSameSeries(this.door.journal.latest(actionId), parent),
    );
  }

  private reversalOf(parent: ActionRecord, plan: UndoPlan, { by, rollback }: UndoOptions): Submission {
    const { action, device } = parent.request;
    const restores =
      plan.by === "restore" && !handlerOf(this.door, parent.request) ? this.restoresOf(parent) : undefined;
    const grants: Grant[] = rollback ? [plan.by, "rollback"] : [plan.by];
    return {
      id: newId(),
      source: by,
      request: {
        action: plan.by === "compensation" ? plan.action : action,
        device,
        params: restores ? mapValues(restores, ({ value }) => value) : plan.params,
      },
      context: {},
      grants,
      reversal: {
        of: parent.id,
        purpose: rollback ? "rollback" : "undo",
        restores,
        startsHold: !rollback?.sweep,
      },
    };
  }

  private refuse(
    parent: ActionRecord,
    { by, rollback }: UndoOptions,
    reason: keyof typeof REFUSALS,
  ): Promise<ActionRecord> {
    const { action, device } = parent.request;
    const params = parent.undo?.params ?? {};
    const record: ActionRecord = {
      id: newId(),
      sequence: 0,
      wallMs: Math.floor(this.door.clock.now()),
      source: by,
      request: { action, device, params },
      context: {},
      params,
      policy: this.door.table.hash,
      tier: parent.tier,
      outcome: "denied",
      reason,
      detail: REFUSALS[reason],
      reversalOf: parent.id,
      purpose: rollback ? "rollback" : "undo",
    };
    return this.door.store.committer.keep(() => this.door.journal.decided(record)).then(() => record);
  }
}
