import { deviceSettings } from "../src/model/device.js";

export const connectedDevice = deviceSettings.loose();
export const connectionSections = {};
