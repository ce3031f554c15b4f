import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Table } from "../../connectors/driver.js";
import { connectDrivers } from "../../connectors/drivers.js";
import { isMapped, mappingFile, SHIPPED } from "../../connectors/mapping/files.js";
import { codecOf } from "../../connectors/mapping/problems.js";
import { modbusAbilities } from "../../connectors/modbus/properties.js";
import { resolveDevices } from "../../connectors/problems.js";
import { CONNECTORS, definitionOf, devicesOf, failsSafe, linkOf } from "../../connectors/settings.js";
import { checkSigns } from "../../connectors/sign-check.js";
import { withModes } from "../../connectors/steering/modes.js";
import { collect, loadFile } from "../config/folder.js";
import { describePath } from "../config/issues.js";
import type { Abilities, Connector, DeviceListener } from "../model/connector.js";
import type { LoadedFile } from "../model/problem.js";
import type { Core } from "./service.js";
import type { Settings } from "./settings.js";

function ownFile<Row>(directory: string, { own, schema }: Table<Row>): LoadedFile<Row[]>[] {
  return existsSync(join(directory, own)) ? [loadFile(directory, own, schema, { empty: [] })] : [];
}

export function rowsOf<Row>(directory: string, table: Table<Row>): Row[] {
  return [loadFile(SHIPPED, table.shipped, table.schema), ...ownFile(directory, table)].flatMap(
    ({ content }) => content,
  );
}

/** The home's own files for the connectors' tables, as far as they load. */
export function ownTables(directory: string, problems: string[]): LoadedFile<unknown>[] {
  const tables = [...CONNECTORS.values()].flatMap(({ tables }) => tables ?? []);
  return tables.flatMap((table) => collect(problems, () => ownFile(directory, table)) ?? []);
}

/** The config's devices, with their mapping files written out. */
export function resolvedDevices(settings: Settings, directory: string): Settings["devices"] {
  return resolveDevices(settings, directory, (root, file) => loadFile(root, file, mappingFile).content)
    .devices;
}

export function connectionProblems(config: LoadedFile<Settings>, directory: string): string[] {
  const problems = [...CONNECTORS].flatMap(([name, definition]) => {
    const ids = devicesOf(name, config.content).map(([id]) => id);
    return [...(definition.problems?.(config.content, ids) ?? [])].map((found) => config.problem(...found));
  });
  const { faults } = resolveDevices(config.content, directory, (root, file) =>
    collect(problems, () => loadFile(root, file, mappingFile).content),
  );
  for (const [path, sentence] of faults)
    problems.push(
      config.problem(path, `${describePath(path)} ${sentence}${/[.?]$/.test(sentence) ? "" : "."}`),
    );
  ownTables(directory, problems);
  return [...new Set(problems)];
}

/** The abilities of the devices whose mapping tells them, with no need to ask the device. */
export function mappedAbilities(settings: Settings, directory: string): Map<string, Abilities> {
  const abilities = new Map<string, Abilities>();
  for (const [id, device] of Object.entries(resolvedDevices(settings, directory))) {
    if (!isMapped(device)) continue;
    const plain = device.connector === "modbus" ? modbusAbilities(device) : codecOf(device).abilities();
    abilities.set(id, withModes(plain, device));
  }
  return abilities;
}

/** The devices on which a leased value stays if the daemon dies. */
export function notFailingSafe(settings: Settings, directory: string): string[] {
  return Object.entries(resolvedDevices(settings, directory)).flatMap(([id, device]) =>
    device.kind === "sensor" || failsSafe(device) ? [] : id,
  );
}

/** Tells the topics on the default broker that only the door should publish to. The test runs for every message. */
export function commandTopicTest(settings: Settings, directory: string): (topic: string) => boolean {
  const topics = Object.values(resolvedDevices(settings, directory))
    .filter((device) => linkOf(device) === "mqtt")
    .flatMap((device) => definitionOf(device).commandTopics?.(device) ?? []);
  const exact = new Set(topics.filter((topic) => typeof topic === "string"));
  const families = [...new Map(topics.filter((topic) => typeof topic !== "string"))];
  return (topic) =>
    exact.has(topic) ||
    families.some(([start, test]) => topic.startsWith(start) && test(topic.slice(start.length)));
}

/** Listens to one topic on the default broker, until the function that it gives is called. */
export async function watchTopic(
  { directory, settings, log }: Pick<Core, "directory" | "settings" | "log">,
  topic: string,
  onMessage: (payload: string) => void,
): Promise<() => Promise<void>> {
  if (!settings.mqtt) throw new Error(`The topic ${topic} needs a broker. Add "mqtt" to the config.`);
  const { openBroker } = await import("../../connectors/mqtt/link.js");
  const link = openBroker(settings.mqtt, { directory, log, guest: true });
  link.subscribe(topic, (payload) => onMessage(payload));
  return () => link.close();
}

/** `guest` is for a command that only listens, in a process other than the daemon. Mappings and tables are read in `mappingsFrom`. */
export async function wireConnectors(
  context: Pick<Core, "directory" | "settings" | "clock" | "log"> &
    Partial<Pick<Core, "notify" | "keyValues">>,
  { guest, mappingsFrom = context.directory }: { guest?: boolean; mappingsFrom?: string } = {},
): Promise<Connector> {
  const { directory, settings, clock, log, notify, keyValues } = context;
  const devices = resolvedDevices(settings, mappingsFrom);
  const batteries = Object.keys(devices).filter((id) => devices[id]?.kind === "battery");
  const inspect = (listener: DeviceListener): DeviceListener =>
    checkSigns(listener, batteries, clock, (subject, message) => {
      log.warn(message);
      notify?.({ event: "message", title: "A battery's flow may have the wrong sign", message, subject });
    });
  return connectDrivers(
    { ...settings, devices },
    { directory, rows: (table) => rowsOf(mappingsFrom, table), clock, log, guest, keyValues, inspect },
  );
}
