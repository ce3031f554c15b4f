import { messageOf } from "../../../model/errors.js";
import type { Surroundings } from "../../../wiring/discovery.js";
import { weatherSourceOf } from "../../../wiring/weather.js";
import type { Finding } from "./finding.js";

/** Calls the source once. The thermometer is checked as the device that it is. */
export async function checkWeather({ settings, clock }: Surroundings, waitMs: number): Promise<Finding[]> {
  const source = await weatherSourceOf(settings);
  if (!source) return [];
  const subject = "weather";
  const nowMs = clock.now();
  try {
    const { hours } = await source.load({ nowMs, stop: AbortSignal.timeout(waitMs) }, nowMs);
    const ahead = hours.filter(({ startMs, outdoorC }) => startMs > nowMs && outdoorC !== undefined).length;
    if (ahead > 0) return [{ level: "ok", subject, found: `Its forecast has ${ahead} hours.` }];
    const mend =
      settings.weather?.source === "home-assistant"
        ? "Name an entity that has one in weather.entity, or use the source open-meteo."
        : "Check weather.url, and this machine's clock.";
    return [{ level: "warning", subject, found: "Its source has no hourly forecast.", mend }];
  } catch (error) {
    const mend =
      settings.weather?.source === "home-assistant"
        ? "Check weather.entity, and the home_assistant section."
        : "Check weather.url, and that this machine can reach it.";
    return [{ level: "fault", subject, found: `Its source gave nothing: ${messageOf(error)}.`, mend }];
  }
}
