import { implement } from "../model/api.js";
import type { Command } from "../model/command.js";
import { READERS } from "../model/source.js";
import type { WeatherReport } from "../model/weather-facts.js";

export const WEATHER_OFF: WeatherReport = {
  status: "off",
  detail: "The home has no weather. Add a weather section to config/hearthgate.yaml.",
  facts: {},
  days: [],
  hours: [],
  credits: [],
};

export function weatherCommands(report: () => WeatherReport): Command[] {
  return [
    implement("weather.get", {
      summary: "The present weather, and the forecast by day and by hour",
      route: { method: "GET", path: "/v1/weather" },
      roles: READERS,
      run: report,
    }),
  ];
}
