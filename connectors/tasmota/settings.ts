import { z } from "zod";
import { deviceSettings } from "../../src/model/device.js";
import { brokerName, topic } from "../mqtt/settings.js";

export const TASMOTA_DEFAULTS = {
  full_topic: "%prefix%/%topic%/",
  prefixes: { command: "cmnd", status: "stat", telemetry: "tele" },
  words: { on: "ON", off: "OFF", online: "Online", offline: "Offline" },
};

const word = z.string().min(1);

export const tasmotaDevice = deviceSettings.extend({
  connector: z.literal("tasmota"),
  kind: deviceSettings.shape.kind.extract(["plug", "light", "cover", "sensor"]),
  broker: brokerName,
  topic: topic.describe("Its Topic, such as tasmota_49A3BC"),
  full_topic: topic
    .regex(/%prefix%/, "must hold %prefix%, or commands and answers would share a topic")
    .default(TASMOTA_DEFAULTS.full_topic)
    .describe("Its FullTopic"),
  prefixes: z
    .strictObject({ command: topic, status: topic, telemetry: topic })
    .default(TASMOTA_DEFAULTS.prefixes),
  words: z
    .strictObject({ on: word, off: word, online: word, offline: word })
    .default(TASMOTA_DEFAULTS.words)
    .describe("Its StateText and last will, if they were changed"),
  channel: z.int().min(1).max(32).default(1).describe("One relay, shutter or meter of several"),
  sensor: z.string().optional().describe("One sensor of several, such as DS18B20-2"),
});
export type TasmotaDevice = z.infer<typeof tasmotaDevice>;

/** The start of a device's topics of one sort, with its closing slash. */
export function topicStart(device: TasmotaDevice, sort: keyof TasmotaDevice["prefixes"]): string {
  const filled = device.full_topic
    .replaceAll("%prefix%", device.prefixes[sort])
    .replaceAll("%topic%", device.topic);
  return filled.endsWith("/") ? filled : `${filled}/`;
}
