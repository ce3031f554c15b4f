import type { Device } from "../../../model/device.js";
import { messageOf } from "../../../model/errors.js";
import {
  askHomeAssistant,
  askUnitFaults,
  reachBroker,
  type Surroundings,
  withEmbeddedBroker,
} from "../../../wiring/discovery.js";
import type { Settings } from "../../../wiring/settings.js";
import { daemonsDevices } from "../surroundings.js";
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

async function checkHomeAssistant(around: Surroundings, waitMs: number): Promise<Finding[]> {
  const subject = "home_assistant";
  try {
    const { length } = await askHomeAssistant(around, waitMs);
    const mend = "Name an entity in that unit, such as a template that converts this one.";
    return [
      { level: "ok", subject, found: `It takes the token, and has ${length} entities that can be devices.` },
      ...(await askUnitFaults(around, waitMs)).map(
        ({ device, fault }): Finding => ({
          level: "fault",
          subject: `devices.${device}`,
          found: fault,
          mend,
        }),
      ),
    ];
  } catch (error) {
    const mend = "Open home_assistant.url in a browser on this machine, and check home_assistant.token.";
    return [{ level: "fault", subject, found: messageOf(error), mend }];
  }
}

async function checkAll(
  around: Surroundings,
  running: Device[] | undefined,
  waitMs: number,
): Promise<Finding[]> {
  const { mqtt, brokers, home_assistant } = around.settings;
  const checked = await Promise.all([
    ...(mqtt ? [checkBroker("mqtt", mqtt, around, waitMs)] : []),
    ...Object.entries(brokers).map(([name, broker]) =>
      checkBroker(`brokers.${name}`, broker, around, waitMs),
    ),
    ...(home_assistant ? [checkHomeAssistant(around, waitMs)] : []),
  ]);
  const links = checked.flat();
  const brokenLinks = links.filter(({ level }) => level === "fault").map(({ subject }) => subject);
  return [...links, ...(await checkDevices(around, { running, brokenLinks, waitMs }))];
}

/** The daemon, the brokers, Home Assistant, and each device behind them. */
export async function checkLinks(around: Surroundings, waitMs: number): Promise<Finding[]> {
  const running = await daemonsDevices(around.directory);
  const check = (): Promise<Finding[]> => checkAll(around, running, waitMs);
  if (running) return [{ level: "ok", subject: "daemon", found: "It is running." }, ...(await check())];

  const mend = 'Start it with "hearthgate run".';
  const daemon: Finding = { level: "warning", subject: "daemon", found: "It is not running.", mend };
  const findings = await withEmbeddedBroker(around, check).catch((error): Finding[] => [
    { level: "fault", subject: "mqtt", found: messageOf(error) },
  ]);
  return [daemon, ...findings];
}
