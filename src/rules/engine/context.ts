import type { StartTurn } from "../../model/agent.js";
import type { Audit } from "../../model/audit.js";
import type { Clock } from "../../model/clock.js";
import type { HomeView } from "../../model/device.js";
import type { DoorClient, DoorView } from "../../model/door.js";
import type { EnergyView } from "../../model/energy.js";
import type { Events } from "../../model/events.js";
import type { OpenKeyValueStore } from "../../model/key-value-store.js";
import type { Log } from "../../model/log.js";
import type { Notice } from "../../model/notice.js";
import type { PeopleWords } from "../../model/words/people.js";
import type { Location } from "../slots.js";

/** All that the engine is handed. It can read and ask, and that is all. */
export interface EngineContext {
  clock: Clock;
  log: Log;
  words: PeopleWords;
  events: Events;
  home: HomeView;
  view: DoorView;
  audit: Pick<Audit, "record">;
  keyValues: OpenKeyValueStore;
  /** A `notify` step's message says which rule sent it. */
  notify(notice: Notice & { rule?: string }): void;
  /** The door, as that rule. */
  clientOf(rule: string): DoorClient;
  timeZone: string;
  location?: Location;
  energy: Pick<EnergyView, "facts" | "onChange">;
  startTurn: StartTurn;
  /** Something that the list of rules shows has changed. */
  onUpdate(): void;
}
