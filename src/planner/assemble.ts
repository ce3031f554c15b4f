import type { Command } from "../model/command.js";
import type { EnergyView, Goal } from "../model/energy.js";
import { LEDGER_DAYS, savingsQuery } from "../model/energy.js";
import type { ActionHandler, EstimateCost, FindHandler } from "../model/handler.js";
import { own } from "../model/json.js";
import type { ListTools } from "../model/tool.js";
import { briefPlan, briefSavings } from "./briefing.js";
import { energyCommands, type Reports } from "./commands.js";
import type { PlannerContext } from "./context.js";
import { gridChargeCost } from "./cost.js";
import { GoalActions } from "./goals/actions.js";
import { Planner } from "./planner.js";
import { Report } from "./report.js";
import { energyTools } from "./tools.js";
import { usageReport } from "./usage.js";

/** The planner as the door, the server, the rules and the agent each see it. */
export interface AssembledPlanner extends Pick<Planner, "start" | "stop" | "idle"> {
  handlers: FindHandler;
  estimateCost: EstimateCost;
  commands: Command[];
  energy: EnergyView;
  tools: ListTools;
  goals(): Goal[];
  plan: Reports["plan"];
  savings: Reports["savings"];
}

export function assemblePlanner(context: PlannerContext): AssembledPlanner {
  const planner = new Planner(context);
  const report = new Report(context, planner);
  const { battery } = context.settings;
  return {
    handlers: energyActions(context, planner, report),
    estimateCost: gridChargeCost(
      (timeMs) => planner.market.import.at(timeMs),
      (device) => (device === battery?.device ? battery.max_charge_w : undefined),
    ),
    commands: energyCommands(report),
    energy: planner.facts,
    tools: () => energyTools(context),
    goals: () => planner.schedule.goals,
    plan: () => report.plan(),
    savings: (days) => report.savings(days),
    start: () => planner.start(),
    stop: () => planner.stop(),
    idle: () => planner.idle(),
  };
}

function energyActions(context: PlannerContext, planner: Planner, reports: Reports): FindHandler {
  const goals = new GoalActions(context, planner);
  const handlers: Record<string, ActionHandler> = {
    "energy.plan": {
      read: true,
      run: async () => ({
        status: "done",
        data: briefPlan(reports.plan(), context.clock.now(), planner.words),
      }),
    },
    "energy.savings": {
      read: true,
      check: (params) =>
        savingsQuery.safeParse(params).success
          ? undefined
          : `It takes only days, a whole number from 1 to ${LEDGER_DAYS}.`,
      run: async ({ params }) => {
        const { days } = savingsQuery.parse(params);
        return { status: "done", data: briefSavings(reports.savings(days), days, planner.words) };
      },
    },
    "energy.report": usageReport(context, planner.scheduler),
    "goal.battery": goals.setter("battery"),
    "goal.plug": goals.setter("plug"),
    "goal.room": goals.setter("room"),
    "goal.cancel": goals.canceller(),
  };
  return (action) => own(handlers, action);
}
