import { hash } from "node:crypto";
import type { ActionRequest } from "../model/action.js";
import {
  ALLOWANCE_MS,
  type Allowance,
  type Basis,
  type Offer,
  type Subject,
  subjectKey,
  subjectsOf,
} from "../model/allowance.js";
import { CallError } from "../model/errors.js";
import { canonicalJson } from "../model/json.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import type { State } from "../model/kinds.js";
import { inZone } from "../model/local-time.js";
import { type Caller, type Source, sourceKey, sourceOf } from "../model/source.js";
import { offerMade } from "../model/words/allowances.js";
import { type Approved, earnedBy, isEarnable, priced } from "../policy/earning.js";
import { type Allowances, basisOf, stillHolds } from "./allowances.js";
import type { Assessment } from "./assessor.js";
import type { DoorContext } from "./context.js";
import { requireOwner } from "./roles.js";
import { costOf } from "./spending.js";

const MAX_KEPT = 100;

/** The approvals since the last rejection, undo or answer to an offer, oldest first. */
export interface Streak {
  subject: Subject;
  basis: Basis;
  approved: Approved[];
}

type Asked = { source: Source; request: ActionRequest };

function subjectOf({ source, request: { action, device = "" } }: Asked): Subject {
  return { source, action, device };
}

/** Counts people's answers to agents' cards, and lets an owner give or take back what those have earned. */
export class Offers {
  private readonly keyValues: KeyValueStore<Streak>;

  constructor(
    private readonly door: DoorContext,
    private readonly allowances: Allowances,
  ) {
    this.keyValues = door.store.keyValues("approval_streaks");
    door.events.on("approval.updated", (card) => {
      if (card.status === "rejected") this.startOver(subjectOf(card));
    });
  }

  list(): Offer[] {
    return this.keyValues.entries().flatMap(([, { subject }]) => this.offerFor(subject) ?? []);
  }

  /** Counts a permitted request, if its card asked only because of the tier. Call it in the intent's transaction. */
  note({ submission, candidate, facts }: Assessment): void {
    if (submission.approval?.card.reasons.join() !== "tier" || !isEarnable(candidate, facts)) return;
    const { door } = this;
    const policy = priced(facts);
    const cents = policy.cost === undefined ? undefined : costOf(door, candidate, policy, facts.nowMs);
    // No cap can be drawn from a charge at an unknown price.
    if (typeof cents === "string") return;
    const subject = subjectOf(submission);
    const one: Approved = {
      atMs: facts.nowMs,
      day: inZone(door.timeline.toWall(facts.nowMs), door.timeZone).toPlainDate().toString(),
      params: candidate.params as State,
      leaseMs: candidate.leaseMs,
      cents,
    };
    door.store.committer.afterCommit(() => this.add(subject, one));
  }

  /** A person has taken back what an agent did. */
  undone(asked: Asked, by: Source): void {
    const subject = subjectOf(asked);
    const allowance = this.allowances.of(subject);
    if (allowance) this.allowances.end(allowance, "undone", by);
    this.startOver(subject);
  }

  /** Whoever gets a revoked token's name next has earned nothing. */
  forget(source: Source): void {
    for (const [, { subject }] of this.keyValues.entries(subjectsOf(source))) this.startOver(subject);
    for (const allowance of this.allowances.list())
      if (sourceKey(allowance.source) === sourceKey(source)) this.allowances.end(allowance, "revoked");
  }

  accept(caller: Caller, id: string): Allowance {
    requireOwner(caller, "accept an offer");
    const { id: _id, approvals: _approvals, days: _days, ...terms } = this.find(id);
    const allowance = this.allowances.give(terms, sourceOf(caller));
    this.startOver(terms);
    return allowance;
  }

  decline(caller: Caller, id: string): void {
    requireOwner(caller, "decline an offer");
    const offer = this.find(id);
    const data = { event: "declined", offer } as const;
    this.door.store.audit.record({ kind: "allowance", source: sourceOf(caller), device: offer.device, data });
    this.startOver(offer);
  }

  takeBack(caller: Caller, id: string): void {
    requireOwner(caller, "end an allowance");
    const allowance = this.allowances.list().find((one) => one.id === id);
    if (!allowance) throw new CallError("not_found", "There is no such allowance.");
    this.allowances.end(allowance, "owner", sourceOf(caller));
    this.startOver(allowance);
  }

  private add(subject: Subject, one: Approved): void {
    const { events, words } = this.door;
    const [key, wasOffered] = [subjectKey(subject), this.offerFor(subject)];
    const approved = [...this.approvedFor(subject), one].slice(-MAX_KEPT);
    this.keyValues.putLater(key, { subject, basis: basisOf(this.door, subject), approved });
    const offer = this.offerFor(subject);
    if (!offer) return;
    events.emit("trust.changed", { id: key });
    if (!wasOffered) events.emit("notice", offerMade(offer, words));
  }

  private find(id: string): Offer {
    const offer = this.list().find((one) => one.id === id);
    if (!offer) throw new CallError("not_found", "There is no such offer. It may have changed since.");
    return offer;
  }

  private offerFor(subject: Subject): Offer | undefined {
    const earned = !this.allowances.of(subject) && earnedBy(this.approvedFor(subject));
    if (!earned) return undefined;
    const { approvals: _approvals, days: _days, ...terms } = earned;
    return { id: hash("sha256", canonicalJson([subject, terms])).slice(0, 24), ...subject, ...earned };
  }

  /** An approval counts for as long as an allowance would last. */
  private approvedFor(subject: Subject): Approved[] {
    const streak = this.keyValues.get(subjectKey(subject));
    if (!streak || !stillHolds(this.door, subject, streak.basis)) return [];
    return streak.approved.filter(({ atMs }) => atMs > this.door.timeline.now() - ALLOWANCE_MS);
  }

  private startOver(subject: Subject): void {
    const key = subjectKey(subject);
    if (!this.keyValues.get(key)) return;
    this.keyValues.putLater(key, undefined);
    queueMicrotask(() => this.door.events.emit("trust.changed", { id: key }));
  }
}
