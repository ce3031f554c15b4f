import { describe, expect, onTestFinished, test } from "vitest";
import type { Find } from "../../connectors/found.js";
import { openBroker } from "../../connectors/mqtt/link.js";
import { connectedDevice } from "../../connectors/settings.js";
import { entriesAt } from "../../connectors/shelly/list.js";
import { listTasmota } from "../../connectors/tasmota/list.js";
import { listZigbee2mqtt } from "../../connectors/zigbee2mqtt/list.js";
import { SimulatedClock } from "../../src/model/simulated-clock.js";
import { silentLog } from "../../src/wiring/log.js";
import { connect, connected, pacing, SAMPLES, sample } from "./bench.js";
import { fakeSonnen } from "./fakes/batteries.js";
import { fakeBroker, fakeServer } from "./fakes/network.js";
import { fakeShellyGen1, fakeShellyGen2 } from "./fakes/shelly.js";

if (!SAMPLES) console.warn("HEARTHGATE_SAMPLES is not set, so the vendors' samples are skipped.");

type Broker = Awaited<ReturnType<typeof fakeBroker>>;

async function listedOn(broker: Broker, list: (...args: Parameters<typeof listTasmota>) => Promise<Find[]>) {
  const clock = new SimulatedClock(0);
  const link = openBroker(broker.config, { directory: ".", log: silentLog, clock });
  onTestFinished(() => link.close());
  await link.ready();
  const listing = list(link, clock);
  await pacing(clock).pass(2000, 50);
  const found = (await listing).filter((find) => "entry" in find);
  for (const { entry } of found) connectedDevice.parse(entry);
  expect(broker.heard).toEqual([]);
  return found;
}

describe.skipIf(!SAMPLES)("Zigbee2MQTT's samples", () => {
  const bridge = async (file: string) => {
    const broker = await fakeBroker();
    const devices = sample(`zigbee2mqtt/${file}`).map((one: object) => ({ ...one, disabled: false }));
    broker.publish("zigbee2mqtt/bridge/state", { state: "online" }, true);
    broker.publish("zigbee2mqtt/bridge/devices", devices, true);
    return broker;
  };
  const hear = async (file: string, friendly_name: string, kind: string, message: object) => {
    const broker = await bridge(file);
    broker.publish(`zigbee2mqtt/${friendly_name}`, message, true);
    const subject = { kind, connector: "zigbee2mqtt", friendly_name };
    return { broker, bench: await connected({ mqtt: broker.config, devices: { subject } }) };
  };

  test("every device is listed as its kind, but for the coordinator and a disabled one", async () => {
    const kindsIn = async (file: string) => {
      const broker = await fakeBroker();
      broker.publish("zigbee2mqtt/bridge/devices", sample(`zigbee2mqtt/${file}`), true);
      return (await listedOn(broker, (link, clock) => listZigbee2mqtt(link, clock, []))).map(
        ({ entry }) => entry.kind,
      );
    };
    const assembled = [...Array(7).fill("thermostat"), ...Array(4).fill("plug"), "sensor"];
    expect(await kindsIn("bridge-devices.json")).toEqual(assembled);
    expect(await kindsIn("bridge-devices-captured.json")).toEqual(["plug", "sensor", "thermostat"]);
  });

  const [OCCUPIED, CURRENT] = ["occupied_heating_setpoint", "current_heating_setpoint"];
  const CORRECTIONS: Record<string, string[]> = {
    trv_sonoff: ["calibration", "external_sensor", "external_temperature"],
    trv_danfoss: ["external_sensor", "external_temperature"],
    trv_bosch: ["calibration", "external_temperature"],
    "upstairs/trv_eurotronic": ["calibration"],
    trv_tuya: ["calibration"],
  };
  test.each([
    ["trv_sonoff", OCCUPIED, 4, 35, 0.5, "off auto heat", true],
    ["trv_danfoss", OCCUPIED, 5, 35, 0.5, "heat", true],
    ["trv_bosch", OCCUPIED, 5, 30, 0.5, "off heat auto", true],
    ["trv_aqara", OCCUPIED, 5, 30, 0.5, "off heat", true],
    ["upstairs/trv_eurotronic", OCCUPIED, 5, 30, 0.5, "off heat auto", true],
    ["trv_moes", CURRENT, 0, 35, 1, "heat", false],
    ["trv_tuya", CURRENT, 5, 30, 0.5, "off heat", false],
  ])("%s is set by %s, from %d to %d in steps of %d", async (name, key, min, max, step, modes, gettable) => {
    const regulating = {
      system_mode: name.includes("eurotronic") ? "auto" : "heat",
      operating_mode: "manual",
    };
    const message = { [key]: 19, local_temperature: 18.2, position: 30, ...regulating };
    const { broker, bench } = await hear("bridge-devices.json", name, "thermostat", message);
    const { setpoint, mode, ...corrections } = bench.abilities.offers ?? {};
    expect({ setpoint, mode }).toEqual({ setpoint: { min, max, step }, mode: { values: modes.split(" ") } });
    expect(Object.keys(corrections).sort()).toEqual(CORRECTIONS[name] ?? []);
    expect(bench.state).toEqual({ setpoint: 19, temperature: 18.2, mode: "heat" });
    await bench.send({ setpoint: 21 });
    const sent = (verb: string) =>
      broker.heard.filter(({ topic }) => topic.endsWith(verb)).map(({ text }) => text);
    expect(sent("/set")).toEqual([`{"${key}":21}`]);
    expect(sent("/get").some((text) => text.includes(key))).toBe(gettable);
  });

  const metered = { on: true, power_w: 1200, energy_kwh: 3.5 };
  test.each([
    ["plug_tuya", "plug", metered],
    ["plug_innr", "plug", metered],
    ["Kitchen plug", "plug", metered],
    ["plug_ikea", "plug", { on: true }],
    ["window", "sensor", { open: true, battery_level: 80 }],
  ])("%s is read by what it exposes", async (name, kind, state) => {
    const message = { state: "ON", power: 1200, energy: 3.5, voltage: 230, contact: false, battery: 80 };
    const { bench } = await hear("bridge-devices.json", name, kind, message);
    expect(bench.state).toEqual(state);
    expect(bench.abilities.offers).toEqual(kind === "plug" ? { on: {} } : {});
  });

  test.each([
    ["relay", "plug", { on: true }],
    ["door", "sensor", { open: false, battery_level: 100 }],
    ["climate_sensor", "sensor", { temperature: 32.9, humidity: 59.96, pressure: 1009.8, battery_level: 0 }],
    [
      "wall_thermostat",
      "thermostat",
      { setpoint: 22.5, temperature: 22.5, mode: "heat", humidity: 48.04, calibration: -1.1, heating: false },
    ],
  ])("the captured state of %s", async (name, kind, state) => {
    const message = sample("zigbee2mqtt/states-captured.json")[`zigbee2mqtt/${name}`];
    expect((await hear("bridge-devices-captured.json", name, kind, message)).bench.state).toEqual(state);
  });
});

