import { z } from "zod";
import { homeAssistantDevice, homeAssistantSections } from "./home-assistant/settings.js";
import { httpDevice } from "./http/settings.js";
import { brokerSections, mqttDevice } from "./mqtt/settings.js";

/** A device in the config. Its `connector` decides which further keys it has. */
export const connectedDevice = z.discriminatedUnion("connector", [
  mqttDevice,
  httpDevice,
  homeAssistantDevice,
]);
export type ConnectedDevice = z.infer<typeof connectedDevice>;

export const connectionSections = { ...brokerSections, ...homeAssistantSections };
