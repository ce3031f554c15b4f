import { z } from "zod";
import { deviceSettings } from "../../src/model/device.js";
import { positiveDuration } from "../../src/model/duration.js";
import { httpUrl, pollInterval } from "../http/settings.js";

export const evccDevice = deviceSettings.extend({
  connector: z.literal("evcc"),
  kind: z.literal("battery"),
  url: httpUrl.describe("Such as http://evcc.local:7070"),
  poll: pollInterval.prefault("10s"),
  // evcc applies a mode in its next control cycle, which is 30 s by default.
  timeout: positiveDuration.prefault("45s").describe("How long the device has to confirm a command"),
});
export type EvccDevice = z.infer<typeof evccDevice>;
