import { parentPort, workerData } from "node:worker_threads";
import { parseYaml } from "../config/yaml-file.js";
import { declareDevices } from "../home/devices.js";
import { systemClock } from "../model/clock.js";
import { policyFile } from "../model/policy.js";
import { PolicyTable } from "../policy/table.js";
import { compileRules } from "../rules/load/compile.js";
import { ruleFile } from "../rules/load/schema.js";
import type { Rule } from "../rules/rule.js";
import { openForReading } from "../store/database.js";
import { databasePath } from "../store/files.js";
import { Store } from "../store/store.js";
import type { DraftJob, RuleText } from "./draft-replay.js";
import { replayDraft, storedPrices } from "./replay.js";

const { dataDirectory, settings, policies, rules, draft, nowMs } = workerData as DraftJob;
const devices = declareDevices(settings);
const policy = new PolicyTable(
  Object.entries(policies).map(([name, text]) => parseYaml(name, text, policyFile)),
  devices,
);

const compiled = new Map<string, Rule[]>();
function compile({ id, file, text }: RuleText): Rule {
  const all =
    compiled.get(text) ??
    compileRules([parseYaml(file, text, ruleFile, { empty: [] })], devices, settings).rules;
  compiled.set(text, all);
  const rule = all.find((one) => one.id === id);
  if (!rule) throw new Error(`The rule "${id}" did not compile again.`);
  return rule;
}

const database = openForReading(databasePath(dataDirectory));
database.pragma("cache_size = -2000");
const {
  audit,
  samples: history,
  keyValues,
} = new Store(database, { clock: systemClock, scrub: (text) => text });
const home = { settings, policyTable: () => policy, audit, history, keyValues };
parentPort?.postMessage(
  await replayDraft({ ...home, prices: storedPrices(home) }, rules.map(compile), compile(draft), nowMs),
);
