import { CONNECTORS } from "../../../connectors/settings.js";
import { type Clock, systemClock } from "../../model/clock.js";
import { SECOND_MS } from "../../model/duration.js";
import { CallError } from "../../model/errors.js";
import { didYouMean } from "../../model/suggest.js";
import { printable } from "../../model/words/printable.js";
import {
  askDeviceFaults,
  type Findings,
  REJOIN_MS,
  type Surroundings,
  searchAll,
  withEmbeddedBroker,
} from "../../wiring/discovery.js";
import { addDevices } from "../../wiring/home-edits.js";
import { type Candidate, entryFor, nameCandidates } from "../../wiring/naming.js";
import { scrubberFor } from "../../wiring/secrets.js";
import { CONFIG_FILE } from "../../wiring/stored-home.js";
import { table } from "../plain-text.js";
import { checkRoomFlags, type RoomFlags, setUpRooms } from "./rooms.js";
import { daemonsSnapshot, surroundingsOf } from "./surroundings.js";
import { answerTo, hasTerminal } from "./terminal.js";

export interface DiscoverFlags extends RoomFlags {
  add?: string[];
  all?: boolean;
  mdns?: boolean;
  baseTopic?: string;
}

async function search(
  around: Surroundings,
  { mdns, baseTopic, rooms, heatSource }: DiscoverFlags,
): Promise<Findings> {
  const { mqtt } = around.settings;
  const freshBroker = mqtt !== undefined && "embedded" in mqtt && !(await daemonsSnapshot(around.directory));
  const look = (): Promise<Findings | undefined> => searchAll(around, { mdns, baseTopic, freshBroker });
  if (freshBroker)
    console.error(`Starting the embedded broker, and giving devices ${REJOIN_MS / SECOND_MS} s to connect.`);
  const findings = await (freshBroker ? withEmbeddedBroker(around, look) : look());
  // Rooms can be made of devices that were written by hand.
  if (!findings && !rooms && !heatSource) {
    throw new CallError(
      "invalid",
      `There is nowhere to look. Add "mqtt" or "home_assistant" to ${CONFIG_FILE}, or use --mdns.`,
    );
  }
  return findings ?? { found: [], faults: [] };
}

function printList(candidates: readonly Candidate[]): void {
  const rows = candidates.map(({ id, configured, entry, name, model }) => [
    id,
    configured ? "added" : "new",
    entry.kind,
    entry.connector,
    `${name} (${model})`,
  ]);
  console.log(table([["ID", "STATE", "KIND", "CONNECTOR", "NAME"], ...rows]));
}

async function choose(candidates: readonly Candidate[], { add, all }: DiscoverFlags): Promise<string[]> {
  const fresh = candidates.filter(({ configured }) => !configured);
  if (all) return fresh.map(({ id }) => id);
  if (add) {
    const ids = candidates.map(({ id }) => id);
    const wanted = add.flatMap((list) => list.split(",")).filter(Boolean);
    const stray = wanted.find((id) => !ids.includes(id));
    if (stray === undefined) return wanted;
    throw new CallError(
      "not_found",
      `Nothing was added, because no "${stray}" was found.${didYouMean(stray, ids)}`,
    );
  }
  if (fresh.length === 0) return [];
  if (!hasTerminal()) {
    console.error("Nothing was added. Choose with --add ID, or take every new one with --all.");
    return [];
  }
  const { autocompleteMultiselect } = await import("@clack/prompts");
  const options = fresh.map(({ id, name, entry }) => ({
    value: id,
    label: name,
    hint: `${entry.kind}, ${entry.connector}`,
  }));
  return answerTo(autocompleteMultiselect({ message: "Which should Hearthgate look after?", options }));
}

function addToConfig(home: string, chosen: readonly Candidate[]): void {
  const devices = Object.fromEntries(chosen.map((candidate) => [candidate.id, entryFor(candidate)]));
  addDevices(home, devices);
  const ids = Object.keys(devices).join(", ");
  console.log(
    `Added ${ids} to ${CONFIG_FILE}. They take effect at a reload, or when the daemon next starts.`,
  );
}

/** It gives whether every place could be searched. */
export async function discover(
  home: string,
  flags: DiscoverFlags,
  clock: Clock = systemClock,
): Promise<boolean> {
  checkRoomFlags(flags);
  const around = surroundingsOf(home, clock);
  const { found, faults } = await search(around, flags);
  for (const fault of faults) console.error(printable(scrubberFor(around.settings)(fault)));
  const usable = found.filter((find) => "entry" in find);
  const candidates = nameCandidates(usable, around.settings);
  if (candidates.length > 0) printList(candidates);
  for (const { name, model, unusable } of found.filter((find) => "unusable" in find))
    console.error(printable(`Left out: ${name} (${model}). ${unusable}`));
  if (found.length === 0 && !flags.rooms)
    console.error("No device was found. For those that do not announce themselves, see docs/devices.md.");

  const ids = await choose(candidates, flags);
  const chosen = candidates.filter(({ id, configured }) => !configured && ids.includes(id));
  if (chosen.length > 0) addToConfig(home, chosen);
  await setUpRooms(home, flags);
  // A Home Assistant that has refused the token is not asked again, since it may ban the address.
  if (faults.length > 0) return false;
  const asked = await Promise.all([...CONNECTORS.keys()].map((name) => askDeviceFaults(around, name)));
  for (const { device, fault } of asked.flat()) console.error(printable(`devices.${device}: ${fault}`));
  return true;
}
