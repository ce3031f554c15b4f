import type { Agreement, Reason } from "../model/action.js";
import type { Verdict } from "../model/door.js";
import type { Facts } from "./facts.js";

// A request for later asks now for what a person can give in advance. What no such yes lifts is refused now, so that
// it does not become a card at night. What depends on the moment waits for it.

const IN_ADVANCE: readonly Reason[] = ["tier", "trust"];

function isOverAmount({ ground }: Verdict): boolean {
  return ground?.type === "cap" && ground.unit === "amount";
}

function cannotPass({ reason, ground }: Verdict): boolean {
  return reason === "default_deny" || ground?.type === "cap";
}

/** What the later step of a request would meet when it is due, as verdicts on the request itself. */
export function laterVerdicts({ later }: Facts): Verdict[] {
  if (!later) return [];
  const { verdict, concerns, rehearsal, handsOver } = later;
  const met = [verdict, ...concerns];
  if (handsOver) return met.filter(isOverAmount).slice(0, 1);
  // Its handler refuses it, so nobody is asked about what is out of bounds.
  if (verdict.reason === "bounds" || verdict.reason === "unknown_device") return [];
  const barrier = met.find(cannotPass);
  if (barrier)
    return [
      { ...barrier, outcome: "denied", detail: `${barrier.detail} No approval in advance lifts that.` },
    ];
  if (rehearsal) return [{ ...rehearsal, detail: `It was not scheduled. ${rehearsal.detail}` }];
  return concerns.filter(({ reason }) => IN_ADVANCE.includes(reason));
}

/** Whether a person's earlier yes was given under all the rules that the step has now. */
export function isAgreed({ agreement, policy, listed, ownerOnly }: Facts): boolean {
  if (!agreement || !listed) return false;
  const needs: Record<Exclude<keyof Agreement, "by">, boolean | undefined> = {
    money: policy.money,
    stepUp: policy.stepUp,
    ownerOnly,
  };
  return (Object.keys(needs) as (keyof typeof needs)[]).every((rule) => !needs[rule] || agreement[rule]);
}

export function isLiftedInAdvance({ reason }: Verdict, facts: Facts): boolean {
  return IN_ADVANCE.includes(reason) && isAgreed(facts);
}
