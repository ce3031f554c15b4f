import type { Device } from "../model/device.js";
import { own } from "../model/json.js";
import type { KeyPath, LoadedFile } from "../model/problem.js";
import type { WeatherSettings } from "./settings.js";

interface Config {
  weather?: WeatherSettings;
  location?: object;
  home_assistant?: object;
}

/** What is wrong between the `weather` section and the rest of the config. */
export function weatherProblems(file: LoadedFile<Config>, devices: readonly Device[]): string[] {
  const { weather, location, home_assistant } = file.content;
  if (!weather) return [];
  const problems: string[] = [];
  const report = (path: KeyPath, sentence: string): void => {
    problems.push(file.problem(["weather", ...path], `weather.${path.join(".")} ${sentence}`));
  };
  const { source, outdoor } = weather;
  if (source !== "none" && !location)
    report(["source"], `is ${source}, which needs to know where the home is. Add "location".`);
  if (source === "home-assistant" && !home_assistant)
    report(["source"], 'is home-assistant, but the home has none. Add a "home_assistant" section.');
  if (!outdoor) return problems;
  const properties = devices.find(({ id }) => id === outdoor.device)?.properties;
  if (!properties) report(["outdoor", "device"], `is "${outdoor.device}", which is not among the devices.`);
  // A sensor that declares no readings can report anything.
  else if (Object.keys(properties).length > 0 && own(properties, outdoor.property)?.type !== "number")
    report(
      ["outdoor", "property"],
      `is "${outdoor.property}", which is no number of ${outdoor.device}. If the device reports it, list it under its "readings".`,
    );
  return problems;
}
