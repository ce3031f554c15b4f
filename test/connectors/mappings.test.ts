import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Codec, textOf } from "../../connectors/mapping/codec.js";
import { mqttLayout } from "../../connectors/mapping/layouts.js";
import { mqttDevice } from "../../connectors/mqtt/settings.js";
import { KINDS, roundToDevice, type State } from "../../src/model/kinds.js";
import { connectionProblems } from "../../src/wiring/connectors.js";
import { writeInto } from "../support/house.js";
import { connect, connected, folderWith, loadConfig } from "./bench.js";
import { SECRET } from "./conformance.js";
import { fakeMqttDevice } from "./fakes/generic.js";
import { type Asked, fakeBroker, fakeServer } from "./fakes/network.js";

const TOPICS = { connector: "mqtt", state_topic: "in", command_topic: "out" };

function codecFor(kind: string, properties: object) {
  const device = mqttDevice.parse({ kind, ...TOPICS, properties });
  return new Codec(device, mqttLayout(device));
}

function wireOf(codec: Codec, params: State) {
  return textOf(codec.encode(params)?.[0]?.payload);
}

describe("a property's mapping", () => {
  test.each([
    ["plug", { on: { path: ".", values: { true: "ON", false: "OFF" } } }, "ON", { on: true }],
    [
      "plug",
      { on: { path: "relays[1].off", invert: true } },
      '{"relays":[null,{"off":false}]}',
      { on: true },
    ],
    ["plug", { on: { path: "dps.1" } }, '{"dps":{"1":true}}', { on: true }],
    ["plug", { on: { path: '$.out["1.8.0"]' } }, '{"out":{"1.8.0":true}}', { on: true }],
    ["thermostat", { setpoint: { path: "t", scale: 0.1 } }, '{"t":215}', { setpoint: 21.5 }],
    [
      "thermostat",
      { setpoint: { path: "a.t" }, mode: { path: "a.m", values: { heat: [1, 4] } } },
      '{"a":{"t":20,"m":1}}',
      { setpoint: 20, mode: "heat" },
    ],
    ["cover", { position: { path: "closed", invert: true } }, '{"closed":70}', { position: 30 }],
    ["light", { brightness: { scale: 0.392, step: 1 } }, '{"brightness":255}', { brightness: 100 }],
    ["battery", { power_w: { unit: "kW" } }, '{"power_w":2.5}', { power_w: 2500 }],
  ])("%s %j is %s on the wire", (kind, properties, wire, state) => {
    const codec = codecFor(kind, properties);
    expect([codec.decode("in", wire)?.state, wireOf(codec, state)]).toEqual([state, wire]);
  });

  test.each([
    ['{"p":" 12.5 "}', {}, { state: { power_w: 12.5 } }],
    ['{"p":null}', {}, { state: {}, unknown: ["power_w"] }],
    ['{"p":null}', { null_means: 0 }, { state: { power_w: 0 } }],
    ['{"p":""}', {}, { state: {}, unknown: ["power_w"] }],
    ['{"p":"1,250"}', {}, { state: {}, unknown: ["power_w"] }],
    ['{"p":true}', {}, { state: {}, unknown: ["power_w"] }],
    ['{"p":1e308}', { unit: "kW" }, { state: {}, unknown: ["power_w"] }],
  ])("%s with %j is read as %j", (text, rule, report) => {
    expect(codecFor("plug", { power_w: { path: "p", ...rule } }).decode("in", text)).toEqual(report);
  });

  test("a setting under a null is unknown, and one that a message leaves out is not", () => {
    const codec = codecFor("thermostat", { setpoint: { path: "zone.target" }, temperature: {} });
    expect(codec.decode("in", '{"zone":null}')).toEqual({ state: {}, unknown: ["setpoint"] });
  });

  test.each([
    [{ heat: "HEAT", off: "OFF" }, "Holiday", "Holiday"],
    [{ heat: 1, off: 0 }, 7, "7"],
    [{ heat: "manual", off: "stop" }, "auto", "device_auto"],
  ])("beside the modes %j, %j is the foreign mode %s, which can be sent back", (values, theirs, mode) => {
    const wire = JSON.stringify({ mode: theirs });
    expect(codecFor("thermostat", { mode: { values } }).decode("in", wire)?.state).toEqual({ mode });
    const restarted = codecFor("thermostat", { mode: { values } });
    expect([wireOf(restarted, { mode }), restarted.encode({ mode: "auto" })]).toEqual([wire, undefined]);
  });

  test("a foreign mode is not guessed at where commands have words of their own", () => {
    const codec = codecFor("thermostat", { mode: { values: { heat: 1 }, command_values: { heat: 2 } } });
    expect(codec.encode({ mode: "2" })).toBeUndefined();
    expect(codec.decode("in", '{"mode":"unavailable"}')?.unknown).toEqual(["mode"]);
  });

  test("a range is offered, and leaves before the mode", () => {
    const own = (command_topic: string) => ({ command_topic });
    const codec = codecFor("thermostat", {
      mode: own("m"),
      setpoint_low: own("l"),
      setpoint_high: own("h"),
      humidity: {},
    });
    expect(codec.abilities()).toEqual({
      offers: { mode: {}, setpoint_low: {}, setpoint_high: {} },
      reports: ["humidity"],
    });
    const messages = codec.encode({ mode: "auto", setpoint_low: 19, setpoint_high: 25 });
    expect(messages?.map(({ target }) => target)).toEqual(["l", "h", "m"]);
  });

  const key = fc.oneof(
    fc.stringMatching(/^[\w :-]{1,8}$/),
    fc.constantFrom("__proto__", "constructor", "length", "0"),
  );
  const part = fc.oneof(
    key.map((name) => `.${name}`),
    fc.nat(5).map((index) => `[${index}]`),
    key.map((name) => `["${name}.x"]`),
  );
  const path = fc.array(part, { maxLength: 4 }).map((parts) => parts.join("").replace(/^\./, "") || ".");
  const numeric = fc.oneof(
    fc.tuple(
      fc.constant(["thermostat", "setpoint"] as const),
      fc.record(
        {
          unit: fc.constantFrom("°C", "°F"),
          scale: fc.constantFrom(1, 0.1, 0.01, 0.5),
          step: fc.constantFrom(1, 0.5),
        },
        { requiredKeys: [] },
      ),
    ),
    fc.tuple(
      fc.constant(["cover", "position"] as const),
      fc.record({
        scale: fc.constantFrom(1, 100 / 255, 100 / 254, 0.1),
        step: fc.constant(1),
        invert: fc.boolean(),
      }),
    ),
    fc.tuple(
      fc.constant(["battery", "power_w"] as const),
      fc.record({ unit: fc.constantFrom("W", "kW", "mW"), invert: fc.boolean() }, { requiredKeys: [] }),
    ),
  );

  test("whatever the door sends, a device that repeats it confirms it", () => {
    fc.assert(
      fc.property(
        numeric,
        path,
        fc.double({ min: 5, max: 100, noNaN: true }),
        ([[kind, name], rule], at, asked) => {
          const codec = codecFor(kind, { [name]: { ...rule, path: at } });
          const params = {
            [name]: roundToDevice(asked, {
              ...KINDS[kind].properties[name],
              ...codec.abilities().offers?.[name],
            }),
          };
          expect(codec.decode("in", wireOf(codec, params))?.state).toEqual(params);
        },
      ),
      { numRuns: 1000 },
    );
  });

  test("no payload makes a number anything but a finite number", () => {
    const payload = fc.oneof(fc.json(), fc.string(), fc.double().map(String));
    fc.assert(
      fc.property(numeric, fc.oneof(fc.constant("."), path), payload, ([[kind, name], rule], at, text) => {
        const value = codecFor(kind, { [name]: { ...rule, path: at } }).decode("in", text)?.state[name];
        return value === undefined || Number.isFinite(value);
      }),
      { numRuns: 1000 },
    );
  });

  test("any mapping file is either usable or refused at a line and column", () => {
    const names = fc.constantFrom(
      "path",
      "command_path",
      "values",
      "scale",
      "invert",
      "unit",
      "step",
      "state_topic",
      "null_means",
    );
    const rule = fc.dictionary(
      names,
      fc.oneof(fc.jsonValue({ maxDepth: 2 }), path, fc.constantFrom("°F", "{id}", 0.1)),
      { maxKeys: 2 },
    );
    const directory = folderWith({});
    const config = loadConfig({
      mqtt: { embedded: true },
      devices: { subject: { kind: "plug", connector: "mqtt", mapping: "mine" } },
    });
    fc.assert(
      fc.property(fc.dictionary(fc.constantFrom("on", "power_w", "other"), rule), (properties) => {
        writeInto(directory, "mappings/mine.yaml", { ...TOPICS, properties });
        const problems = connectionProblems(config, directory);
        for (const problem of problems)
          expect(problem).toMatch(/^(mappings\/mine|config\/hearthgate)\.yaml:\d+:\d+: /);
        if (problems.length > 0) return;
        const codec = codecFor("plug", JSON.parse(JSON.stringify(properties)));
        expect(codec.encode({ on: true }) !== undefined || !codec.abilities().offers?.on).toBe(true);
      }),
      { numRuns: 150 },
    );
  });
});

