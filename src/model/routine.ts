import type { ActionRequest } from "./action.js";
import type { Source } from "./source.js";

export const ZONE_ACTIONS: readonly string[] = ["room.set", "water_heater.set"];

/**
 * The controller's commands and the plan's moves of rooms and tanks come by the hundred, and would bury what people
 * look for. Lists of the latest changes leave them out.
 */
export function isRoutine({ source, request }: { source: Source; request: ActionRequest }): boolean {
  return source.kind === "controller" || (source.kind === "planner" && ZONE_ACTIONS.includes(request.action));
}
