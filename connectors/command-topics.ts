import { codecOf } from "./mapping/problems.js";
import type { ConnectedDevice } from "./settings.js";

/** Tells the topics on the default broker that command one of these devices. It runs for every message. */
export function testForCommands(devices: readonly ConnectedDevice[]): (topic: string) => boolean {
  const exact = new Set<string>();
  for (const device of devices) {
    if ("broker" in device && device.broker !== undefined) continue;
    if (device.connector === "mqtt") for (const topic of codecOf(device).targets()) exact.add(topic);
  }
  return (topic) => exact.has(topic);
}
