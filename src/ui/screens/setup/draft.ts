import { canonicalJson, own } from "../../../model/json.js";
import { route } from "../../state/route.js";
import { personalStore } from "../../state/session.js";
import { useStore } from "../../state/store.js";

/** By screen: what has been entered and not saved, and the revision that it began from. */
export const setupDrafts = personalStore<Record<string, { value: unknown; revision?: string } | undefined>>(
  "setup",
  sessionStorage,
);

export interface Draft<Value> {
  value: Value;
  revision?: string;
  /** Someone else has changed this part since the draft was begun. */
  isStale: boolean;
  set(value: Value): void;
  discard(): void;
}

/** Until something is entered, it follows the daemon's record. After that it outlives a reload. */
export function useDraft<Value>(present: Value, revision?: string): Draft<Value> {
  const screen = route.value;
  const stored = own(useStore(setupDrafts), screen);
  const kept = stored && canonicalJson(stored.value) !== canonicalJson(present) ? stored : undefined;
  const begunFrom = kept ? kept.revision : revision;
  const keep = (draft: typeof stored): void => setupDrafts.set({ ...setupDrafts.value, [screen]: draft });
  return {
    value: kept ? (kept.value as Value) : present,
    revision: begunFrom,
    isStale: begunFrom !== revision,
    set: (value) => keep({ value, revision: begunFrom }),
    discard: () => keep(undefined),
  };
}