describe.skipIf(!SAMPLES)("Tasmota's samples", () => {
  test("an announcement with a reversed FullTopic gives an entry that commands the right topic", async () => {
    const broker = await fakeBroker();
    broker.publish("tasmota/discovery/00000049A3BC/config", sample("tasmota/discovery-config.json"), true);
    const found = await listedOn(broker, listTasmota);
    expect(found).toMatchObject([{ name: "Test", model: "Sonoff Basic", entry: { kind: "plug" } }]);
    broker.on("tasmota_49A3BC/cmnd/+", (word) =>
      broker.publish("tasmota_49A3BC/stat/POWER", word === "ON" ? word : "OFF"),
    );
    const bench = await connected({ mqtt: broker.config, devices: { subject: found[0]?.entry } });
    expect(await bench.send({ on: true })).toMatchObject({ confirmedBy: "device" });
    expect(broker.heard.at(-1)).toMatchObject({ topic: "tasmota_49A3BC/cmnd/POWER1", text: "ON" });
  });

  test.each([
    ["plug-status11.json", {}, { on: false }],
    ["plug-status10.json", {}, { power_w: 0, energy_kwh: 141.051 }],
    ["plug-status10.json", { kind: "sensor" }, { power_w: 0, energy_kwh: 141.051, temperature: 25.3 }],
    ["multichannel-status10.json", { channel: 2 }, { power_w: 0, energy_kwh: 0.154 }],
  ])("%s as %o", async (file, device, state) => {
    const broker = await fakeBroker();
    broker.on("cmnd/plug/STATUS", () => {
      // Its `Power` is a number or a string of bits, by version, and must not be taken for watts.
      broker.publish("stat/plug/RESULT", sample("tasmota/plug-status.json"));
      broker.publish("stat/plug/STATUS10", sample(`tasmota/${file}`));
    });
    const subject = { kind: "plug", connector: "tasmota", topic: "plug", ...device };
    const bench = await connected({ mqtt: broker.config, devices: { subject } });
    expect([bench.reports.map((report) => report.state), bench.warnings()]).toEqual([[state], []]);
  });
});

