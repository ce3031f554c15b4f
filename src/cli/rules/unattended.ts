import type { Device } from "../../model/device.js";
import { kindOfAction } from "../../model/kinds.js";
import type { LoadedFile } from "../../model/problem.js";
import type { PolicyTable } from "../../policy/table.js";
import { collisions } from "../../rules/collisions.js";
import { reachOfKind, reachOfRule, refusedSteps } from "../../rules/policy-analysis.js";
import type { Rule } from "../../rules/rule.js";
import type { Settings } from "../../wiring/settings.js";

const PLANNER_ACTIONS = ["battery.set", "plug.set", "thermostat.set"];
const DASHBOARD_ACTIONS = ["room.set", "water_heater.set", "room.resume", "holiday.set", "holiday.cancel"];

export interface UnattendedReport {
  /** The worst that each source can do with nobody asked, ready to print. */
  lines: string[];
  /** Each starts with `file:line:column`. */
  warnings: string[];
}

/** What a newcomer would otherwise take for a broken rule. */
export function rehearsalLines(policy: Pick<PolicyTable, "actions" | "hasTimedRehearsal">): string[] {
  const actions = policy.actions.filter((action) => policy.hasTimedRehearsal(action));
  if (actions.length === 0) return [];
  return [
    "",
    `These rehearse for 14 days from their first start: ${actions.join(", ")}.`,
    "Until then, what rules, the planner and agents ask of them is logged and not sent. People and protective rules act at once.",
    "An owner can end a rehearsal in the app.",
  ];
}

export function unattendedReport(home: {
  config: LoadedFile<Settings>;
  devices: readonly Device[];
  policy: PolicyTable;
  rules: readonly Rule[];
}): UnattendedReport {
  const { config, devices, policy, rules } = home;
  const byId = new Map(devices.map((device) => [device.id, device]));
  const withNoDevice = policy.actions.filter((action) => !kindOfAction(action));
  const zones = devices.filter(({ has_week }) => has_week);
  const sections = new Map([["An agent", reachOfKind("agent", policy.actions, policy, devices)]]);
  if (config.content.energy)
    sections.set("The planner", reachOfKind("planner", PLANNER_ACTIONS, policy, devices));
  if (config.content.show_in_home_assistant)
    sections.set("Home Assistant", reachOfKind("home_assistant", DASHBOARD_ACTIONS, policy, zones));
  sections.set("A gateway", reachOfKind("gateway", withNoDevice, policy, devices));
  for (const rule of rules) sections.set(`The rule "${rule.id}"`, reachOfRule(rule, policy, byId));
  const body = [...sections].flatMap(([source, lines]) =>
    lines.length === 0 ? [`  ${source}: nothing`] : [`  ${source}`, ...lines.map((line) => `    ${line}`)],
  );
  return {
    lines: ["The worst that each source can do with nobody asked:", ...body, ...rehearsalLines(policy)],
    warnings: [...rules.flatMap((rule) => refusedSteps(rule, policy, byId)), ...collisions(rules)],
  };
}
