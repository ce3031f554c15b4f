import { codecOf } from "./mapping/problems.js";
import type { ConnectedDevice } from "./settings.js";

/** The filters of every topic on the default broker that commands a device. */
export function commandTopicsOf(device: ConnectedDevice): string[] {
  if ("broker" in device && device.broker !== undefined) return [];
  switch (device.connector) {
    case "mqtt":
      return codecOf(device).targets();
    default:
      return [];
  }
}
