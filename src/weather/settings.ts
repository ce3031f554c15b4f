import { z } from "zod";
import { serviceUrl } from "../feed/settings.js";
import { identifier } from "../model/device.js";

const outdoor = z
  .strictObject({ device: identifier, property: identifier.default("temperature") })
  .describe("The home's own thermometer. It beats the forecast for the present and the past");

const weather = z.discriminatedUnion("source", [
  z.strictObject({
    source: z.literal("open-meteo"),
    url: serviceUrl("https://api.open-meteo.com"),
    outdoor: outdoor.optional(),
  }),
  z.strictObject({
    source: z.literal("home-assistant"),
    entity: z
      .string()
      .regex(/^weather\.[a-z0-9_]+$/, "must be a weather entity, such as weather.forecast_home"),
    outdoor: outdoor.optional(),
  }),
  z.strictObject({ source: z.literal("none"), outdoor }),
]);
export type WeatherSettings = z.infer<typeof weather>;

export const weatherSections = {
  weather: weather.optional().describe("The weather and its forecast, for the planner, rules and the agent"),
};
