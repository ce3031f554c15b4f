import { defineConnector } from "../definition.js";
import { allModesLapse, effectsOf } from "../steering/modes.js";
import { modbusDevice } from "./settings.js";

export const modbus = defineConnector({
  device: modbusDevice,
  load: () => import("./driver.js"),
  address: { host: "", port: "", unit_id: "", mapping: "", points: "" },
  advice:
    "Turn Modbus TCP on in the inverter, and check its port and unit_id. Many take one client at a time, so stop any other.",
  failsSafe: allModesLapse,
  modeEffects: effectsOf,
  // A write to the wrong register is taken as readily as one to the right register.
  trialTerms: ({ host, port, unit_id, word_order, points, properties, ...rest }) => {
    const { modes, keep, full_power, watchdog, allow_no_watchdog = false, limits } = rest;
    const steering = { modes, keep, full_power, watchdog, allow_no_watchdog, allowed: limits.mode };
    return modes && { host, port, unit_id, word_order, points, properties, ...steering };
  },
});
