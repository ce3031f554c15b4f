import type { EnergyView } from "../model/energy.js";
import type { LoadedFile } from "../model/problem.js";
import { PLANNER } from "../model/source.js";
import type { ListTools } from "../model/tool.js";
import { NO_WEATHER, type WeatherView } from "../model/weather.js";
import { energyCommands, PLANNER_OFF } from "../planner/commands.js";
import type { PlannerContext } from "../planner/context.js";
import { energyProblems } from "../planner/problems.js";
import type { Solve } from "../planner/solver.js";
import { Tokens } from "../server/access/tokens.js";
import { watchTopic } from "./connectors.js";
import type { Core, Service } from "./service.js";
import type { Settings } from "./settings.js";

export interface PlannerService extends Service {
  tools: ListTools;
  energy: EnergyView;
  /** Resolves when the plans and requests under way are done, for a simulated clock to wait on. */
  idle(): Promise<void>;
}

export function plannerProblems(config: LoadedFile<Settings>): string[] {
  const { currency, energy } = config.content;
  const differs = energy && currency && energy.currency !== currency;
  const sentence = `currency is ${currency}, but energy.currency is ${energy?.currency}. Set both to the same.`;
  return [...(differs ? [config.problem(["currency"], sentence)] : []), ...energyProblems(config)];
}

export async function wirePlanner(
  core: Core,
  solve?: Solve,
  weather: WeatherView = NO_WEATHER,
): Promise<PlannerService> {
  const { energy, timezone, location } = core.settings;
  if (!energy) return plannerOff();

  const { assemblePlanner } = await import("../planner/assemble.js");
  const { solveInWorker } = await import("../planner/solver.js");
  const { clock, log, events, notify, home, history, keyValues, view, words } = core;
  const context: PlannerContext = {
    ...{ clock, log, events, notify, home, history, keyValues, view, words, weather },
    settings: energy,
    timeZone: timezone,
    place: location,
    tokens: new Tokens(core),
    clientFor: (source) => core.bind(source.kind === "agent" ? source : PLANNER),
    previewFor: (source) => (request) => core.bind(source).preview(request),
    watchTopic: (topic, onMessage) => watchTopic(core, topic, onMessage),
    solve: solve ?? solveInWorker,
  };
  const planner = assemblePlanner(context);
  return {
    ...planner,
    async handOver({ energy: next }) {
      await planner.stop?.();
      // The next planner takes up the leases of the devices that it still plans for.
      const battery = energy.battery?.device;
      const isLeft = (device: string): boolean =>
        !next || (device === battery && next.battery?.device !== battery);
      for (const { device, property, source, owner } of view.leases())
        if (owner === "planner" && isLeft(device)) core.bind(source).endLeases(device, [property]);
    },
  };
}

function plannerOff(): PlannerService {
  return {
    commands: energyCommands(PLANNER_OFF),
    tools: () => [],
    energy: { facts: () => ({}), factsAt: () => ({}), onChange: () => () => {} },
    idle: async () => {},
  };
}
