import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { parse } from "yaml";
import { HOUR_MS } from "../../src/model/duration.js";
import { weatherFacts, weatherReport } from "../../src/model/weather-facts.js";
import { readHours } from "../../src/weather/open-meteo.js";
import { type AgentService, wireAgent } from "../../src/wiring/agent.js";
import { wirePlanner } from "../../src/wiring/planner.js";
import { replayHome, storedPrices } from "../../src/wiring/replay.js";
import { wireRules } from "../../src/wiring/rules.js";
import { plug, testHouse } from "../support/house.js";
import { examplesIn } from "../support/manual.js";
import { NOON, openMeteo, weatherHome } from "./home.js";

/** Every hour is a degree colder than the last, and a storm passes between 16:00 and 17:00. */
const coldFront = (hour: number) => ({
  temperature_2m: Math.max(-40, Math.min(40, 10.5 - hour)),
  shortwave_radiation: 100,
  precipitation: hour === 5 ? 4 : 0,
  wind_speed_10m: 10,
  wind_gusts_10m: hour === 5 ? 70 : 20,
  weather_code: 3,
});
const devices = {
  garden: { kind: "sensor", state: { temperature: 8 } },
  heater: { kind: "plug", state: { on: false } },
  awning: { kind: "cover", state: { position: 100 } },
};
const actions = {
  "cover.set": { tier: 1, undo: "restore", dry_run: false, params: { position: { min: 0, max: 100 } } },
};

async function wholeHome({ rules, outdoor, now }: { rules?: unknown; outdoor?: object; now?: string } = {}) {
  const sky = await openMeteo(coldFront);
  const wired = {} as { agent: AgentService };
  const home = await weatherHome({
    ...{ devices, actions, rules, now },
    weather: { ...sky.source, outdoor },
    async wire(core, files, weather) {
      const planner = await wirePlanner(core);
      const rules = wireRules(core, files.rules, { planner, weather, agent: () => wired.agent });
      wired.agent = wireAgent(core, { rules, planner, weather });
      return [rules, wired.agent];
    },
  });
  const ask = (params: Record<string, string>) =>
    wired.agent
      .tools()
      .find(({ name }) => name === "weather_read")
      ?.run(params, { source: { kind: "agent", name: "agent" }, submit: home.agent().submit });
  return Object.assign(home, { sky, ask });
}

test("the facts are those of local days and nights, and the manual names each", async () => {
  const facts = (await wholeHome()).service.facts.facts();
  expect(facts).toEqual({
    ...{ temperature: 10.4, condition: "cloudy", sun_w_m2: 100, rain_mm: 0, wind_kmh: 10, gust_kmh: 20 },
    ...{ today_high: 22, today_low: -1, today_sun_kwh_m2: 2.4, today_rain_mm: 4, today_gust_kmh: 70 },
    ...{
      tomorrow_high: -2,
      tomorrow_low: -25,
      tomorrow_sun_kwh_m2: 2.4,
      tomorrow_rain_mm: 0,
      tomorrow_gust_kmh: 20,
    },
    ...{
      tonight_low: -10,
      next_3h_rain_mm: 0,
      next_3h_gust_kmh: 20,
      past_24h_mean: 22.5,
      past_24h_rain_mm: 0,
    },
  });
  const page = readFileSync("docs/weather.md", "utf8");
  expect(
    Object.keys(weatherFacts.shape).filter((name) => !(name in facts && page.includes(`\`${name}\``))),
  ).toEqual([]);
});

test("until six, tonight is the night that is under way", async () => {
  const home = await wholeHome({ now: "2031-01-15T05:50:00+01:00" });
  expect(home.service.facts.facts().tonight_low).toBe(-10);
  await home.advance("10m");
  expect(home.service.facts.facts().tonight_low).toBe(-34);
});

test("a figure is unknown if one of its hours ahead is", async () => {
  const sky = await openMeteo((hour) => ({ temperature_2m: hour === 18 ? null : 4 }));
  const { service } = await weatherHome({ weather: sky.source });
  expect(service.facts.facts()).toEqual({ temperature: 4, today_high: 4, today_low: 4, past_24h_mean: 4 });
});

test("the manual's configs load, and its rules follow the forecast", async () => {
  const [first = "", second = "", rules] = examplesIn("weather.md", "yaml");
  vi.stubEnv("HOME_ASSISTANT_TOKEN", "from-the-environment");
  for (const block of [first, second]) await testHouse({ devices, config: parse(block) });
  vi.unstubAllEnvs();

  const home = await wholeHome({ rules });
  const positions = [];
  for (const time of ["74m", "2m", "220m", "10m"]) {
    await home.advance(time);
    positions.push(home.device("awning").state.position);
  }
  expect(positions).toEqual([100, 0, 0, 100]);
  expect(home.notices.map(({ message }) => message)).toContain(
    'Down to -10 °C tonight. Bring the plants in. (rule "frost_tonight")',
  );
});

