import { z } from "zod";
import { deviceSettings, identifier } from "../../src/model/device.js";
import { embeddedBroker } from "../embedded-broker/settings.js";
import { wirePath } from "../mapping/path.js";
import { mappedProperty, mappingChoice, pointTable, propertyTable, wireValue } from "../mapping/settings.js";
import { consentKeys, steeringKeys } from "../steering/settings.js";

export const topic = z
  .string()
  .regex(/^[^+#\p{Cc}]{1,1000}$/u, "must be one topic, with no + or # and no control character");

export const brokerName = identifier.optional().describe('One of "brokers". Left out: the one under "mqtt"');

const externalBroker = z
  .strictObject({
    url: z
      .url({
        protocol: /^(mqtts?|wss?)$/,
        hostname: /./,
        error: "must be like mqtt://host:1883 or mqtts://host:8883",
      })
      .describe("mqtt://, mqtts://, ws:// or wss://"),
    username: z.string().optional(),
    password: z.string().meta({ secret: true }).optional(),
    ca_file: z.string().optional().describe("The certificate to trust, relative to the home"),
    pinned_file: z
      .string()
      .optional()
      .describe(
        "The broker's own self-signed certificate. Only that one is accepted, whatever host it names",
      ),
    cert_file: z.string().optional().describe("A client certificate, relative to the home"),
    key_file: z.string().optional().describe("The client certificate's key, relative to the home"),
  })
  .superRefine(({ url, username, password, ca_file, pinned_file, cert_file, key_file }, context) => {
    const complain = (key: string, message: string): void =>
      context.addIssue({ code: "custom", path: [key], message });
    if (password !== undefined && !username) complain("password", 'needs a "username" beside it');
    if (cert_file && !key_file) complain("cert_file", 'needs a "key_file" beside it');
    if (key_file && !cert_file) complain("key_file", 'needs a "cert_file" beside it');
    if (ca_file && pinned_file) complain("ca_file", 'has no effect beside "pinned_file". Remove one of them');
    if ((ca_file || pinned_file || cert_file) && !/^(mqtts|wss):/i.test(url))
      complain("url", "is not encrypted, so the certificate would go unused. Start it with mqtts://");
  });

const brokerSettings = z.union([externalBroker, embeddedBroker]);
export type BrokerSettings = z.infer<typeof brokerSettings>;

export const brokerSections = {
  mqtt: brokerSettings.optional().describe("The default broker"),
  brokers: z.record(identifier, externalBroker).default({}).describe("Further brokers, by name"),
};

const placedProperty = mappedProperty.extend({
  state_topic: topic.optional().describe("A topic of its own"),
  command_topic: topic.optional().describe("A command topic of its own"),
});

/** How an MQTT device speaks. These keys stand in the device or in a mapping file. */
export const mqttMapping = z.strictObject({
  state_topic: topic.optional().describe("Where it reports"),
  command_topic: topic.optional().describe("Where it takes commands. A sensor has none"),
  availability: z
    .strictObject({
      topic,
      path: wirePath.optional(),
      online: wireValue.default("online"),
      offline: wireValue.default("offline"),
    })
    .optional()
    .describe("Where it, or its last will, says whether it is there"),
  optimistic: z
    .boolean()
    .optional()
    .describe("Its bridge repeats each command as state before the device acts"),
  properties: propertyTable(placedProperty),
  points: pointTable(placedProperty),
  ...steeringKeys,
});
export type MqttMapping = z.infer<typeof mqttMapping>;

export const mqttDevice = deviceSettings.extend({
  connector: z.literal("mqtt"),
  broker: brokerName,
  ...mqttMapping.shape,
  ...consentKeys,
  ...mappingChoice,
});
export type MqttDevice = z.infer<typeof mqttDevice>;
