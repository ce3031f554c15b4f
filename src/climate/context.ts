import type { ClimateSections } from "../model/climate.js";
import type { Clock, SteadyClock } from "../model/clock.js";
import type { DeviceListener } from "../model/connector.js";
import type { HomeView } from "../model/device.js";
import type { DoorClient, DoorView } from "../model/door.js";
import type { EventBus } from "../model/events.js";
import type { OpenKeyValueStore } from "../model/key-value-store.js";
import type { State } from "../model/kinds.js";
import type { Log } from "../model/log.js";
import type { Notify } from "../model/notice.js";
import type { Source } from "../model/source.js";
import type { PeopleWords } from "../model/words/people.js";
import type { Moment } from "./plans.js";

export interface ClimateContext {
  settings: ClimateSections & { timezone: string; devices: Readonly<Record<string, { safe?: State }>> };
  clock: Clock;
  steady: SteadyClock;
  log: Log;
  events: EventBus;
  notify: Notify;
  home: HomeView;
  reportVirtual: DeviceListener["report"];
  words: PeopleWords;
  keyValues: OpenKeyValueStore;
  view: DoorView;
  bind(source: Source): DoorClient;
}

export function momentOf({ steady }: ClimateContext): Moment {
  return { wallMs: steady.trustedWall(), steadyMs: steady.now() };
}

/** A device's number, if the device is available and has one. */
export function readNumber(home: HomeView, id: string | undefined, property: string): number | undefined {
  const device = id === undefined ? undefined : home.device(id);
  const value = device?.available ? device.state[property] : undefined;
  return typeof value === "number" ? value : undefined;
}

export function readBoolean(home: HomeView, id: string, property: string): boolean | undefined {
  const device = home.device(id);
  const value = device?.available ? device.state[property] : undefined;
  return typeof value === "boolean" ? value : undefined;
}
