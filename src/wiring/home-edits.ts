import { existsSync, mkdirSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { heatSourceChoices, type RoomProposal } from "../climate/proposals.js";
import { type Entries, withEntries } from "../config/additions.js";
import { parseYaml } from "../config/yaml-file.js";
import { declareDevices } from "../home/devices.js";
import { CallError } from "../model/errors.js";
import { policyFile } from "../model/policy.js";
import { ConfigError, type LoadedFile } from "../model/problem.js";
import { didYouMean } from "../model/suggest.js";
import { PolicyTable } from "../policy/table.js";
import { roomProblems } from "./climate.js";
import { loadConfig, loadPolicy } from "./home-files.js";
import { missingRoomPolicy } from "./room-policy.js";
import { type Settings, settings } from "./settings.js";
import { CONFIG_FILE } from "./stored-home.js";

// Additions to a home's files. Nothing is written unless all of it loads, and nothing here needs a terminal.

export interface HeatSourceChoice {
  device: string;
  /** Whether it is on under the kill switch, and while the daemon is stopped. */
  restsOn: boolean;
}

/** `${NAME}` in the config would be filled from the environment, so no name may bring one. */
function asPlainText(entries: Entries): Entries {
  return JSON.parse(JSON.stringify(entries).replaceAll("${", "$ {"));
}

function parseConfig(text: string): LoadedFile<Settings> {
  return parseYaml(CONFIG_FILE, text, settings, { environment: process.env });
}

/** In one step, and through a link if the file is one. */
function replaceFile(directory: string, name: string, text: string): void {
  const given = join(directory, name);
  const path = existsSync(given) ? realpathSync(given) : given;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.new`, text, { mode: statSync(path, { throwIfNoEntry: false })?.mode, flush: true });
  renameSync(`${path}.new`, path);
}

export function addDevices(directory: string, devices: Entries): void {
  const { text } = parseConfig(withEntries(loadConfig(directory).text, ["devices"], asPlainText(devices)));
  replaceFile(directory, CONFIG_FILE, text);
}

function withHeatSource(text: string, before: Settings, { device, restsOn }: HeatSourceChoice): string {
  const [choices, present] = [heatSourceChoices(before), before.climate.heat_source?.device];
  if (present !== undefined)
    throw new CallError("conflict", `The heat source is ${present} already. Change it in ${CONFIG_FILE}.`);
  if (!choices.includes(device))
    throw new CallError(
      "not_found",
      `There is no free plug "${device}" to be the heat source.${didYouMean(device, choices)}`,
    );
  const resting = withEntries(text, ["devices", device], { safe: { on: restsOn } });
  return withEntries(resting, ["climate"], { heat_source: { device } });
}

/** Adds rooms, a heat source, and the policy that the home's rooms lack. It gives the files that it changed. */
export function addRooms(
  directory: string,
  rooms: readonly RoomProposal[],
  heatSource?: HeatSourceChoice,
): string[] {
  const before = loadConfig(directory);
  const entries = asPlainText(Object.fromEntries(rooms.map(({ id, ...room }) => [id, room])));
  const withRooms = rooms.length > 0 ? withEntries(before.text, ["rooms"], entries) : before.text;
  const config = parseConfig(heatSource ? withHeatSource(withRooms, before.content, heatSource) : withRooms);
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
