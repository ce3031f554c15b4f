import { expect, test } from "vitest";
import { fakeBroker } from "./fakes/network.js";
import { fakeShellyGen1, fakeShellyGen2 } from "./fakes/shelly.js";
import { fakeTasmota } from "./fakes/tasmota.js";
import { ADDRESS, fakeZigbee2mqtt, MODELS } from "./fakes/zigbee2mqtt.js";
import { liveHouse } from "./live-house.js";

async function mqttPlug() {
  const broker = await fakeBroker();
  const topics = { state_topic: "plug", command_topic: "plug/set", availability: { topic: "plug/status" } };
  broker.publish("plug/status", "online", true);
  broker.publish("plug", { on: false }, true);
  const turn = (on: boolean) => broker.publish("plug", { on });
  return {
    config: { mqtt: broker.config, devices: { subject: { kind: "plug", connector: "mqtt", ...topics } } },
    turn,
    comeUpOn() {
      broker.publish("plug/status", "online", true);
      turn(true);
    },
  };
}

/** Each plug is off, comes up on after a cut too short for it to be missed, and can be switched by hand. */
const PLUGS = {
  MQTT: mqttPlug,
  async Zigbee2MQTT() {
    const peer = await fakeZigbee2mqtt(MODELS.twoGang, { endpoint: "l1" });
    const comeUpOn = () => {
      peer.truth.state_l1 = "ON";
      peer.broker.publish("zigbee2mqtt/bridge/event", {
        type: "device_announce",
        data: { ieee_address: ADDRESS },
      });
      peer.publish({ linkquality: 90 });
    };
    return {
      config: peer.config,
      comeUpOn,
      turn: (on: boolean) => peer.report({ state_l1: on ? "ON" : "OFF" }),
    };
  },
  async Tasmota() {
    const peer = await fakeTasmota();
    const comeUpOn = () => {
      peer.will("Online");
      peer.switchTo("ON");
    };
    return { config: peer.config, comeUpOn, turn: (on: boolean) => peer.switchTo(on ? "ON" : "OFF") };
  },
  async "Shelly Gen1"() {
    const peer = await fakeShellyGen1();
    const turn = (ison: boolean) => Object.assign(peer.relay, { ison, source: "input" });
    return { config: peer.config, turn, comeUpOn: () => Object.assign(peer, { uptime: 3 }) && turn(true) };
  },
  async "Shelly Gen2"() {
    const peer = await fakeShellyGen2();
    const comeUpOn = () => {
      peer.uptime = 3;
      Object.assign(peer.output, { output: true, source: "switch" });
      for (const socket of peer.sockets.clients) socket.terminate();
    };
    return {
      config: peer.config,
      comeUpOn,
      turn: (output: boolean) => peer.change({ output, source: "button" }),
    };
  },
};

test.for(Object.entries(PLUGS))(
  "%s: a short power cut is no hand, and a hand after it is one",
  async ([, start]) => {
    const plug = await start();
    const house = await liveHouse(plug.config);
    await house.until(() => house.subject().state.on === false);
    plug.comeUpOn();
    await house.until(() => house.subject().state.on === true);
    expect(house.holds()).toEqual([]);
    plug.turn(false);
    await house.until(() => house.subject().state.on === false);
    expect(house.holds()).toHaveLength(1);
  },
);

test("an MQTT device that repeats its `online` as a heartbeat hides no hand", async () => {
  const plug = await mqttPlug();
  const house = await liveHouse(plug.config);
  plug.comeUpOn();
  await house.until(() => house.subject().state.on === true);
  plug.turn(false);
  await house.until(() => house.holds().length === 1);
  await house.core.controls.endHold({ name: "owner", role: "owner" }, "subject");
  plug.comeUpOn();
  await house.until(() => house.subject().state.on === true);
  expect(house.holds()).toHaveLength(1);
});
