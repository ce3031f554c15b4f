import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { AgentSettings } from "../../agent/settings.js";
import { systemClock } from "../../model/clock.js";
import type { Connector } from "../../model/connector.js";
import { DAY_MS, HOUR_MS } from "../../model/duration.js";
import { SimulatedClock } from "../../model/simulated-clock.js";
import type { Weather } from "../../model/weather.js";
import { planHouse } from "../../planner/optimiser/house.js";
import { FORECAST_DAYS, type WeatherSource } from "../../weather/hours.js";
import { type AgentService, wireAgent } from "../agent.js";
import { type ClimateService, wireClimate } from "../climate.js";
import { createCore } from "../core.js";
import { firstPolicy } from "../first-policy.js";
import { loadHome } from "../home-files.js";
import { silentLog } from "../log.js";
import { type PlannerService, wirePlanner } from "../planner.js";
import { type RulesService, wireRules } from "../rules.js";
import type { Core, Service } from "../service.js";
import { wireWaking } from "../waking.js";
import { wireWeather } from "../weather.js";
import { type RecordedTurn, recorded } from "./record.js";

const OWNER = { name: "owner", role: "owner" } as const;

/** All that an audition takes from the owner's config. Their files, servers and devices stay out of it. */
export type Candidate = Pick<AgentSettings, "model" | "timeout" | "max_steps">;

export interface Scene {
  config: Record<string, unknown>;
  files: Record<string, string>;
  startMs: number;
  connector: Connector;
  weatherAt?(timeMs: number): Weather;
}

/** The real door and services, under the policies that `init` writes, on a simulated clock. */
export interface Stage {
  core: Core;
  clock: SimulatedClock;
  agent: AgentService;
  climate: ClimateService;
  planner: PlannerService;
  rules: RulesService;
  /** The turns that the agent has taken by itself. */
  woken: RecordedTurn[];
  /** Until the services start, time passes cheaply. These are the weather and the rooms. */
  startRooms(): Promise<void>;
  /** The planner, the rules and the agent's wake-ups. */
  startRest(): Promise<void>;
  /** The owner approves all that waits. It says how many approvals that took: a plan is one. */
  approve(): Promise<number>;
}

/** A forecast that comes true. */
function sourceOf(weatherAt: (timeMs: number) => Weather, clock: SimulatedClock): WeatherSource {
  return {
    pauseMs: 6 * HOUR_MS,
    async load() {
      const todayMs = Math.floor(clock.now() / DAY_MS) * DAY_MS;
      const times = Array.from({ length: 24 * FORECAST_DAYS }, (_, hour) => todayMs + hour * HOUR_MS);
      return { hours: times.map((startMs) => ({ startMs, ...weatherAt(startMs) })) };
    },
  };
}

/** JSON is also YAML. */
function writeHome(directory: string, { config, files }: Scene): void {
  const all = { ...firstPolicy(), "config/hearthgate.yaml": JSON.stringify(config), ...files };
  for (const [name, text] of Object.entries(all)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text);
  }
}

async function build(
  directory: string,
  scene: Scene,
  candidate: Candidate,
  started: Service[],
): Promise<Stage> {
  const files = loadHome(directory);
  const settings = { ...files.config.content, agent: { ...files.config.content.agent, ...candidate } };
  const clock = new SimulatedClock(scene.startMs);
  const owned = createCore({
    ...{ directory, dataDirectory: directory, inMemory: true, settings, policy: files.policy },
    ...{ connector: scene.connector, clock, log: silentLog },
    services: (): Service[] => [weather, climate, planner, rules, agent],
  });
  const { core } = owned;
  const weather = await wireWeather(core, scene.weatherAt && sourceOf(scene.weatherAt, clock));
  const climate = wireClimate(core);
  const planner = await wirePlanner(core, {
    weather: weather.view,
    plainTargets: climate.plainTargets,
    solve: async (input) => planHouse(input),
  });
  const rules = wireRules(core, files.rules, { planner, climate, weather, agent: () => agent });
  // The house stands still while the model thinks, but the model's deadline is a real one.
  const agent: AgentService = wireAgent(
    { ...core, clock: { ...systemClock, now: () => clock.now() } },
    { rules, planner, climate, weather },
  );
  const woken: RecordedTurn[] = [];
  const wake: AgentService["wake"] = async (cause, prompt) => {
    woken.push(await recorded(agent.wake(cause, prompt), core, agent));
    return woken.at(-1);
  };
  const waking = wireWaking(core, { agent: { wake }, weather });
  clock.settle = async () => {
    // Each waits for the door, whose answers wake the others.
    for (let round = 0; round < 3; round++)
      await Promise.all([owned.store, weather, climate, planner, waking, agent].map((part) => part.idle()));
  };
  const start = async (...services: Service[]): Promise<void> => {
    for (const service of services) {
      started.push(service);
      await service.start?.();
    }
    await clock.advance(0);
  };

  await start(owned);
  await owned.connect();
  for (const { action } of core.view.rehearsals()) await core.controls.endRehearsal(OWNER, action);
  return {
    ...{ core, clock, agent, climate, planner, rules, woken },
    startRooms: () => start(weather, climate),
    startRest: () => start(planner, rules, agent, waking),
    async approve() {
      const cards = core.view.approvals();
      for (const { id } of cards) await core.controls.approve(OWNER, id);
      await clock.advance(0);
      return new Set(cards.map(({ id, plan }) => plan ?? id)).size;
    },
  };
}

/** Runs a play in a home of its own, and leaves nothing behind. */
export async function onStage<Outcome>(
  scene: Scene,
  candidate: Candidate,
  play: (stage: Stage) => Promise<Outcome>,
): Promise<Outcome> {
  const directory = mkdtempSync(join(tmpdir(), "hearthgate-audition-"));
  const started: Service[] = [];
  try {
    writeHome(directory, scene);
    return await play(await build(directory, scene, candidate, started));
  } finally {
    for (const service of started.toReversed()) await service.stop?.();
    rmSync(directory, { recursive: true, force: true });
  }
}
