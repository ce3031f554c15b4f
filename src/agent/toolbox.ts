import { resolve } from "node:path";
import type { Params } from "../model/action.js";
import type { AgentStatus, Note } from "../model/agent.js";
import type { DoorView } from "../model/door.js";
import type { ActionHandler } from "../model/handler.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import type { Scrub } from "../model/log.js";
import type { Notify } from "../model/notice.js";
import type { Policy } from "../model/policy.js";
import type { RuleBook } from "../model/rules.js";
import type { ListTools, Tool } from "../model/tool.js";
import type { WeatherReport } from "../model/weather-facts.js";
import type { CalendarParts } from "./calendar/read.js";
import { destinationObstacle, riskObstacle } from "./guards/risks.js";
import type { PlanParts } from "./plans.js";
import type { AgentSettings } from "./settings.js";
import { mendArguments } from "./slips/arguments.js";
import { type ActionTool, asTool, toolName } from "./tools/action-tool.js";
import { activityRead } from "./tools/activity.js";
import { calendarTools } from "./tools/calendar.js";
import { deviceTools } from "./tools/devices.js";
import { fileRead } from "./tools/files.js";
import { type HistoryParts, historyRead } from "./tools/history.js";
import { type HomeToolParts, homeRead } from "./tools/home.js";
import { MESSAGE_ACTION, messageSend } from "./tools/message.js";
import { Mount } from "./tools/mounted.js";
import { noteTools } from "./tools/notes.js";
import { planCancel, plansList } from "./tools/plans.js";
import { reserveTools } from "./tools/reserve.js";
import { roomTools } from "./tools/rooms.js";
import { deviceWhy, draftTool, reviseTool, scheduleTool } from "./tools/rules.js";
import { rulesRead } from "./tools/schedules.js";
import { weatherRead } from "./tools/weather.js";

export interface ToolboxParts extends HomeToolParts, HistoryParts, PlanParts, CalendarParts {
  settings: AgentSettings;
  view: DoorView;
  notes: KeyValueStore<Note>;
  notify: Notify;
  scrub: Scrub;
  ruleBook: RuleBook;
  plannerTools: ListTools;
  weather?: () => WeatherReport;
}

/** Every tool that this home's config and policy let load, and the handlers that the door runs for them. */
export class Toolbox {
  private readonly mounts: Mount[];
  /** The door looks for a handler at every request, and building these tools' schemas would take longer than its checks. */
  private built?: { messagePolicy: Policy | undefined; tools: ActionTool[] };

  constructor(private readonly parts: ToolboxParts) {
    this.mounts = Object.entries(parts.settings.mcp_servers).map(
      ([name, server]) => new Mount(name, server, parts),
    );
  }

  tools(): Tool[] {
    const { home, ruleBook, timeZone, settings, plannerTools } = this.parts;
    const loaded = this.actionTools().filter((tool) => !this.obstacle(tool) && (tool.offered?.() ?? true));
    return [
      ...deviceTools(this.parts),
      ...loaded.map((tool) => asTool(tool, timeZone)),
      scheduleTool(home, timeZone),
      planCancel(this.parts),
      ...roomTools(this.parts),
      ...reserveTools(this.parts),
      draftTool(ruleBook, timeZone),
      reviseTool(ruleBook, timeZone),
      ...plannerTools().filter(({ risk }) => !riskObstacle(risk, settings.allow_risks)),
    ];
  }

  /** For an outside agent. The assistant's own calls are mended before they are checked for repeats. */
  forgivingTools(): Tool[] {
    return this.tools().map((tool) => ({
      ...tool,
      run: (written, call) =>
        tool.run(mendArguments(written, tool, this.parts.home.devices()) as Params, call),
    }));
  }

  leftOut(): AgentStatus["left_out"] {
    return this.actionTools().flatMap((tool) => {
      const why = this.obstacle(tool);
      return why ? { name: toolName(tool.action), why } : [];
    });
  }

  /** An outside agent can name an action without its tool, so one that did not load is refused at the door too. */
  handler(action: string): ActionHandler | undefined {
    const tool = this.actionTools().find((candidate) => candidate.action === action);
    if (!tool) return undefined;
    const obstacle = this.obstacle(tool);
    return obstacle ? { ...tool.handler, check: () => obstacle } : tool.handler;
  }

  async close(): Promise<void> {
    await Promise.all(this.mounts.map((mount) => mount.close()));
  }

  private actionTools(): ActionTool[] {
    const messagePolicy = this.parts.view.policy(MESSAGE_ACTION, "agent");
    if (!this.built || this.built.messagePolicy !== messagePolicy)
      this.built = { messagePolicy, tools: this.ownTools(messagePolicy) };
    return [...this.built.tools, ...this.mounts.flatMap((mount) => mount.tools())];
  }

  private ownTools(messagePolicy: Policy | undefined): ActionTool[] {
    const { parts } = this;
    const { files } = parts.settings;
    return [
      homeRead(parts),
      historyRead(parts),
      rulesRead(parts),
      plansList(parts),
      activityRead(parts),
      deviceWhy(parts.ruleBook, parts.home),
      ...(parts.weather ? [weatherRead(parts.weather, parts)] : []),
      ...(files ? [fileRead(resolve(parts.directory, files))] : []),
      ...calendarTools(parts.settings, parts),
      ...noteTools(parts.notes, parts.clock),
      messageSend(messagePolicy, parts.notify, (text) => this.clean(text)),
    ];
  }

  private obstacle({ action, risk, handler }: ActionTool): string | undefined {
    if (handler.read) return undefined;
    const policy = this.parts.view.policy(action, "agent");
    const byRisk = riskObstacle(risk, this.parts.settings.allow_risks);
    if (byRisk || !policy) return byRisk ?? `No policy lists the action ${action}.`;
    if (policy.tier === 0 && risk !== "read") return `Its risk is ${risk}, so ${action} cannot be tier 0.`;
    return risk === "network" ? destinationObstacle(policy) : undefined;
  }

  private async clean(text: string): Promise<string> {
    const { redactor } = await import("./guards/redact.js");
    return redactor(this.parts.settings.redact)(this.parts.scrub(text));
  }
}
