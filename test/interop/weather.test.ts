import { beforeAll, expect, onTestFinished, test } from "vitest";
import { isoTime } from "../../src/model/clock.js";
import { scratchFolder } from "../support/house.js";
import { openListener, startMosquitto } from "../support/mosquitto.mjs";
import { freePort } from "../support/process.js";
import { weatherHome } from "../weather/home.js";
import { installHomeAssistant, startHomeAssistant } from "./home-assistant/server.js";

beforeAll(installHomeAssistant, 1_200_000);

test.each(["metric", "us_customary"] as const)(
  "a weather entity of a %s Home Assistant is read in our units",
  async (units) => {
    const brokerPort = await freePort();
    onTestFinished(await startMosquitto(scratchFolder(), openListener(brokerPort)));
    const { url, token } = await startHomeAssistant(units, brokerPort);
    const { weather } = await weatherHome({
      now: isoTime(Date.now()),
      weather: { source: "home-assistant", entity: "weather.garden" },
      config: { home_assistant: { url, token } },
    });
    expect(weather.now()).toMatchObject({ outdoorC: 5, windKmh: 36, condition: "rain" });
    expect(weather.forecast()[2]).toMatchObject({
      outdoorC: -5,
      rainMm: 12.7,
      windKmh: 72,
      condition: "snow",
    });
  },
  400_000,
);
