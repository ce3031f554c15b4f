import { type ClimateSections, membersOf, newZone, zonesOf } from "../model/climate.js";
import type { Abilities } from "../model/connector.js";
import {
  type Device,
  type DeviceSettings,
  newDevice,
  newVariable,
  type VariableSettings,
} from "../model/device.js";
import { mapValues, own } from "../model/json.js";
import { KINDS, type Limits, type Properties, type Property } from "../model/kinds.js";
import type { LoadedFile } from "../model/problem.js";
import { didYouMean } from "../model/suggest.js";
import { fits } from "./reports.js";

/** The part of the config that declares what is in the house. */
export interface Inventory extends Partial<ClimateSections> {
  devices: Readonly<Record<string, DeviceSettings>>;
  variables: Readonly<Record<string, VariableSettings>>;
}

/** Limits replace a kind's own, which are only a guess. Where both the device and the config give one, the tighter holds. */
function narrow(property: Property, offered: Limits = {}, configured: Limits = {}): Property {
  const limit = (key: Exclude<keyof Limits, "values">): [string, number][] => {
    const given = [offered[key], configured[key]].filter((one) => one !== undefined);
    return given.length === 0
      ? []
      : [[key, key === "max" || key === "lapse_minutes" ? Math.min(...given) : Math.max(...given)]];
  };
  const values = configured.values?.filter((one) => offered.values?.includes(one) ?? true) ?? offered.values;
  return {
    ...property,
    ...Object.fromEntries(
      (["min", "max", "step", "fahrenheit_step", "lapse_minutes"] as const).flatMap(limit),
    ),
    ...(values && { values }),
  };
}

/** Those of its kind's read-only properties that a device says it never reports. */
export function neverReported({ kind }: DeviceSettings, { reports, readings }: Abilities): string[] {
  return Object.entries(KINDS[kind].properties).flatMap(([name, { writable }]) =>
    writable || !reports || reports.includes(name) || own(readings, name) ? [] : name,
  );
}

/** The kind's properties, narrowed by what the device says of itself and then by the config. */
export function propertiesOf(settings: DeviceSettings, abilities: Abilities = {}): Properties {
  const { offers, readings } = abilities;
  const lacking = neverReported(settings, abilities);
  const ofKind = Object.entries(KINDS[settings.kind].properties)
    .filter(([name, { writable, optional }]) => {
      if (!writable) return !lacking.includes(name) || own(settings.readings, name);
      return offers ? own(offers, name) : !optional || own(settings.limits, name);
    })
    .map(([name, property]) => [name, narrow(property, own(offers, name), own(settings.limits, name))]);
  return {
    ...mapValues(readings ?? {}, (property) => ({ ...property, writable: false })),
    ...mapValues(settings.readings, (type, name) => {
      const unit = type === "number" ? own(readings, name)?.unit : undefined;
      return unit ? { type, unit } : { type };
    }),
    ...Object.fromEntries(ofKind),
  };
}

/** Every device and variable, as it is before anything is heard from it. */
export function declareDevices(inventory: Inventory): Device[] {
  const { devices, variables, climate } = inventory;
  const zones = zonesOf(inventory);
  const roomOf = (id: string): string | undefined =>
    Object.values(zones).find((zone) => [...membersOf(zone), zone.sensor, ...zone.windows].includes(id))
      ?.name;
  return [
    ...Object.entries(zones).map(([id, settings]) => newZone(id, settings)),
    ...Object.entries(devices).map(([id, settings]) => {
      // A heat source may rest at on, but starting it must still answer to caps and wear limits.
      const safe = id === climate?.heat_source?.device && settings.safe?.on ? {} : settings.safe;
      return newDevice({
        ...settings,
        id,
        room: settings.room ?? roomOf(id),
        safe,
        properties: propertiesOf(settings),
      });
    }),
    ...Object.entries(variables).map(([id, settings]) => newVariable(id, settings)),
  ];
}

function* settingsFaults(settings: DeviceSettings): Generator<[string[], string]> {
  const properties = propertiesOf(settings);
  const writable = Object.keys(properties).filter((name) => properties[name]?.writable);
  for (const key of ["limits", "safe"] as const) {
    for (const name of Object.keys(settings[key] ?? {}).filter((one) => !writable.includes(one))) {
      yield [
        [key, name],
        `is not something that a ${settings.kind} can be set to.${didYouMean(name, writable) || " Remove it."}`,
      ];
    }
  }
  for (const name of writable) {
    const { min = -Infinity, max = Infinity, values } = properties[name] as Property;
    const known = KINDS[settings.kind].properties[name]?.values;
    const safe = own(settings.safe, name);
    if (min > max) yield [["limits", name], 'has a "min" above its "max". Swap them.'];
    if (values?.some((one) => !known?.includes(one))) {
      yield [
        ["limits", name, "values"],
        known ? `can only hold: ${known.join(", ")}.` : "is only for a mode. Remove it.",
      ];
    }
    if (safe !== undefined && !fits(properties[name], safe)) {
      yield [["safe", name], "is not a value that the device can take. Check its type and its limits."];
    }
  }
}

/** What the schema alone cannot see. */
export function inventoryProblems({ content, problem }: LoadedFile<Inventory>): string[] {
  const problems: string[] = [];
  const report = (path: string[], sentence: string): void => {
    problems.push(problem(path, `${path.join(".")} ${sentence}`));
  };
  for (const [id, settings] of Object.entries(content.devices)) {
    for (const [path, sentence] of settingsFaults(settings)) report(["devices", id, ...path], sentence);
  }
  for (const [id, { initial, min = -Infinity, max = Infinity }] of Object.entries(content.variables)) {
    if (own(content.devices, id))
      report(["variables", id], "has the name of a device. Rename one of the two.");
    if (typeof initial === "number" && (initial < min || initial > max)) {
      report(["variables", id, "initial"], 'is outside its "min" and "max". Change one of them.');
    }
  }
  return problems;
}
