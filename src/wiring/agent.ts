import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { Allowance } from "../agent/allowance.js";
import { Assistant } from "../agent/assistant.js";
import { agentCommands } from "../agent/commands.js";
import { Conversations } from "../agent/conversations.js";
import { DEFAULT_RUBRIC, RUBRIC_FILE, type Rubric, rubric } from "../agent/guards/rubric.js";
import { pathProblems } from "../agent/problems.js";
import { situationOf } from "../agent/situation.js";
import { Toolbox } from "../agent/toolbox.js";
import { listNotes } from "../agent/tools/notes.js";
import { collect, loadFile } from "../config/folder.js";
import { AGENT_UPDATED, type StartTurn } from "../model/agent.js";
import { type ClimateStatus, noRooms } from "../model/climate.js";
import type { LoadedFile } from "../model/problem.js";
import { BUILT_IN_AGENT } from "../model/source.js";
import type { ListTools } from "../model/tool.js";
import type { ClimateService } from "./climate.js";
import type { PlannerService } from "./planner.js";
import type { RulesService } from "./rules.js";
import type { Core, Service } from "./service.js";
import type { Settings } from "./settings.js";
import type { WeatherService } from "./weather.js";

export interface AgentService extends Service {
  /** As an outside agent gets them. */
  tools: ListTools;
  startTurn: StartTurn;
  send: Assistant["send"];
  wake: Assistant["wake"];
  /** Resolves when no turn is running. */
  idle(): Promise<void>;
}

interface AgentNeeds {
  rules: RulesService;
  planner: PlannerService;
  climate?: Pick<ClimateService, "status">;
  weather?: Pick<WeatherService, "report">;
}

function loadRubric(directory: string): Rubric {
  return existsSync(join(directory, RUBRIC_FILE))
    ? loadFile(directory, RUBRIC_FILE, rubric).content
    : DEFAULT_RUBRIC;
}

export function agentProblems(
  config: LoadedFile<Settings>,
  directory: string,
  policiesFrom: string,
): string[] {
  const problems = pathProblems(config.content.agent, resolve(directory)).map(({ path, sentence }) =>
    config.problem(["agent", ...path], sentence),
  );
  collect(problems, () => loadRubric(policiesFrom));
  return problems;
}

export function wireAgent(core: Core, { rules, planner, climate, weather }: AgentNeeds): AgentService {
  const { directory, clock, log, scrub, notify, home, view, history, audit, words } = core;
  const { agent: settings, timezone: timeZone } = core.settings;
  const shared = { settings, timeZone, clock, log, scrub, notify, home, view };
  const onUpdate = (): void => core.events.emit("broadcast", { method: AGENT_UPDATED, params: {} });
  const notes = core.keyValues("agent_notes");
  const conversations = new Conversations(core.keyValues("agent_conversations"));
  // Whoever is given the name next must not read them.
  core.events.on("token.revoked", ({ name }) => conversations.forgetAll(name));
  const allowance = new Allowance(settings.daily_limits, core.keyValues("agent_usage"), clock, timeZone);
  const status = (): ClimateStatus => climate?.status() ?? noRooms(core.settings.climate);
  const plans = { ...shared, ruleBook: rules.ruleBook, climate: status, goals: planner.goals };
  const toolbox = new Toolbox({
    ...plans,
    directory,
    history,
    notes,
    rooms: () => status().rooms,
    weather: weather?.report,
    plannerTools: planner.tools,
  });
  const assistant = new Assistant({
    ...shared,
    door: core.bind(BUILT_IN_AGENT),
    audit,
    words,
    onUpdate,
    tools: () => toolbox.tools(),
    conversations,
    allowance,
    situation: (starter) => situationOf(starter, clock.now(), listNotes(notes), plans),
    rubric: () => loadRubric(directory),
    tell: (to, params) => core.events.emit("broadcast", { method: "agent.progress", params, to }),
  });
  return {
    handlers: (action) => toolbox.handler(action),
    tools: () => toolbox.forgivingTools(),
    startTurn: assistant.startTurn,
    wake: assistant.wake,
    send: (person, message) => assistant.send(person, message),
    idle: () => assistant.idle(),
    commands: agentCommands({
      settings,
      assistant,
      conversations,
      allowance,
      toolbox,
      notes,
      view,
      onUpdate,
    }),
    async stop() {
      await Promise.all([assistant.stop(), toolbox.close()]);
    },
  };
}
