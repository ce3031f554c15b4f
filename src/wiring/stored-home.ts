import { existsSync } from "node:fs";
import { join } from "node:path";
import { LastGood } from "../config/last-good.js";
import { Journal } from "../door/journal.js";
import type { Audit } from "../model/audit.js";
import { systemClock } from "../model/clock.js";
import type { DoorView } from "../model/door.js";
import { CallError } from "../model/errors.js";
import { EventBus } from "../model/events.js";
import type { History } from "../model/history.js";
import type { KeyValueStores, OpenKeyValueStore } from "../model/key-value-store.js";
import { mapped } from "../model/sequences.js";
import { tryLock } from "../store/daemon-lock.js";
import { needsMigration, readIfPossible } from "../store/database.js";
import { databasePath } from "../store/files.js";
import { storedEntries } from "../store/key-value-table.js";
import { openStore, type Store } from "../store/store.js";
import { scrubberOf } from "./log.js";

export const CONFIG_FILE = "config/hearthgate.yaml";
/** The folders of a home that people write. Of `data/`, a backup takes only the database and the archives. */
export const WRITTEN_FOLDERS = ["config", "policies", "rules", "mappings"];

export function dataDirectoryOf(directory: string): string {
  return join(directory, "data");
}

export function lastGoodOf(directory: string): LastGood {
  return new LastGood(dataDirectoryOf(directory));
}

export function requireHome(directory: string): void {
  if (existsSync(join(directory, CONFIG_FILE)) || lastGoodOf(directory).folder) return;
  throw new CallError(
    "not_found",
    `${directory} is not a home: it has no ${CONFIG_FILE}. Name one with --home, or make one with "hearthgate init".`,
  );
}

export interface StoredHome extends Pick<DoorView, "activity" | "eachActivity"> {
  store: Store;
  keyValues: OpenKeyValueStore;
  audit: Audit;
  /** A running daemon writes it every 30 seconds. */
  history: History;
  /** Writes what is waiting. */
  close(): void;
}

/** A migration locks the database for as long as it copies it, which would stall a daemon that runs the house. */
function requireNoDaemon(dataDirectory: string): void {
  const unlock = tryLock(dataDirectory, "daemon");
  unlock?.();
  if (unlock) return;
  throw new CallError(
    "conflict",
    "The database has an earlier format, and a daemon is using it. Restart the daemon, and try again once it is up.",
  );
}

/** A home's database, for a command at the shell. The daemon may be running or not. */
export function openStoredHome(directory: string): StoredHome {
  requireHome(directory);
  const dataDirectory = dataDirectoryOf(directory);
  if (needsMigration(databasePath(dataDirectory))) requireNoDaemon(dataDirectory);
  const store = openStore({
    dataDirectory,
    clock: systemClock,
    scrub: scrubberOf([]),
  });
  const journal = new Journal(store, new EventBus(() => {}));
  return {
    store,
    keyValues: store.keyValues,
    audit: store.audit,
    history: store.samples,
    activity: (query) => store.actions.query(query).map((record) => journal.activity(record)),
    eachActivity: (query) => mapped(store.actions.each(query), (record) => journal.activity(record)),
    close: () => store.close(),
  };
}

/** What a daemon left in one store, for `check`. Nothing, if there is no database that can be read. */
export function lastStored<Name extends keyof KeyValueStores>(
  directory: string,
  name: Name,
): [string, KeyValueStores[Name]][] {
  // It migrates nothing, since `check` comes before the restart of an upgrade. Its user may not be allowed to read.
  return (
    readIfPossible(databasePath(dataDirectoryOf(directory)), (database) => storedEntries(database, name)) ??
    []
  );
}
