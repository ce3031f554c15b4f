import { defineConnector } from "../definition.js";
import { shellyDevice } from "./settings.js";

export const shelly = defineConnector({
  device: shellyDevice,
  load: () => import("./driver.js"),
  address: { host: "", channel: 0 },
  advice: "Open its host in a browser on this machine, and check its password and channel.",
  failsSafe: ({ kind }) => kind === "plug",
  find: ({ mdns, clock }) => (mdns ? import("./list.js").then((code) => code.listShelly(clock)) : undefined),
});
