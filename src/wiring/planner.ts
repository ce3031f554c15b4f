import type { EnergyView } from "../model/energy.js";
import type { LoadedFile } from "../model/problem.js";
import type { ListTools } from "../model/tool.js";
import type { Core, Part } from "./part.js";
import type { Settings } from "./settings.js";

export interface PlannerPart extends Part {
  tools: ListTools;
  energy: EnergyView;
}

export function plannerProblems(_config: LoadedFile<Settings>): string[] {
  return [];
}

export async function wirePlanner(_core: Core): Promise<PlannerPart> {
  return { tools: () => [], energy: { facts: () => ({}), factsAt: () => ({}), onChange: () => () => {} } };
}
