import { defineConnector } from "../definition.js";
import { tasmotaDevice, topicStart } from "./settings.js";

export const tasmota = defineConnector({
  device: tasmotaDevice,
  load: () => import("./driver.js"),
  address: { topic: "", channel: 1 },
  advice: "Compare its topic with the Topic on its MQTT page, and see that it uses this broker.",
  onBroker: true,
  // Every device also listens to the group topic "tasmotas". STATE and STATUS only ask.
  commandTopics: (device) =>
    [device.topic, "tasmotas"].map((topic) => [
      topicStart({ ...device, topic }, "command"),
      (rest) => !/^(STATE|STATUS)$/i.test(rest),
    ]),
  failsSafe: ({ kind }) => kind === "plug",
  findOnBroker: async ({ clock }, link) => (await import("./list.js")).listTasmota(link, clock),
});
