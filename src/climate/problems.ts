import { type ClimateSections, needsHeatSource, zonesOf } from "../model/climate.js";
import { own } from "../model/json.js";
import { WATER } from "../model/kinds/water-heater.js";
import type { Kind, State } from "../model/kinds.js";
import { parseTimeOfDay } from "../model/moment.js";
import type { KeyPath, LoadedFile } from "../model/problem.js";
import { parseDays } from "../model/slots.js";
import { didYouMean } from "../model/suggest.js";
import { BadParams, parseWeek, type Range } from "./week.js";

interface Config extends ClimateSections {
  devices: Readonly<Record<string, { kind: Kind; safe?: State }>>;
  variables: Readonly<Record<string, { initial: unknown }>>;
}

/** What is wrong between the `rooms` and `climate` sections and the rest of the config. */
export function climateProblems(file: LoadedFile<Config>): string[] {
  const { rooms, hot_water, climate, devices, variables } = file.content;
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

  const checkId = (path: KeyPath, id: string, ending: string, others: object = {}): void => {
    const [twin] = Object.entries({ device: devices, variable: variables, ...others }).filter(([, ids]) =>
      Object.hasOwn(ids, id),
    );
    if (twin) report(path, `has the id of a ${twin[0]}. Rename one of them, as to "${id}_${ending}".`);
  };
  const checkWeek = (path: KeyPath, week: unknown, range?: Range): void => {
    try {
      parseWeek(week ?? {}, range);
    } catch (error) {
      if (!(error instanceof BadParams)) throw error;
      report(path, `cannot be read. ${error.message}`);
    }
  };

  for (const [id, room] of Object.entries(rooms)) {
    const at = (...path: PropertyKey[]): KeyPath => ["rooms", id, ...path];
    checkId(at(), id, "room");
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
    checkWeek(at("first_week"), room.first_week);
  }

  for (const [id, { name, water_heater, plug, sensor, first_week, hygiene }] of Object.entries(hot_water)) {
    const at = (...path: PropertyKey[]): KeyPath => ["hot_water", id, ...path];
    checkId(at(), id, "tank", { room: rooms });
    if ((water_heater === undefined) === (plug === undefined))
      report(at(), 'needs either a "water_heater", or a "plug" and a "sensor".');
    if (water_heater !== undefined)
      claim(at("water_heater"), water_heater, "water_heater", `the tank "${id}"`);
    if (plug !== undefined) claim(at("plug"), plug, "plug", `the tank "${id}"`);
    if (sensor !== undefined) isDevice(at("sensor"), sensor, "sensor");
    else if (plug !== undefined) report(at("plug"), 'has no thermostat. Give the tank a "sensor".');
    const [room] = Object.entries(rooms).find(([, one]) => sensor && one.sensor === sensor) ?? [];
    if (room)
      report(at("sensor"), `names "${sensor}", which measures the room "${room}". Name one in the water.`);
    const namesake = Object.keys(hot_water).find((other) => hot_water[other]?.name === name);
    if (namesake !== id)
      report(at(), `is called "${name}", as the tank "${namesake}" is. Give it another "name".`);
    checkWeek(at("first_week"), first_week, WATER);
    if (!parseDays(hygiene.days)) report(at("hygiene", "days"), 'is not a day. Write sun, or "wed,sun".');
    if (!parseTimeOfDay(hygiene.at)) report(at("hygiene", "at"), 'is not a time. Write it as "02:00".');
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
    if (!Object.values(zonesOf(file.content)).some(needsHeatSource))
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
