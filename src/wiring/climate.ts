import { Controller } from "../climate/controller.js";
import { climateProblems } from "../climate/problems.js";
import { implement } from "../model/api.js";
import {
  type ClimateStatus,
  noRooms,
  type PlainTargets,
  type RoomExplanation,
  zonesOf,
} from "../model/climate.js";
import type { LoadedFile } from "../model/problem.js";
import { READERS } from "../model/source.js";
import type { PeopleWords } from "../model/words/people.js";
import { idAfter } from "./handover.js";
import type { Core, Service } from "./service.js";
import type { Settings } from "./settings.js";

export interface ClimateService extends Service {
  status(): ClimateStatus;
  plainTargets: PlainTargets;
  /** Undefined for what is no room. */
  explain(id: string, words: PeopleWords): RoomExplanation | undefined;
  /** Resolves when the requests under way are done, for a simulated clock to wait on. */
  idle(): Promise<void>;
}

export function roomProblems(config: LoadedFile<Settings>): string[] {
  return climateProblems(config);
}

export function wireClimate(core: Core): ClimateService {
  const { climate } = core.settings;
  const controller = Object.keys(zonesOf(core.settings)).length > 0 ? new Controller(core) : undefined;
  const status = (): ClimateStatus => controller?.status() ?? noRooms(climate);
  return {
    status,
    climate: status,
    plainTargets: (id, untilMs) => controller?.plainTargets(id, untilMs) ?? [],
    explain: (id, words) => controller?.explain(id, words),
    commands: [
      implement("rooms.list", {
        summary: "Each room's and tank's target and week, the holiday, who is home, and the heat source",
        route: { method: "GET", path: "/v1/rooms" },
        roles: READERS,
        run: status,
      }),
    ],
    handlers: (action) => controller?.actions.handler(action),
    rooms: controller?.keeper,
    start: () => controller?.start(),
    stop: () => controller?.stop(),
    handOver: (next) => controller?.handOver(next, (id) => idAfter(id, core.settings, next)),
    idle: async () => controller?.idle(),
  };
}
