import { codecOf } from "./mapping/problems.js";
import type { ConnectedDevice } from "./settings.js";
import { topicStart } from "./tasmota/settings.js";

/** The Tasmota commands that only ask. */
const QUESTIONS = /^(STATE|STATUS)$/i;

/** Tells the topics on the default broker that command one of these devices. It runs for every message. */
export function testForCommands(devices: readonly ConnectedDevice[]): (topic: string) => boolean {
  const exact = new Set<string>();
  /** By how a topic starts: whether the rest makes it a command. */
  const families = new Map<string, (rest: string) => boolean>();
  for (const device of devices) {
    if ("broker" in device && device.broker !== undefined) continue;
    if (device.connector === "mqtt") for (const topic of codecOf(device).targets()) exact.add(topic);
    // Under any name, since a device can be renamed or put in a group.
    if (device.connector === "zigbee2mqtt")
      families.set(`${device.base_topic}/`, (rest) => /\/set(\/|$)/.test(rest));
    if (device.connector === "tasmota") {
      // Every Tasmota device also listens to the group topic "tasmotas".
      for (const topic of [device.topic, "tasmotas"])
        families.set(topicStart({ ...device, topic }, "command"), (rest) => !QUESTIONS.test(rest));
    }
    if (device.connector === "victron") families.set("W/", () => true);
  }
  const tests = [...families];
  return (topic) =>
    exact.has(topic) ||
    tests.some(([start, test]) => topic.startsWith(start) && test(topic.slice(start.length)));
}
