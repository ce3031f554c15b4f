import { isoTime } from "../model/clock.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import type { PauseState } from "../model/oversight.js";
import { type Caller, sourceOf } from "../model/source.js";
import type { DoorContext } from "./context.js";
import type { Engagement } from "./kill-switch-state.js";
import { requirePerson } from "./roles.js";

const KEY = "agents";

/** While it is on, every change that an agent asks for waits for a person. Rooms, rules and people go on. */
export class AgentPause {
  private readonly keyValues: KeyValueStore<Engagement>;

  constructor(private readonly door: DoorContext) {
    this.keyValues = door.store.keyValues("agent_pause");
  }

  state(): PauseState {
    const pause = this.keyValues.get(KEY);
    if (!pause) return { paused: false };
    return { paused: true, by: pause.by, since: isoTime(this.door.timeline.toWall(pause.sinceMs)) };
  }

  /** It takes effect at once, even with a full disk, and resolves when it is stored. */
  async set(caller: Caller, paused: boolean): Promise<PauseState> {
    requirePerson(caller, "pause or resume the agents");
    if (paused === this.state().paused) return this.state();
    const { store, timeline, events } = this.door;
    this.keyValues.putLater(KEY, paused ? { by: caller.name, sinceMs: timeline.now() } : undefined);
    const row = { kind: "agent_pause", source: sourceOf(caller), data: { paused } } as const;
    const stored = store.committer.keep(() => store.audit.append(row));
    events.emit("pause.changed", this.state());
    await stored;
    return this.state();
  }
}
