import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { init } from "../../src/cli/setup/init.js";
import { startDaemon } from "../../src/daemon.js";
import { loadHome } from "../../src/wiring/home-files.js";
import { silentLog } from "../../src/wiring/log.js";
import { scratchFolder, writeInto } from "../support/house.js";
import { freePort, hearthgate } from "../support/process.js";
import { lacks } from "../support/programs.mjs";
import { converse, printed } from "./terminal.js";

const read = (home: string, name: string) => readFileSync(join(home, name), "utf8");

test("the new home runs, and its link signs the owner in once", async () => {
  const [home, output] = [join(scratchFolder(), "not", "there"), printed()];
  await init(home, { port: await freePort(), owner: "Anna", timezone: "Australia/Sydney" });
  const daemon = await startDaemon({ directory: home, log: silentLog });
  onTestFinished(daemon.stop);
  const [, address, code] = /^(http:\S+)\/#pair=(\S+)$/m.exec(output.out) ?? [];
  const headers = { "content-type": "application/json" };
  const pair = () => fetch(`${address}/pair`, { method: "POST", headers, body: JSON.stringify({ code }) });
  expect(await (await pair()).json()).toMatchObject({ name: "Anna", role: "owner" });
  expect((await pair()).status).toBe(401);
  expect(daemon.core.settings.timezone).toBe("Australia/Sydney");

  const { view } = daemon.core;
  expect(view.rehearsals().map(({ action }) => action)).toEqual(
    expect.arrayContaining(["thermostat.set", "plug.set", "battery.set"]),
  );
  expect(view.policy("plug.set", "agent")?.tier).toBe(3);
  expect(view.policy("battery.set", "agent")?.caps).toContainEqual(
    expect.objectContaining({ unit: "amount", per: "day", limit: 500 }),
  );
});

test("with flags, secrets stay in the environment", async () => {
  const [home, output] = [scratchFolder(), printed()];
  await init(home, {
    mqtt: "mqtt://127.0.0.1:1",
    mqttUsername: 'a "b": #c',
    homeAssistant: "http://127.0.0.1:1",
  });
  expect(output.out).toContain("Keep MQTT_PASSWORD and HOME_ASSISTANT_TOKEN set");
  expect(() => loadHome(home)).toThrow("MQTT_PASSWORD is not set");
  vi.stubEnv("MQTT_PASSWORD", "one").stubEnv("HOME_ASSISTANT_TOKEN", "two");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(loadHome(home).config.content).toMatchObject({
    mqtt: { username: 'a "b": #c', password: "one" },
    home_assistant: { token: "two" },
  });
});

test.each([
  [
    { model: "ollama/hf.co/some/model:Q4" },
    { base_url: "http://127.0.0.1:11434/v1", name: "hf.co/some/model:Q4" },
  ],
  [{ model: "anthropic/claude" }, { provider: "anthropic", name: "claude", api_key: "for-anthropic" }],
  [{ model: "google/gemini" }, { provider: "google", name: "gemini", api_key: "for-google" }],
  [{ model: "openai/gpt" }, { provider: "openai", name: "gpt", api_key: "for-openai" }],
  [
    { model: "openai/gpt", modelUrl: "http://127.0.0.1:1/v1", modelContext: 8192 },
    { provider: "openai-compatible", name: "openai/gpt", context_tokens: 8192, api_key: "for-a-proxy" },
  ],
])("%j names the model, and its key stays in the environment", async (flags, model) => {
  printed();
  const home = scratchFolder();
  vi.stubEnv("ANTHROPIC_API_KEY", "for-anthropic").stubEnv("GEMINI_API_KEY", "for-google");
  vi.stubEnv("OPENAI_API_KEY", "for-openai").stubEnv("MODEL_API_KEY", "for-a-proxy");
  onTestFinished(() => void vi.unstubAllEnvs());
  await init(home, flags);
  expect(loadHome(home).config.content.agent.model).toMatchObject(model);
  expect(read(home, "config/hearthgate.yaml")).not.toContain("for-");
});

