import { isoTime } from "../model/clock.js";
import { MINUTE_MS } from "../model/duration.js";
import { CallError } from "../model/errors.js";
import { newId } from "../model/id.js";
import { canonicalJson } from "../model/json.js";
import type { Approval } from "../model/oversight.js";
import type { ActionRecord, CardRecord } from "../model/records.js";
import { type Source, sourceKey } from "../model/source.js";
import { capLeftOf } from "../policy/caps.js";
import { Alarms } from "./alarms.js";
import type { Assessment, Assessor } from "./assessor.js";
import type { DoorContext } from "./context.js";
import { expiryOf } from "./later.js";
import { contentOf } from "./submission.js";

const MAX_CARDS_PER_SOURCE = 20;
/** An agent with no turns that asks again within this time is taken to be still at the same job. */
const BATCH_GAP_MS = MINUTE_MS;
const TAKEN_BACK = "Its source took it back.";

/** The cards of one agent turn make a plan, but for those that have rules of their own. */
function planOf(
  { submission: { source, context }, facts }: Assessment,
  card: CardRecord,
): string | undefined {
  const hasOwnRules = [card, facts.policy].some(({ money, stepUp }) => money || stepUp) || facts.ownerOnly;
  return source.kind === "agent" && !hasOwnRules ? (card.batch ?? context.group) : undefined;
}

function batchOf({ submission, facts }: Assessment, others: readonly CardRecord[]): string | undefined {
  if (!submission.context.turnless) return undefined;
  return others.findLast(({ createdAtMs }) => facts.nowMs - createdAtMs < BATCH_GAP_MS)?.batch ?? newId();
}

/** Proposals as cards: how they are made, joined, replaced and closed. What a person does with one is in `Approvals`. */
export class Cards {
  private readonly alarms: Alarms;

  constructor(
    private readonly door: DoorContext,
    private readonly assessor: Assessor,
  ) {
    this.alarms = new Alarms(door, (id) => {
      const card = door.store.cards.get(id);
      if (card?.status === "waiting") void this.expire(card, "Nobody answered in time.");
    });
  }

  start(): void {
    for (const card of this.door.store.cards.waiting()) this.alarms.set(card.id, card.expiresAtMs);
  }

  stop(): void {
    this.alarms.stop();
  }

  waiting(source?: Source): CardRecord[] {
    const nowMs = this.door.timeline.now();
    return this.door.store.cards
      .waiting(source && sourceKey(source))
      .filter(({ expiresAtMs }) => expiresAtMs > nowMs);
  }

  /** In the order in which they were asked for. */
  inPlan(plan: string): Approval[] {
    return this.waiting()
      .filter((card) => (card.batch ?? this.recordOf(card).context.group) === plan)
      .map((card) => this.view(card))
      .filter((card) => card.plan === plan);
  }

  /** Makes, joins or amends a proposal's card, inside the decision's transaction. Returns the caller's record. */
  raise(draft: ActionRecord, assessment: Assessment): ActionRecord {
    const { journal, timeline, words } = this.door;
    const { submission, facts, later, handler, call } = assessment;
    const { source, request } = draft;
    if (submission.approval) return this.amend(submission.approval.card, draft, assessment);

    const content = contentOf(draft);
    const others = this.waiting(source);
    const dueWallMs = later?.handsOver ? undefined : later?.atMs;
    const base = handler?.rebase && handler.undo?.capture(call);
    const key = canonicalJson({ content, dueWallMs, base });
    const same = others.find(
      (card) => canonicalJson({ content: card.content, dueWallMs: card.dueWallMs, base: card.base }) === key,
    );
    if (same) {
      journal.decided({ ...draft, approvalId: same.id, joins: same.actionId });
      return journal.latest(same.actionId) as ActionRecord;
    }
    const subject = handler?.subject?.(call.params);
    const isOutdated = (card: CardRecord): boolean =>
      card.device === undefined
        ? subject !== undefined && card.subject === subject
        : card.device === request.device && card.action === request.action;
    const older = others.filter((card) => isOutdated(card) && this.mayTakeAway(card, call.tainted));
    for (const card of older) void this.expire(card, "A newer request from the same source took its place.");
    if (others.length - older.length >= MAX_CARDS_PER_SOURCE) {
      const detail = `The cap of ${MAX_CARDS_PER_SOURCE} waiting cards for one source is reached.`;
      return journal.decided({ ...draft, outcome: "denied", reason: "cap", detail, ground: undefined });
    }
    const card: CardRecord = {
      id: newId(),
      actionId: draft.id,
      status: "waiting",
      sourceKey: sourceKey(source),
      content,
      action: request.action,
      device: request.device,
      ...this.grounds(assessment),
      revision: 1,
      createdAtMs: facts.nowMs,
      expiresAtMs: expiryOf(facts, assessment.neededAtMs),
      askedWallMs: later && draft.wallMs,
      dueWallMs,
      tainted: call.tainted || undefined,
      subject,
      base,
      batch: batchOf(assessment, others),
    };
    const plan = planOf(assessment, card);
    // A plan asks once, with its first card.
    const isTold = plan !== undefined && this.inPlan(plan).length > 0;
    const record = journal.decided({ ...draft, approvalId: card.id });
    this.save(card);
    if (isTold) return record;
    this.door.store.committer.afterCommit(() =>
      this.door.events.emit("notice", {
        event: "approval",
        subject: card.id,
        title: "A request needs your approval",
        message: `From ${words.source(source)}: ${words.fullRequest(record)}. ${words.verdict(record)}`,
        approvalId: card.id,
        expiresAtMs: timeline.toWall(card.expiresAtMs),
      }),
    );
    return record;
  }

