import { z } from "zod";
import { deviceSettings } from "../../src/model/device.js";
import { positiveDuration } from "../../src/model/duration.js";
import { headerValue, host, pollInterval } from "../http/settings.js";

export const sonnenDevice = deviceSettings.extend({
  connector: z.literal("sonnen"),
  kind: z.literal("battery"),
  host,
  token: headerValue
    .meta({ secret: true })
    .describe("From Software-Integration in its web page, with the write API on"),
  allow_no_watchdog: z
    .boolean()
    .default(false)
    .describe("It has no watchdog: if Hearthgate dies, a forced mode stays until a person ends it"),
  auto_mode: z
    .enum(["self_consumption", "time_of_use"])
    .default("self_consumption")
    .describe("What auto returns to, if the battery has only ever been seen in manual mode"),
  default_power_w: z.int().positive().default(3000).describe("For a charge or discharge that names no power"),
  poll: pollInterval.prefault("10s"),
  // The inverter takes some seconds to reach a new power.
  timeout: positiveDuration.prefault("30s").describe("How long the device has to confirm a command"),
});
export type SonnenDevice = z.infer<typeof sonnenDevice>;
