import type { Place } from "../feed/place.js";
import type { TokenView } from "../model/access.js";
import type { ModeEffects } from "../model/battery-flow.js";
import type { PlainTargets, ZoneSettings } from "../model/climate.js";
import type { Clock } from "../model/clock.js";
import type { HomeView } from "../model/device.js";
import type { DoorClient, DoorView } from "../model/door.js";
import type { EventBus } from "../model/events.js";
import type { History } from "../model/history.js";
import type { OpenKeyValueStore } from "../model/key-value-store.js";
import type { Log } from "../model/log.js";
import type { Notify } from "../model/notice.js";
import type { Source } from "../model/source.js";
import type { WeatherView } from "../model/weather.js";
import type { PeopleWords } from "../model/words/people.js";
import type { HouseInput, HousePlan } from "./optimiser/house.js";
import type { EnergySettings } from "./settings.js";
import type { WatchTopic } from "./sources/tariff.js";

export type Solve = (input: HouseInput, stop: AbortSignal) => Promise<HousePlan>;

/** All that the planner is handed. */
export interface PlannerContext {
  settings: EnergySettings;
  /** False for a home with no `energy` section. Its rooms are only warmed on time. */
  hasTariff: boolean;
  /** What the battery's connector says of its modes. */
  modeEffects?: ModeEffects;
  zones: Readonly<Record<string, ZoneSettings>>;
  plainTargets: PlainTargets;
  timeZone: string;
  place?: Place;
  clock: Clock;
  log: Log;
  events: Pick<EventBus, "on" | "emit">;
  notify: Notify;
  home: HomeView;
  words: PeopleWords;
  history: History;
  keyValues: OpenKeyValueStore;
  tokens: TokenView;
  view: DoorView;
  /** The door for the planner itself, or for an agent whose goal it works on. Never for anyone else. */
  clientFor(source: Source): DoorClient;
  /** What the door would say to anyone who sets a goal. */
  previewFor(source: Source): DoorClient["preview"];
  watchTopic: WatchTopic;
  weather: WeatherView;
  solve: Solve;
}