describe("a mistake in a device is named", () => {
  const problemsOf = (device: object) => {
    const directory = folderWith({ "mappings/broken.yaml": "connector: mqtt\nstate_topik: x\n" });
    const config = loadConfig({
      mqtt: { embedded: true },
      devices: { heater: { kind: "plug", connector: "mqtt", ...device } },
    });
    return connectionProblems(config, directory);
  };

  test.each([
    [{}, "state_topic is missing"],
    [{ ...TOPICS, command_topic: "in" }, "would pass for the device's answer"],
    [{ ...TOPICS, broker: "cellar" }, "broker"],
    [{ ...TOPICS, properties: { powr_w: {} } }, 'Did you mean "power_w"?'],
    [{ ...TOPICS, properties: { power_w: { unit: "Wh" } } }, "cannot be converted to W"],
    [
      { kind: "sensor", state_topic: "in", properties: { grid_w: { unit: "kWh" } } },
      "cannot be converted to W",
    ],
    [{ ...TOPICS, properties: { on: { scale: 2 } } }, "is only for numbers"],
    [
      { ...TOPICS, properties: { on: { values: { ON: "x", true: 1, false: 0 } } } },
      "Its keys are our values: true, false",
    ],
    [{ ...TOPICS, properties: { on: { values: { true: "on", false: "ON" } } } }, "two meanings"],
    [{ ...TOPICS, properties: { on: { values: { true: "ON" } } } }, 'lacks "false"'],
    [{ mapping: "shelly-gen1-mqt" }, 'Did you mean "shelly-gen1-mqtt"?'],
    [{ mapping: "shelly-gen1-mqtt" }, "with.id is missing"],
    [{ mapping: "shelly-gen1-mqtt", with: { id: "#" } }, "puts a + or # into a topic"],
    [{ mapping: "fronius-site" }, "must be http for this mapping"],
    [{ mapping: "broken" }, "mappings/broken.yaml:2:1: "],
  ])("%j: %s", (device, sentence) => {
    expect(problemsOf(device)).toEqual([expect.stringContaining(sentence)]);
  });

  test.each([undefined, { on: { path: "wrong" } }])(
    "in the log, if %j finds nothing in a report",
    async (properties) => {
      const bench = await connect(
        (await fakeMqttDevice({ state: "ON" }, { kind: "plug", properties })).config,
      );
      await bench.until(() => bench.warnings().length > 0);
      expect(bench.warnings()).toEqual([expect.stringContaining("none of its properties")]);
    },
  );
});

