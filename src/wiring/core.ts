import { hash } from "node:crypto";
import { addressOf } from "../../connectors/settings.js";
import { Door } from "../door/door.js";
import { type Contact, Home } from "../home/home.js";
import { NO_RECORDING, Recorder } from "../home/recorder.js";
import type { Clock } from "../model/clock.js";
import type { Connector } from "../model/connector.js";
import { SECOND_MS } from "../model/duration.js";
import { messageOf } from "../model/errors.js";
import { EventBus } from "../model/events.js";
import { mapValues, own } from "../model/json.js";
import type { Log } from "../model/log.js";
import type { Notify } from "../model/notice.js";
import { type PeopleWords, wordsOfHome } from "../model/words/people.js";
import type { PolicyTable } from "../policy/table.js";
import { DamagedStoreError } from "../store/damage.js";
import { openStore, type Store } from "../store/store.js";
import { scrubberFor } from "./secrets.js";
import type { Core, Service } from "./service.js";
import { currencyOf, type Settings } from "./settings.js";
import { withVariables } from "./variables.js";

export interface CoreOptions {
  directory: string;
  dataDirectory: string;
  /** Keeps nothing on disk, as a replay must not. */
  inMemory?: boolean;
  /** Keeps no history of the devices. */
  unrecorded?: boolean;
  settings: Settings;
  policy: PolicyTable;
  connector: Connector;
  /** What the run before a reload knew of the devices. */
  contacts?: ReadonlyMap<string, Contact>;
  /** A function, because the services are wired from this core. It is not called before `start`. */
  services(): readonly Service[];
  clock: Clock;
  log: Log;
  /** The database has turned out to be damaged, and nothing more is written to it. */
  onDamage?: (error: Error) => void;
}

/** A `Core`, with what only its maker may do. */
export interface OwnedCore {
  core: Core;
  store: Store;
  /** Recovers what the last run left. Wire the notices first, so that none is missed. */
  start(): Promise<void>;
  /** Lets the devices speak. Start the rules first, so that they hear the first reports. */
  connect(): Promise<void>;
  loadPolicy(policy: PolicyTable): void;
  /** While the policy on disk is not the one in force, agents and gateways only propose. */
  doubtPolicy(isDoubted: boolean): void;
  /** Says whether only a person may force a battery. */
  markUntried(device: string, isUntried: boolean): void;
  /** Before a clean stop: puts back forced battery modes, and leased plugs that have no timer. */
  putBack(): Promise<void>;
  /** Before a handover: ends every lease on the devices that are leaving. */
  release(devices: readonly string[]): void;
  /** Resolves when no request is under way. */
  idle(): Promise<void>;
  /** Resolves once the history and the rows that wait are in the file, for another thread to read. */
  writeOut(): Promise<void>;
  contacts(): Map<string, Contact>;
  /** Concludes what is under way, and writes all that is waiting. */
  stop(): Promise<void>;
}

/** The store, the live state and the door, over any clock and connector. */
export function createCore(options: CoreOptions): OwnedCore {
  const { directory, dataDirectory, settings, clock, log } = options;
  const scrub = scrubberFor(settings);
  const events = new EventBus((error) => log.error({ err: error }, "A listener failed."));
  const notify: Notify = (notice) => events.emit("notice", notice);
  const onFault = (error: unknown): void => {
    const message = `The database cannot be written (${messageOf(error)}). New requests fail until it can. Leases still end, and the kill switch works.`;
    if (error instanceof DamagedStoreError) options.onDamage?.(error);
    else notify({ event: "storage", subject: "fault", title: "The disk is full or failing", message });
  };
  const store = openStore({
    dataDirectory: options.inMemory ? undefined : dataDirectory,
    clock,
    scrub,
    tokenBytesPerDay: settings.storage.token_mb_per_day * 1e6,
    onFault,
  });
  const recorder = new Recorder(store, clock);
  const words: PeopleWords = wordsOfHome(
    { ...settings, currency: currencyOf(settings) },
    (id) => home.device(id),
    () => clock.now(),
  );
  const home = new Home({
    words,
    inventory: settings,
    contacts: options.contacts,
    recorder: options.unrecorded ? NO_RECORDING : recorder,
    resolutions: store.keyValues("resolutions"),
    clock,
    steadyNow: () => store.audit.timeline.now(),
    events,
    log,
  });
  const connector = withVariables(options.connector, settings.variables, home);
  const door = new Door({
    store,
    clock,
    events,
    log,
    home,
    words,
    sender: connector,
    findHandler: (action) =>
      options
        .services()
        .map((service) => service.handlers?.(action))
        .find(Boolean),
    rooms: () => options.services().find((service) => service.rooms)?.rooms,
    estimateCost: (query) =>
      options
        .services()
        .find((service) => service.estimateCost)
        ?.estimateCost?.(query),
    // Hashed, since a URL can hold a password.
    addresses: mapValues(settings.devices, (device) => hash("sha256", addressOf(device))),
    table: options.policy,
    timeZone: settings.timezone,
    timeoutMs: (device) => own(settings.devices, device)?.timeout ?? SECOND_MS,
  });
  const core: Core = {
    directory,
    dataDirectory,
    settings,
    clock,
    steady: store.audit.timeline,
    log,
    scrub,
    events,
    notify,
    home: {
      device: (id) => home.device(id),
      devices: () => home.devices(),
      measuredAtMs: (id, property) => home.measuredAtMs(id, property),
    },
    reportVirtual: home.listener(() => ({})).report,
    words,
    history: recorder,
    audit: store.audit,
    keyValues: store.keyValues,
    view: door.view,
    policyTable: () => door.table,
    controls: door.controls,
    permits: door.permits,
    bind: (source) => door.bind(source),
    fault: () => store.committer.fault && `The database cannot be written: ${store.committer.fault}`,
  };
  return {
    core,
    store,
    async start() {
      recorder.start();
      home.start();
      await door.start();
      store.audit.record({ kind: "daemon", data: { event: "started" } });
    },
    connect: () => connector.start(home.listener((observation) => door.observe(observation))),
    loadPolicy: (policy) => door.loadPolicy(policy),
    doubtPolicy: (isDoubted) => door.doubtPolicy(isDoubted),
    markUntried: (device, isUntried) => home.markUntried(device, isUntried),
    putBack: () => door.putBack(),
    release: (devices) => door.release(devices),
    idle: () => door.idle(),
    writeOut() {
      recorder.flush();
      return store.committer.keep(() => {});
    },
    contacts: () => home.contacts(),
    async stop() {
      await door.stop();
      await connector.stop();
      await door.observed();
      home.stop();
      recorder.stop();
      store.audit.record({ kind: "daemon", data: { event: "stopped" } });
      await store.idle();
      store.close();
    },
  };
}
