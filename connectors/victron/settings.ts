import { z } from "zod";
import { deviceSettings } from "../../src/model/device.js";
import { brokerName } from "../mqtt/settings.js";

export const victronDevice = deviceSettings.extend({
  connector: z.literal("victron"),
  kind: z.literal("battery"),
  broker: brokerName,
  portal_id: z
    .string()
    .regex(/^\w{1,64}$/, "must be the VRM portal id, such as c0619ab12345")
    .optional()
    .describe("Left out, it is learned from the broker"),
  allow_no_watchdog: z
    .boolean()
    .default(false)
    .describe(
      "Also offer the modes that are not known to lapse if Hearthgate dies: hold, and charge on a Multi RS",
    ),
});
export type VictronDevice = z.infer<typeof victronDevice>;
