import { defineConnector } from "../definition.js";
import { sonnenDevice } from "./settings.js";

export const sonnen = defineConnector({
  device: sonnenDevice,
  load: () => import("./driver.js"),
  address: { host: "" },
  advice: "Check its address, and its token from Software-Integration in the battery's own web page.",
});
