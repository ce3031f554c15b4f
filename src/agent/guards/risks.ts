import { listsDestinations } from "../../model/bound.js";
import type { ActionHandler } from "../../model/handler.js";
import type { Policy } from "../../model/policy.js";
import type { Risk } from "../../model/tool.js";
import { gatedRisk } from "../settings.js";

/** Why a tool of this risk does not load, if it does not. */
export function riskObstacle(risk: Risk, allowed: readonly Risk[]): string | undefined {
  return gatedRisk.safeParse(risk).success && !allowed.includes(risk)
    ? `Its risk is ${risk}, which agent.allow_risks does not name.`
    : undefined;
}

/** Why a tool that sends something out does not load, if it does not. */
export function destinationObstacle({ params }: Pick<Policy, "params">): string | undefined {
  return params.to?.enum || listsDestinations(params)
    ? undefined
    : 'It sends things out, so its policy must list where to: a "url" or "email" bound, or an "enum" for "to".';
}

/** Who must approve each call, whatever tier the policy gives it. */
export function approverOf(risk: Risk): ActionHandler["approver"] {
  if (risk === "spend") return "owner";
  return risk === "irreversible" || risk === "delete" ? "person" : undefined;
}

/** Whether a call can be left on a card when nobody is there. If it cannot be taken back, the answer is no. */
export function canWaitUnattended(risk: Risk): boolean {
  return risk === "read" || risk === "write_reversible";
}
