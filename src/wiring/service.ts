import type { Audit } from "../model/audit.js";
import type { ClimateStatus } from "../model/climate.js";
import type { Clock, SteadyClock } from "../model/clock.js";
import type { Command, Endpoint } from "../model/command.js";
import type { DeviceListener } from "../model/connector.js";
import type { HomeView } from "../model/device.js";
import type { DoorClient, DoorControls, DoorView, Permits } from "../model/door.js";
import type { EventBus } from "../model/events.js";
import type { EstimateCost, FindHandler, RoomKeeper } from "../model/handler.js";
import type { History } from "../model/history.js";
import type { OpenKeyValueStore } from "../model/key-value-store.js";
import type { Log, Scrub } from "../model/log.js";
import type { ChannelStatus, Notify } from "../model/notice.js";
import type { Source } from "../model/source.js";
import type { PeopleWords } from "../model/words/people.js";
import type { PolicyTable } from "../policy/table.js";
import type { Settings } from "./settings.js";

/** What the wiring has to hand out. A service gets only the pieces that it needs. */
export interface Core {
  /** The home's folder. */
  directory: string;
  dataDirectory: string;
  settings: Settings;
  clock: Clock;
  steady: SteadyClock;
  log: Log;
  scrub: Scrub;
  events: EventBus;
  notify: Notify;
  home: HomeView;
  /** Sets the state of a device that a service keeps, as a room is. The door takes it for nobody's change. */
  reportVirtual: DeviceListener["report"];
  words: PeopleWords;
  history: History;
  audit: Audit;
  keyValues: OpenKeyValueStore;
  view: DoorView;
  /** The table in force, for a replay to run under. */
  policyTable(): PolicyTable;
  controls: DoorControls;
  permits: Permits;
  bind(source: Source): DoorClient;
  /** Why requests cannot be taken, if they cannot. */
  fault(): string | undefined;
}

/** A service is wired first and does nothing until `start`, when all the others are there. */
export interface Service {
  commands?: readonly Command[];
  endpoints?: readonly Endpoint[];
  /** Finds what carries out an action that is for no device. */
  handlers?: FindHandler;
  rooms?: RoomKeeper;
  climate?(): ClimateStatus;
  channels?(): ChannelStatus[];
  estimateCost?: EstimateCost;
  start?(): void | Promise<void>;
  stop?(): void | Promise<void>;
  /** Takes the place of `stop` at a reload, for a service whose stop would switch a device or tell someone. */
  handOver?(next: Settings): void | Promise<void>;
}
