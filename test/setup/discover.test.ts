import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { connect } from "mqtt";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { type DiscoverFlags, discover } from "../../src/cli/setup/discover.js";
import { init } from "../../src/cli/setup/init.js";
import { withEntries } from "../../src/config/additions.js";
import { loadHome } from "../../src/wiring/home-files.js";
import { fakeZigbee2mqtt, MODELS, numeric } from "../connectors/fakes/zigbee2mqtt.js";
import { entity, fakeHomeAssistant, thermostat } from "../connectors/home-assistant/fake.js";
import { scratchFolder, writeInto } from "../support/house.js";
import { freePort, PROGRAM } from "../support/process.js";
import { lacks } from "../support/programs.mjs";
import { paced } from "./paced.js";
import { converse, printed } from "./terminal.js";

const KETTLE = JSON.stringify({
  ...{ dn: "Kettle", fn: ["Küche Kettle"], hn: "kettle", mac: "AABBCCDDEEFF", md: "Nous A1T", t: "kettle" },
  ...{ ft: "%prefix%/%topic%/", tp: ["cmnd", "stat", "tele"], state: ["OFF", "ON"], rl: [1] },
  ...{ onln: "Online", ofln: "Offline" },
});
const KETTLE_TOPIC = "tasmota/discovery/AABBCCDDEEFF/config";

function homeWith(sections: object) {
  const directory = scratchFolder();
  const lines = Object.entries(sections).map(([key, value]) => `${key}: ${JSON.stringify(value)} # Mine.`);
  writeInto(directory, "config/hearthgate.yaml", ["timezone:   UTC", ...lines, ""].join("\n"));
  return {
    directory,
    output: printed(),
    text: () => readFileSync(join(directory, "config/hearthgate.yaml"), "utf8"),
    devices: () => loadHome(directory).config.content.devices,
    discover: (flags: DiscoverFlags = {}) => paced((clock) => discover(directory, flags, clock)),
  };
}

test("with no terminal it only lists; it adds what is chosen, once, and commands nothing", async () => {
  const [bridge, server] = [
    await fakeZigbee2mqtt(),
    await fakeHomeAssistant(thermostat({ friendly_name: "Hall" })),
  ];
  bridge.broker.publish(KETTLE_TOPIC, KETTLE, true);
  const home = homeWith({ mqtt: bridge.config.mqtt, home_assistant: server.settings });
  const before = home.text();
  expect(await home.discover()).toBe(true);
  expect(home.output.out).toBe(`ID                   STATE  KIND        CONNECTOR       NAME
hall                 new    thermostat  home_assistant  Hall (climate.hall)
kuche_kettle         new    plug        tasmota         Küche Kettle (Nous A1T)
upstairs_guest_room  new    thermostat  zigbee2mqtt     upstairs/Guest room (Acme Z1)
`);
  await expect(home.discover({ add: ["hall", "kuche_ketle"] })).rejects.toThrow(
    'Did you mean "kuche_kettle"',
  );
  expect(home.text()).toBe(before);

  await home.discover({ add: ["hall,upstairs_guest_room"] });
  bridge.list("Renamed");
  await home.discover({ all: true });
  expect(Object.keys(home.devices())).toEqual(["hall", "upstairs_guest_room", "kuche_kettle"]);
  expect(home.text().startsWith(before)).toBe(true);
  expect([bridge.broker.heard, server.calls]).toEqual([[], []]);
});

test("it names an entity whose unit does not fit, and adds none under such a property", async () => {
  const server = await fakeHomeAssistant(
    entity("number.limit", "40", { unit_of_measurement: "A" }),
    entity("sensor.burner", "900", { device_class: "power", unit_of_measurement: "BTU/h" }),
  );
  const battery = { kind: "battery", connector: "home_assistant", entities: { power_w: "number.limit" } };
  const home = homeWith({ home_assistant: server.settings, devices: { battery } });
  await home.discover({ all: true });
  expect(home.output.err).toContain('devices.battery: number.limit counts in "A", and power_w is in W');
  expect(home.devices()).toMatchObject({ sensor_burner: { entities: { value: "sensor.burner" } } });
});

