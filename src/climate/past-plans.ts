import { isoTime } from "../model/clock.js";
import { DAY_MS } from "../model/duration.js";
import { canonicalJson, mapValues } from "../model/json.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import { NO_PLANS, type Plans } from "./plans.js";

const KEPT_MS = 90 * DAY_MS;

/** What can last for longer than the day with which a replay warms up. */
function lastingPart({ rooms, presence, ...plans }: Plans): Plans {
  return {
    ...plans,
    presence: { ...presence, away: presence.said?.home === false },
    rooms: mapValues(rooms, ({ mode, overrides }) => ({
      stamp: "",
      mode,
      overrides: overrides.filter(({ untilMs, slotMs }) => (untilMs ?? slotMs) === undefined),
    })),
  };
}

/** The weeks, holidays and modes that were in force, by when each set began, for a replay to start from. */
export class PastPlans {
  constructor(private readonly store: KeyValueStore<Plans>) {}

  note(before: Plans, after: Plans, wallMs: number): void {
    const lasting = lastingPart(after);
    if (canonicalJson(lasting) === canonicalJson(lastingPart(before))) return;
    this.store.putLater(isoTime(wallMs), lasting);
    for (const [key] of this.upTo(wallMs - KEPT_MS).slice(0, -1)) this.store.putLater(key, undefined);
  }

  at(wallMs: number): Plans {
    return this.upTo(wallMs).at(-1)?.[1] ?? NO_PLANS;
  }

  /** Oldest first. */
  private upTo(wallMs: number): [string, Plans][] {
    return this.store
      .entries()
      .filter(([key]) => Date.parse(key) < wallMs)
      .sort(([a], [b]) => Date.parse(a) - Date.parse(b));
  }
}
