import type { ActionRequest, Activity, Params } from "../../model/action.js";
import type { Device } from "../../model/device.js";
import { own } from "../../model/json.js";
import { KIND_NAMES, KINDS, setActionOf } from "../../model/kinds/index.js";
import type { Role, Source } from "../../model/source.js";
import { deviceOf, house } from "../state/house.js";
import { durationWords } from "./time.js";
import { capitalise, labelOf, nameWords, valueWords } from "./values.js";

/** These need no label: `21 °C` and `on` speak for themselves. */
const MAIN_PROPERTIES = new Set(["setpoint", "on", "mode", "value", "power_w"]);

const JARGON = new Set(["setpoint", "soc", "power_w"]);

const ACTIONS: Record<string, string> = {
  ...Object.fromEntries(KIND_NAMES.map((kind) => [setActionOf(kind), KINDS[kind].words.action])),
  "goal.battery": "Battery goal",
  "goal.plug": "Running-time goal",
  "goal.room": "Warmth goal",
  "goal.cancel": "Cancel a goal",
  "rule.add": "Add a rule",
  "schedule.add": "Schedule for later",
  "note.write": "Keep a note",
  "message.send": "Send a message",
};

export function actionWords(action: string): string {
  return own(ACTIONS, action) ?? nameWords(action.replace(/^mcp\./, "").replaceAll(".", " "));
}

export function deviceName(id: string): string {
  const device = deviceOf(id);
  return device && device.name !== id ? device.name : nameWords(id);
}

/** `21 °C, heat` */
export function settingWords(device: Device | undefined, params: Params): string {
  return Object.entries(params)
    .map(([name, value]) => {
      const words = valueWords(device, name, value);
      const shown = typeof value === "number" ? words : words.toLowerCase();
      if (name === "position") return `${shown} open`;
      return MAIN_PROPERTIES.has(name) ? shown : `${labelOf(name, device).toLowerCase()} ${shown}`;
    })
    .join(", ");
}

/** What was asked for. It has no verb, so it cannot read as if it had been done. */
export function requestWords({ request, params }: { request: ActionRequest; params: Params }): string {
  if (!request.device) {
    const subject = typeof params.device === "string" ? `: ${deviceName(params.device)}` : "";
    return actionWords(request.action) + subject;
  }
  const lease = request.for ? ` for ${durationWords(request.for)}` : "";
  return `${deviceName(request.device)}: ${settingWords(deviceOf(request.device), params)}${lease}`;
}

/** One of the daemon's sentences, with the names that people know in place of those in its files. */
export function plainWords(sentence: string): string {
  const plain = sentence.replace(/\w+(?:\.\w+)?/g, (word) => {
    if (own(ACTIONS, word)) return `“${actionWords(word)}”`;
    if (word.includes("_") && deviceOf(word)) return deviceName(word);
    return JARGON.has(word) ? labelOf(word).toLowerCase() : word;
  });
  return capitalise(plain);
}

export function personWords(name: string): string {
  return name === house().me.name ? "you" : name;
}

/** For the middle of a sentence. */
export function sourceWords({ kind, name, role }: Source): string {
  if (kind === "person") return personWords(name);
  if (kind === "rule") return `the rule “${nameWords(name)}”`;
  if (role) return `the ${kind === "agent" ? "agent" : "program"} “${name}”`;
  if (kind === "system") return "Hearthgate";
  return kind === "agent" ? "the assistant" : "the energy planner";
}

export const PURPOSES: Record<NonNullable<Activity["purpose"]>, string> = {
  undo: "An undo",
  rollback: "Taken back during a stop",
  lease_end: "Put back when its time was up",
};

export const ROLES: Record<Role, string> = {
  owner: "Owner",
  member: "Member",
  viewer: "Viewer",
  agent: "Agent",
  gateway: "Program",
};
