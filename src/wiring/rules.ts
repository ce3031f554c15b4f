import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { dataOf, withItem } from "../config/edits.js";
import { loadFolder, readText } from "../config/folder.js";
import { replaceFile } from "../config/replace-file.js";
import { parseYaml } from "../config/yaml-file.js";
import { declareDevices } from "../home/devices.js";
import type { StartTurn } from "../model/agent.js";
import type { Cancel } from "../model/clock.js";
import type { Device } from "../model/device.js";
import { DAY_MS } from "../model/duration.js";
import { ConfigError } from "../model/problem.js";
import {
  ADD_RULE_ACTION,
  CANCEL_ONE_OFF_ACTION,
  CHANGE_RULE_ACTION,
  RULES_UPDATED,
  type RuleBook,
  SCHEDULE_ACTION,
} from "../model/rules.js";
import { NO_WEATHER_FACTS } from "../model/weather-facts.js";
import type { PeopleWords } from "../model/words/people.js";
import { ruleCommands } from "../rules/commands.js";
import { Drafts } from "../rules/drafts.js";
import { Engine } from "../rules/engine/engine.js";
import { explain } from "../rules/explain.js";
import { describeSkip, explainRule } from "../rules/explain-rule.js";
import { compileRules, type RuleFile } from "../rules/load/compile.js";
import { ruleFile } from "../rules/load/schema.js";
import { OneOffs } from "../rules/one-offs.js";
import { Replays } from "../rules/replays.js";
import { Revisions } from "../rules/revisions.js";
import { type Rule, ruleSource, usesCron } from "../rules/rule.js";
import { wakeHourly } from "../rules/wake-up.js";
import { Tokens } from "../server/access/tokens.js";
import type { ClimateService } from "./climate.js";
import type { ReplayDraft } from "./draft-replay.js";
import type { PlannerService } from "./planner.js";
import type { Core, Service } from "./service.js";
import type { Settings } from "./settings.js";
import type { WeatherService } from "./weather.js";

/** A burst of runs is one piece of news for the app. */
const UPDATE_DELAY_MS = 250;

export type LoadedRules = readonly Rule[];

export interface RulesService extends Service {
  ruleBook: RuleBook;
  reload(rules: LoadedRules): void;
  /** Those of the last load, and the drafts that were approved since. */
  loaded(): LoadedRules;
}

interface RulesNeeds {
  planner: Pick<PlannerService, "energy">;
  climate?: Pick<ClimateService, "explain">;
  weather?: Pick<WeatherService, "facts">;
  agent: () => { startTurn: StartTurn };
  /** Left out, drafts are replayed on this thread, as in a home that lives in memory. */
  replay?: ReplayDraft;
  /** An approved draft or change has been written to a file. */
  onWrite?: (name: string, text: string) => void;
}

export function compileRuleFiles(
  loaded: { files: RuleFile[]; problems: string[] },
  settings: Settings,
  devices: readonly Device[],
): LoadedRules {
  const { rules, problems } = compileRules(loaded.files, devices, settings);
  if (loaded.problems.length + problems.length > 0) throw new ConfigError([...loaded.problems, ...problems]);
  return rules;
}

/** As they are written. Their names and conditions can be checked only against a config. */
export function ruleFilesIn(directory: string): { files: RuleFile[]; problems: string[] } {
  return loadFolder(directory, "rules", ruleFile, { empty: [] });
}

function wireDrafts(
  core: Core,
  engine: Engine,
  replay: (rules: readonly Rule[], draft: Rule) => Promise<string>,
  load: RulesService["reload"],
  onWrite: RulesNeeds["onWrite"],
): { drafts: Drafts; revisions: Revisions } {
  const { clock, keyValues, settings, directory } = core;
  const rules = (): LoadedRules => engine.rules();
  const compile = (name: string, yaml: string): LoadedRules => {
    const files = [parseYaml(name, yaml, ruleFile, { empty: [] })];
    return compileRuleFiles({ files, problems: [] }, settings, declareDevices(settings));
  };
  const replays = new Replays(clock, keyValues("rule_drafts"), (rule) =>
    replay(
      rules().filter(({ id }) => id !== rule.id),
      rule,
    ),
  );
  const create = (name: string, text: string): void => {
    const path = join(directory, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: "wx", flush: true });
    onWrite?.(name, text);
  };
  const rewrite = (name: string, before: string, after: string): void => {
    if (readText(directory, name) !== before)
      throw new Error(`${name} has been edited since it was loaded. Reload first.`);
    replaceFile(directory, name, after);
    onWrite?.(name, after);
  };
  return {
    drafts: new Drafts({ rules, compile, create, adopt: (rule) => load([...rules(), rule]) }, replays),
    revisions: new Revisions({ rules, compile, parse: dataOf, withItem, rewrite, load }, replays),
  };
}