test.each([
  [{ model: "qwen3" }, "--model must be one of ollama/NAME"],
  [{ model: "openai/" }, "--model must be one of"],
  [{ modelUrl: "http://127.0.0.1:1" }, "need the model's name"],
  [{ model: "m", modelUrl: "here" }, "--model-url: must be a URL"],
  [{ model: "ollama/m", modelContext: Number.NaN }, "--model-context: "],
])("%j is refused, and nothing is written", async (flags, why) => {
  const home = scratchFolder();
  await expect(init(home, flags)).rejects.toThrow(why);
  expect(readdirSync(home)).toEqual([]);
});

test("an embedded broker gets a password of its own, in a file that only its owner reads", async () => {
  printed();
  const homes = [scratchFolder(), scratchFolder()];
  for (const home of homes) await init(home, { mqtt: "embedded", lan: true });
  const [first, second] = homes.map((home) => loadHome(home).config.content.mqtt);
  expect(first).toMatchObject({ host: "0.0.0.0", password: expect.stringMatching(/^\w{24}$/) });
  expect(first?.password).not.toBe(second?.password);
  expect(statSync(join(homes[0] ?? "", "config/hearthgate.yaml")).mode & 0o077).toBe(0);
});

test("every example that init leaves in a comment loads once its # is taken away", async () => {
  printed();
  const home = scratchFolder();
  await init(home, {});
  for (const name of ["config/hearthgate.yaml", "rules/heating.yaml"])
    writeInto(home, name, read(home, name).replace(/^# (?=\w+:( |$)|- | {2})/gm, ""));
  vi.stubEnv("HOME_ASSISTANT_TOKEN", "token");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { config, rules } = loadHome(home);
  expect(config.content).toMatchObject({
    location: {},
    mqtt: {},
    home_assistant: {},
    weather: {},
    notify: [{}],
    heartbeat: {},
    agent: { model: {} },
  });
  expect(rules).toMatchObject([{ id: "heating_season" }, { id: "winter_valves" }]);
});

test("it sets up a notice channel, or says that there is none", async () => {
  const [silent, told, output] = [scratchFolder(), scratchFolder(), printed()];
  await expect(init(silent, { ntfy: "https://ntfy.sh" })).rejects.toThrow("--ntfy must end in a topic");
  await init(silent, {});
  expect(output.out).toContain("There is no notice channel");
  await init(told, { ntfy: true, webhook: "http://127.0.0.1:1/a#b: c" });
  const topic = /Subscribe to (https:\/\/ntfy.sh\/hearthgate-\w{24}) /.exec(output.out)?.[1];
  expect(loadHome(told).config.content.notify).toMatchObject([
    { ntfy: topic },
    { webhook: "http://127.0.0.1:1/a#b: c" },
  ]);
});

test("bad flags are all named, and nothing is written", async () => {
  const home = scratchFolder();
  const flags = {
    timezone: "Mars/Olympus",
    mqtt: "localhost",
    homeAssistant: "ha:8123",
    owner: "<b>",
    port: 0,
  };
  await expect(init(home, flags)).rejects.toThrow(
    /^--owner .*\n--timezone .*\n--mqtt .*\n--home-assistant .*\n--port /,
  );
  await expect(init(home, { mqttUsername: "me" })).rejects.toThrow("--mqtt-username needs");
  expect(readdirSync(home)).toEqual([]);
});

test("no file is replaced", async () => {
  const home = scratchFolder();
  writeInto(home, "rules/heating.yaml", "# Mine");
  await expect(init(home, {})).rejects.toThrow("already has rules/heating.yaml");
  expect(readdirSync(home)).toEqual(["rules"]);
  expect(read(home, "rules/heating.yaml")).toBe("# Mine");
});

describe.skipIf(lacks("script", "--version"))("on a terminal (needs util-linux's script)", () => {
  test("it asks, asks again after a bad answer, and does not show a secret", async () => {
    const home = scratchFolder();
    const { code, screen } = await converse(
      ["init", "--home", home],
      [
        ["your name", "Zoë\r"],
        ["time zone", "Europe/Vienn\r"],
        ["not a known time zone", "a\r"],
        ["May phones", "n"],
        ["use Home Assistant", "y"],
        ["Where is it", "http://127.0.0.1:1\r"],
        ["long-lived token", "a-typed-token\r"],
        ["MQTT devices", "\r"],
        ["Where is the home", "\r"],
        ["house battery", "\r"],
        ["electricity tariff", "\r"],
        ["something needs you", "\u001b[A\r"],
        ["webhook's URL", "http://127.0.0.1:1/hook\r"],
        ["devices and rooms now", "y"],
      ],
    );
    expect(code).toBe(0);
    expect(screen).toMatch(/cannot be read.*Add your devices and rooms with.*signs Zoë in/s);
    expect(screen).not.toContain("a-typed-token");
    expect(loadHome(home).config.content).toMatchObject({
      timezone: "Europe/Vienna",
      http: { host: "127.0.0.1" },
      home_assistant: { token: "a-typed-token" },
      notify: [{ webhook: "http://127.0.0.1:1/hook" }],
    });
  });

  test("the place, the battery, its meter and the tariff make a home that loads", async () => {
    const home = scratchFolder();
    const down = "\u001b[B";
    const { code, screen } = await converse(
      ["init", "--home", home, "--owner", "ann", "--timezone", "UTC", "--lan", "--mqtt", "embedded"],
      [
        ["use Home Assistant", "n"],
        ["Where is the home", "48.2082, 16.3738\r"],
        ["house battery", `${down.repeat(3)}\r`],
        ["inverter's address", "127.0.0.1\r"],
        ["sure to end hold on", "y"],
        ["measures the power", "\r"],
        ["electricity tariff", `${down.repeat(2)}\r`],
        ["price area", "AT\r"],
        ["fees add", "0,12\r"],
        ["much tax", "20\r"],
        ["to the grid earn", "\r"],
        ["How many kWh", "10\r"],
        ["how many watts", "5000\r"],
        ["keep back", "25\r"],
        ["something needs you", "\r"],
      ],
    );
    expect([code, screen]).toEqual([0, expect.stringContaining("hearthgate doctor --try battery")]);
    expect(loadHome(home).config.content).toMatchObject({
      location: { latitude: 48.21, longitude: 16.37 },
      weather: { source: "open-meteo" },
      devices: {
        battery: { mapping: "huawei-battery", allow_no_watchdog: true },
        meter: { mapping: "huawei-site" },
      },
      energy: {
        import_price: { source: "energy-charts", area: "AT", fee: 0.12, tax_percent: 20 },
        battery: { device: "battery", capacity_kwh: 10, max_charge_w: 5000, reserve: 25 },
        grid: { device: "meter", property: "grid_w" },
      },
    });
  });

  test("--location turns the weather on, and one that is no place writes nothing", async () => {
    const home = scratchFolder();
    const withPlace = (place: string) => hearthgate(["init", "--home", home, `--location=${place}`]);
    expect([(await withPlace("95,10")).stderr, readdirSync(home)]).toEqual([
      expect.stringContaining("--location must"),
      [],
    ]);
    await withPlace("-33.9,18.4");
    expect(loadHome(home).config.content).toMatchObject({
      location: { latitude: -33.9 },
      weather: { source: "open-meteo" },
    });
  });

  test("Ctrl-C writes nothing", async () => {
    const home = scratchFolder();
    const { code, screen } = await converse(["init", "--home", home], [["your name", "\u0003"]]);
    expect([code, readdirSync(home)]).toEqual([1, []]);
    expect(screen).toContain("Nothing was written");
  });
});
