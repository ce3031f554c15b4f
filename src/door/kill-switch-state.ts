import { isoTime } from "../model/clock.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import type { KillState } from "../model/oversight.js";
import type { Timeline } from "../store/timeline.js";

export interface Engagement {
  by: string;
  reason?: string;
  sinceMs: number;
}

/** The kill switch's state. It changes in memory first, so that it works with a full disk. */
export class KillSwitchState {
  engagement: Engagement | undefined;

  constructor(
    private readonly keyValues: KeyValueStore<Engagement>,
    private readonly timeline: Timeline,
  ) {
    this.engagement = keyValues.get("engagement");
  }

  get engaged(): boolean {
    return this.engagement !== undefined;
  }

  set(engagement: Engagement | undefined): void {
    this.engagement = engagement;
    this.keyValues.putLater("engagement", engagement);
  }

  state(): KillState {
    if (!this.engagement) return { engaged: false };
    const { by, reason, sinceMs } = this.engagement;
    return { engaged: true, by, reason, since: isoTime(this.timeline.toWall(sinceMs)) };
  }
}
