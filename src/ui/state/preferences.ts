import type { Snapshot } from "../../model/api.js";
import { house } from "./house.js";
import { keptStore } from "./store.js";

export type TemperatureUnit = Snapshot["temperature_unit"];

/** This phone's choice. Without one, the home's applies. */
export const chosenUnit = keptStore<TemperatureUnit>("temperature_unit");

export function temperatureUnit(): TemperatureUnit {
  return chosenUnit.value ?? house().temperature_unit;
}
