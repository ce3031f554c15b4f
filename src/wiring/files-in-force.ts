import { isDeepStrictEqual } from "node:util";
import { mappingFile } from "../../connectors/mapping/files.js";
import { collect, loadFolder } from "../config/folder.js";
import type { LastGood, Texts } from "../config/last-good.js";
import { parseYaml } from "../config/yaml-file.js";
import { declareDevices } from "../home/devices.js";
import { messageOf } from "../model/errors.js";
import { policyFile } from "../model/policy.js";
import { ConfigError, type LoadedFile } from "../model/problem.js";
import { PolicyTable } from "../policy/table.js";
import { compileRules, type RuleFile } from "../rules/load/compile.js";
import { policyOfLastRun } from "../store/last-run.js";
import { ownTables } from "./connectors.js";
import { type HomeFiles, loadConfig, loadHome, loadPolicy, type Places } from "./home-files.js";
import { ruleFilesIn } from "./rules.js";
import type { Core } from "./service.js";
import { dataDirectoryOf, lastGoodOf } from "./stored-home.js";

const ON_OLD_CONFIG = "Hearthgate runs on the last config that loaded. Mend the files, and reload.";
const ON_OLD_FILES =
  "Hearthgate runs on the last policies and rules that loaded. Mend the files, and reload.";
const NOT_RELOADED = "Nothing was reloaded, and the files from before stay in force.";
const ONLY_PROPOSALS = "Until the policy on disk is in force, agents and gateways can only propose.";

/** Files that have been read and checked, and are not in force yet. */
export interface Loaded extends HomeFiles {
  mappings: Texts;
  /** The config or a mapping says something else than the one in force, so the services must start anew. */
  isNewConfig: boolean;
}

type Teller = Pick<Core, "notify" | "log">;

function textsOf(files: readonly LoadedFile<unknown>[]): Texts {
  return Object.fromEntries(files.map(({ name, text }) => [name, text]));
}

/** Undefined if the files have a problem. */
function tryTo<Loaded>(load: () => Loaded): Loaded | undefined {
  return collect([], load);
}

/**
 * For a home that has run but has no copy, as after an upgrade or a restore: its config, the policy in its
 * audit log, and the rule files that load.
 */
function salvage(directory: string): Texts | undefined {
  const logged = policyOfLastRun(dataDirectoryOf(directory));
  const config = logged && tryTo(() => loadConfig(directory));
  if (!config) return undefined;
  const devices = declareDevices(config.content);
  const policy = tryTo(() => {
    const files = Object.entries(logged).map(([name, text]) => parseYaml(name, text, policyFile));
    return new PolicyTable(files, devices);
  });
  const rules: RuleFile[] = [];
  for (const file of ruleFilesIn(directory).files) {
    if (compileRules([...rules, file], devices, config.content).problems.length === 0) rules.push(file);
  }
  return { ...textsOf([config, ...mappingsIn(directory), ...rules]), ...policy?.texts };
}

/** The files beside the config that say how to speak to devices. */
function mappingsIn(folder: string): LoadedFile<unknown>[] {
  return [...loadFolder(folder, "mappings", mappingFile).files, ...ownTables(folder, [])];
}

/** Every way to take some parts from the copy. Those that take less of it come first. */
function mixtures(directory: string, copy: string): Places[] {
  const either = [directory, copy];
  return either
    .flatMap((config) => either.flatMap((policies) => either.map((rules) => ({ config, policies, rules }))))
    .slice(1);
}

/** A sentence for each file of the copy that has been emptied or deleted, unless what it held has moved. */
function lossesSince(copy: string, { rules, policy }: HomeFiles): string[] {
  const lossOf = (file: string, what: string, before: string[], now: readonly string[]): string[] => {
    const gone = before.filter((name) => !now.includes(name));
    return gone.length > 0
      ? [`${file} is empty or gone, and with it these ${what}: ${gone.join(", ")}.`]
      : [];
  };
  const ids = rules.map(({ id }) => id);
  const ofRules = ruleFilesIn(copy)
    .files.filter(({ name }) => !rules.some(({ file }) => file === name))
    .flatMap(({ name, content }) =>
      lossOf(
        name,
        "rules",
        content.map(({ id }) => id),
        ids,
      ),
    );
  const listsActions = (name: string): boolean =>
    Object.keys(parseYaml(name, policy.texts[name] ?? "", policyFile).content.actions).length > 0;
  const ofPolicies = loadFolder(copy, "policies", policyFile)
    .files.filter(({ name }) => !listsActions(name))
    .flatMap(({ name, content }) => lossOf(name, "actions", Object.keys(content.actions), policy.actions));
  return [...ofRules, ...ofPolicies];
}

/** The files that the daemon runs on: those on disk if they load, and else the last that did. */
export class FilesInForce {
  files: HomeFiles;
  /** The folder whose `mappings/` go with the config at the start. */
  readonly configFrom: string;
  /** The policy on disk is not the one in force, and may have been meant to forbid more. */
  doubtsPolicy = false;
  private readonly copy: LastGood;
  private mappings: Texts;
  private addedRules: Texts = {};
  private trouble: string[] = [];
  private losses: string[] = [];

