import type { Reason, Result } from "../model/action.js";
import type { Consent } from "../model/door.js";
import { CallError } from "../model/errors.js";
import type { CardRecord } from "../model/records.js";
import { type Caller, sourceOf } from "../model/source.js";
import type { Cards } from "./cards.js";
import type { DoorContext } from "./context.js";
import type { Executor } from "./executor.js";
import type { Revocations } from "./revocations.js";
import { requireOwner, requirePerson } from "./roles.js";
import { turnOf } from "./submission.js";
import type { Trust } from "./trust.js";

/** A person's yes or no to a card. */
export class Approvals {
  constructor(
    private readonly door: DoorContext,
    private readonly executor: Executor,
    private readonly cards: Cards,
    private readonly trust: Trust,
    private readonly revocations: Revocations,
  ) {}

  async approve(caller: Caller, id: string, consent: Consent = {}): Promise<Result> {
    requirePerson(caller, "approve");
    const { id: actionId, source, request, context, delegated } = this.cards.recordOf(this.find(id));
    const isRevoked = this.revocations.watch(source, sourceOf(caller));
    const seen = this.find(id);
    const { owner_only, step_up } = this.cards.view(seen);
    if (owner_only) requireOwner(caller, "approve this");
    // Checked before the step-up too, so that no one-time code is spent on a card that cannot run.
    const early = this.whyNot(caller, seen, true);
    if (early) return early;
    if (step_up) {
      const fault = consent.stepUp ? await consent.stepUp() : "It needs a passkey or a one-time code.";
      if (fault) return this.refuse(caller, seen, "step_up", fault);
    }

    return this.executor.inTurn(turnOf({ id: actionId, request }), async () => {
      const wasRevoked = isRevoked();
      const card = this.find(id);
      const refusal = this.whyNot(caller, card, true);
      if (refusal) return refusal;
      if (wasRevoked) throw new CallError("unauthorized", "A token was revoked while this approval waited.");
      if (card.revision !== (consent.revision ?? seen.revision))
        return this.door.journal.result(this.cards.recordOf(card));
      const approval = { card, by: caller.name };
      return this.door.journal.result(
        await this.executor.execute({
          id: actionId,
          source,
          request,
          context,
          delegated,
          approval,
          askedAtMs: card.askedWallMs,
          base: card.base,
          isRevoked,
        }),
      );
    });
  }

  async reject(caller: Caller, id: string): Promise<Result> {
    requirePerson(caller, "reject");
    const card = this.find(id);
    const refusal = this.whyNot(caller, card, false);
    if (refusal) return refusal;
    const record = this.cards.recordOf(card);
    this.trust.strike({ ...record, context: { group: card.batch ?? record.context.group } }, "rejected");
    const conclusion = { outcome: "denied", reason: "rejected", detail: `${caller.name} said no.` } as const;
    const rejected = await this.door.journal.concluded(record, conclusion, () =>
      this.cards.close(card, "rejected", sourceOf(caller)),
    );
    return this.door.journal.result(rejected);
  }

  private find(id: string): CardRecord {
    const card = this.door.store.cards.get(id);
    if (!card) throw new CallError("not_found", "There is no such approval.");
    return card;
  }

  private whyNot(caller: Caller, card: CardRecord, approving: boolean): Result | undefined {
    const { status } = card;
    if (status === "approved" || status === "rejected")
      return this.refuse(caller, card, "already_resolved", `It was already ${status}.`);
    if (status === "expired" || card.expiresAtMs <= this.door.timeline.now()) {
      return this.refuse(caller, card, "expired", "It has expired, or was taken back.");
    }
    if (approving && this.door.switchState.engaged) {
      return this.refuse(caller, card, "kill_switch", "The kill switch is engaged. The card stays waiting.");
    }
    return undefined;
  }

  /** Refuses an attempt to approve or reject. The result of the card's request does not change. */
  private refuse(caller: Caller, card: CardRecord, reason: Reason, detail: string): Result {
    const data = { approval_id: card.id, status: card.status, outcome: "denied", reason } as const;
    this.door.store.audit.record({
      kind: "approval",
      source: sourceOf(caller),
      action_id: card.actionId,
      device: card.device,
      data,
    });
    return {
      id: card.actionId,
      outcome: "denied",
      reason,
      detail,
      tier: this.cards.recordOf(card).tier,
      approval_id: card.id,
    };
  }
}
