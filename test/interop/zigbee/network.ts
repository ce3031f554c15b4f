import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { parse } from "yaml";
import { startDaemon } from "../../../src/daemon.js";
import type { Device } from "../../../src/model/device.js";
import { KINDS, type State, sameValue } from "../../../src/model/kinds.js";
import { silentLog } from "../../../src/wiring/log.js";
import { folderWith } from "../../connectors/bench.js";
import { fakeBroker } from "../../connectors/fakes/network.js";
import { verdict, writeInto } from "../../support/house.js";
import { hearthgate } from "../../support/process.js";
import type { Theirs } from "./converters.js";
import type { Joined } from "./joined.js";

const AT_ONCE = 40;
const open = { tier: 1, undo: "restore", dry_run: false, hold: "1h" };
const range = { min: 0, max: 100 };
const mode = { enum: KINDS.thermostat.properties.mode?.values };
const correction = {
  calibration: { min: -5, max: 5 },
  external_temperature: range,
  external_sensor: { type: "boolean" },
};
const actions = {
  "thermostat.set": {
    ...open,
    params: { setpoint: range, setpoint_low: range, setpoint_high: range, mode, ...correction },
  },
  "cover.set": { ...open, params: { position: range } },
};

export async function forEach<Item>(items: readonly Item[], visit: (item: Item) => Promise<unknown>) {
  const queue = items.values();
  const work = async () => {
    for (const item of queue) await visit(item);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
}

/**
 * The daemon on what `hearthgate discover` makes of a bridge with these devices.
 * With `roomAt`, the thermostats are in a room of that temperature, which wants 21 °C.
 */
export async function discoveredHouse(members: readonly Joined[], roomAt?: number) {
  const broker = await fakeBroker();
  const errors = new Map<Joined, string>();
  for (const joined of members) {
    joined.wire = {
      state: (message) => broker.publish(`zigbee2mqtt/${joined.address}`, message),
      error(message) {
        if (message.startsWith("Publish 'set'")) errors.set(joined, message);
        broker.publish("zigbee2mqtt/bridge/logging", { level: "error", message });
      },
    };
  }
  broker.on("zigbee2mqtt/+/+", (text, topic) => {
    const [, address, verb = ""] = topic.split("/");
    members.find((joined) => joined.address === address)?.request(verb, JSON.parse(text));
  });
  const list = members.map(({ listing }) => listing);
  broker.publish("zigbee2mqtt/bridge/devices", list, true);
  broker.publish("zigbee2mqtt/bridge/state", { state: "online" }, true);
  broker.publish("marker", { count: 0, temperature: roomAt }, true);

  const file = "config/hearthgate.yaml";
  const directory = folderWith({
    [file]: { timezone: "UTC", http: { host: "127.0.0.1", port: 0 }, mqtt: broker.config },
    "policies/home.yaml": { actions },
  });
  expect(await hearthgate(["discover", "--all", "--home", directory])).toMatchObject({ code: 0 });
  const config = parse(readFileSync(join(directory, file), "utf8"));
  const entries = Object.entries<Theirs>(config.devices).map(([id, entry]) => ({ id, ...entry }));
  // A cover would have 90 s, which only a miss waits for.
  for (const entry of Object.values<Theirs>(config.devices)) entry.timeout = "15s";
  config.devices.marker = { kind: "sensor", connector: "mqtt", state_topic: "marker" };
  const thermostats = entries.filter(({ kind }) => kind === "thermostat").map(({ id }) => id);
  const room = { thermostats, sensor: "marker", first_week: { daily: { "00:00": 21 } } };
  config.rooms = roomAt === undefined ? {} : { test_room: room };
  writeInto(directory, file, config);
  const { core, stop } = await startDaemon({ directory, log: silentLog });
  onTestFinished(stop);

  const device = (id: string) => core.home.device(id) as Device;
  let count = 0;
  /** Messages keep their order, so once the daemon has the marker it has all before it. */
  const caughtUp = async () => {
    const sent = ++count;
    broker.publish("marker", { count: sent }, true);
    await expect.poll(() => device("marker").state.count).toBeGreaterThanOrEqual(sent);
  };
  const isHeard = ({ ieee_address }: Theirs) => broker.subscribed.has(`zigbee2mqtt/${ieee_address}`);
  await expect.poll(() => entries.every(isHeard)).toBe(true);
  await caughtUp();

  return {
    core,
    stop,
    device,
    caughtUp,
    entriesOf: ({ address }: Joined, kind: string) =>
      entries.filter((entry) => entry.ieee_address === address && entry.kind === kind),
    /** Asks as a rule. It gives what went wrong, if anything did. */
    async miss(joined: Joined, id: string, params: State) {
      const request = { action: `${device(id).kind}.set`, device: id, params };
      const result = await core.bind({ kind: "rule", name: "test" }).submit(request);
      await joined.atRest();
      await caughtUp();
      const { state, properties } = device(id);
      const isKept = Object.entries(params).every(([name, value]) =>
        sameValue(value, state[name], properties[name]),
      );
      if (result.outcome === "executed" && isKept) return undefined;
      const outcome = result.outcome === "executed" ? "not kept" : verdict(result);
      return `${JSON.stringify(params)} is ${outcome}. ${errors.get(joined) ?? ""}`.trim();
    },
  };
}
