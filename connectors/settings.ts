import { z } from "zod";
import { httpDevice } from "./http/settings.js";
import { brokerSections, mqttDevice } from "./mqtt/settings.js";

/** A device in the config. Its `connector` decides which further keys it has. */
export const connectedDevice = z.discriminatedUnion("connector", [mqttDevice, httpDevice]);
export type ConnectedDevice = z.infer<typeof connectedDevice>;

export const connectionSections = { ...brokerSections };
