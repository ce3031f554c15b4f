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
import type { WeatherFactsView } from "../../model/weather-facts.js";
import type { PeopleWords } from "../../model/words/people.js";
import type { Location } from "../slots.js";

/** The engine's dependencies. It can read state and submit requests, but holds no connector. */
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
  /** A door client bound to this rule's identity. */
  clientOf(rule: string): DoorClient;
  timeZone: string;
  location?: Location;
  energy: Pick<EnergyView, "facts" | "onChange">;
  weather: WeatherFactsView;
  startTurn: StartTurn;
  /** Something that the list of rules shows has changed. */
  onUpdate(): void;
}
