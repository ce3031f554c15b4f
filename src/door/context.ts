import type { ActionRequest } from "../model/action.js";
import type { Clock } from "../model/clock.js";
import type { HomeView } from "../model/device.js";
import type { EventBus } from "../model/events.js";
import type { ActionHandler, EstimateCost, FindHandler, RoomKeeper } from "../model/handler.js";
import type { Log } from "../model/log.js";
import type { PeopleWords } from "../model/words/people.js";
import type { PolicyTable } from "../policy/table.js";
import type { Store } from "../store/store.js";
import type { Timeline } from "../store/timeline.js";
import type { Journal } from "./journal.js";
import type { KillSwitchState } from "./kill-switch-state.js";
import type { PropertyRecords } from "./property-records.js";

/** The state that the door's modules share. The connectors are not in it. */
export interface DoorContext {
  readonly store: Store;
  readonly clock: Clock;
  readonly timeline: Timeline;
  readonly timeZone: string;
  readonly home: HomeView;
  /** By device id: its address, which lets a renamed device keep its holds and leases. */
  readonly addresses: Readonly<Record<string, string>>;
  readonly words: PeopleWords;
  readonly events: EventBus;
  readonly log: Log;
  readonly journal: Journal;
  readonly records: PropertyRecords;
  readonly switchState: KillSwitchState;
  readonly findHandler: FindHandler;
  /** Undefined in a home with no rooms. */
  rooms(): RoomKeeper | undefined;
  /** How long a device has to confirm a command. */
  timeoutMs(device: string): number;
  table: PolicyTable;
  readonly estimateCost: EstimateCost;
}

/** What carries a request out, if no connector does. */
export function handlerOf(door: DoorContext, { action, device }: ActionRequest): ActionHandler | undefined {
  const handler = door.findHandler(action);
  return device === undefined || handler?.takes?.(device) ? handler : undefined;
}
