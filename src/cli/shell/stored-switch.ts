import { existsSync } from "node:fs";
import { KillSwitchState } from "../../door/kill-switch-state.js";
import { PropertyRecords } from "../../door/property-records.js";
import { SHELL } from "../../model/access.js";
import { CallError } from "../../model/errors.js";
import type { KillState } from "../../model/oversight.js";
import { sourceOf } from "../../model/source.js";
import { wordsOfHome } from "../../model/words/people.js";
import { lockHome } from "../../store/daemon-lock.js";
import { databasePath } from "../../store/files.js";
import type { Store } from "../../store/store.js";
import { dataDirectoryOf, openStoredHome, requireHome } from "../../wiring/stored-home.js";

/** What the next start will find. */
export interface StoredState {
  kill_switch: KillState;
  /** The leased values that the daemon is not there to end, such as `heater: on`. */
  left_running: string[];
}

/** The switch must work while the config is broken, so this goes without the home's names and unit. */
const words = wordsOfHome({ timezone: "UTC", temperature_unit: "celsius" }, () => undefined, Date.now);

function switchStateOf({ keyValues, audit }: Store): KillSwitchState {
  return new KillSwitchState(keyValues("kill_switch"), audit.timeline);
}

function stateOf(store: Store): StoredState {
  const records = new PropertyRecords(store.keyValues("properties"), store.audit.timeline);
  const left_running = records.devices().flatMap((device) => {
    const values = records.leases(device).map(([property, { value }]) => [property, value]);
    return values.length > 0 ? words.state(device, Object.fromEntries(values)) : [];
  });
  return { kill_switch: switchStateOf(store).state(), left_running };
}

/** A switch stored in the wrong folder would stop nothing, and look as if it had. */
function requireUsedHome(home: string): void {
  requireHome(home);
  if (!existsSync(databasePath(dataDirectoryOf(home))))
    throw new CallError("not_found", `No daemon has ever run for ${home}. Name the right home with --home.`);
}

function withStore<Value>(home: string, use: (store: Store) => Value): Value {
  requireUsedHome(home);
  const stored = openStoredHome(home);
  try {
    return use(stored.store);
  } finally {
    stored.close();
  }
}

export function readStoredState(home: string): StoredState {
  return withStore(home, stateOf);
}

/** On disk when it returns. A daemon that has already started does not see it. */
export function storeEngagement(home: string, reason: string | undefined): StoredState {
  return withStore(home, (store) => {
    const { audit, committer } = store;
    const switchState = switchStateOf(store);
    committer.commitNow(() => {
      switchState.set(switchState.engagement ?? { by: SHELL.name, reason, sinceMs: audit.timeline.now() });
      audit.append({ kind: "kill_switch", source: sourceOf(SHELL), data: { engaged: true, reason } });
    });
    return stateOf(store);
  });
}

/** Keeps a daemon from starting meanwhile. Undefined if one has the home already. */
export function whileDown<Value>(home: string, work: () => Value): Value | undefined {
  requireUsedHome(home);
  let unlock: () => void;
  try {
    unlock = lockHome(dataDirectoryOf(home));
  } catch (error) {
    if (error instanceof CallError) return undefined;
    throw error;
  }
  try {
    return work();
  } finally {
    unlock();
  }
}
