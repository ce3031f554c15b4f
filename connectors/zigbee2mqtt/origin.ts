import type { Report } from "../../src/model/connector.js";
import { wordOf } from "../mapping/field.js";
import type { Message } from "./binding.js";
import type { Layout } from "./exposes.js";

function isOnTimetable(message: Message, { output, quirks, bindings }: Layout): boolean {
  // On a unit that also cools, `auto` chooses between heating and cooling.
  const cools = bindings.some(({ limits }) => limits?.values?.includes("cool"));
  const signs = Object.entries(quirks.timetable ?? {})
    .filter(([name]) => !cools || name !== "system_mode")
    .map(([name, values]) => ({ word: wordOf(message[output.keyOf(name)]), words: values.map(wordOf) }));
  // Some valves are in `auto` whenever they regulate, and say "manual" under another key.
  if (signs.some(({ word }) => word === "manual")) return false;
  return signs.some(({ word, words }) => words.includes(word));
}

/**
 * Who moved a valve's setpoint, as far as its message tells.
 * `fellBack`: it has returned to what it had before our last command.
 */
export function originOfSetpoint(message: Message, layout: Layout, fellBack: boolean): Report["origin"] {
  const source = message[layout.output.keyOf("setpoint_change_source")] ?? undefined;
  if (source === "manual") return "person";
  // "externally" is any Zigbee command: ours, if the valve has merely lost it, or a person's in another app.
  if (source !== undefined) return source === "schedule" || fellBack ? "device" : undefined;
  return isOnTimetable(message, layout) ? "device" : undefined;
}