describe("over MQTT", () => {
  test("the shipped Shelly mapping follows plain payloads and an availability topic", async () => {
    const broker = await fakeBroker();
    const say = (topic: string, text: string) => broker.publish(`shellies/plug-1/${topic}`, text, true);
    broker.on("shellies/plug-1/relay/0/command", (word) => say("relay/0", word));
    say("relay/0", "overpower");
    say("relay/0/energy", "90000");
    const subject = { kind: "plug", connector: "mqtt", mapping: "shelly-gen1-mqtt", with: { id: "plug-1" } };
    const bench = await connected({ mqtt: broker.config, devices: { subject } });
    await bench.until(() => bench.state.on === false && bench.state.energy_kwh === 1.5);
    expect(await bench.send({ on: true })).toMatchObject({ confirmedBy: "device" });
    say("online", "false");
    await bench.until(() => !bench.available);
    say("online", "true");
    await bench.until(() => bench.available);
    expect(bench.reports.at(-1)?.retained).toBe(true);
  });

  test("a home's own file, saved on Windows, serves a device on a second broker", async () => {
    const [main, cellar] = [await fakeBroker(), await fakeBroker()];
    const lines = [
      "\uFEFFconnector: mqtt",
      'state_topic: "acme/{id}"',
      "properties:",
      "  temperature: { path: t, unit: °F }",
    ];
    const directory = folderWith({ "mappings/acme.YML": lines.join("\r\n") });
    main.publish("acme/7", { t: 32 }, true);
    cellar.publish("acme/7", { t: 50 }, true);
    const subject = { kind: "sensor", connector: "mqtt", broker: "cellar", mapping: "acme", with: { id: 7 } };
    const bench = await connected(
      { mqtt: main.config, brokers: { cellar: cellar.config }, devices: { subject } },
      { directory },
    );
    expect(bench.state).toEqual({ temperature: 10 });
  });
});

