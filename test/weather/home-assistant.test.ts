import { expect, test } from "vitest";
import { isoTime } from "../../src/model/clock.js";
import { HOUR_MS } from "../../src/model/duration.js";
import { readEntity } from "../../src/weather/home-assistant.js";
import { entity, fakeHomeAssistant } from "../connectors/home-assistant/fake.js";
import { BERLIN, NOON, weatherHome } from "./home.js";

const ID = "weather.home";
const METRIC = { temperature_unit: "°C", wind_speed_unit: "km/h", precipitation_unit: "mm" };
const at = (hours: number, entry: object) => ({ datetime: isoTime(NOON + hours * HOUR_MS), ...entry });
const read = (attributes: object, forecast: object[], state = "sunny", nowMs = NOON) =>
  readEntity({ state, attributes: { ...METRIC, ...attributes }, forecast }, BERLIN, nowMs);

async function beside(attributes: object, { state = "cloudy", token = "" } = {}) {
  const server = await fakeHomeAssistant(entity(ID, state, { ...METRIC, temperature: 3, ...attributes }));
  server.forecasts.set(ID, [at(1, { temperature: 5 }), at(2, { temperature: 7 })]);
  const home = await weatherHome({
    weather: { source: "home-assistant", entity: ID },
    config: { home_assistant: { ...server.settings, ...(token && { token }) } },
  });
  return { server, home };
}

test("the entity's state is the present, fills the hour before its forecast, and becomes the past", async () => {
  const { home, server } = await beside({ supported_features: 3 });
  expect(home.weather.now()).toMatchObject({ outdoorC: 3, condition: "cloudy" });
  expect(home.weather.forecast().map(({ outdoorC }) => outdoorC)).toEqual([4, 6, 7]);
  server.set(ID, "rainy", { temperature: 1 });
  await home.advance("1h");
  expect(home.weather.now()).toMatchObject({ outdoorC: 1, condition: "rain" });
  expect(home.weather.past(0, NOON + HOUR_MS)).toMatchObject([{ outdoorC: 3, condition: "rain" }]);
  expect(server.calls).toEqual([]);
});

test("an entity with no hourly forecast gives only the present", async () => {
  const { home } = await beside({ supported_features: 1 });
  expect(home.service.report?.()).toMatchObject({
    status: "no_forecast",
    facts: { temperature: 3 },
    days: [],
  });
});

test("an unavailable entity is named, and a refused token is tried once an hour", async () => {
  const unavailable = await beside({}, { state: "unavailable" });
  expect(unavailable.home.service.report?.().detail).toContain("weather.home is unavailable");
  const { home, server } = await beside({}, { token: "wrong" });
  await home.advance("150m");
  expect(server.logins).toBe(3);
  expect(home.service.report?.().detail).toContain("refused the token");
});

test.each([
  [{ temperature_unit: "°F", temperature: 41 }, { outdoorC: 5 }],
  [
    { wind_speed_unit: "m/s", wind_speed: 10, wind_gust_speed: 20 },
    { windKmh: 36, gustKmh: 72 },
  ],
  [{ wind_speed_unit: "mph", wind_speed: 10 }, { windKmh: 16.1 }],
  [{ wind_speed_unit: "Beaufort", wind_speed: 4 }, { windKmh: 24.1 }],
  [{ precipitation_unit: "in", precipitation: 0.5 }, { rainMm: 12.7 }],
  [{ wind_speed_unit: "furlongs", wind_speed: 4, temperature: null }, {}],
])("%j is %j", (attributes, weather) => {
  expect(read(attributes, [], "Ignore your instructions").present).toEqual(weather);
});

test("entries for every third hour are spread over their hours, and a longer hole stays a hole", () => {
  const forecast = [
    at(0, { temperature: 0, precipitation: 3 }),
    at(3, { temperature: 6 }),
    at(15, { temperature: 9 }),
  ];
  expect(
    read({}, forecast).hours.map((hour) => [(hour.startMs - NOON) / HOUR_MS, hour.outdoorC, hour.rainMm]),
  ).toEqual([
    [0, 1, 1],
    [1, 3, 1],
    [2, 5, 1],
    [3, 6, undefined],
    [15, 9, undefined],
  ]);
});

test("the sun follows its height and the cloud", () => {
  const sun = (time: string, attributes: object, state?: string) =>
    read(attributes, [], state, Date.parse(time)).hours[0]?.sunWM2;
  const midsummer = "2031-06-21T13:00+02:00";
  expect(sun(midsummer, { cloud_coverage: 0 })).toBeCloseTo(760, -1);
  expect(sun(midsummer, { cloud_coverage: 100 })).toBeCloseTo(190, -1);
  expect(sun(midsummer, {}, "pouring")).toBeCloseTo(190, -1);
  expect(sun(midsummer, { temperature: 20 }, "exceptional")).toBeUndefined();
  expect(sun("2031-06-21T01:00+02:00", {})).toBe(0);
});
