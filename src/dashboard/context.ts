import type { ClimateStatus } from "../model/climate.js";
import type { Cancel, Clock } from "../model/clock.js";
import type { HomeView } from "../model/device.js";
import type { DoorClient, DoorView } from "../model/door.js";
import type { EnergyFacts, EnergyPlan, EnergySavings } from "../model/energy.js";
import type { Events } from "../model/events.js";
import type { OpenKeyValueStore } from "../model/key-value-store.js";
import type { Log } from "../model/log.js";
import type { PeopleWords } from "../model/words/people.js";

/** A connection to the broker. It comes back by itself, and keeps nothing to send while it is away. */
export interface Link {
  subscribe(filter: string, handle: (text: string, message: { retained: boolean }) => void): Cancel;
  watch(watcher: { up(): void }): Cancel;
  /** False if nothing left. */
  publish(topic: string, text: string, options?: { retain: boolean }): boolean;
  close(): Promise<void>;
}

export interface EnergyReports {
  currency: string;
  facts(): EnergyFacts;
  plan(): EnergyPlan;
  savings(days: number): EnergySavings;
}

/**
 * All that Home Assistant can see and do. Its messages carry no identity, so of the controls for people it has only the
 * two that tighten.
 */
export interface DashboardContext {
  /** Starts its topics. */
  id: string;
  discoveryPrefix: string;
  timeZone: string;
  connect(will: { topic: string; payload: string }): Link;
  clock: Clock;
  log: Log;
  events: Events;
  keyValues: OpenKeyValueStore;
  words: PeopleWords;
  home: HomeView;
  view: DoorView;
  door: Pick<DoorClient, "submit" | "preview">;
  engage(): Promise<unknown>;
  pauseAgents(): Promise<unknown>;
  fault(): string | undefined;
  climate(): ClimateStatus;
  /** Undefined for a home with no tariff. */
  energy?: EnergyReports;
}
