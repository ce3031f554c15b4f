import { mkdirSync } from "node:fs";
import { type Clock, systemClock } from "./model/clock.js";
import type { OpenKeyValueStore } from "./model/key-value-store.js";
import type { Log } from "./model/log.js";
import type { Notify } from "./model/notice.js";
import { lockHome } from "./store/daemon-lock.js";
import { type AgentService, wireAgent } from "./wiring/agent.js";
import { wireBroker } from "./wiring/broker.js";
import { type ClimateService, wireClimate } from "./wiring/climate.js";
import { wireConnectors } from "./wiring/connectors.js";
import { createCore } from "./wiring/core.js";
import { FilesInForce } from "./wiring/files-in-force.js";
import { wireGateways } from "./wiring/gateways.js";
import { createLog, logWhatHappens } from "./wiring/log.js";
import { wireMaintenance } from "./wiring/maintenance.js";
import { wireNotices } from "./wiring/notices.js";
import { type PlannerService, wirePlanner } from "./wiring/planner.js";
import { wirePresence } from "./wiring/presence.js";
import { type RulesService, wireRules } from "./wiring/rules.js";
import { scrubberFor } from "./wiring/secrets.js";
import { type ServerService, wireServer } from "./wiring/server.js";
import type { Core, Service } from "./wiring/service.js";
import type { Settings } from "./wiring/settings.js";
import { dataDirectoryOf } from "./wiring/stored-home.js";

export interface DaemonOptions {
  directory: string;
  /** Changes the config after it is checked, as the demo does for its ports. */
  adjust?: (settings: Settings) => Settings;
  clock?: Clock;
  log?: Log;
  /** The database is damaged, and the daemon should be stopped. */
  onDamage?: (error: Error) => void;
  /** A restore is waiting. The daemon should be stopped, and started again once that is over. */
  onRestore?: () => void;
}

export interface Daemon {
  core: Core;
  services: {
    server: ServerService;
    rules: RulesService;
    agent: AgentService;
    planner: PlannerService;
    climate: ClimateService;
  };
  /** Loads the policies and rules again. On any problem it keeps the old ones, says why, and returns false. */
  reload(): boolean;
  stop(): Promise<void>;
}

/** Runs the steps of a shutdown, last first. One that fails does not keep the others from running. */
async function unwind(steps: (() => unknown)[], log: Log): Promise<void> {
  for (let step = steps.pop(); step; step = steps.pop()) {
    try {
      await step();
    } catch (error) {
      log.error({ err: error }, "A service did not stop cleanly.");
    }
  }
}

/** The one place where all is wired together. How each service is put together is in `wiring/`. */
export async function startDaemon(options: DaemonOptions): Promise<Daemon> {
  const { directory, clock = systemClock, onDamage } = options;
  const dataDirectory = dataDirectoryOf(directory);
  const inForce = new FilesInForce(directory);
  const { config, policy, rules: loadedRules } = inForce.files;
  const settings = options.adjust?.(config.content) ?? config.content;
  const log = options.log ?? (await createLog(scrubberFor(settings)));
  mkdirSync(dataDirectory, { recursive: true, mode: 0o700 });
  const shutdown: (() => unknown)[] = [lockHome(dataDirectory)];
  const start = async (service: Service): Promise<void> => {
    shutdown.push(() => service.stop?.());
    await service.start?.();
  };

  try {
    await start(wireBroker(settings, log, inForce.configFrom));
    const notify: Notify = (notice) => core.notify(notice);
    const keyValues: OpenKeyValueStore = (name) => core.keyValues(name);
    const connector = await wireConnectors(
      { directory, settings, clock, log, notify, keyValues },
      { mappingsFrom: inForce.configFrom },
    );
    const owned = createCore({
      directory,
      dataDirectory,
      settings,
      policy,
      connector,
      clock,
      log,
      onDamage,
      services: () => services,
    });
    const { core } = owned;
    shutdown.push(() => owned.stop());
    owned.doubtPolicy(inForce.doubtsPolicy);
    logWhatHappens(core.events, log);

    // First to start and last to stop, so that what the others have to say at either end goes out.
    const notices = wireNotices(core);
    await start(notices);
    const planner = await wirePlanner(core);
    const climate = wireClimate(core);
    const rules = wireRules(core, loadedRules, {
      planner,
      climate,
      agent: () => agent,
      onCreate: (name, text) => inForce.add(core, name, text),
    });
    const agent: AgentService = wireAgent(core, { rules, planner, climate });
    const maintenance = wireMaintenance(core, owned.store, options.onRestore);
    const services: Service[] = [
      climate,
      planner,
      rules,
      agent,
      wireGateways(core, { agent }),
      wirePresence(core),
      maintenance,
    ];
    const server = wireServer(core, [notices, ...services], () => inForce.report());

    await owned.start();
    // At a stop this runs once every source has stopped asking, and while the devices can still be reached.
    shutdown.push(() => owned.putBack());
    for (const service of services) await start(service);
    await owned.connect();
    await start(server);
    inForce.started(core);

    const reload = (): boolean => {
      const isLoaded = inForce.reload(core, (files) => {
        owned.loadPolicy(files.policy);
        rules.reload(files.rules);
      });
      owned.doubtPolicy(inForce.doubtsPolicy);
      if (isLoaded) log.info("The policies and rules were loaded again.");
      return isLoaded;
    };
    return {
      core,
      services: { server, rules, agent, planner, climate },
      reload,
      stop: () => unwind(shutdown, log),
    };
  } catch (error) {
    await unwind(shutdown, log);
    throw error;
  }
}
