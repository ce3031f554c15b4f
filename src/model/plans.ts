import { isoTime } from "./clock.js";
import type { Approval, Plan } from "./oversight.js";

/** The plans that waiting cards belong to, oldest first. A card that is alone in its turn makes none. */
export function plansOf(approvals: readonly Approval[]): Plan[] {
  const ids = new Set(approvals.flatMap(({ plan }) => plan ?? []));
  return [...ids].flatMap((id) => {
    const steps = approvals.filter(({ plan }) => plan === id);
    if (steps.length < 2) return [];
    const cents = steps.flatMap(({ cost }) => (cost === undefined ? [] : Math.round(cost * 100)));
    return {
      id,
      steps: steps.map(({ id, revision }) => ({ id, revision })),
      cost: cents.length > 0 ? cents.reduce((sum, one) => sum + one) / 100 : undefined,
      expires_at: isoTime(Math.min(...steps.map(({ expires_at }) => Date.parse(expires_at)))),
    };
  });
}
