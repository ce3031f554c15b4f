import { RateLimited } from "../feed/answer.js";
import { NO_WEATHER, type ReadWeatherEntity, type WeatherView } from "../model/weather.js";
import type { WeatherSource } from "../weather/hours.js";
import type { Core, Service } from "./service.js";
import type { Settings } from "./settings.js";

export interface WeatherService extends Service {
  view: WeatherView;
  /** Resolves when no call is under way, for a simulated clock to wait on. */
  idle(): Promise<void>;
}

/** Undefined for a home that has no forecast. */
export async function weatherSourceOf({
  weather,
  location,
  home_assistant,
}: Settings): Promise<WeatherSource | undefined> {
  if (weather?.source === "open-meteo" && location)
    return (await import("../weather/open-meteo.js")).openMeteo(weather.url, location);
  if (weather?.source !== "home-assistant" || !location || !home_assistant) return undefined;
  const { homeAssistant } = await import("../weather/home-assistant.js");
  const { readWeatherEntity } = await import("../../connectors/home-assistant/weather.js");
  const { TokenRefused } = await import("../../connectors/home-assistant/session.js");
  const read: ReadWeatherEntity = (stop) =>
    readWeatherEntity(home_assistant, weather.entity, stop).catch((error) => {
      // Home Assistant can be set to ban an address after a few failed logins.
      throw error instanceof TokenRefused ? new RateLimited(undefined, error.message) : error;
    });
  return homeAssistant(read, location);
}

export async function wireWeather(core: Core): Promise<WeatherService> {
  const { settings, clock, log, events, keyValues, home, history } = core;
  if (!settings.weather) return { view: NO_WEATHER, idle: async () => {} };

  const { Station } = await import("../weather/station.js");
  const { Thermometer } = await import("../weather/thermometer.js");
  const { outdoor, ...named } = settings.weather;
  const station = new Station({
    ...{ clock, log, events, keyValues },
    source: await weatherSourceOf(settings),
    origin: [named, settings.location, named.source === "home-assistant" && settings.home_assistant],
    thermometer: outdoor && new Thermometer(outdoor.device, outdoor.property, { home, history }),
  });
  return {
    view: station,
    start: () => station.start(),
    stop: () => station.stop(),
    idle: () => station.idle(),
  };
}