describe("over HTTP", () => {
  const serve = async (answer: (asked: Asked) => unknown, device: (host: string) => object) => {
    const asked: Asked[] = [];
    const { host } = await fakeServer((one) => {
      asked.push(one);
      return [200, answer(one)];
    });
    return {
      asked,
      bench: await connected({ devices: { subject: { kind: "plug", connector: "http", ...device(host) } } }),
    };
  };

  const fronius = {
    Body: { Data: { Site: { P_Akku: 640, P_Grid: -12, P_PV: null }, Inverters: { 1: { SOC: 71.5 } } } },
  };
  test.each([
    ["fronius-battery", "battery", fronius, { soc: 71.5, flow_w: -640 }],
    ["fronius-site", "sensor", fronius, { grid_w: -12, solar_w: 0 }],
    ["homewizard-meter", "sensor", { active_power_w: -812 }, { power_w: -812 }],
  ])("the shipped mapping %s only reads", async (mapping, kind, answer, state) => {
    const { bench } = await serve(
      () => answer,
      (host) => ({ kind, mapping, with: { host } }),
    );
    expect([bench.state, bench.abilities.offers]).toEqual([state, {}]);
  });

  test("a value that drops out of the answer is unknown", async () => {
    const answer: { on: boolean; power_w?: number } = { on: true, power_w: 5 };
    const { bench } = await serve(
      () => answer,
      (host) => ({ state_url: `http://${host}/`, poll: "1s" }),
    );
    answer.power_w = undefined;
    await bench.until(() => bench.reports.some(({ unknown }) => unknown?.includes("power_w")));
    expect(bench.abilities.pollMs).toBe(1000);
  });

  test("the shipped HomeWizard socket is read from two URLs, and set by PUT", async () => {
    const socket = { power_on: false };
    const { bench } = await serve(
      ({ method, url, body }) =>
        url.pathname === "/api/v1/data"
          ? { active_power_w: 3, total_power_import_t1_kwh: 30.5 }
          : Object.assign(socket, method === "PUT" && JSON.parse(body)),
      (host) => ({ mapping: "homewizard-socket", with: { host } }),
    );
    expect(bench.state).toEqual({ on: false, power_w: 3, energy_kwh: 30.5 });
    expect(await bench.send({ on: true })).toMatchObject({ confirmedBy: "device" });
  });

  test.each([
    ["/set?id=1", undefined, "/set?id=1&on=true"],
    [
      "/set/{value}",
      { on: { command_path: ".", command_values: { true: "on&up", false: "off" } } },
      "/set/on%26up",
    ],
  ])(
    "a GET to %s carries the value, the headers and the login, and its 200 confirms nothing",
    async (at, properties, sent) => {
      const access = { headers: { "X-Site": "home" }, auth: { username: "me", password: SECRET } };
      const { asked, bench } = await serve(
        ({ url }) => ({ on: url.pathname !== "/state" }),
        (host) => ({
          state_url: `http://${host}/state`,
          command_url: `http://${host}${at}`,
          method: "GET",
          properties,
          ...access,
        }),
      );
      expect(await bench.send({ on: true })).toMatchObject({ status: "sent", confirmedBy: undefined });
      const commands = asked.filter(({ url }) => url.pathname !== "/state");
      expect(commands.map(({ url }) => url.pathname + url.search)).toEqual([sent]);
      expect(commands[0]?.headers).toMatchObject({
        "x-site": "home",
        authorization: `Basic ${btoa(`me:${SECRET}`)}`,
      });
    },
  );

  test.each([
    [302, "unknown"],
    [404, "refused"],
    [503, "unknown"],
  ])("HTTP %d is %s", async (code, status) => {
    const { host } = await fakeServer(({ method }) => (method === "GET" ? [200, { on: false }] : [code, ""]));
    const subject = {
      kind: "plug",
      connector: "http",
      state_url: `http://${host}/`,
      command_url: `http://${host}/`,
    };
    expect(await (await connected({ devices: { subject } })).send({ on: true })).toMatchObject({ status });
  });
});
