import { defineConnector } from "../definition.js";
import { QUIRKS } from "./quirks.js";
import { zigbee2mqttDevice } from "./settings.js";

export const zigbee2mqtt = defineConnector({
  device: zigbee2mqttDevice,
  load: () => import("./driver.js"),
  address: { ieee_address: "", endpoint: "" },
  alias: "friendly_name",
  advice: "See that Zigbee2MQTT runs and lists it. A device on batteries may sleep: press its button.",
  onBroker: true,
  // Under any name, since a device can be renamed or put in a group.
  commandTopics: (device) => [[`${device.base_topic}/`, (rest) => /\/set(\/|$)/.test(rest)]],
  tables: [QUIRKS],
  findOnBroker: async ({ clock, rows, baseTopic }, link) =>
    (await import("./list.js")).listZigbee2mqtt(link, clock, rows(QUIRKS), baseTopic),
});
