import { RateLimited } from "../feed/answer.js";
import type { OpenKeyValueStore } from "../model/key-value-store.js";
import { NO_WEATHER, type ReadWeatherEntity, type WeatherView } from "../model/weather.js";
import { NO_WEATHER_FACTS, type WeatherFactsView, type WeatherReport } from "../model/weather-facts.js";
import { WEATHER_OFF, weatherCommands } from "../weather/commands.js";
import type { WeatherSource } from "../weather/hours.js";
import type { Core, Service } from "./service.js";
import type { Settings } from "./settings.js";

export interface WeatherService extends Service {
  view: WeatherView;
  facts: WeatherFactsView;
  /** Left out in a home with no weather. */
  report?(): WeatherReport;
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

/** `source` stands in for the one that the config names. */
export async function wireWeather(core: Core, source?: WeatherSource): Promise<WeatherService> {
  return assemble(core, source ?? (await weatherSourceOf(core.settings)));
}

/** The weather as it was recorded, on a replay's clock and thermometer. It calls nobody. */
export function replayWeather(sandbox: Core, recorded: OpenKeyValueStore): Promise<WeatherService> {
  for (const [date, hours] of recorded("weather.days").entries())
    sandbox.keyValues("weather.days").put(date, hours);
  // The latest forecast gives the hours that have not begun. What its source observed says nothing of earlier days.
  for (const [name, feed] of recorded("weather.source").entries())
    sandbox.keyValues("weather.source").put(name, { ...feed, values: { hours: feed.values?.hours ?? [] } });
  return assemble(sandbox, undefined);
}

async function assemble(core: Core, source: WeatherSource | undefined): Promise<WeatherService> {
  const { settings, clock, log, events, keyValues, home, history } = core;
  if (!settings.weather) {
    const commands = weatherCommands(() => WEATHER_OFF);
    return { view: NO_WEATHER, facts: NO_WEATHER_FACTS, commands, idle: async () => {} };
  }

  const { Bulletin } = await import("../weather/bulletin.js");
  const { Station } = await import("../weather/station.js");
  const { Thermometer } = await import("../weather/thermometer.js");
  const { outdoor, ...named } = settings.weather;
  const station = new Station({
    ...{ clock, log, events, keyValues, source },
    origin: [named, settings.location, named.source === "home-assistant" && settings.home_assistant],
    thermometer: outdoor && new Thermometer(outdoor.device, outdoor.property, { home, history }),
    onUpdate: (): void => bulletin.refresh(),
  });
  const bulletin = new Bulletin(station, { clock, timeZone: settings.timezone, credit: source?.credit });
  const report = (): WeatherReport => bulletin.report();
  return {
    view: station,
    facts: bulletin,
    report,
    commands: weatherCommands(report),
    start: () => station.start(),
    stop: () => station.stop(),
    idle: () => station.idle(),
  };
}
