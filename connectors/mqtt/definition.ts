import { defineConnector } from "../definition.js";
import { codecOf } from "../mapping/problems.js";
import { allModesLapse, effectsOf } from "../steering/modes.js";
import { mqttDevice } from "./settings.js";

export const mqtt = defineConnector({
  device: mqttDevice,
  load: () => import("./driver.js"),
  address: { state_topic: "", command_topic: "", with: "", properties: "" },
  advice:
    "Check its state_topic, its mapping and the broker's access list. If it does not retain its state, try a longer --wait.",
  onBroker: true,
  commandTopics: (device) => codecOf(device).targets(),
  failsSafe: allModesLapse,
  modeEffects: effectsOf,
});
