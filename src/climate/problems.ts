import type { ClimateSections } from "../model/climate.js";
import { own } from "../model/json.js";
import type { Kind, State } from "../model/kinds.js";
import type { KeyPath, LoadedFile } from "../model/problem.js";
import { didYouMean } from "../model/suggest.js";
import { BadParams, parseWeek } from "./week.js";

interface Config extends ClimateSections {
  devices: Readonly<Record<string, { kind: Kind; safe?: State }>>;
  variables: Readonly<Record<string, { initial: unknown }>>;
}

/** What is wrong between the `rooms` and `climate` sections and the rest of the config. */
export function climateProblems(file: LoadedFile<Config>): string[] {
  const { rooms, climate, devices, variables } = file.content;
  const problems: string[] = [];
  const report = (path: KeyPath, sentence: string): void => {
    const name = path.filter((key) => typeof key === "string").join(".");
    problems.push(file.problem(path, `${name} ${sentence}`));
  };
  const isDevice = (path: KeyPath, id: string, ...kinds: Kind[]): boolean => {
    const kind = own(devices, id)?.kind;
    if (!kind)
      report(path, `names "${id}", which is not among the devices.${didYouMean(id, Object.keys(devices))}`);
    else if (!kinds.includes(kind))
      report(path, `names "${id}", which is a ${kind}. Name a ${kinds.join(" or a ")}.`);
    return kind !== undefined && kinds.includes(kind);
  };
  /** By device, what commands it. */
  const commanded = new Map<string, string>();
  const claim = (path: KeyPath, id: string, kind: Kind, by: string): void => {
    if (!isDevice(path, id, kind)) return;
    const other = commanded.get(id);
    if (other)
      report(path, `names "${id}", which ${other} has already. A device can follow only one target.`);
    commanded.set(id, by);
  };

  for (const [id, room] of Object.entries(rooms)) {
    const at = (...path: PropertyKey[]): KeyPath => ["rooms", id, ...path];
    if (own(devices, id) || own(variables, id))
      report(
        at(),
        `has the id of a ${own(devices, id) ? "device" : "variable"}. Rename one of them, as to "${id}_room".`,
      );
    for (const [index, one] of room.thermostats.entries())
      claim(at("thermostats", index), one, "thermostat", `the room "${id}"`);
    for (const [index, one] of room.heaters.entries())
      claim(at("heaters", index), one, "plug", `the room "${id}"`);
    for (const [index, one] of room.windows.entries()) isDevice(at("windows", index), one, "sensor");
    if (room.sensor !== undefined) isDevice(at("sensor"), room.sensor, "sensor", "thermostat");
    if (room.thermostats.length + room.heaters.length === 0)
      report(at(), 'has nothing to heat it. Add "thermostats" or "heaters".');
    if (room.heaters.length > 0 && room.sensor === undefined)
      report(at("heaters"), 'are plugs, which have no thermostat. Give the room a "sensor".');
    try {
      parseWeek(room.first_week ?? {});
    } catch (error) {
      if (!(error instanceof BadParams)) throw error;
      report(at("first_week"), `cannot be read. ${error.message}`);
    }
  }

  const source = climate.heat_source?.device;
  if (source !== undefined) {
    const path = ["climate", "heat_source", "device"];
    claim(path, source, "plug", "the heat source");
    const device = own(devices, source);
    if (device?.kind === "plug" && typeof device.safe?.on !== "boolean")
      report(
        path,
        `names "${source}", which does not say where it rests when Hearthgate stops. Give that device "safe: { on: true }" if the boiler has a thermostat and a bypass of its own, and else "safe: { on: false }".`,
      );
    if (!Object.values(rooms).some((room) => room.thermostats.length > 0 && room.calls_heat_source))
      report(path, "would never run, since no room with thermostats calls for it.");
  }
  for (const [index, entry] of (climate.presence?.devices ?? []).entries()) {
    const [path, [id = ""]] = [["climate", "presence", "devices", index], entry.split(".")];
    const variable = own(variables, id);
    if (!variable) isDevice(path, id, "sensor", "plug");
    else if (typeof variable.initial !== "boolean")
      report(path, `names "${id}", which is not true or false.`);
  }
  return problems;
}
