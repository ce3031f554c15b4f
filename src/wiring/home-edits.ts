import { heatSourceChoices, type RoomProposal } from "../climate/proposals.js";
import { type Entries, withEntries } from "../config/additions.js";
import { replaceFile } from "../config/replace-file.js";
import { parseYaml } from "../config/yaml-file.js";
import { declareDevices } from "../home/devices.js";
import { CallError } from "../model/errors.js";
import { policyFile } from "../model/policy.js";
import { ConfigError } from "../model/problem.js";
import type { HeatSourceChoice } from "../model/setup.js";
import { didYouMean } from "../model/suggest.js";
import { PolicyTable } from "../policy/table.js";
import { roomProblems } from "./climate.js";
import { withHeatSource, withMore } from "./config-changes.js";
import { loadConfig, loadPolicy, parseConfig } from "./home-files.js";
import { missingRoomPolicy } from "./room-policy.js";
import type { Settings } from "./settings.js";
import { CONFIG_FILE } from "./stored-home.js";

// Additions to a home's files. Nothing is written unless all of it loads, and nothing here needs a terminal.

export function addDevices(directory: string, devices: Entries): void {
  const { text } = parseConfig(withMore(loadConfig(directory).text, "devices", devices));
  replaceFile(directory, CONFIG_FILE, text);
}

function withFirstHeatSource(text: string, content: Settings, choice: HeatSourceChoice): string {
  const [choices, present] = [heatSourceChoices(content), content.climate.heat_source?.device];
  if (present !== undefined)
    throw new CallError("conflict", `The heat source is ${present} already. Change it in ${CONFIG_FILE}.`);
  if (!choices.includes(choice.device))
    throw new CallError(
      "not_found",
      `There is no free plug "${choice.device}" to be the heat source.${didYouMean(choice.device, choices)}`,
    );
  return withHeatSource({ text, content }, choice);
}

/** Adds rooms, a heat source, and the policy that the home's rooms lack. It gives the files that it changed. */
export function addRooms(
  directory: string,
  rooms: readonly RoomProposal[],
  heatSource?: HeatSourceChoice,
): string[] {
  const before = loadConfig(directory);
  const entries = Object.fromEntries(rooms.map(({ id, ...room }) => [id, room]));
  const withRooms = rooms.length > 0 ? withMore(before.text, "rooms", entries) : before.text;
  const config = parseConfig(
    heatSource ? withFirstHeatSource(withRooms, before.content, heatSource) : withRooms,
  );
  const problems = roomProblems(config);
  if (problems.length > 0)
    throw new ConfigError(["Nothing was added, because the config would not load:", ...problems]);

  const devices = declareDevices(config.content);
  const policy = loadPolicy(directory, devices);
  const changed: Record<string, string> = {};
  for (const { file, path, entries } of missingRoomPolicy({ config, devices, policy }))
    changed[file] = withEntries(changed[file] ?? policy.texts[file] ?? "actions:\n", path, entries);
  const texts = Object.entries({ ...policy.texts, ...changed });
  new PolicyTable(
    texts.map(([name, text]) => parseYaml(name, text, policyFile)),
    devices,
  );

  // The config comes last, so that no room is ever there without its policy.
  if (config.text !== before.text) changed[CONFIG_FILE] = config.text;
  for (const [name, text] of Object.entries(changed)) replaceFile(directory, name, text);
  return Object.keys(changed);
}
