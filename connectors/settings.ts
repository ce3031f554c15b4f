import { z } from "zod";
import { evccDevice } from "./evcc/settings.js";
import { homeAssistantDevice, homeAssistantSections } from "./home-assistant/settings.js";
import { httpDevice } from "./http/settings.js";
import { brokerSections, mqttDevice } from "./mqtt/settings.js";
import { shellyDevice } from "./shelly/settings.js";
import { sonnenDevice } from "./sonnen/settings.js";
import { tasmotaDevice } from "./tasmota/settings.js";
import { victronDevice } from "./victron/settings.js";
import { zigbee2mqttDevice } from "./zigbee2mqtt/settings.js";

/** A device in the config. Its `connector` decides which further keys it has. */
export const connectedDevice = z.discriminatedUnion("connector", [
  mqttDevice,
  httpDevice,
  zigbee2mqttDevice,
  shellyDevice,
  tasmotaDevice,
  victronDevice,
  sonnenDevice,
  evccDevice,
  homeAssistantDevice,
]);
export type ConnectedDevice = z.infer<typeof connectedDevice>;

/** Whether it can end a lease by itself, as far as the config tells. Old firmware may still lack the timer. */
export function hasOwnTimer(device: ConnectedDevice): boolean {
  if (device.connector === "victron") return !device.allow_no_watchdog;
  if (device.connector === "shelly" || device.connector === "tasmota") return device.kind === "plug";
  return device.connector === "evcc";
}

export const connectionSections = { ...brokerSections, ...homeAssistantSections };
