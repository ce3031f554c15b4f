import { CONNECTORS } from "../../../../connectors/settings.js";
import type { Device } from "../../../model/device.js";
import { messageOf } from "../../../model/errors.js";
import { own } from "../../../model/json.js";
import {
  askDeviceFaults,
  reachBroker,
  type Surroundings,
  withEmbeddedBroker,
} from "../../../wiring/discovery.js";
import type { Settings } from "../../../wiring/settings.js";
import { daemonsSnapshot } from "../surroundings.js";
import { checkChannels } from "./channels.js";
import { checkDevices } from "./devices.js";
import type { Finding } from "./finding.js";

type Broker = NonNullable<Settings["mqtt"]>;

async function checkBroker(
  key: string,
  broker: Broker,
  around: Surroundings,
  waitMs: number,
): Promise<Finding> {
  try {
    await reachBroker(broker, around, waitMs);
    return { level: "ok", subject: key, found: "The broker lets Hearthgate in." };
  } catch (error) {
    const found = messageOf(error);
    const mend = /authorized|password/i.test(found)
      ? `Check ${key}.username and ${key}.password.`
      : /certificate/i.test(found)
        ? `Name the certificate that signed the broker's in ${key}.ca_file, and use the host name that it was made for.`
        : `Start the broker, or correct ${key}.url. Mosquitto lets other machines in only once it has a "listener".`;
    return { level: "fault", subject: key, found, mend };
  }
}

async function checkServer(name: string, around: Surroundings, waitMs: number): Promise<Finding[]> {
  const server = CONNECTORS.get(name)?.server;
  if (!server || !own<unknown>(around.settings, server.section)) return [];
  const subject = server.section;
  try {
    const found = await server.greet(around.settings, AbortSignal.timeout(waitMs));
    const faults = (await askDeviceFaults(around, name, waitMs)).map(
      ({ device, fault, advice }): Finding => ({
        level: "fault",
        subject: `devices.${device}`,
        found: fault,
        mend: advice,
      }),
    );
    return [{ level: "ok", subject, found }, ...faults];
  } catch (error) {
    return [{ level: "fault", subject, found: messageOf(error), mend: server.advice }];
  }
}

async function checkAll(
  around: Surroundings,
  running: Device[] | undefined,
  waitMs: number,
): Promise<Finding[]> {
  const { mqtt, brokers } = around.settings;
  const checked = await Promise.all([
    ...(mqtt ? [checkBroker("mqtt", mqtt, around, waitMs)] : []),
    ...Object.entries(brokers).map(([name, broker]) =>
      checkBroker(`brokers.${name}`, broker, around, waitMs),
    ),
    ...[...CONNECTORS.keys()].map((name) => checkServer(name, around, waitMs)),
  ]);
  const links = checked.flat();
  const brokenLinks = links.filter(({ level }) => level === "fault").map(({ subject }) => subject);
  const devices = await checkDevices(around, { running, brokenLinks, waitMs });
  // A device that its server finds fault with may still report its other properties.
  return [
    ...links,
    ...devices.filter(({ level, subject }) => level !== "ok" || !brokenLinks.includes(subject)),
  ];
}

/** The daemon and its notices, the brokers, Home Assistant, and each device behind them. */
export async function checkLinks(around: Surroundings, waitMs: number): Promise<Finding[]> {
  const running = await daemonsSnapshot(around.directory);
  const check = (): Promise<Finding[]> => checkAll(around, running?.devices, waitMs);
  if (running)
    return [
      { level: "ok", subject: "daemon", found: "It is running." },
      ...checkChannels(running.channels),
      ...(await check()),
    ];

  const mend = 'Start it with "hearthgate run".';
  const daemon: Finding = { level: "warning", subject: "daemon", found: "It is not running.", mend };
  const findings = await withEmbeddedBroker(around, check).catch((error): Finding[] => [
    { level: "fault", subject: "mqtt", found: messageOf(error) },
  ]);
  return [daemon, ...findings];
}
