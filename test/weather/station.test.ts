import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS } from "../../src/model/duration.js";
import { NOON, openMeteo, WeatherHome, weatherHome } from "./home.js";

const garden = { garden: { kind: "sensor", state: { temperature: 2 } } };
const outdoor = { device: "garden" };

test("an hour has the mean of its two temperatures, and the sun, rain and gusts that are listed at its end", async () => {
  const sky = await openMeteo((hour) => ({
    temperature_2m: hour === 1 ? 8 : 4,
    wind_speed_10m: 10,
    ...(hour === 1
      ? { shortwave_radiation: 300, precipitation: 1.5, wind_gusts_10m: 60, weather_code: 61 }
      : { shortwave_radiation: 0, precipitation: 0, wind_gusts_10m: 20, weather_code: 3 }),
  }));
  const { weather } = await weatherHome({ weather: sky.source });
  expect(weather.forecast().slice(0, 2)).toEqual([
    { startMs: NOON, outdoorC: 6, sunWM2: 300, rainMm: 1.5, windKmh: 10, gustKmh: 60, condition: "rain" },
    {
      startMs: NOON + HOUR_MS,
      outdoorC: 6,
      sunWM2: 0,
      rainMm: 0,
      windKmh: 10,
      gustKmh: 20,
      condition: "cloudy",
    },
  ]);
  expect(weather.now()).toMatchObject({ outdoorC: 5.3, sunWM2: 300, condition: "rain" });
  expect(Object.fromEntries(sky.calls[0]?.url.searchParams ?? [])).toMatchObject({
    latitude: "52.5",
    longitude: "13.4",
    timezone: "GMT",
  });
});

test("a missing or impossible value is unknown, and spoils no other", async () => {
  const sky = await openMeteo((hour) => ({
    temperature_2m: hour === 1 ? -999 : 4,
    shortwave_radiation: hour === 1 ? null : 50,
  }));
  const { weather } = await weatherHome({ weather: sky.source });
  expect(weather.forecast().slice(0, 2)).toEqual([
    { startMs: NOON, outdoorC: 4 },
    { startMs: NOON + HOUR_MS, sunWM2: 50 },
  ]);
});

test("a new home has four weeks of past, which outlive a restart, and later calls ask only for what was missed", async () => {
  const sky = await openMeteo(() => ({ temperature_2m: 4 }));
  const home = await weatherHome({ weather: sky.source });
  sky.nowMs = () => home.clock.now();
  expect(home.weather.past(0, NOON)).toHaveLength(28 * 24);
  await home.restart({ after: "10m" });
  await home.advance("49m");
  expect(home.weather.past(NOON - DAY_MS, NOON)).toHaveLength(24);
  expect(sky.calls).toHaveLength(1);
  await home.advance("1m");
  await home.restart({ after: "5d" });
  await home.advance(0);
  expect(sky.calls.map(({ url }) => url.searchParams.get("past_days"))).toEqual(["28", "1", "5"]);
  expect(home.weather.past(0, home.clock.now())).toHaveLength(28 * 24);
  expect(home.core.keyValues("weather.days").entries()).toHaveLength(30);
});

test("a forecast vanishes when it is a day old, and a failing service is called once an hour at most", async () => {
  const sky = await openMeteo(() => ({ temperature_2m: 4 }));
  const home = await weatherHome({ weather: sky.source });
  sky.instead = { status: 500 };
  await home.advance(DAY_MS - 1);
  expect(home.weather.now()).toEqual({ outdoorC: 4 });
  const lengths: number[] = [];
  home.weather.onChange(() => lengths.push(home.weather.forecast().length));
  await home.advance("2h");
  expect(lengths).toEqual([0]);
  expect(home.weather.now()).toEqual({});
  expect(home.weather.past(NOON, Infinity)).toHaveLength(24);
  expect(sky.calls.length).toBeLessThan(32);
  expect(home.logged.filter(({ level }) => level === "warn")).toHaveLength(1);
});

test("the home's thermometer beats the forecast for the present and the past, while it is there", async () => {
  const sky = await openMeteo(() => ({ temperature_2m: 9, shortwave_radiation: 40 }));
  const home = await weatherHome({ weather: { ...sky.source, outdoor }, devices: garden });
  const heard: unknown[] = [];
  home.weather.onChange(() => heard.push(home.weather.now().outdoorC));
  await home.advance("45m");
  home.device("garden").report({ temperature: 6 });
  expect(heard).toEqual([6]);
  await home.advance("25m");
  home.device("garden").leave();
  expect(home.weather.now().outdoorC).toBeGreaterThan(6);
  await home.advance("2h");
  expect(home.weather.past(NOON, NOON + 2 * HOUR_MS)).toEqual([
    { startMs: NOON, outdoorC: 3, sunWM2: 40 },
    { startMs: NOON + HOUR_MS, outdoorC: 9, sunWM2: 40 },
  ]);
});

test("a thermometer alone gives a present and a past, and no forecast", async () => {
  const home = await weatherHome({ weather: { source: "none", outdoor }, devices: garden });
  await home.advance("1h");
  expect(home.weather.now()).toEqual({ outdoorC: 2 });
  expect(home.weather.past(0, Infinity)).toEqual([{ startMs: NOON, outdoorC: 2 }]);
  expect(home.weather.forecast()).toEqual([]);
});

test("the hours in which the daemon was away do not count as measured", async () => {
  const home = await weatherHome({ weather: { source: "none", outdoor }, devices: garden });
  await home.advance("70m");
  await home.restart({ after: "5h", clean: true });
  await home.advance("2h");
  expect(home.weather.past(0, Infinity).map(({ startMs }) => (startMs - NOON) / HOUR_MS)).toEqual([0, 7]);
});

test("the config says what the weather lacks", async () => {
  const weather = { source: "home-assistant", entity: "weather.home", outdoor };
  await expect(new WeatherHome({ weather, config: { location: undefined } }).start()).rejects.toThrow(
    /Add "location".*\n.*Add a "home_assistant" section.*\n.*"garden", which is not among/,
  );
});

test("a thermometer's property must be one that its device declares", async () => {
  const devices = { garden: { kind: "sensor", readings: { temp: "number" } } };
  await expect(new WeatherHome({ weather: { source: "none", outdoor }, devices }).start()).rejects.toThrow(
    'weather.outdoor.property is "temperature", which is no number of garden',
  );
});