async function homeWithZigbee(devices: Record<string, object[] | object>) {
  const { broker } = await fakeZigbee2mqtt();
  const list = Object.entries(devices).map(([friendly_name, given], index) => ({
    friendly_name,
    ieee_address: `0x${String(index).padStart(16, "0")}`,
    ...(Array.isArray(given) ? { definition: { vendor: "Acme", model: "Z1", exposes: given } } : given),
  }));
  broker.publish("zigbee2mqtt/bridge/devices", list, true);
  const home = homeWith({ mqtt: broker.config });
  await home.discover({ all: true });
  return home;
}

test("a sensor is written with its readings, so that a rule's typo fails the check", async () => {
  const home = await homeWithZigbee({ Attic: [numeric("temperature", 1)] });
  const rule = {
    id: "cold",
    when: { cron: "0 7 * * *" },
    if: "home.attic.temperatur < 5",
    then: [{ notify: "Cold" }],
  };
  writeInto(home.directory, "rules/cold.yaml", [rule]);
  expect(() => loadHome(home.directory)).toThrow('Did you mean "temperature"');
});

test("a switch's buttons and its shared meter are offered as a sensor", async () => {
  const exposes = [...MODELS.twoGang.exposes, ...MODELS.button.exposes, numeric("power", 1)];
  expect((await homeWithZigbee({ Wall: exposes })).devices()).toMatchObject({
    wall_l1: { kind: "plug", endpoint: "l1" },
    wall_l2: { kind: "plug", endpoint: "l2" },
    wall_sensor: { kind: "sensor", events: ["action"], readings: { power_w: "number" } },
  });
});

test("what cannot be used is named, with the reason", async () => {
  const home = await homeWithZigbee({
    Coordinator: { type: "Coordinator" },
    Door: [{ type: "lock", features: [] }],
    Repeater: [numeric("linkquality", 1)],
    Old: { disabled: true },
    New: { definition: null },
  });
  expect(home.output.err).toBe(`Left out: Door (Acme Z1). Hearthgate cannot work a lock.
Left out: Repeater (Acme Z1). It exposes nothing to set or to read.
Left out: Old (unknown model). It is disabled in Zigbee2MQTT.
Left out: New (unknown model). Zigbee2MQTT has not identified it. Pair it again.
`);
});

test("a name is only a name, whatever it holds", async () => {
  const names = ["Lamp", "Lamp", "客厅", "1st floor", "true", `x: #y \${HOME}\n\u001b[2J`, "constructor"];
  const lamps = names.map((friendly_name, index) => entity(`switch.s${index}`, "on", { friendly_name }));
  const home = homeWith({ home_assistant: (await fakeHomeAssistant(...lamps)).settings });
  await home.discover({ all: true });
  expect(Object.fromEntries(Object.entries(home.devices()).map(([id, { name }]) => [id, name]))).toEqual({
    lamp: "Lamp",
    lamp_2: "Lamp",
    plug: "客厅",
    plug_1st_floor: "1st floor",
    true: "true",
    x_y_home_2j: "x: #y $ {HOME} [2J",
    constructor: "constructor",
  });
  expect(home.output.out).not.toContain("\u001b");
});

test("a place that cannot be searched is named, and the others are still listed", async () => {
  const [bridge, server] = [await fakeZigbee2mqtt(), await fakeHomeAssistant()];
  const home = homeWith({
    mqtt: bridge.config.mqtt,
    home_assistant: { ...server.settings, token: "a-wrong-token" },
  });
  expect(await home.discover()).toBe(false);
  expect(home.output.err).toContain("refused the token");
  expect(home.output.out).toContain("upstairs_guest_room");
});

test("with nowhere to look, it says what to add", async () => {
  await expect(homeWith({}).discover()).rejects.toThrow("nowhere to look");
});

test("with no daemon, it runs the embedded broker for devices to come back to", async () => {
  const port = await freePort();
  const home = homeWith({ mqtt: { embedded: true, port } });
  const kettle = connect(`mqtt://127.0.0.1:${port}`, { reconnectPeriod: 10 }).on("error", () => {});
  kettle.on("connect", () => kettle.publish(KETTLE_TOPIC, KETTLE, { retain: true }));
  onTestFinished(() => kettle.endAsync(true));
  await home.discover({ all: true });
  expect(home.devices()).toHaveProperty("kuche_kettle");
});

