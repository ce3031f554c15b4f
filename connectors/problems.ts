import { accessSync, constants } from "node:fs";
import { resolve } from "node:path";
import { didYouMean } from "../src/model/suggest.js";
import {
  applyMapping,
  findMappings,
  isMapped,
  type MappedDevice,
  type MappingFile,
} from "./mapping/files.js";
import { type Fault, mappingFaults } from "./mapping/problems.js";
import { modbusFaults } from "./modbus/properties.js";
import { type ConnectedDevice, type Connections, definitionOf } from "./settings.js";

/** Undefined for a file with problems of its own, which the loader reports. */
export type LoadMapping = (root: string, file: string) => MappingFile | undefined;

function under(prefix: readonly string[], faults: Iterable<Fault>): Fault[] {
  return [...faults].map(([path, sentence]) => [[...prefix, ...path], sentence]);
}

function* fileFaults(section: object | undefined, directory: string): Generator<Fault> {
  for (const [key, file] of Object.entries(section ?? {})) {
    try {
      if (key.endsWith("_file")) accessSync(resolve(directory, file), constants.R_OK);
    } catch {
      yield [[key], "names a file that cannot be read. Give its path from the home's folder"];
    }
  }
}

function* brokerFaults(device: ConnectedDevice, { mqtt, brokers }: Connections): Generator<Fault> {
  if (!definitionOf(device).onBroker) return;
  const name = "broker" in device ? device.broker : undefined;
  if (name === undefined && !mqtt)
    yield [
      ["connector"],
      'needs a broker. Add mqtt: { url: "mqtt://HOST:1883" } or mqtt: { embedded: true }',
    ];
  if (name !== undefined && !Object.hasOwn(brokers, name))
    yield [["broker"], `is not listed under "brokers".${didYouMean(name, Object.keys(brokers))}`];
}

function faultsOf(device: MappedDevice): Iterable<Fault> {
  return device.connector === "modbus" ? modbusFaults(device) : mappingFaults(device);
}

function resolveMapped(device: MappedDevice, directory: string, load: LoadMapping): [MappedDevice, Fault[]] {
  if (!device.mapping) {
    const stray: Fault[] = device.with ? [[["with"], 'has no "mapping" to fill. Add one, or remove it']] : [];
    return [device, [...stray, ...faultsOf(device)]];
  }
  const mappings = findMappings(directory);
  const place = mappings.get(device.mapping);
  if (!place) {
    const names = [...mappings.keys()];
    const hint = didYouMean(device.mapping, names) || ` Write it, or use one of: ${names.join(", ")}.`;
    return [device, [[["mapping"], `names no file in mappings/.${hint}`]]];
  }
  const file = load(place.root, place.file);
  if (!file) return [device, []];
  if (file.connector !== device.connector)
    return [device, [[["connector"], `must be ${file.connector} for this mapping`]]];

  const { device: applied, placeholders, missing } = applyMapping(device, file);
  const faults = [
    ...[...missing].map((name): Fault => [["with", name], "is missing. Its mapping needs it"]),
    ...Object.keys(device.with ?? {})
      .filter((name) => !placeholders.has(name))
      .map((name): Fault => [["with", name], `is not in its mapping.${didYouMean(name, [...placeholders])}`]),
  ];
  return [applied, faults.length > 0 ? faults : [...faultsOf(applied)]];
}

/** The devices with their mapping files applied, and all that is wrong across the config's keys. */
export function resolveDevices(
  connections: Connections,
  directory: string,
  load: LoadMapping,
): { devices: Record<string, ConnectedDevice>; faults: Fault[] } {
  const devices: Record<string, ConnectedDevice> = {};
  const faults = under(["mqtt"], fileFaults(connections.mqtt, directory));
  for (const [name, broker] of Object.entries(connections.brokers))
    faults.push(...under(["brokers", name], fileFaults(broker, directory)));
  for (const [id, device] of Object.entries(connections.devices)) {
    const [resolved, own] = isMapped(device) ? resolveMapped(device, directory, load) : [device, []];
    devices[id] = resolved;
    faults.push(
      ...under(
        ["devices", id],
        [...own, ...brokerFaults(device, connections), ...fileFaults(device, directory)],
      ),
    );
  }
  return { devices, faults };
}
