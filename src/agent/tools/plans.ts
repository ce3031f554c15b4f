import { z } from "zod";
import { CallError } from "../../model/errors.js";
import type { Tool } from "../../model/tool.js";
import { listPlans, type PlanParts } from "../plans.js";
import { type ActionTool, deviceVerdictOf, handling, TAKEN_BACK, takes, text } from "./action-tool.js";

const PAGE = 25;

export function plansList(parts: PlanParts): ActionTool {
  const query = z.strictObject({ page: z.int().min(1).default(1) });
  return {
    action: "plans.list",
    risk: "read",
    description:
      "Get what is planned or waiting: the holiday, goals, one-offs, temporary changes, approvals.",
    parameters: takes({ page: { type: "integer" } }),
    handler: {
      read: true,
      ...handling(query, ({ page }) => {
        const all = listPlans(parts);
        const plans = all.slice((page - 1) * PAGE, page * PAGE).map(({ id, facts }) => ({ id, ...facts }));
        return {
          status: "done",
          data: { plans, next_page: all.length > page * PAGE ? page + 1 : undefined },
        };
      }),
    },
  };
}

/** It has no action of its own. Each plan is called off by the action that the policy has for it. */
export function planCancel(parts: PlanParts): Tool {
  return {
    name: "plan_cancel",
    risk: "write_reversible",
    description: "Call off something that is planned.",
    parameters: takes({ id: text("From plans_list") }, ["id"]),
    async run({ id }, { submit, withdraw }) {
      const plan = listPlans(parts).find((one) => one.id === String(id));
      if (!plan) throw new CallError("not_found", "There is no such plan. plans_list has their ids.");
      if (plan.card) {
        await withdraw(plan.card);
        return { content: TAKEN_BACK };
      }
      if (!plan.cancel) throw new CallError("forbidden", "Only a person can call that off, in the app.");
      return {
        content: deviceVerdictOf({ ...(await submit(plan.cancel)), data: undefined }, parts.timeZone),
      };
    },
  };
}
