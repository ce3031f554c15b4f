import { z } from "zod";
import { deviceSettings } from "../../src/model/device.js";
import { host, pollInterval } from "../http/settings.js";

export const shellyDevice = deviceSettings.extend({
  connector: z.literal("shelly"),
  kind: deviceSettings.shape.kind.extract(["thermostat", "plug", "light", "cover", "sensor"]),
  host,
  channel: z
    .int()
    .min(0)
    .max(299)
    .optional()
    .describe("One output of several, from 0. A BLU TRV's starts at 200"),
  username: z.string().default("admin").describe("Only Gen1 lets it be changed"),
  password: z.string().meta({ secret: true }).optional(),
  poll: pollInterval.prefault("10s"),
});
export type ShellyDevice = z.infer<typeof shellyDevice>;