describe.skipIf(!SAMPLES)("Shelly's samples", () => {
  const gen2 = (status: object, device: object, answers = {}) =>
    fakeShellyGen2({ device, answers: { "Shelly.GetStatus": () => status, ...answers } });

  test("a Gen1 plug counts in watt-minutes", async () => {
    const { config } = await fakeShellyGen1({ status: sample("shelly/gen1-plug-s.json").status });
    expect((await connected(config)).state).toEqual({
      on: false,
      power_w: 0,
      energy_kwh: expect.closeTo(0.043867, 6),
    });
  });

  test.each([
    ["gen2-plus-plug-s.json", {}, { on: true, power_w: 2.7, energy_kwh: 7.258589 }],
    ["gen2-pro-4pm.json", { channel: 3 }, { on: false, power_w: 0, energy_kwh: 0 }],
    ["gen2-pro-4pm.json", { kind: "sensor", channel: 2 }, { input: false }],
    [
      "gen2-pro-3em.json",
      { kind: "sensor" },
      { power_w: 558.965, energy_kwh: 2589.77339, returned_kwh: 1.02661, temperature: 46.6 },
    ],
  ])("%s as %o", async (file, device, state) => {
    const { config } = await gen2(sample(`shelly/${file}`).status, device);
    expect((await connected(config)).state).toEqual(state);
  });

  test.each([
    ["gen1-plug-s.json", ["plug"]],
    ["gen2-plus-plug-s.json", ["plug"]],
    ["gen2-pro-4pm.json", ["plug", "plug", "plug", "plug"]],
    ["gen2-pro-3em.json", ["sensor"]],
  ])("%s is listed as %o", async (file, kinds) => {
    const { shelly, status } = sample(`shelly/${file}`);
    const pages = new Map([
      ["/shelly", shelly],
      [shelly.gen ? "/rpc/Shelly.GetStatus" : "/status", status],
    ]);
    const { host } = await fakeServer(({ url }) =>
      pages.has(url.pathname) ? [200, pages.get(url.pathname)] : [404, ""],
    );
    const found = await entriesAt(host, new AbortController().signal);
    expect(found.map(({ entry }) => connectedDevice.parse(entry).kind)).toEqual(kinds);
  });

  test("a cover on its way is not yet where it was sent", async () => {
    const status = { "cover:0": sample("shelly/gen3-cover-status.json") };
    const peer = await gen2(status, { kind: "cover" }, { "Cover.GoToPosition": () => null });
    const bench = await connected(peer.config);
    expect(await bench.send({ position: 0 })).toMatchObject({ status: "sent", confirmedBy: undefined });
    expect([bench.state, peer.commands]).toEqual([
      { position: 51 },
      [{ method: "Cover.GoToPosition", id: 0, pos: 0 }],
    ]);
  });

  test("a BLU TRV is found on a later page of its gateway, and set through it", async () => {
    const { components, total } = sample("shelly/gen3-blu-trv-components.json");
    const [valve] = components;
    components.reverse();
    const peer = await gen2(
      {},
      { kind: "thermostat" },
      {
        "Shelly.GetComponents": ({ offset }: { offset: number }) => ({
          components: components.slice(offset, offset + 2),
          total,
        }),
        "BluTRV.Call": ({ params }: { params: { target_C: number } }) => {
          valve.status.target_C = params.target_C;
        },
      },
    );
    const bench = await connected(peer.config);
    expect(bench.state).toEqual({ setpoint: 19, temperature: 21, battery_level: 100, heating: false });
    expect(await bench.send({ setpoint: 21.5 })).toMatchObject({ confirmedBy: "device" });
  });

  test("the captured challenge is answered for its realm and nonce", async () => {
    const peer = await fakeShellyGen2();
    const frames: { auth?: object }[] = [];
    peer.frozen = true;
    peer.sockets.on("connection", (socket) =>
      socket.on("message", (data) => {
        const frame = JSON.parse(String(data));
        frames.push(frame);
        socket.send(JSON.stringify({ ...sample("shelly/gen2-ws-401.json"), id: frame.id }));
      }),
    );
    await (await connect(peer.config)).until(() => frames.length > 1);
    expect(frames[1]?.auth).toMatchObject({
      realm: "shellyplus2pm-aabbccddeeff",
      nonce: 1_725_185_413,
      nc: 1,
      username: "admin",
    });
  });
});

describe.skipIf(!SAMPLES)("sonnen's samples", () => {
  test.each([
    ["status-charging.json", 1394],
    ["status-discharging.json", -1438],
  ])("%s gives the usable level, and charging as positive", async (file, flow_w) => {
    const { config } = await fakeSonnen({
      status: sample(`sonnen/${file}`),
      device: { allow_no_watchdog: false },
    });
    const { EM_USOC } = sample("sonnen/configurations.json");
    const { USOC } = sample("sonnen/latestdata-charging.json");
    expect((await connected(config)).state).toEqual({ mode: "auto", soc: USOC, flow_w, reserve: EM_USOC });
  });
});
