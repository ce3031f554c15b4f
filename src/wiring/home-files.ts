import { collect, loadFile, loadFolder } from "../config/folder.js";
import { declareDevices, inventoryProblems } from "../home/devices.js";
import type { Device } from "../model/device.js";
import { policyFile } from "../model/policy.js";
import { ConfigError, type LoadedFile } from "../model/problem.js";
import { PolicyTable } from "../policy/table.js";
import { agentProblems } from "./agent.js";
import { connectionProblems } from "./connectors.js";
import { plannerProblems } from "./planner.js";
import { type LoadedRules, loadRules, ruleFilesIn } from "./rules.js";
import { serverProblems } from "./server.js";
import { type Settings, settings } from "./settings.js";
import { CONFIG_FILE, requireHome } from "./stored-home.js";

export interface HomeFiles {
  config: LoadedFile<Settings>;
  /** As declared, before anything is heard from them. */
  devices: Device[];
  policy: PolicyTable;
  rules: LoadedRules;
}

export function loadConfig(directory: string): LoadedFile<Settings> {
  requireHome(directory);
  return loadFile(directory, CONFIG_FILE, settings, { environment: process.env });
}

function loadPolicy(directory: string, devices: readonly Device[] | undefined): PolicyTable {
  const { files, problems } = loadFolder(directory, "policies", policyFile);
  // A file that does not load may hold what another refers to, so the rest are judged only when all are there.
  if (problems.length > 0) throw new ConfigError(problems);
  return new PolicyTable(files, devices);
}

/** What a reload replaces: both, or on any problem neither. */
export function loadPolicyAndRules(
  directory: string,
  config: LoadedFile<Settings>,
  problems: string[] = [],
): HomeFiles {
  const devices = declareDevices(config.content);
  const policy = collect(problems, () => loadPolicy(directory, devices));
  const rules = collect(problems, () => loadRules(directory, config, devices));
  if (!policy || !rules || problems.length > 0) throw new ConfigError(problems);
  return { config, devices, policy, rules };
}

/** Reads and checks a whole home. It throws a `ConfigError` with every problem that can be seen. */
export function loadHome(directory: string): HomeFiles {
  const problems: string[] = [];
  const config = collect(problems, () => loadConfig(directory));
  if (!config) {
    collect(problems, () => loadPolicy(directory, undefined));
    problems.push(...ruleFilesIn(directory).problems);
    throw new ConfigError(problems);
  }
  return loadPolicyAndRules(directory, config, [
    ...inventoryProblems(config),
    ...connectionProblems(config, directory),
    ...serverProblems(config, directory),
    ...agentProblems(config, directory),
    ...plannerProblems(config),
  ]);
}
