import { z } from "zod";
import { defineConnector } from "../../../connectors/definition.js";
import { deviceSettings } from "../../../src/model/device.js";

export const acme = defineConnector({
  device: deviceSettings.extend({
    connector: z.literal("acme"),
    kind: z.literal("plug"),
    serial: z.string(),
    timer: z.boolean().default(true),
  }),
  sections: { acme: z.strictObject({ account: z.string() }).optional() },
  load: () => import("./driver.js"),
  address: { serial: "" },
  advice: "Plug it in.",
  failsSafe: ({ timer }) => timer,
  *problems({ acme }, ids) {
    if (ids.length > 0 && !acme) yield [["devices"], "Acme needs an account."];
  },
});
