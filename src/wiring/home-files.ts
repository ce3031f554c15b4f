import { collect, loadFile, loadFolder } from "../config/folder.js";
import { parseYaml } from "../config/yaml-file.js";
import { declareDevices, inventoryProblems } from "../home/devices.js";
import type { Device } from "../model/device.js";
import { policyFile } from "../model/policy.js";
import { ConfigError, type LoadedFile } from "../model/problem.js";
import { PolicyTable } from "../policy/table.js";
import type { RuleFile } from "../rules/load/compile.js";
import { weatherProblems } from "../weather/problems.js";
import { agentProblems } from "./agent.js";
import { roomProblems } from "./climate.js";
import { connectionProblems } from "./connectors.js";
import { plannerProblems } from "./planner.js";
import { compileRuleFiles, type LoadedRules, ruleFilesIn } from "./rules.js";
import { serverProblems } from "./server.js";
import { type Settings, settings } from "./settings.js";
import { CONFIG_FILE, lastGoodOf, requireHome } from "./stored-home.js";

export interface HomeFiles {
  config: LoadedFile<Settings>;
  /** As declared, before anything is heard from them. */
  devices: Device[];
  policy: PolicyTable;
  rules: LoadedRules;
  ruleFiles: readonly RuleFile[];
}

/** The folder that each part is read from: the home, or the copy of its last good files. Mappings go with the config. */
export type Places = Record<"config" | "policies" | "rules", string>;

function allIn(directory: string): Places {
  return { config: directory, policies: directory, rules: directory };
}

export function loadConfig(directory: string): LoadedFile<Settings> {
  requireHome(directory);
  return loadFile(directory, CONFIG_FILE, settings, { environment: process.env });
}

export function parseConfig(text: string): LoadedFile<Settings> {
  return parseYaml(CONFIG_FILE, text, settings, { environment: process.env });
}

/** A power cut can leave a file with nothing in it. As a policy it would load, and make a card of all that frost protection asks. */
function cutPolicies(directory: string, files: readonly LoadedFile<unknown>[]): string[] {
  return files
    .filter(({ name, text }) => text.trim() === "" && lastGoodOf(directory).texts()[name]?.trim())
    .map(
      ({ name }) =>
        `${name}:1:1: The file is empty, and was not when it last loaded. Write it again, or delete it.`,
    );
}

export function loadPolicy(directory: string, devices: readonly Device[] | undefined): PolicyTable {
  const { files, problems } = loadFolder(directory, "policies", policyFile);
  problems.push(...cutPolicies(directory, files));
  // A file that does not load may hold what another refers to, so the rest are judged only when all are there.
  if (problems.length > 0) throw new ConfigError(problems);
  return new PolicyTable(files, devices);
}

/** Reads and checks a whole home. It throws a `ConfigError` with every problem that can be seen. */
export function loadHome(directory: string, from: Places = allIn(directory)): HomeFiles {
  const problems: string[] = [];
  const config = collect(problems, () => loadConfig(from.config));
  if (!config) {
    collect(problems, () => loadPolicy(directory, undefined));
    problems.push(...ruleFilesIn(directory).problems);
    throw new ConfigError(problems);
  }
  return homeWith(config, directory, from);
}

/** Checks a config, which need not be on disk yet, with the rest of its home. */
export function homeWith(
  config: LoadedFile<Settings>,
  directory: string,
  from: Places = allIn(directory),
): HomeFiles {
  const problems = [
    ...inventoryProblems(config),
    ...connectionProblems(config, from.config),
    ...serverProblems(config, directory),
    ...agentProblems(config, directory, from.policies),
    ...plannerProblems(config),
    ...roomProblems(config),
  ];
  const devices = declareDevices(config.content);
  problems.push(...weatherProblems(config, devices));
  const policy = collect(problems, () => loadPolicy(from.policies, devices));
  const written = ruleFilesIn(from.rules);
  const rules = collect(problems, () => compileRuleFiles(written, config.content, devices));
  if (!policy || !rules || problems.length > 0) throw new ConfigError(problems);
  return { config, devices, policy, rules, ruleFiles: written.files };
}
