import type { Contact } from "../home/home.js";
import { type Clock, waitAtMost } from "../model/clock.js";
import { SECOND_MS } from "../model/duration.js";
import type { OpenKeyValueStore } from "../model/key-value-store.js";
import type { Log } from "../model/log.js";
import type { Notify } from "../model/notice.js";
import type { Entrance } from "../server/entrance.js";
import { type AgentService, wireAgent } from "./agent.js";
import { type ClimateService, wireClimate } from "./climate.js";
import { resolvedDevices, wireConnectors } from "./connectors.js";
import { createCore } from "./core.js";
import { wireDashboard } from "./dashboard.js";
import { wireGateways } from "./gateways.js";
import { awaitingLinks, contactsThatLast, leavers } from "./handover.js";
import type { HomeFiles } from "./home-files.js";
import { wireLiveness } from "./liveness.js";
import { logWhatHappens } from "./log.js";
import { wireMaintenance } from "./maintenance.js";
import { wireNotices } from "./notices.js";
import { type PlannerService, wirePlanner } from "./planner.js";
import { type RulesService, wireRules } from "./rules.js";
import { type ServerService, wireServer } from "./server.js";
import type { Core, Service } from "./service.js";
import type { Settings } from "./settings.js";
import { type SetupParts, wireSetup } from "./setup/commands.js";
import { dataDirectoryOf } from "./stored-home.js";
import { wireTrials } from "./trials.js";
import { wireWaking } from "./waking.js";
import { type WeatherService, wireWeather } from "./weather.js";
import { wireWeeklyReport } from "./weekly-report.js";

/** Before a handover, with the house running as usual, for the agent's turns and the requests under way to end. */
const SETTLE_MS = 30 * SECOND_MS;
/** During a handover, while callers wait: for the devices to confirm, and then for the answers to leave. */
const CONCLUDE_MS = 5 * SECOND_MS;
const ANSWER_MS = SECOND_MS;

/** What lasts from one run to the next. */
export interface Premises extends SetupParts {
  directory: string;
  clock: Clock;
  log: Log;
  entrance: Entrance;
  onDamage?: (error: Error) => void;
  onRestore?: () => void;
}

export interface RunFiles extends Pick<HomeFiles, "policy" | "rules"> {
  settings: Settings;
  mappingsFrom: string;
}

/** The services and the core, on one config. */
export interface Run {
  core: Core;
  services: {
    server: ServerService;
    rules: RulesService;
    agent: AgentService;
    planner: PlannerService;
    climate: ClimateService;
    weather: WeatherService;
  };
  load(files: Pick<HomeFiles, "policy" | "rules">): void;
  doubtPolicy(isDoubted: boolean): void;
  /** Resolves at a good moment for a handover, or else after a while. */
  settled(stopping: AbortSignal): Promise<void>;
  /** Stops for a run on `next`. It puts back only what that no longer has, and gives what is known of the rest. */
  handOver(next: Settings): Promise<Map<string, Contact>>;
  /** A clean stop, which puts back whatever is unsafe without the daemon. */
  stop(): Promise<void>;
}

/** A step of a shutdown. `next` is the config that takes over, if one does. */
type Step = (next: Settings | undefined) => unknown;

/** Runs the steps of a shutdown, last first. One that fails does not keep the others from running. */
async function unwind(steps: Step[], log: Log, next?: Settings): Promise<void> {
  for (let step = steps.pop(); step; step = steps.pop()) {
    try {
      await step(next);
    } catch (error) {
      log.error({ err: error }, "A service did not stop cleanly.");
    }
  }
}

/**
 * The one place where all is wired together. `contacts` come from a handover. If a run that has them cannot start,
 * it puts nothing back, since the config from before takes over again.
 */
export async function startRun(
  { directory, clock, log, entrance, inForce, editor, finder, onDamage, onRestore }: Premises,
  { settings, policy, rules: loadedRules, mappingsFrom }: RunFiles,
  contacts?: ReadonlyMap<string, Contact>,
): Promise<Run> {
  const shutdown: Step[] = [];
  const services: Service[] = [];
  const start = async (service: Service): Promise<void> => {
    shutdown.push((next) => (next && service.handOver ? service.handOver(next) : service.stop?.()));
    await service.start?.();
  };

  try {
    const notify: Notify = (notice) => core.notify(notice);
    const keyValues: OpenKeyValueStore = (name) => core.keyValues(name);
    const connector = await wireConnectors(
      { directory, settings, clock, log, notify, keyValues },
      { mappingsFrom },
    );
    const owned = createCore({
      directory,
      dataDirectory: dataDirectoryOf(directory),
      settings,
      policy,
      connector: contacts ? awaitingLinks(connector, [...contacts.keys()], clock) : connector,
      contacts,
      clock,
      log,
      onDamage,
      services: () => services,
    });
    const { core } = owned;
    shutdown.push(() => owned.stop());
    owned.doubtPolicy(!contacts && inForce.doubtsPolicy);
    logWhatHappens(core.events, log);

    // First to start and last to stop, so that what the others have to say at either end goes out.
    const notices = wireNotices(core);
    await start(notices);
    const weather = await wireWeather(core);
    const climate = wireClimate(core);
    const devices = resolvedDevices(settings, mappingsFrom);
    const planner = await wirePlanner(core, {
      weather: weather.view,
      plainTargets: climate.plainTargets,
      devices,
    });
    const rules = wireRules(core, loadedRules, {
      planner,
      climate,
      weather,
      agent: () => agent,
      replay: async (...job) =>
        (await import("./draft-replay.js")).replayInWorker(core, owned.writeOut)(...job),
      onWrite: (name, text) => inForce.add(core, name, text),
    });
    const agent: AgentService = wireAgent(core, { rules, planner, climate, weather });
    services.push(
      wireTrials(core, devices, owned.markUntried),
      weather,
      climate,
      planner,
      rules,
      agent,
      wireWaking(core, { agent, weather }),
      wireWeeklyReport(core, planner),
      wireGateways(core, { agent }),
      wireDashboard(core, { climate, planner }),
      wireSetup(core, { editor, finder, inForce }),
      wireLiveness(core, connector),
      wireMaintenance(core, owned.store, onRestore),
    );
    const server = wireServer(core, [notices, ...services], { entrance, fileReport: () => inForce.report() });

    await owned.start();
    // This runs once every source has stopped asking, and while the devices can still be reached.
    shutdown.push(async (next) => {
      if (!next) return owned.putBack();
      owned.release(leavers(settings, next));
      await waitAtMost(clock, CONCLUDE_MS, owned.idle());
      await waitAtMost(clock, ANSWER_MS, entrance.idle());
      server.leave();
    });
    for (const service of services) await start(service);
    await owned.connect();
    await start(server);

    return {
      core,
      services: { server, rules, agent, planner, climate, weather },
      load(files) {
        owned.loadPolicy(files.policy);
        rules.reload(files.rules);
      },
      doubtPolicy: owned.doubtPolicy,
      settled: (stopping) => waitAtMost(clock, SETTLE_MS, agent.idle().then(owned.idle), stopping),
      async handOver(next) {
        await unwind(shutdown, log, next);
        return contactsThatLast(owned.contacts(), settings, next);
      },
      stop: () => unwind(shutdown, log),
    };
  } catch (error) {
    await unwind(shutdown, log, contacts && settings);
    throw error;
  }
}