  /** It throws a `ConfigError` if there is nothing to run on, as at a first start with a broken file. */
  constructor(private readonly directory: string) {
    this.copy = lastGoodOf(directory);
    const problems: string[] = [];
    const onDisk = collect(problems, () => loadHome(directory));
    const [files, from] = onDisk ? [onDisk, undefined] : this.fallBack(problems);
    this.files = files;
    this.configFrom = from?.config ?? directory;
    this.mappings = textsOf(mappingsIn(this.configFrom));
    if (!from) return;
    this.doubtsPolicy = from.policies !== directory;
    this.trouble = [from.config === directory ? ON_OLD_FILES : ON_OLD_CONFIG, ...problems];
  }

  /** A folder with the mappings that are in force, whatever has become of the home's own. */
  get mappingsCopy(): string {
    return this.copy.folder ?? this.directory;
  }

  /** What a person should know about the files, a line each. */
  report(): string[] {
    return [...this.problems(), ...this.losses];
  }

  /** Once the daemon has started on the files. */
  started(teller: Teller): void {
    if (this.problems().length > 0) this.tellProblems(teller);
    this.keep(teller);
  }

  /** The whole home as it is on disk. It throws a `ConfigError`. */
  onDisk(): Loaded {
    const files = loadHome(this.directory);
    const mappings = textsOf(mappingsIn(this.directory));
    const isNewConfig = !isDeepStrictEqual(
      [files.config.content, mappings],
      [this.files.config.content, this.mappings],
    );
    return { ...files, mappings, isNewConfig };
  }

  /** Whether a reload with these files would change nothing. */
  has({ isNewConfig, policy, ruleFiles }: Loaded): boolean {
    const rules = { ...textsOf(this.files.ruleFiles), ...this.addedRules };
    return (
      !isNewConfig && policy.hash === this.files.policy.hash && isDeepStrictEqual(textsOf(ruleFiles), rules)
    );
  }

  /** As `onDisk`, but on any problem it tells a person, and gives nothing. */
  read(teller: Teller): Loaded | undefined {
    try {
      return this.onDisk();
    } catch (error) {
      this.refuse(teller, messageOf(error).split("\n"));
      return undefined;
    }
  }

  /** Once the daemon runs on them. */
  adopt(teller: Teller, files: Loaded): void {
    this.files = files;
    this.mappings = files.mappings;
    this.addedRules = {};
    this.trouble = [];
    this.doubtsPolicy = false;
    this.keep(teller);
  }

  /** The files on disk stay out of force, for these reasons. */
  refuse(teller: Teller, problems: readonly string[]): void {
    const { devices, policy } = this.files;
    this.trouble = [NOT_RELOADED, ...problems];
    this.doubtsPolicy = tryTo(() => loadPolicy(this.directory, devices))?.hash !== policy.hash;
    this.tellProblems(teller);
  }

  /** For a rule file that the daemon has written and loaded itself. */
  add(teller: Teller, name: string, text: string): void {
    this.addedRules = { ...this.addedRules, [name]: text };
    this.write(teller, () => ({ ...this.copy.texts(), [name]: text }));
  }

  private fallBack(problems: string[]): [HomeFiles, Places] {
    const salvaged = this.copy.folder ? undefined : salvage(this.directory);
    if (salvaged) this.copy.replace(salvaged);
    const { folder } = this.copy;
    for (const from of folder ? mixtures(this.directory, folder) : []) {
      const files = tryTo(() => loadHome(this.directory, from));
      if (!files) continue;
      if (salvaged)
        problems.unshift("There was no copy of them yet, so a rule file that does not load is left out.");
      return [files, from];
    }
    throw new ConfigError(problems);
  }

  private problems(): string[] {
    const [summary, ...details] = this.trouble;
    return summary ? [...new Set([summary, ...(this.doubtsPolicy ? [ONLY_PROPOSALS] : []), ...details])] : [];
  }

  private tellProblems({ notify }: Teller): void {
    notify({ event: "reload_failed", title: "A file has a problem", message: this.problems().join("\n") });
  }

  private keep(teller: Teller): void {
    const { folder } = this.copy;
    const { config, policy, ruleFiles } = this.files;
    this.losses = folder ? lossesSince(folder, this.files) : [];
    for (const message of this.losses)
      teller.notify({ event: "reload_failed", title: "A file is empty or gone", message });
    this.write(teller, () => ({ ...textsOf([config, ...ruleFiles]), ...this.mappings, ...policy.texts }));
  }

  private write({ log }: Teller, texts: () => Texts): void {
    try {
      this.copy.replace(texts());
    } catch (error) {
      log.warn(`No copy of the files that loaded could be kept: ${messageOf(error)}`);
    }
  }
}