test.each([
  ["weather.temperature < 3", false, 'needs a "weather" section'],
  ["weather.tonights_low < 3", true, 'Did you mean "tonight_low"?'],
  ['weather.condition == "rainy"', true, 'Did you mean "rain"?'],
])("%s does not load", async (condition, hasWeather, problem) => {
  const config = hasWeather ? { weather: { source: "none", outdoor: { device: "garden" } } } : {};
  const rules = [{ id: "cold", while: condition, then: [plug("heater", true)] }];
  await expect(testHouse({ devices, config, rules })).rejects.toThrow(problem);
});

test("a replay gives what rules on the forecast and the thermometer did, and calls nobody", async () => {
  const rules = [
    { id: "cold", while: "weather.temperature < 3", then: [plug("heater", true)] },
    ...parse(examplesIn("weather.md", "yaml")[2] as string),
  ];
  const home = await wholeHome({ rules, outdoor: { device: "garden" } });
  for (const temperature of [2, 6]) {
    await home.advance("97m");
    home.device("garden").report({ temperature });
  }
  await home.advance("3h");
  const calls = home.sky.calls.length;
  const period = { fromMs: NOON, toMs: home.clock.now() };
  const replay = await replayHome(
    { ...home.core, prices: storedPrices(home.core) },
    home.files.rules,
    period,
  );
  expect(new Set(replay.replayed.map(({ request }) => request.device))).toEqual(
    new Set(["heater", "awning"]),
  );
  expect(replay.differences).toEqual([]);
  expect(home.sky.calls).toHaveLength(calls);
});

test("the agent reads days, or one day's hours, and is not tainted", async () => {
  const home = await wholeHome();
  const answer = await home.ask({});
  expect(answer?.taint).toBeUndefined();
  expect(answer?.content).toMatchObject({
    now: { temperature: 10.4, condition: "cloudy" },
    tonight_low: -10,
  });
  expect(answer?.content).toHaveProperty(
    "days.1",
    expect.objectContaining({ weekday: "Wednesday", high: -2 }),
  );
  expect((await home.ask({ date: "2031-01-14" }))?.content).toHaveProperty(
    "hours.16",
    expect.objectContaining({ time: "16:00", rain_mm: 4 }),
  );
  expect((await home.ask({ date: "2031-03-01" }))?.content).toHaveProperty(
    "forecast",
    "There is none for that date.",
  );
  expect((await home.ask({ date: "next week" }))?.content).toMatchObject({ outcome: "denied" });
});

test("the report says why the forecast is old, and when it is gone", async () => {
  const home = await wholeHome();
  home.sky.instead = { status: 503 };
  await home.advance("2h");
  const report = weatherReport.parse(home.service.report?.());
  expect(report).toMatchObject({
    status: "forecast",
    detail: "The source of weather gave nothing: it answered with status 503.",
    received_at: "2031-01-14T11:00:00.000Z",
    credits: ["Weather data by Open-Meteo.com"],
  });
  expect([report.days.length, report.hours[0]?.start]).toEqual([7, "2031-01-13T23:00:00.000Z"]);
  await home.advance("1d");
  expect(home.service.report?.()).toMatchObject({ status: "no_forecast", days: [] });
});

const SAMPLE = join(process.env.HEARTHGATE_SAMPLES ?? "", "samples/forecasts/open-meteo-hourly.json");

test.skipIf(!existsSync(SAMPLE))("a recorded answer of Open-Meteo, in local times", () => {
  const startMs = Date.parse("2026-03-02T00:00+01:00") + 8 * HOUR_MS;
  expect(readHours(JSON.parse(readFileSync(SAMPLE, "utf8")))[8]).toEqual({
    ...{ startMs, outdoorC: 0.1, sunWM2: 101.2, rainMm: 0, windKmh: 2.8, gustKmh: 5, condition: "fog" },
  });
});

test("the agent is told each day's conditions, can ask for tomorrow, and earns no strike for a bad date", async () => {
  const home = await wholeHome();
  const read = async (params: Record<string, unknown>) =>
    (await home.ask(params))?.content as { days: { date: string; conditions: string[] }[]; reason?: string };
  const { days } = await read({});
  expect(days[1].conditions).toContain("cloudy");
  expect(await read({ date: "tomorrow" })).toEqual(await read({ date: days[1].date }));
  expect([(await read({ date: "soon" })).reason, home.view.standings()]).toEqual(["bounds", []]);
});
