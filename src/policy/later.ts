import type { Agreement, Reason } from "../model/action.js";
import type { Verdict } from "../model/door.js";
import type { Facts } from "./facts.js";

// A request for later asks now for what a person can give in advance, and for nothing that depends on the moment.

const IN_ADVANCE: readonly Reason[] = ["tier", "trust", "default_deny"];

function isOverAmount({ ground }: Verdict): boolean {
  return ground?.type === "cap" && ground.unit === "amount";
}

/** What the later step of a request would meet when it is due, as verdicts on the request itself. */
export function laterVerdicts({ later }: Facts): Verdict[] {
  if (!later) return [];
  const { verdict, concerns, handsOver } = later;
  const overAmount = [verdict, ...concerns].find(isOverAmount);
  if (handsOver) return overAmount ? [overAmount] : [];
  // Its handler refuses it, so nobody is asked about what is out of bounds.
  if (verdict.reason === "bounds" || verdict.reason === "unknown_device") return [];
  // No yes in advance lifts a cap on money, so this could only end in a card when it is due.
  if (overAmount) return [{ ...overAmount, outcome: "denied" }];
  return concerns.filter(({ reason }) => IN_ADVANCE.includes(reason));
}

/** Whether a person's earlier yes was given under all the rules that the step has now. */
export function isAgreed({ agreement, policy, listed, ownerOnly }: Facts): boolean {
  if (!agreement) return false;
  const needs: Record<Exclude<keyof Agreement, "by">, boolean | undefined> = {
    money: policy.money,
    stepUp: policy.stepUp,
    unlisted: !listed,
    ownerOnly,
  };
  return (Object.keys(needs) as (keyof typeof needs)[]).every((rule) => !needs[rule] || agreement[rule]);
}

export function isLiftedInAdvance({ reason }: Verdict, facts: Facts): boolean {
  if (!IN_ADVANCE.includes(reason) || !isAgreed(facts)) return false;
  // This may come from one of a room's members, whose action nothing bounds.
  return reason !== "default_deny" || facts.agreement?.unlisted === true;
}
