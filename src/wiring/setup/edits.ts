import { firstWeekFor, roomIdFor, takenIds } from "../../climate/proposals.js";
import { needsHeatSource, zonesOf } from "../../model/climate.js";
import { CallError } from "../../model/errors.js";
import { own } from "../../model/json.js";
import type { LoadedFile } from "../../model/problem.js";
import type { HeatSourceChoice, RoomChoice, TariffChoice } from "../../model/setup.js";
import { printable } from "../../model/words/printable.js";
import { withHeatSource, withMore, withRoom, withTariff } from "../config-changes.js";
import { type Candidate, entryFor } from "../naming.js";
import type { Settings } from "../settings.js";
import type { Edit } from "./editor.js";
import { heatSourcePart, roomPart, tariffPart } from "./parts.js";

// What each call makes of the config. These refuse, in a household's words, what the config's own check would let
// pass, or would word for someone at the file.

type Config = LoadedFile<Settings>;

function refuse(why: string): never {
  throw new CallError("conflict", `Nothing was changed. ${why}`);
}

function requireUnchanged(what: string, { revision }: { revision: string }, seen: string | undefined): void {
  if (seen !== undefined && seen !== revision) refuse(`Someone else has changed ${what} meanwhile.`);
}

function freeName({ content }: Config, given: string, exceptId?: string): string {
  const name = printable(given);
  const isTaken = Object.entries(zonesOf(content)).some(
    ([id, zone]) => id !== exceptId && roomPart(id, zone).room.name.toLowerCase() === name.toLowerCase(),
  );
  return isTaken ? refuse(`There is a room called ${name} already.`) : name;
}

export function addDevices({ text }: Config, chosen: readonly Candidate[]): Edit {
  const entries = Object.fromEntries(chosen.map((one) => [one.id, entryFor(one)]));
  const names = chosen.map(({ name }) => name);
  return {
    change: "devices_added",
    names,
    text: names.length > 0 ? withMore(text, "devices", entries) : text,
  };
}

export function addRoom(config: Config, room: RoomChoice): Edit & { id: string } {
  const name = freeName(config, room.name);
  const id = roomIdFor(name, takenIds(config.content));
  const isWorthWriting = ([, value]: [string, unknown]): boolean =>
    Array.isArray(value) ? value.length > 0 : value !== true;
  const keys = Object.fromEntries(Object.entries(room).filter(isWorthWriting));
  const entry = Object.assign({ name }, keys, { name, first_week: firstWeekFor(name) });
  return { id, change: "room_added", names: [name], text: withMore(config.text, "rooms", { [id]: entry }) };
}

/** With no `choice`, it is removed. */
export function changeRoom(config: Config, id: string, choice: RoomChoice | undefined, seen?: string): Edit {
  const { content } = config;
  const before = own(content.rooms, id);
  if (!before) throw new CallError("not_found", "There is no such room. It may have been removed meanwhile.");
  const present = roomPart(id, before);
  requireUnchanged(present.room.name, present, seen);
  const room = choice && { ...choice, name: freeName(config, choice.name, id) };

  const { [id]: _, ...others } = content.rooms;
  const rooms = room ? { ...others, [id]: { ...before, ...room } } : others;
  if (content.climate.heat_source && !Object.values(zonesOf({ ...content, rooms })).some(needsHeatSource))
    refuse("The boiler would have no room left to heat. Take the boiler out of the setup first.");
  const [change, { name }] = [room ? "room_changed" : "room_removed", room ?? present.room] as const;
  return { change, names: [name], text: withRoom(config, id, room) };
}

export function setHeatSource(config: Config, choice: HeatSourceChoice | undefined, seen?: string): Edit {
  const { content } = config;
  const present = heatSourcePart(content);
  requireUnchanged("the boiler", present, seen);
  if (choice && !present.plugs.includes(choice.device))
    refuse("That is no plug that is free to be the boiler.");
  if (choice && !Object.values(zonesOf(content)).some(needsHeatSource))
    refuse("No room calls for the boiler yet. Make a room with a valve first.");
  const id = (choice ?? present.choice)?.device;
  const names = id === undefined ? [] : [content.devices[id]?.name ?? id];
  return {
    change: choice ? "heat_source_set" : "heat_source_removed",
    names,
    text: withHeatSource(config, choice),
  };
}

export function setTariff(config: Config, tariff: TariffChoice, seen?: string): Edit {
  requireUnchanged("the tariff", tariffPart(config.content), seen);
  return { change: "tariff_set", names: [], text: withTariff(config, tariff) };
}
