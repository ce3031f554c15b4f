import { heatSourceChoices, proposeRooms, type RoomProposal } from "../../climate/proposals.js";
import { CallError } from "../../model/errors.js";
import type { HeatSourceChoice } from "../../model/setup.js";
import { printable } from "../../model/words/printable.js";
import { addRooms } from "../../wiring/home-edits.js";
import { loadConfig } from "../../wiring/home-files.js";
import type { Settings } from "../../wiring/settings.js";
import { table } from "../plain-text.js";
import { answerTo, hasTerminal } from "./terminal.js";

export interface RoomFlags {
  rooms?: boolean;
  heatSource?: string;
  rests?: "on" | "off";
}

const RESTING = `Under the kill switch, and while Hearthgate is stopped, nothing switches the heat source, so it rests.
On: the valves still heat by their last setpoints. Choose it only if the boiler has a thermostat and a bypass of its own.
Off: the boiler never runs against closed valves, but the house cools, and can freeze, until somebody acts.`;

export function checkRoomFlags({ heatSource, rests }: RoomFlags): void {
  if (rests && !heatSource) throw new CallError("invalid", "--rests needs a plug in --heat-source.");
  if (heatSource && !rests && !hasTerminal())
    throw new CallError("invalid", `--heat-source needs --rests on, or --rests off.\n${RESTING}`);
}

function printProposals(proposals: readonly RoomProposal[]): void {
  const rows = proposals.map(({ id, thermostats, sensor = "-", windows = ["-"], first_week }) => {
    const workday = Object.entries(first_week["mon-fri"] ?? {}).map(
      ([time, setpoint]) => `${setpoint} at ${time}`,
    );
    return [id, thermostats.join(", "), sensor, windows.join(", "), workday.join(", ")];
  });
  console.log(`\n${table([["ROOM", "VALVES", "SENSOR", "WINDOWS", "WORKDAYS, °C"], ...rows])}`);
}

async function chooseRooms(proposals: RoomProposal[], { rooms }: RoomFlags): Promise<RoomProposal[]> {
  if (rooms || proposals.length === 0) return proposals;
  if (!hasTerminal()) {
    console.error("No room was added. Take these with --rooms.");
    return [];
  }
  const { multiselect } = await import("@clack/prompts");
  const ids = await answerTo(
    multiselect({
      message: "Which rooms should Hearthgate heat? Each follows its week, which you can change in the app.",
      options: proposals.map(({ id, name }) => ({ value: id, label: printable(name) })),
      initialValues: proposals.map(({ id }) => id),
      required: false,
    }),
  );
  return proposals.filter(({ id }) => ids.includes(id));
}

async function askPlug(settings: Settings): Promise<string | undefined> {
  const plugs = settings.climate.heat_source ? [] : heatSourceChoices(settings);
  if (plugs.length === 0) return undefined;
  const { select } = await import("@clack/prompts");
  const options = [
    { value: "", label: "None", hint: "the boiler looks after itself" },
    ...plugs.map((id) => ({ value: id, label: printable(settings.devices[id]?.name ?? id) })),
  ];
  const message = "Which plug switches the boiler or heat pump? It will be on only while a room wants heat.";
  return (await answerTo(select({ message, options }))) || undefined;
}

async function askRest(): Promise<RoomFlags["rests"]> {
  const { select } = await import("@clack/prompts");
  const options = [
    { value: "off" as const, label: "Off" },
    { value: "on" as const, label: "On" },
  ];
  console.log(`\n${RESTING}`);
  return answerTo(select({ message: "Where does it rest?", options }));
}

async function chooseHeatSource(
  settings: Settings,
  flags: RoomFlags,
  mayAsk: boolean,
): Promise<HeatSourceChoice | undefined> {
  const device = flags.heatSource ?? (mayAsk ? await askPlug(settings) : undefined);
  return device === undefined ? undefined : { device, rests_on: (flags.rests ?? (await askRest())) === "on" };
}

/** Shows the rooms that the config's devices suggest, and adds those that are chosen, with their policy. */
export async function setUpRooms(home: string, flags: RoomFlags): Promise<void> {
  const settings = loadConfig(home).content;
  const proposals = proposeRooms(settings);
  if (proposals.length > 0) printProposals(proposals);
  else if (flags.rooms)
    console.error(
      'No new room can be told from the devices. Give each valve a "room", or a name that says it.',
    );
  const chosen = await chooseRooms(proposals, flags);
  const heatSource = await chooseHeatSource(
    settings,
    flags,
    chosen.length > 0 && hasTerminal() && !flags.rooms,
  );
  if (chosen.length === 0 && !heatSource && !flags.rooms) return;
  const files = addRooms(home, chosen, heatSource);
  if (files.length === 0) return;
  const added = [
    ...chosen.map(({ id }) => id),
    ...(heatSource ? [`the heat source ${heatSource.device}`] : []),
  ];
  console.log(
    `Added ${added.join(", ") || "the policy for rooms"}, in ${files.join(", ")}. Rooms do not rehearse: they follow their weeks from the daemon's next reload or start.`,
  );
  console.log('"hearthgate check" names any rule that still commands their valves.');
}
