import type { Result } from "./action.js";

// No zod here, so that the phone app can use it.

/** The result of a request that was sent and awaits confirmation. `unconfirmed` stays true if the daemon crashes. */
export const ON_ITS_WAY = { outcome: "unconfirmed", reason: "ok" } as const;

export function isOnItsWay({ outcome, reason }: Pick<Result, "outcome" | "reason">): boolean {
  return outcome === ON_ITS_WAY.outcome && reason === ON_ITS_WAY.reason;
}
