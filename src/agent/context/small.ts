import type { Device } from "../../model/device.js";
import type { Tool } from "../../model/tool.js";
import type { ModelSettings } from "../settings.js";
import { simpler } from "./simpler.js";
import { isSmall, requestTokens, toolTokens } from "./size.js";
import { CUED_TOOLS, cuedBy, isPlainQuestion, namesLaterTime } from "./topics.js";

/** For the prompt and the tools. */
const BUDGET_TOKENS = 2000;
const MAX_TOOLS = 12;

/** It gets these even where a very long prompt leaves no room for them. */
const FIRST = ["home_read", "room_set", "thermostat_set", "plug_set"];
const ALWAYS = [...FIRST, "light_set", "cover_set", "water_heater_set"];

/** These are for a message in words that no topic knows. */
const FILLING = [
  "turn_undo",
  // Without it, what is asked for later would be done now.
  "schedule_add",
  "note_write",
  "weather_read",
  "holiday_set",
];

/** Whether a model is ever given a tool, if its words are the right ones. */
export function mayBeGiven(model: ModelSettings | undefined, name: string): boolean {
  return !model || !isSmall(model) || [...ALWAYS, ...FILLING].includes(name) || CUED_TOOLS.has(name);
}

/** The tools that a model is given beside the prompt `system`. `said` is what it is asked, newest first. */
export function toolsFor(
  model: ModelSettings | undefined,
  tools: readonly Tool[],
  system: string,
  devices: readonly Device[],
  said: readonly string[],
): readonly Tool[] {
  if (!model || !isSmall(model)) return tools;
  // Asked how warm a room is, a small model may set it.
  const usable = isPlainQuestion(said[0] ?? "") ? tools.filter(({ risk }) => risk === "read") : tools;
  const named = (name: string): Tool | undefined => usable.find((tool) => tool.name === name);
  const filling = cuedBy(said.slice(0, 1)).length > 0 ? [] : FILLING;
  const doubles = [
    // It would draw the model to a room's own valve.
    named("room_set") && "thermostat_set",
    // Each device's tool then takes a time.
    said.some(namesLaterTime) && "schedule_add",
  ];
  const names = [...new Set([...ALWAYS, ...cuedBy(said), ...filling])].filter(
    (name) => !doubles.includes(name),
  );
  const chosen: Tool[] = [];
  let room = BUDGET_TOKENS - requestTokens({ system, messages: [], tools: [] });
  for (const tool of names.flatMap((name) => named(name) ?? [])) {
    const offer = simpler(tool, devices, said, named("schedule_add"));
    const fits = toolTokens(offer) <= room && chosen.length < MAX_TOOLS;
    if (!fits && !FIRST.includes(tool.name)) continue;
    room -= toolTokens(offer);
    chosen.push(offer);
  }
  // What the message brought goes last, so that a server can reuse its work on all before it.
  const place = ({ name }: Tool): number => [...new Set([...ALWAYS, ...FILLING, name])].indexOf(name);
  return chosen.sort((one, other) => place(one) - place(other));
}
