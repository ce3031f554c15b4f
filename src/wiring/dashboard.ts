import { isDeepStrictEqual } from "node:util";
import type { Dashboard } from "../dashboard/dashboard.js";
import { type Caller, HOME_ASSISTANT } from "../model/source.js";
import type { ClimateService } from "./climate.js";
import type { PlannerService } from "./planner.js";
import type { Core, Service } from "./service.js";

/** Who presses its two buttons. */
const PRESSER: Caller = { name: HOME_ASSISTANT.name, role: "member" };

export function wireDashboard(
  core: Core,
  { climate, planner }: { climate: ClimateService; planner: PlannerService },
): Service {
  const { directory, settings, clock, log, events, keyValues, words, home, view, controls, fault } = core;
  const { mqtt, show_in_home_assistant: shown, energy } = settings;
  if (!mqtt || !shown) return {};
  let dashboard: Dashboard | undefined;
  return {
    async start() {
      const { Dashboard } = await import("../dashboard/dashboard.js");
      const { openBroker } = await import("../../connectors/mqtt/link.js");
      dashboard = new Dashboard({
        ...{ clock, log, events, keyValues, words, home, view, fault },
        id: shown.id,
        discoveryPrefix: shown.discovery_prefix,
        timeZone: settings.timezone,
        connect: (will) => openBroker(mqtt, { directory, log, clock, will, guest: true }),
        door: core.bind(HOME_ASSISTANT),
        engage: () => controls.engage(PRESSER, { reason: "Its button in Home Assistant was pressed." }),
        pauseAgents: () => controls.pauseAgents(PRESSER, true),
        climate: climate.status,
        energy: energy && {
          currency: energy.currency,
          facts: () => planner.energy.facts(),
          plan: planner.plan,
          savings: planner.savings,
        },
      });
    },
    stop: () => dashboard?.stop("offline"),
    handOver({ mqtt: nextBroker, show_in_home_assistant: next }) {
      if (!next) return dashboard?.stop("vanish");
      return dashboard?.stop(isDeepStrictEqual([mqtt, shown], [nextBroker, next]) ? "stay" : "offline");
    },
  };
}
