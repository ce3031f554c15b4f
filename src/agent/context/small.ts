import type { Device } from "../../model/device.js";
import { isRecord } from "../../model/json.js";
import { KIND_NAMES, setActionOf } from "../../model/kinds.js";
import { settable } from "../../model/settable.js";
import type { Tool } from "../../model/tool.js";
import type { ModelSettings } from "../settings.js";
import { toolName } from "../tools/action-tool.js";
import { isSmall, requestTokens, toolTokens } from "./size.js";
import { CUED_TOOLS, cuedBy } from "./topics.js";

type Ranked = Omit<Tool, "run">;

/** For the prompt and the tools. */
const BUDGET_TOKENS = 2000;
const MAX_TOOLS = 12;

const SETTERS = new Map(KIND_NAMES.map((kind) => [toolName(setActionOf(kind)), kind]));

/** It gets these even where a very long prompt leaves no room for them. */
const FIRST = ["home_read", "room_set", "thermostat_set", "plug_set"];
const ALWAYS = [...FIRST, "light_set", "cover_set", "water_heater_set"];

/** These are for a message in words that no topic knows. */
const FILLING = [
  "turn_undo",
  // Without it, what is asked for later would be done now.
  "schedule_add",
  "note_write",
  "history_read",
  "weather_read",
  "holiday_set",
];

/** Whether a model is ever given a tool, if its words are the right ones. */
export function mayBeGiven(model: ModelSettings | undefined, name: string): boolean {
  return !model || !isSmall(model) || [...ALWAYS, ...FILLING].includes(name) || CUED_TOOLS.has(name);
}

/** A server that enforces the schema then lets no invented id through. */
function withDeviceIds<Offer extends Ranked>(tool: Offer, devices: readonly Device[]): Offer {
  const { properties } = tool.parameters;
  if (!isRecord(properties) || !isRecord(properties.device)) return tool;
  const kind = SETTERS.get(tool.name);
  const ids = devices
    .filter((device) => !kind || device.kind === kind)
    .filter((device) => tool.risk === "read" || Object.keys(settable(device, undefined)).length > 0)
    .map(({ id }) => id);
  if (ids.length === 0) return tool;
  const device = { ...properties.device, enum: ids };
  return { ...tool, parameters: { ...tool.parameters, properties: { ...properties, device } } };
}

/** The tools that a model is given beside the prompt `system`. `said` is what it is asked, newest first. */
export function toolsFor<Offer extends Ranked>(
  model: ModelSettings | undefined,
  tools: readonly Offer[],
  system: string,
  devices: readonly Device[],
  said: readonly string[],
): readonly Offer[] {
  if (!model || !isSmall(model)) return tools;
  const filling = cuedBy(said.slice(0, 1)).length > 0 ? [] : FILLING;
  const hasRooms = tools.some(({ name }) => name === "room_set");
  // Where there are rooms, a thermostat's tool would draw it to a room's own valve.
  const names = [...new Set([...ALWAYS, ...cuedBy(said), ...filling])].filter(
    (name) => !hasRooms || name !== "thermostat_set",
  );
  const chosen: Offer[] = [];
  let room = BUDGET_TOKENS - requestTokens({ system, messages: [], tools: [] });
  for (const tool of names.flatMap((name) => tools.find((one) => one.name === name) ?? [])) {
    const offer = withDeviceIds(tool, devices);
    const fits = toolTokens(offer) <= room && chosen.length < MAX_TOOLS;
    if (!fits && !FIRST.includes(tool.name)) continue;
    room -= toolTokens(offer);
    chosen.push(offer);
  }
  // What the message brought goes last, so that a server can reuse its work on all before it.
  const place = ({ name }: Offer): number => [...new Set([...ALWAYS, ...FILLING, name])].indexOf(name);
  return chosen.sort((one, other) => place(one) - place(other));
}
