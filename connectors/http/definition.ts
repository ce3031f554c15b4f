import { defineConnector } from "../definition.js";
import { allModesLapse, effectsOf } from "../steering/modes.js";
import { httpDevice } from "./settings.js";

export const http = defineConnector({
  device: httpDevice,
  load: () => import("./driver.js"),
  address: { state_url: "", command_url: "", with: "", properties: "" },
  advice: "Open its state_url from this machine, and compare the answer with its mapping.",
  failsSafe: allModesLapse,
  modeEffects: effectsOf,
});
