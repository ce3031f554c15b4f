import { type ClimateSections, zonesOf } from "../model/climate.js";
import { own } from "../model/json.js";
import type { Kind } from "../model/kinds.js";
import type { KeyPath, LoadedFile } from "../model/problem.js";
import type { EnergySettings } from "./settings.js";

/** The services that price in one currency only. */
export const CURRENCIES: Readonly<Record<string, string>> = {
  awattar: "EUR",
  "energy-charts": "EUR",
  octopus: "GBP",
};

export interface PlannerConfig extends Partial<ClimateSections> {
  energy?: EnergySettings;
  devices: Readonly<Record<string, { kind: Kind }>>;
  location?: object;
  mqtt?: object;
  weather?: { source: string };
}

/** What is wrong between the `energy` section and the rest of the config. */
export function energyProblems(file: LoadedFile<PlannerConfig>): string[] {
  const { energy, devices, location, mqtt } = file.content;
  if (!energy) return [];
  const zones = zonesOf(file.content);
  const problems: string[] = [];
  const report = (path: KeyPath, sentence: string): void => {
    problems.push(file.problem(["energy", ...path], `energy.${path.join(".")} ${sentence}`));
  };

  for (const key of ["battery", "load", "pv", "grid"] as const) {
    const id = energy[key]?.device;
    if (id === undefined) continue;
    const kind = own(devices, id)?.kind;
    if (!kind) report([key, "device"], `is "${id}", which is not among the devices.`);
    else if (key === "battery" && kind !== key)
      report([key, "device"], `is "${id}", which is a ${kind}. Name a battery.`);
  }
  for (const id of Object.keys(energy.rated_w)) {
    if (!own(devices, id) && !own(zones, id))
      report(["rated_w", id], "is not among the devices, rooms or tanks.");
  }
  for (const [id, { device }] of Object.entries(energy.meters)) {
    if (!own(zones, id)) report(["meters", id], "is not among the rooms or tanks.");
    if (!own(devices, device))
      report(["meters", id, "device"], `is "${device}", which is not among the devices.`);
    const first = Object.entries(energy.meters).find(
      ([, other]) => other.device === device && other.property === energy.meters[id]?.property,
    )?.[0];
    if (first !== id)
      report(
        ["meters", id],
        `is also the meter of ${first}, so its power would count twice. Give each its share in rated_w.`,
      );
  }
  for (const key of ["import_price", "export_price"] as const) {
    const { source, multiply } = energy[key];
    const currency = CURRENCIES[source] ?? energy.currency;
    if (source === "mqtt" && !mqtt)
      report([key], 'reads a topic, but the home has no broker. Add an "mqtt" section.');
    if (currency !== energy.currency && multiply === 1) {
      report(
        [key],
        `is in ${currency}, but the currency is ${energy.currency}. Set "currency", or give the exchange rate as "multiply".`,
      );
    }
  }
  if (energy.solar && !location) report(["solar"], 'needs to know where the home is. Add "location".');
  if (energy.solar && !energy.pv && !energy.load && energy.grid)
    report(["solar"], 'would count the sun twice, since the grid meter already sees it. Add a "pv" meter.');
  return problems;
}
