import { definitionOf } from "../../connectors/settings.js";
import { type PlainTargets, zonesOf } from "../model/climate.js";
import type { EnergyView, Goal } from "../model/energy.js";
import { own } from "../model/json.js";
import type { LoadedFile } from "../model/problem.js";
import { PLANNER } from "../model/source.js";
import type { ListTools } from "../model/tool.js";
import { NO_WEATHER, type WeatherView } from "../model/weather.js";
import { energyCommands, PLANNER_OFF, type Reports } from "../planner/commands.js";
import type { PlannerContext, Solve } from "../planner/context.js";
import { energyProblems } from "../planner/problems.js";
import { noTariff } from "../planner/settings.js";
import { Tokens } from "../server/access/tokens.js";
import { watchTopic } from "./connectors.js";
import type { Core, Service } from "./service.js";
import type { Settings } from "./settings.js";

export interface PlannerService extends Service {
  tools: ListTools;
  energy: EnergyView;
  goals(): Goal[];
  plan: Reports["plan"];
  savings: Reports["savings"];
  /** Resolves when the plans and requests under way are done, for a simulated clock to wait on. */
  idle(): Promise<void>;
}

export function plannerProblems(config: LoadedFile<Settings>): string[] {
  const { currency, energy } = config.content;
  const differs = energy && currency && energy.currency !== currency;
  const sentence = `currency is ${currency}, but energy.currency is ${energy?.currency}. Set both to the same.`;
  return [...(differs ? [config.problem(["currency"], sentence)] : []), ...energyProblems(config)];
}

export interface PlannerNeighbours {
  weather?: WeatherView;
  plainTargets?: PlainTargets;
  /** With their mapping files written out. */
  devices?: Settings["devices"];
  solve?: Solve;
}

export async function wirePlanner(
  core: Core,
  {
    weather = NO_WEATHER,
    plainTargets = () => [],
    devices = core.settings.devices,
    solve,
  }: PlannerNeighbours = {},
): Promise<PlannerService> {
  const { timezone, location } = core.settings;
  const zones = zonesOf(core.settings);
  const hasTariff = core.settings.energy !== undefined;
  if (!hasTariff && (weather === NO_WEATHER || Object.keys(zones).length === 0)) return plannerOff();

  const energy = core.settings.energy ?? noTariff();
  const battery = own(devices, energy.battery?.device ?? "");
  const { assemblePlanner } = await import("../planner/assemble.js");
  const { solveInWorker } = await import("./solver.js");
  const { clock, log, events, notify, home, history, keyValues, view, words } = core;
  const context: PlannerContext = {
    ...{ clock, log, events, notify, home, history, keyValues, view, words, weather },
    ...{ hasTariff, zones, plainTargets },
    modeEffects: battery && definitionOf(battery).modeEffects?.(battery),
    settings: energy,
    timeZone: timezone,
    place: location,
    tokens: new Tokens(core),
    clientFor: (source) => core.bind(source.kind === "agent" ? source : PLANNER),
    previewFor: (source) => (request) => core.bind(source).preview(request),
    watchTopic: (topic, onMessage) => watchTopic(core, topic, onMessage),
    solve: solve ?? solveInWorker,
  };
  const [planner, off] = [assemblePlanner(context), plannerOff()];
  return {
    ...planner,
    ...(!hasTariff && {
      tools: off.tools,
      energy: off.energy,
      savings: off.savings,
      handlers: undefined,
      estimateCost: undefined,
    }),
    async handOver({ energy: next, weather: nextWeather }) {
      await planner.stop?.();
      // The next planner takes up the leases of the devices that it still plans for.
      const steered = energy.battery?.device;
      const isLeft = (device: string): boolean =>
        Object.hasOwn(zones, device)
          ? !nextWeather
          : !next || (device === steered && next.battery?.device !== steered);
      for (const { device, property, source, owner } of view.leases())
        if (owner === "planner" && isLeft(device)) core.bind(source).endLeases(device, [property]);
    },
  };
}

function plannerOff(): PlannerService {
  return {
    commands: energyCommands(PLANNER_OFF),
    tools: () => [],
    goals: () => [],
    ...PLANNER_OFF,
    energy: { facts: () => ({}), factsAt: () => ({}), onChange: () => () => {} },
    idle: async () => {},
  };
}
