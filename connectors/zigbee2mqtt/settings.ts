import { z } from "zod";
import { deviceSettings } from "../../src/model/device.js";
import { positiveDuration } from "../../src/model/duration.js";
import { brokerName, topic } from "../mqtt/settings.js";

export const DEFAULT_BASE_TOPIC = "zigbee2mqtt";

const ADDRESS_FORM = 'must be an address in quotes, such as "0x00158d0001a2b3c4"';

export const zigbee2mqttDevice = deviceSettings
  .extend({
    connector: z.literal("zigbee2mqtt"),
    kind: deviceSettings.shape.kind.extract(["thermostat", "plug", "light", "cover", "sensor"]),
    broker: brokerName,
    base_topic: topic.default(DEFAULT_BASE_TOPIC),
    ieee_address: z
      .string({ error: ADDRESS_FORM })
      .regex(/^0x[\da-f]{16}$/i, ADDRESS_FORM)
      .toLowerCase()
      .optional()
      .describe("Its address, which outlives a rename"),
    friendly_name: topic.optional().describe("Its name in Zigbee2MQTT, if no address is given"),
    endpoint: z.string().optional().describe("One output of several, such as l1"),
    // One Zigbee try takes up to 10 s, and reading the value back another.
    timeout: positiveDuration.prefault("25s").describe("How long the device has to confirm a command"),
  })
  .refine(({ ieee_address, friendly_name }) => ieee_address ?? friendly_name, {
    path: ["ieee_address"],
    error: 'is missing. Add it or a "friendly_name", or run "hearthgate discover"',
  });
export type Zigbee2mqttDevice = z.infer<typeof zigbee2mqttDevice>;
