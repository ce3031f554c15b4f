import type { Result } from "./action.js";

// No zod here, so that the phone app can use it.

/** A request that was sent, and whose result is not in yet. It is stored as it would have to read after a crash. */
export const ON_ITS_WAY = { outcome: "unconfirmed", reason: "ok" } as const;

export function isOnItsWay({ outcome, reason }: Pick<Result, "outcome" | "reason">): boolean {
  return outcome === ON_ITS_WAY.outcome && reason === ON_ITS_WAY.reason;
}
