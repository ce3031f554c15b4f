import { mkdirSync } from "node:fs";
import type { Contact } from "./home/home.js";
import { type Clock, systemClock } from "./model/clock.js";
import { messageOf } from "./model/errors.js";
import type { Log } from "./model/log.js";
import { Entrance } from "./server/entrance.js";
import { lockHome } from "./store/daemon-lock.js";
import { HomeBroker } from "./wiring/broker.js";
import { FilesInForce, type Loaded } from "./wiring/files-in-force.js";
import type { HomeFiles } from "./wiring/home-files.js";
import { createLog } from "./wiring/log.js";
import { type Run, type RunFiles, startRun } from "./wiring/run.js";
import { scrubberFor } from "./wiring/secrets.js";
import type { Core } from "./wiring/service.js";
import type { Settings } from "./wiring/settings.js";
import { ConfigEditor } from "./wiring/setup/editor.js";
import { DeviceFinder } from "./wiring/setup/finder.js";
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
  /** At a reload neither config could start, so nothing runs. The daemon should be stopped. */
  onFailure?: (error: unknown) => void;
}

/** `core` and `services` are new after each change of the config. */
export interface Daemon extends Readonly<Pick<Run, "core" | "services">> {
  /** Puts the files on disk in force. On any problem it keeps the old ones, says why, and gives false. */
  reload(): Promise<boolean>;
  stop(): Promise<void>;
}

/** Holds the home's lock, its ports and its broker, and within them one run after another: see `wiring/run.ts`. */
export async function startDaemon(options: DaemonOptions): Promise<Daemon> {
  const { directory, clock = systemClock, adjust = (settings) => settings } = options;
  const dataDirectory = dataDirectoryOf(directory);
  const inForce = new FilesInForce(directory);
  const runFilesOf = ({ config, policy, rules }: HomeFiles, mappingsFrom: string): RunFiles => ({
    settings: adjust(config.content),
    policy,
    rules,
    mappingsFrom,
  });
  const first = runFilesOf(inForce.files, inForce.configFrom);
  // The log goes on hiding a secret that has left the config, since it may still be valid.
  const scrubs = [scrubberFor(first.settings)];
  const log = options.log ?? (await createLog((line) => scrubs.reduce((text, scrub) => scrub(text), line)));
  mkdirSync(dataDirectory, { recursive: true, mode: 0o700 });
  const unlock = lockHome(dataDirectory);
  const entrance = new Entrance({ directory, dataDirectory, clock, log });
  const broker = new HomeBroker(log);
  const stopping = new AbortController();
  /** Reloads take turns, and a stop comes after them. */
  let queue: Promise<unknown> = Promise.resolve();
  let stopped: Promise<void> | undefined;
  const core = (): Core => run.core;
  const editor = new ConfigEditor({
    directory,
    inForce,
    core,
    reload: () => reload(),
    stopping: stopping.signal,
  });
  const finder = new DeviceFinder(core);

  const begin = async (files: RunFiles, contacts?: Map<string, Contact>): Promise<Run> => {
    // The ports come first, so that a config whose port is in use has commanded nothing by the time that shows.
    await broker.follow(files.settings, files.mappingsFrom);
    await entrance.open(files.settings);
    return startRun({ ...options, clock, log, entrance, inForce, editor, finder }, files, contacts);
  };
  const leave = async (): Promise<void> => {
    entrance.close();
    await broker.stop().finally(unlock);
  };
  let run: Run = await begin(first).catch(async (error: unknown) => {
    await leave();
    throw error;
  });
  inForce.started(run.core);

  /** Starts a run on the new files, or else on the old ones again. */
  const handOver = async (files: Loaded): Promise<boolean> => {
    const next = runFilesOf(files, directory);
    const { core, services } = run;
    const before = { settings: core.settings, policy: core.policyTable(), rules: services.rules.loaded() };
    scrubs.unshift(scrubberFor(next.settings));
    const contacts = await run.handOver(next.settings);
    try {
      run = await begin(next, contacts);
    } catch (error) {
      run = await begin({ ...before, mappingsFrom: inForce.mappingsCopy }, contacts).catch(
        (again: unknown) => {
          stopping.abort();
          options.onFailure?.(again);
          throw again;
        },
      );
      inForce.refuse(run.core, [`The new config cannot start. ${messageOf(error)}`]);
      return false;
    }
    inForce.adopt(run.core, files);
    return true;
  };

  const apply = async (): Promise<boolean> => {
    let files = inForce.read(run.core);
    if (files?.isNewConfig) {
      await run.settled(stopping.signal);
      if (stopping.signal.aborted) return false;
      // They may have changed during the wait.
      files = inForce.read(run.core);
    }
    if (!files) return false;
    if (files.isNewConfig) return handOver(files);
    run.load(files);
    inForce.adopt(run.core, files);
    return true;
  };

  const reload = (): Promise<boolean> => {
    const reloaded = queue.then(async () => {
      if (stopping.signal.aborted) return false;
      try {
        const before = run;
        const isLoaded = await apply();
        run.doubtPolicy(inForce.doubtsPolicy);
        if (isLoaded)
          log.info(`The ${run === before ? "" : "config, "}policies and rules were loaded again.`);
        return isLoaded;
      } catch (error) {
        log.error({ err: error }, "The reload failed.");
        return false;
      }
    });
    queue = reloaded;
    return reloaded;
  };

  return {
    get core() {
      return run.core;
    },
    get services() {
      return run.services;
    },
    reload,
    stop() {
      stopping.abort();
      stopped ??= queue.then(() => run.stop()).then(leave);
      return stopped;
    },
  };
}
