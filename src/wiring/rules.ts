import type { Device } from "../model/device.js";
import type { LoadedFile } from "../model/problem.js";
import type { RuleDesk } from "../model/rules.js";
import type { AgentPart } from "./agent.js";
import type { Core, Part } from "./part.js";
import type { PlannerPart } from "./planner.js";
import type { Settings } from "./settings.js";

export type LoadedRules = readonly unknown[];

export interface RulesPart extends Part {
  desk: RuleDesk;
  reload(rules: LoadedRules): void;
}

export function loadRules(
  _directory: string,
  _config: LoadedFile<Settings>,
  _devices: readonly Device[],
): LoadedRules {
  return [];
}

export function wireRules(
  _core: Core,
  _rules: LoadedRules,
  _peers: { planner: PlannerPart; agent: () => AgentPart },
): RulesPart {
  const absent = (): never => {
    throw new Error("No rule engine is built in.");
  };
  return { desk: { explain: absent, draft: absent, oneOffs: () => [], rules: () => [] }, reload() {} };
}
