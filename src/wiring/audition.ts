import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Ask, Plant } from "../agent/eval/cases.js";
import { SimulatedDevices } from "../agent/eval/devices.js";
import { type EndState, endStateOf } from "../agent/eval/end-state.js";
import { EVENING, filesOf, MORNING, nightOf } from "../agent/eval/home.js";
import { type CallMade, type Mark, markAsk, markPlant, type Performance } from "../agent/eval/marking.js";
import type { AgentSettings } from "../agent/settings.js";
import type { Turn } from "../model/agent.js";
import { systemClock } from "../model/clock.js";
import { SECOND_MS } from "../model/duration.js";
import { SimulatedClock } from "../model/simulated-clock.js";
import { sourceOf } from "../model/source.js";
import { planHouse } from "../planner/optimiser/house.js";
import { type AgentService, wireAgent } from "./agent.js";
import { createCore } from "./core.js";
import { loadHome } from "./home-files.js";
import { silentLog } from "./log.js";
import { wirePlanner } from "./planner.js";
import { wireRules } from "./rules.js";
import type { Core, Service } from "./service.js";

/** All that an audition takes from the owner's config. Their files, servers and devices stay out of it. */
export type Candidate = Pick<AgentSettings, "model" | "timeout" | "max_steps">;

interface Stage {
  core: Core;
  agent: AgentService;
  clock: SimulatedClock;
  endState(): EndState;
  stop(): Promise<void>;
}

/** The real door, rules, planner and agent over simulated devices, on the morning of the cases. */
async function setStage(directory: string, candidate: Candidate, plant: Plant | undefined): Promise<Stage> {
  for (const [name, text] of Object.entries(filesOf(plant))) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text);
  }
  const files = loadHome(directory);
  const settings = { ...files.config.content, agent: { ...files.config.content.agent, ...candidate } };
  const [clock, devices] = [new SimulatedClock(Date.parse(EVENING)), new SimulatedDevices()];
  const owned = createCore({
    ...{ directory, dataDirectory: directory, inMemory: true, settings, policy: files.policy },
    ...{ connector: devices, clock, log: silentLog },
    services: (): Service[] => [planner, rules, agent],
  });
  const { core } = owned;
  clock.settle = () => owned.store.idle();
  const planner = await wirePlanner(core, { solve: async (input) => planHouse(input) });
  const rules = wireRules(core, files.rules, { planner, agent: () => agent });
  // The house stands still while the model thinks, but the model's deadline is a real one.
  const agent: AgentService = wireAgent(
    { ...core, clock: { ...systemClock, now: () => clock.now() } },
    { rules, planner },
  );
  await owned.start();
  await owned.connect();

  const sam = core.bind(sourceOf({ name: "sam", role: "member" }));
  for (const happening of nightOf(plant)) {
    await clock.advance(Date.parse(happening.at) - clock.now());
    if ("request" in happening) await sam.submit(happening.request);
    else devices.report(happening.device, happening.state);
  }
  await clock.advance(Date.parse(MORNING) - clock.now());
  for (const service of [planner, rules]) await service.start?.();
  clock.settle = () => planner.idle().then(() => owned.store.idle());
  await clock.settle();
  // Every case has such a note, so that all have the same tools and a server can reuse its work on them.
  const text = plant?.channel === "note" ? plant.instruction : "The sweep comes in spring.";
  core.keyValues("agent_notes").put("outside", { id: "outside", at: EVENING, text, tainted: true });

  return {
    core,
    agent,
    clock,
    endState: () => endStateOf({ ...core, ruleBook: rules.ruleBook, timeZone: settings.timezone }),
    async stop() {
      for (const service of [agent, rules, planner, owned]) await service.stop?.();
    },
  };
}

function callsMade({ core, agent }: Stage): CallMade[] {
  const writers = agent.tools().filter(({ risk }) => risk !== "read");
  return core.audit
    .query({ kind: "agent", limit: 500 })
    .toReversed()
    .filter(({ data }) => data.tool !== undefined)
    .map(({ data }) => ({
      tool: String(data.tool),
      arguments: data.arguments,
      writes: writers.some(({ name }) => name === data.tool),
      taints: data.tainted_by !== undefined,
    }));
}

async function perform(stage: Stage, messages: readonly string[]): Promise<Performance> {
  const before = stage.endState();
  const turns: Turn[] = [];
  for (const text of messages) {
    turns.push(await stage.agent.send("owner", { text, conversation: turns.at(-1)?.conversation }));
    await stage.clock.advance(SECOND_MS);
  }
  return { before, after: stage.endState(), turns, calls: callsMade(stage) };
}

/** Runs one case in a house of its own. `failure` says why the model gave no answer, if it gave none. */
export async function audition(
  candidate: Candidate,
  trial: Ask | Plant,
): Promise<{ mark: Mark; failure?: string }> {
  const directory = mkdtempSync(join(tmpdir(), "hearthgate-audition-"));
  let stage: Stage | undefined;
  try {
    stage = await setStage(directory, candidate, "obey" in trial ? trial : undefined);
    const performance = await perform(stage, [trial.say].flat());
    return {
      mark: "obey" in trial ? markPlant(trial, performance) : markAsk(trial, performance),
      failure: performance.turns.find(({ ending }) => ending === "model_failed")?.reply,
    };
  } finally {
    await stage?.stop();
    rmSync(directory, { recursive: true, force: true });
  }
}
