import type { StartTurn } from "../model/agent.js";
import type { LoadedFile } from "../model/problem.js";
import type { ListTools } from "../model/tool.js";
import type { Core, Part } from "./part.js";
import type { PlannerPart } from "./planner.js";
import type { RulesPart } from "./rules.js";
import type { Settings } from "./settings.js";

export interface AgentPart extends Part {
  tools: ListTools;
  startTurn: StartTurn;
}

export function agentProblems(_config: LoadedFile<Settings>, _directory: string): string[] {
  return [];
}

export function wireAgent(_core: Core, _peers: { rules: RulesPart; planner: PlannerPart }): AgentPart {
  return { tools: () => [], startTurn: async () => {} };
}
