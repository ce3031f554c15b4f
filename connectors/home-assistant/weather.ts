import { callService } from "home-assistant-js-websocket";
import { z } from "zod";
import { SECOND_MS } from "../../src/model/duration.js";
import type { WeatherEntity } from "../../src/model/weather.js";
import { featuresOf, isAvailable } from "./entity.js";
import { readSnapshot } from "./link.js";
import { openSession, TokenRefused } from "./session.js";
import type { HomeAssistantSettings } from "./settings.js";

const FORECAST_HOURLY = 2;
const TIMEOUT_MS = 30 * SECOND_MS;
const answer = z.object({ response: z.record(z.string(), z.object({ forecast: z.unknown() })) });

/** Reads a weather entity and its hourly forecast, on a connection of its own. No error repeats what it was sent. */
export async function readWeatherEntity(
  settings: HomeAssistantSettings,
  id: string,
  stop: AbortSignal,
): Promise<WeatherEntity> {
  const session = new AbortController();
  const end = AbortSignal.any([stop, session.signal]);
  const timeout = setTimeout(() => session.abort(), TIMEOUT_MS);
  const failing =
    (sentence: string) =>
    (error: unknown): never => {
      throw error instanceof TokenRefused ? error : new Error(sentence);
    };
  try {
    const connection = await openSession(settings, end).catch(failing("it cannot be reached"));
    const found = (await readSnapshot(connection).catch(failing("it does not answer"))).entities.get(id);
    if (!found) throw new Error(`it has no entity ${id}`);
    if (!isAvailable(found)) throw new Error(`${id} is unavailable`);
    const { state, attributes } = found;
    if (!(featuresOf(found) & FORECAST_HOURLY)) return { state, attributes, forecast: [] };
    const { response } = await callService(
      connection,
      "weather",
      "get_forecasts",
      { type: "hourly" },
      { entity_id: id },
      true,
    )
      .then((result) => answer.parse(result))
      .catch(failing(`${id} gave no forecast`));
    return { state, attributes, forecast: response[id]?.forecast ?? [] };
  } finally {
    clearTimeout(timeout);
    session.abort();
  }
}