test.skipIf(lacks("script", "--version"))(
  "on a terminal it lets a person choose (needs util-linux's script)",
  async () => {
    const server = await fakeHomeAssistant(entity("switch.dryer", "on"), entity("switch.kettle", "on"));
    const home = homeWith({ home_assistant: server.settings });
    const { code } = await converse(["discover", "--home", home.directory], [["Which should", "kettle\t\r"]]);
    expect([code, Object.keys(home.devices())]).toEqual([0, ["switch_kettle"]]);
  },
);

describe("adding to a config", () => {
  const withDevices = (text: string, devices: Record<string, object>) =>
    withEntries(text, ["devices"], devices);
  const added = { fan: { kind: "plug", limits: { on: {} } } };
  test.each([
    ["no section", "timezone: UTC # Here.\n"],
    ["no last newline", "devices:\n  a: { kind: plug } # Here."],
    ["an empty section", "devices: {} # Here.\n\n# Next.\nnotify: []\n"],
    ["a bare key", "devices: # Here.\nnotify: []\n"],
    ["four spaces", "devices:\n    a:\n        kind: plug\n        # safe: Here.\n\n# Next.\nnotify:   []\n"],
    ["a BOM and CRLF", "\ufeffdevices:\r\n  a:\r\n    kind: plug # Here.\r\nnotify: []\r\n"],
    ["a block of text", "devices:\n  a:\n    name: >\n      Long\n\n# Here.\nnotify: []\n"],
    ["document markers", "---\ntimezone: UTC # Here.\n...\n"],
    ["an indented root", "  timezone: UTC # Here.\n"],
    ["braces", "devices: { a: { kind: plug } } # Here.\n"],
  ])("with %s keeps every value and comment", (_name, text) => {
    const [before, after] = [parse(text), withDevices(text, added)];
    expect(parse(after)).toEqual({ ...before, devices: { ...before.devices, ...added } });
    expect(after.match(/#.*/g)).toEqual(text.match(/#.*/g));
    expect(/(?<!\r)\n/.test(after)).toBe(!text.includes("\r"));
  });

  test("whose lines end in CR keeps what follows its first comment", () => {
    expect(parse(withDevices("# Home\rtimezone: UTC\r", added))).toEqual({ timezone: "UTC", devices: added });
  });

  test("of init's making changes only the line that it must", async () => {
    const home = scratchFolder();
    printed();
    await init(home, {});
    const text = readFileSync(join(home, "config/hearthgate.yaml"), "utf8");
    const block = "devices:\n  fan:\n    kind: plug\n    limits: { on: {} }";
    expect(withDevices(text, added)).toBe(text.replace("devices: {}", block));
  });
});

const NAMESPACE = ["--map-root-user", "--net", "sh", "-ec"];
const ONLY_LOOPBACK = "ip link set lo up multicast on; ip route add 224.0.0.0/4 dev lo src 127.0.0.1";
const noNamespaces = lacks("unshare", ...NAMESPACE, ONLY_LOOPBACK);

describe.skipIf(noNamespaces)("in a network namespace of its own (needs unshare and ip)", () => {
  test("a Shelly is found with --mdns, and is not asked without it", async () => {
    const home = homeWith({ mqtt: { url: "mqtt://127.0.0.1:1" } });
    const lan = fileURLToPath(new URL("lan.mjs", import.meta.url));
    const words = [process.execPath, lan, PROGRAM, "discover", "--all", "--home", home.directory];
    const run = (...flags: string[]) =>
      promisify(execFile)("unshare", [
        ...NAMESPACE,
        `${ONLY_LOOPBACK}; exec "$@"`,
        "sh",
        ...words,
        ...flags,
      ]).catch((failed) => failed);
    const { stderr } = await run();
    expect(stderr).toContain("No device was found");
    expect(stderr).not.toContain("asked");
    expect((await run("--mdns")).stdout).toContain("Dryer (Shelly PlusPlugS)");
    expect(home.devices().dryer).toMatchObject({ kind: "plug", connector: "shelly", host: "127.0.0.1" });
  });
});
