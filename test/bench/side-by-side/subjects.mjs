// What is compared. Each subject answers a level past ±1000 on sensor/N with { on } on command/N.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { PROGRAM, writeFiles } from "../support.mjs";

const NODE_RED = "node-red@4.1.18";
const CACHE =
  process.env.BENCH_DIR ?? fileURLToPath(new URL("../../../node_modules/.cache/bench", import.meta.url));

export const VALVES = ["valve0", "valve1", "valve2"];

export function bare(folder, url) {
  return [fileURLToPath(new URL("bare.mjs", import.meta.url)), url, join(folder, "bare.db")];
}

export function nodeRed(folder, url, port) {
  const program = join(CACHE, "node_modules/node-red/red.js");
  if (!existsSync(program)) {
    mkdirSync(CACHE, { recursive: true });
    execFileSync("npm", ["install", "--prefix", CACHE, "--no-audit", "--no-fund", NODE_RED], {
      stdio: [0, 2, 2],
    });
  }
  const change = (on) => ({
    id: `to_${on}`,
    type: "change",
    rules: [
      { t: "set", p: "payload", pt: "msg", to: JSON.stringify({ on }), tot: "str" },
      { t: "change", p: "topic", pt: "msg", from: "sensor", fromt: "str", to: "command", tot: "str" },
    ],
    wires: [["out"]],
  });
  const nodes = [
    {
      id: "in",
      type: "mqtt in",
      topic: "sensor/+",
      qos: "0",
      datatype: "json",
      broker: "broker",
      wires: [["if"]],
    },
    {
      id: "if",
      type: "switch",
      property: "payload.level",
      rules: [
        { t: "gt", v: "1000", vt: "num" },
        { t: "lt", v: "-1000", vt: "num" },
      ],
      wires: [["to_true"], ["to_false"]],
    },
    change(true),
    change(false),
    { id: "out", type: "mqtt out", qos: "0", broker: "broker", wires: [] },
  ];
  const broker = {
    id: "broker",
    type: "mqtt-broker",
    broker: "127.0.0.1",
    port: new URL(url).port,
    cleansession: true,
  };
  const settings = {
    uiHost: "127.0.0.1",
    uiPort: port,
    flowFile: "flows.json",
    telemetry: { enabled: false },
  };
  writeFiles(folder, {
    "flows.json": JSON.stringify([
      { id: "tab", type: "tab" },
      broker,
      ...nodes.map((node) => ({ ...node, z: "tab", x: 0, y: 0 })),
    ]),
    "settings.js": `module.exports = ${JSON.stringify(settings)};`,
  });
  return [program, "--userDir", folder];
}

const open = (params) => ({ tier: 1, undo: "restore", dry_run: false, params });

const FOR_AGENTS = {
  "variable.set": open({ value: { type: "boolean" } }),
  "history.read": { tier: 0, params: { device: { type: "string" }, hours: { min: 1, max: 744 } } },
  "rule.add": {
    tier: 3,
    undo: "not_needed",
    params: { yaml: { type: "string" }, replay: { type: "string" } },
  },
};

/** A room of three valves, whose target two rules move as the level on sensor/room crosses ±1000. */
function roomParts() {
  const rule = (id, limit, setpoint) => ({
    id,
    when: { device: "room_switch", property: "level", ...limit },
    then: [{ action: "room.set", device: "lounge", params: { setpoint } }],
  });
  const valve = (id) => ({
    kind: "thermostat",
    connector: "mqtt",
    state_topic: id,
    command_topic: `command/${id}`,
  });
  const policy = open({ setpoint: { min: 5, max: 30 } });
  return {
    devices: [
      ["room_switch", { kind: "sensor", connector: "mqtt", state_topic: "sensor/room" }],
      ...VALVES.map((id) => [id, valve(id)]),
    ],
    rooms: { lounge: { thermostats: VALVES, first_week: { daily: { "06:00": 19 } } } },
    rules: [rule("warm", { above: 1000 }, 21), rule("cool", { below: -1000 }, 17)],
    actions: { "room.set": policy, "thermostat.set": policy },
  };
}

/** A home of sensors and plugs in pairs. Two rules of each pair fire, and any more only watch. */
export function hearthgate({ pairs, rulesEach = 2, hasRoom = false, hasAgents = false }) {
  return (folder, url, port) => {
    const numbers = Array.from({ length: pairs }, (_, n) => n);
    const devices = numbers.flatMap((n) => [
      [`sensor${n}`, { kind: "sensor", connector: "mqtt", state_topic: `sensor/${n}` }],
      [
        `plug${n}`,
        { kind: "plug", connector: "mqtt", state_topic: `plug/${n}`, command_topic: `command/${n}` },
      ],
    ]);
    const rules = numbers.flatMap((n) => {
      const when = (limit) => ({ device: `sensor${n}`, property: "level", ...limit });
      const then = (on) => [{ action: "plug.set", device: `plug${n}`, params: { on } }];
      return [
        { id: `on${n}`, when: when({ above: 1000 }), then: then(true) },
        { id: `off${n}`, when: when({ below: -1000 }), then: then(false) },
        { id: `guard${n}`, while: `home.sensor${n}.level > 5000`, then: then(false) },
        { id: `yearly${n}`, when: { cron: `${n % 60} 3 1 1 *` }, then: then(false) },
      ].slice(0, rulesEach);
    });
    const room = hasRoom ? roomParts() : { devices: [], rules: [] };
    writeFiles(folder, {
      "config/hearthgate.yaml": {
        timezone: "Europe/Berlin",
        http: { port },
        mqtt: { url },
        devices: Object.fromEntries([...devices, ...room.devices]),
        rooms: room.rooms,
        variables: hasAgents ? { away: { initial: false } } : undefined,
      },
      "policies/home.yaml": {
        actions: {
          "plug.set": open({ on: { type: "boolean" } }),
          ...room.actions,
          ...(hasAgents && FOR_AGENTS),
        },
      },
      "rules/home.yaml": [...rules, ...room.rules],
    });
    return [PROGRAM, "run", "--home", folder];
  };
}
