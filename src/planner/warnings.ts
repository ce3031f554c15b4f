import { mayDrift, membersOf, type ZoneSettings, zonesOf } from "../model/climate.js";
import { own } from "../model/json.js";
import type { LoadedFile } from "../model/problem.js";
import type { PlannerConfig } from "./problems.js";

/** No heater draws less, so such a figure is in kW. */
const LEAST_RATED_W = 20;

/** What is written for the planner and will not do what it seems to. The home runs all the same. */
export function plannerWarnings(file: LoadedFile<PlannerConfig>): string[] {
  const { content } = file;
  const drifts = Object.entries(zonesOf(content)).flatMap(([id, zone]) => {
    const lack = mayDrift(zone.drift) && lackOf(id, zone, content);
    const path = [zone.kind === "room" ? "rooms" : "hot_water", id, "drift"];
    return lack ? file.problem(path, `${path.join(".")} does nothing, since ${lack}.`) : [];
  });
  const powers = Object.entries(content.energy?.rated_w ?? {}).flatMap(([id, watts]) =>
    watts < LEAST_RATED_W
      ? file.problem(
          ["energy", "rated_w", id],
          `energy.rated_w.${id} is ${watts} W. For ${watts} kW, write ${Math.round(1000 * watts)}.`,
        )
      : [],
  );
  return [...drifts, ...powers];
}

function lackOf(
  id: string,
  zone: ZoneSettings,
  { energy, weather, devices }: PlannerConfig,
): string | undefined {
  if (!weather || weather.source === "none") return 'the home has no forecast. Give "weather" a source';
  if (!energy) return 'the home has no tariff. Add an "energy" section';
  // Whether a plug measures its power is known only once it reports.
  const mayMeasure = membersOf(zone).every((member) => own(devices, member)?.kind === "plug");
  if (mayMeasure || own(energy.meters, id) || own(energy.rated_w, id)) return undefined;
  return `what it draws is not known. Add "${id}" to energy.meters or energy.rated_w`;
}