  /** Closes the card that a decision approves or outdates. Call it in the transaction of any decision but a proposal. */
  settle({ submission: { approval, source, request, reversal }, decision }: Assessment): void {
    if (approval) this.close(approval.card, "approved", { kind: "person", name: approval.by });
    else if (
      !reversal &&
      request.device &&
      decision.outcome === "permitted" &&
      ["rule", "planner", "controller"].includes(source.kind)
    ) {
      void this.withdraw(source, request.device);
    }
  }

  async withdraw(source: Source, device?: string, why = TAKEN_BACK): Promise<void> {
    const cards = this.waiting(source).filter((card) => device === undefined || card.device === device);
    await Promise.all(cards.map((card) => this.expire(card, why)));
  }

  withdrawOne(source: Source, id: string, isTainted: boolean): Promise<ActionRecord> {
    const card = this.waiting(source).find((one) => one.id === id);
    if (!card) throw new CallError("forbidden", "Only a person can call that off, in the app.");
    if (!this.mayTakeAway(card, isTainted))
      throw new CallError("forbidden", "You have read outside text. The person can reject it in the app.");
    return this.expire(card, TAKEN_BACK);
  }

  expire(card: CardRecord, detail: string): Promise<ActionRecord> {
    const conclusion = { outcome: "denied", reason: "expired", detail } as const;
    return this.door.journal.concluded(this.recordOf(card), conclusion, () => this.close(card, "expired"));
  }

  /** Stores a card's final status with its audit row. Call it inside a transaction. */
  close(card: CardRecord, status: CardRecord["status"], by?: Source): void {
    const data = { approval_id: card.id, status, reasons: card.reasons };
    this.door.store.audit.append({
      kind: "approval",
      source: by,
      action_id: card.actionId,
      device: card.device,
      data,
    });
    this.save({ ...card, status });
  }

  recordOf(card: CardRecord): ActionRecord {
    return this.door.store.actions.get(card.actionId) as ActionRecord;
  }

  /** The present values and the caps are read afresh, so a card never shows a stale "from". */
  view(card: CardRecord): Approval {
    const { timeline } = this.door;
    const { id, source, request, context, delegated } = this.recordOf(card);
    const assessment = this.assessor.assess({
      id,
      source,
      request,
      context,
      delegated,
      askedAtMs: card.askedWallMs,
      base: card.base,
    });
    const { candidate, facts, call, later, neededAtMs } = assessment;
    const priced = later?.assessment.facts.policy.cost === undefined ? facts : later.assessment.facts;
    const now = card.status === "waiting" ? this.door.store.scrubbed(this.grounds(assessment)) : card;
    const places = card.reasons.map((reason) => now.reasons.indexOf(reason));
    const money = card.money || facts.policy.money;
    return {
      id: card.id,
      status: card.status,
      action_id: id,
      source,
      request,
      params: candidate.params,
      from: facts.device && facts.earlier,
      reason: card.reasons[0] ?? "tier",
      reasons: card.reasons,
      lapsed: card.reasons.filter((reason) => !now.reasons.includes(reason)),
      details: places.map((place, index) => now.details[place] ?? card.details[index] ?? ""),
      grounds: places.map((place, index) => now.grounds?.[place] ?? card.grounds?.[index] ?? []),
      caps: priced.usage.map(capLeftOf),
      cost:
        priced.policy.cost !== undefined && typeof priced.cost === "number" ? priced.cost / 100 : undefined,
      money,
      owner_only: money || facts.ownerOnly === true,
      step_up: card.stepUp || facts.policy.stepUp,
      taint: [...call.taint],
      plan: planOf(assessment, card),
      needed_at:
        neededAtMs !== undefined && neededAtMs > this.door.clock.now() ? isoTime(neededAtMs) : undefined,
      revision: card.revision,
      created_at: isoTime(timeline.toWall(card.createdAtMs)),
      expires_at: isoTime(timeline.toWall(card.expiresAtMs)),
    };
  }

  /** Free text must not be able to take away a card that was asked for without it. */
  private mayTakeAway(card: CardRecord, isTainted: boolean): boolean {
    return !isTainted || card.tainted === true;
  }

  /** Updates a card whose approval met a reason that it did not show, so that a person must approve it again. */
  private amend(card: CardRecord, draft: ActionRecord, assessment: Assessment): ActionRecord {
    const record = this.door.journal.decided(draft);
    this.save({ ...card, ...this.grounds(assessment), revision: card.revision + 1 });
    return record;
  }

  private grounds({
    decision,
    facts,
  }: Assessment): Pick<CardRecord, "reasons" | "details" | "grounds" | "money" | "stepUp"> {
    const reasons = [...new Set(decision.concerns.map(({ reason }) => reason))];
    const concerns = reasons.map((reason) => decision.concerns.filter((one) => one.reason === reason));
    const details = concerns.map((same) => [...new Set(same.map(({ detail }) => detail))].join(" "));
    const grounds = concerns.map((same) => same.flatMap(({ ground }) => ground ?? []));
    return { reasons, details, grounds, money: facts.policy.money, stepUp: facts.policy.stepUp };
  }

  private save(card: CardRecord): void {
    const { store, events } = this.door;
    store.cards.put(store.scrubbed(card));
    store.committer.afterCommit(() => {
      this.alarms.set(card.id, card.status === "waiting" ? card.expiresAtMs : Infinity);
      events.emit("approval.updated", this.view(store.scrubbed(card)));
    });
  }
}
