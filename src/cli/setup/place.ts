import type { Settings } from "../../wiring/settings.js";

export type Location = NonNullable<Settings["location"]>;

export const PLACE_FORM = "must be a latitude and a longitude in degrees, such as 52.52, 13.40";

/** Reads "52.52, 13.40", as a map gives it. Undefined for anything else. */
export function parsePlace(typed: string): Location | undefined {
  const [, north, east] =
    /^\s*([+-]?\d{1,2}(?:\.\d+)?)\s*[,; ]\s*([+-]?\d{1,3}(?:\.\d+)?)\s*$/.exec(typed) ?? [];
  // About a kilometre is all that the sun and a forecast need.
  const [latitude, longitude] = [Number(Number(north).toFixed(2)), Number(Number(east).toFixed(2))];
  return Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180 ? { latitude, longitude } : undefined;
}

export function locationLine(typed: string | undefined): string {
  const place = parsePlace(typed ?? "");
  const { latitude, longitude } = place ?? { latitude: 52.5, longitude: 13.4 };
  return `${place ? "" : "# "}location: { latitude: ${latitude}, longitude: ${longitude} } # For sunrise, sunset and forecasts.`;
}

export function weatherSection(typed: string | undefined): string {
  return `# With the weather, which needs the location above, each room is warm on time. See docs/heating-plan.md.
${typed ? "" : "# "}weather: { source: open-meteo }`;
}
