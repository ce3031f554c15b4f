import { CHARGES_IN_HOLD } from "../../src/model/battery-flow.js";
import { defineConnector } from "../definition.js";
import { evccDevice } from "./settings.js";

export const evcc = defineConnector({
  device: evccDevice,
  load: () => import("./driver.js"),
  address: { url: "" },
  modeEffects: () => CHARGES_IN_HOLD,
  advice: "Open its url from this machine, and see that evcc shows a battery.",
  failsSafe: () => true,
});
