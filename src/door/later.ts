import type { Agreement } from "../model/action.js";
import type { LaterStep } from "../model/handler.js";
import { type Decision, rehearsalOf } from "../policy/checks.js";
import type { Candidate, Facts } from "../policy/facts.js";
import type { Submission } from "./submission.js";

interface Judged {
  candidate: Candidate;
  facts: Facts;
  decision: Decision;
}

/** A step that a request leads to, assessed as if its source asked for it when it is due. */
export interface Foreseen extends LaterStep {
  assessment: Judged;
}

/** The facts that a request gains from its later step. Its card takes on that step's rules for money and step-up. */
export function withLater(
  facts: Facts,
  { assessment, handsOver = false }: Foreseen,
): Pick<Facts, "later" | "policy" | "ownerOnly"> {
  const { concerns, ...verdict } = assessment.decision;
  const step = assessment.facts;
  return {
    later: { verdict, concerns, rehearsal: rehearsalOf(assessment.candidate, step), handsOver },
    ownerOnly: facts.ownerOnly || step.ownerOnly,
    policy: {
      ...facts.policy,
      money: facts.policy.money || step.policy.money,
      stepUp: facts.policy.stepUp || step.policy.stepUp,
      approvalTtlMs: Math.min(facts.policy.approvalTtlMs, step.policy.approvalTtlMs),
    },
  };
}

/** What a person agreed to by approving the card of a request with a later step. It goes by what the card showed. */
export function agreementOf({ approval }: Submission, { facts }: Judged): Agreement | undefined {
  if (!approval) return undefined;
  const { money, stepUp } = approval.card;
  return { by: approval.by, money, stepUp, ownerOnly: facts.ownerOnly ?? false };
}

/** A card waits until it is first needed, but no longer than its one-off can run. Money and step-up keep their time. */
export function expiryOf(facts: Facts, neededAtMs = -Infinity): number {
  const { nowMs, wallOffsetMs, policy, later } = facts;
  const usualMs = nowMs + policy.approvalTtlMs;
  const neededMs = neededAtMs - wallOffsetMs;
  const waitsMs = policy.money || policy.stepUp ? usualMs : Math.max(usualMs, neededMs);
  return later && !later.handsOver ? Math.min(waitsMs, neededMs) : waitsMs;
}
