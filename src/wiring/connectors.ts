import { testForCommands } from "../../connectors/command-topics.js";
import { connectDrivers, type DrivenDevice } from "../../connectors/drivers.js";
import type { HomeAssistantDevice } from "../../connectors/home-assistant/settings.js";
import { mappingFile } from "../../connectors/mapping/files.js";
import { codecOf } from "../../connectors/mapping/problems.js";
import { resolveDevices } from "../../connectors/problems.js";
import { type Route, route } from "../../connectors/router.js";
import { hasOwnTimer } from "../../connectors/settings.js";
import { checkSigns } from "../../connectors/sign-check.js";
import { collect, loadFile } from "../config/folder.js";
import { describePath } from "../config/issues.js";
import type { Abilities, Connector } from "../model/connector.js";
import type { LoadedFile } from "../model/problem.js";
import type { Core } from "./part.js";
import { homeAssistantProblems } from "./presence.js";
import type { Settings } from "./settings.js";
import { homeQuirks, zigbeeQuirks } from "./zigbee-quirks.js";

function resolvedDevices(settings: Settings, directory: string): Settings["devices"] {
  return resolveDevices(settings, directory, (root, file) => loadFile(root, file, mappingFile).content)
    .devices;
}

export function connectionProblems(config: LoadedFile<Settings>, directory: string): string[] {
  const problems = homeAssistantProblems(config);
  const { faults } = resolveDevices(config.content, directory, (root, file) =>
    collect(problems, () => loadFile(root, file, mappingFile).content),
  );
  for (const [path, sentence] of faults)
    problems.push(
      config.problem(path, `${describePath(path)} ${sentence}${/[.?]$/.test(sentence) ? "" : "."}`),
    );
  collect(problems, () => homeQuirks(directory));
  return [...new Set(problems)];
}

/** The abilities of the devices whose mapping tells them, with no need to ask the device. */
export function mappedAbilities(settings: Settings, directory: string): Map<string, Abilities> {
  const abilities = new Map<string, Abilities>();
  for (const [id, device] of Object.entries(resolvedDevices(settings, directory)))
    if (device.connector === "mqtt" || device.connector === "http")
      abilities.set(id, codecOf(device).abilities());
  return abilities;
}

/** The devices on which a leased value stays if the daemon dies. */
export function withoutOwnTimer({ devices }: Settings): string[] {
  return Object.entries(devices).flatMap(([id, device]) =>
    device.kind === "sensor" || hasOwnTimer(device) ? [] : id,
  );
}

/** Tells the topics on the default broker that only the door should publish to. */
export function commandTopicTest(settings: Settings, directory: string): (topic: string) => boolean {
  return testForCommands(Object.values(resolvedDevices(settings, directory)));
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

/** `guest` is for a command that only listens, in a process other than the daemon. Mappings and quirks are read in `mappingsFrom`. */
export async function wireConnectors(
  context: Pick<Core, "directory" | "settings" | "clock" | "log"> & Partial<Pick<Core, "notify" | "shelf">>,
  { guest, mappingsFrom = context.directory }: { guest?: boolean; mappingsFrom?: string } = {},
): Promise<Connector> {
  const { directory, settings, clock, log, notify, shelf } = context;
  const devices = resolvedDevices(settings, mappingsFrom);
  const driven: Record<string, DrivenDevice> = {};
  const entities: Record<string, HomeAssistantDevice> = {};
  for (const [id, device] of Object.entries(devices)) {
    if (device.connector === "home_assistant") entities[id] = device;
    else driven[id] = device;
  }
  const drivers = connectDrivers(driven, {
    directory,
    zigbeeQuirks: () => zigbeeQuirks(mappingsFrom),
    clock,
    log,
    guest,
    shelf,
    brokerSettings: (name) => (name === undefined ? settings.mqtt : settings.brokers[name]),
  });
  const routes: Route[] = [{ devices: Object.keys(driven), connector: drivers }];
  if (settings.home_assistant && Object.keys(entities).length > 0) {
    const { HomeAssistantConnector } = await import("../../connectors/home-assistant/connector.js");
    const connector = new HomeAssistantConnector(settings.home_assistant, entities, clock, log);
    routes.push({ devices: Object.keys(entities), connector });
  }

  const batteries = Object.keys(devices).filter((id) => devices[id]?.kind === "battery");
  return route(routes, (listener) =>
    checkSigns(listener, batteries, clock, (subject, message) => {
      log.warn(message);
      notify?.({ event: "message", title: "A battery's flow may have the wrong sign", message, subject });
    }),
  );
}
