import { CHARGES_IN_HOLD } from "../../src/model/battery-flow.js";
import { defineConnector } from "../definition.js";
import { victronDevice } from "./settings.js";

export const victron = defineConnector({
  device: victronDevice,
  load: () => import("./driver.js"),
  address: { portal_id: "", broker: "" },
  modeEffects: () => CHARGES_IN_HOLD,
  advice: "Switch on MQTT on the GX device, and check the portal id.",
  onBroker: true,
  commandTopics: () => [["W/", () => true]],
  failsSafe: (device) => !device.allow_no_watchdog,
});
