import { connectAsync, type IClientOptions } from "mqtt";
import { expect, onTestFinished, test } from "vitest";
import { doorLogin } from "../../connectors/embedded-broker/login.js";
import { embeddedBroker } from "../../connectors/embedded-broker/settings.js";
import { HomeBroker } from "../../src/wiring/broker.js";
import { silentLog } from "../../src/wiring/log.js";
import { freePort } from "../support/process.js";
import { loadConfig } from "./bench.js";

const LOGIN = { username: "devices", password: "the-devices-password" };
const devices = {
  heater: { kind: "plug", connector: "mqtt", state_topic: "home/heater", command_topic: "home/heater/set" },
  valve: { kind: "thermostat", connector: "zigbee2mqtt", ieee_address: "0x00124b0000000abc" },
  kettle: { kind: "plug", connector: "tasmota", topic: "kettle" },
};
const COMMAND_TOPICS = [
  "home/heater/set",
  "zigbee2mqtt/Any name/set/state",
  "cmnd/kettle/POWER",
  "cmnd/tasmotas/Backlog",
];

async function begin() {
  const mqtt = embeddedBroker.parse({ embedded: true, port: await freePort(), ...LOGIN });
  const warnings: unknown[] = [];
  const log = { ...silentLog, warn: (said: unknown) => warnings.push(said) };
  const start = async () => {
    const broker = new HomeBroker(log);
    onTestFinished(() => broker.stop());
    await broker.follow(loadConfig({ mqtt, devices }).content, ".");
  };
  await start();
  const { url, ...door } = doorLogin(mqtt);
  const join = async (options: IClientOptions) => {
    const client = await connectAsync(url, { reconnectPeriod: 0, ...options });
    onTestFinished(() => client.endAsync(true));
    return client;
  };
  const listener = await join(LOGIN);
  const heard: string[] = [];
  listener.on("message", (topic) => heard.push(topic));
  await listener.subscribeAsync("#");
  return { join, door, heard, warnings, start };
}

test("only the door's commands reach the devices, and each dropped topic is logged once", async () => {
  const { join, door, heard, warnings } = await begin();
  const [other, daemon] = [await join(LOGIN), await join(door)];
  for (const topic of [...COMMAND_TOPICS, ...COMMAND_TOPICS, "home/heater"]) {
    await other.publishAsync(topic, "ON", { qos: 1, retain: true });
  }
  for (const topic of COMMAND_TOPICS) await daemon.publishAsync(topic, "ON", { qos: 1 });
  await expect.poll(() => heard).toEqual(["home/heater", ...COMMAND_TOPICS]);
  expect(warnings).toHaveLength(COMMAND_TOPICS.length);
});

test("a last will is no way to command", async () => {
  const { join, heard, warnings } = await begin();
  const leaver = await join({ ...LOGIN, will: { topic: "home/heater/set", payload: Buffer.from("ON") } });
  leaver.stream.destroy();
  await expect.poll(() => warnings).toHaveLength(1);
  await (await join(LOGIN)).publishAsync("home/heater", "{}");
  await expect.poll(() => heard).toEqual(["home/heater"]);
});

test("a client with the door's id does not throw the door off", async () => {
  const { join, door, heard } = await begin();
  const daemon = await join({ ...door, clientId: "same" });
  await join({ ...LOGIN, clientId: "same" });
  await daemon.publishAsync("home/heater/set", "ON", { qos: 1 });
  await expect.poll(() => heard).toEqual(["home/heater/set"]);
});

test("a wrong or missing password is refused, and is not logged", async () => {
  const { join, warnings } = await begin();
  await expect(join({ ...LOGIN, password: "a-wrong-one" })).rejects.toThrow("Not authorized");
  await expect(join({})).rejects.toThrow("Not authorized");
  expect(warnings).toEqual(["The broker refused a wrong name or password from 127.0.0.1."]);
});

test("a port in use is explained", async () => {
  const { start } = await begin();
  await expect(start()).rejects.toThrow(/cannot listen.*mqtt\.port/);
});

test("off loopback it needs a password", () => {
  expect(() => loadConfig({ mqtt: { embedded: true, host: "0.0.0.0" } })).toThrow('needs a "password"');
});