export function wireRules(
  core: Core,
  rules: LoadedRules,
  { planner, climate, weather, agent, replay, onWrite }: RulesNeeds,
): RulesService {
  const { clock, log, events, home, view, audit, history, keyValues, notify, words } = core;
  const { timezone: timeZone, location } = core.settings;
  let cancelUpdate: Cancel | undefined;
  const onUpdate = (): void => {
    cancelUpdate ??= clock.after(UPDATE_DELAY_MS, () => {
      cancelUpdate = undefined;
      events.emit("broadcast", { method: RULES_UPDATED, params: {} });
    });
  };
  const shared = { clock, log, events, home, view, audit, keyValues, notify, timeZone, words, onUpdate };
  const engine = new Engine({
    ...shared,
    location,
    clientOf: (rule) => core.bind(ruleSource(rule)),
    energy: planner.energy,
    weather: weather?.facts ?? NO_WEATHER_FACTS,
    startTurn: (step) => agent().startTurn(step),
  });
  const oneOffs = new OneOffs({ ...shared, bind: (source) => core.bind(source), tokens: new Tokens(shared) });
  let stopWaking: Cancel | undefined;
  const load = (table: LoadedRules): void => {
    engine.load(table);
    if (table.some(usesCron)) stopWaking ??= wakeHourly(events, () => engine.wake());
  };
  const stopping = new AbortController();
  const replayDraft = async (others: readonly Rule[], draft: Rule): Promise<string> => {
    if (replay) return replay(others, draft, stopping.signal);
    const home = { ...core, prices: async () => planner.energy };
    return (await import("./replay.js")).replayDraft(home, others, draft, clock.now());
  };
  const { drafts, revisions } = wireDrafts(core, engine, replayDraft, load, onWrite);
  const handlers = new Map([
    [SCHEDULE_ACTION, oneOffs.handler],
    [CANCEL_ONE_OFF_ACTION, oneOffs.canceller],
    [ADD_RULE_ACTION, drafts.handler],
    [CHANGE_RULE_ACTION, revisions.handler],
  ]);

  const wordsFor = (reader?: "model"): PeopleWords => (reader === "model" ? words.inCelsius() : words);
  const ruleBook: RuleBook = {
    explain(device, at, reader) {
      const words = wordsFor(reader);
      const live = {
        room: (id: string) => climate?.explain(id, words),
        skips: (id: string) =>
          engine
            .skipsFor(id)
            .filter(({ skip }) => clock.now() - skip.atMs < DAY_MS)
            .map(({ rule, skip }) => describeSkip(rule, skip, words)),
      };
      return explain({ ...shared, words, history, devices: home.devices(), live }, device, at);
    },
    explainRule: (id, reader) => explainRule(engine.findings(id), wordsFor(reader)),
    draft: (yaml) => drafts.draft(yaml),
    revise: (id, written) => revisions.revise(id, written),
    written: (id) => revisions.written(id),
    oneOffs: () => oneOffs.list(),
    rules: () => engine.statuses(),
  };
  return {
    handlers: (action) => handlers.get(action),
    ruleBook,
    commands: ruleCommands(ruleBook, engine, oneOffs),
    reload: load,
    loaded: () => engine.rules(),
    start() {
      load(rules);
      oneOffs.start();
    },
    stop() {
      stopping.abort();
      stopWaking?.();
      engine.stop();
      oneOffs.stop();
      cancelUpdate?.();
      // A request that is still under way must not start the timer again.
      cancelUpdate = () => {};
    },
  };
}
