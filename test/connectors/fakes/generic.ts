import { SECRET } from "../conformance.js";
import { conduct, fakeBroker, fakeServer } from "./network.js";

export async function fakeMqttDevice(state: object = { setpoint: 19 }, device: object = {}) {
  const broker = await fakeBroker();
  const topics = { state_topic: "home/thing", command_topic: "home/thing/set" };
  const peer = {
    ...conduct(),
    broker,
    drop: broker.drop,
    restore: broker.restore,
    config: {
      mqtt: broker.config,
      devices: { subject: { kind: "thermostat", connector: "mqtt", ...topics, ...device } },
    },
    report: (change: object = {}) => broker.publish(topics.state_topic, Object.assign(state, change), true),
    babble: (text?: string) => text && broker.publish(topics.state_topic, text),
  };
  broker.on(topics.command_topic, (text) => {
    peer.commands.push(JSON.parse(text));
    if (peer.behaviour !== "hang") peer.report(peer.behaviour === "obey" ? JSON.parse(text) : {});
  });
  peer.report();
  return peer;
}

export async function fakeHttpDevice(state: object = { on: false }, device: object = {}) {
  const peer = { ...conduct(), state };
  const { host, drop, restore } = await fakeServer(({ method, headers, body }) => {
    if (headers.authorization !== `Bearer ${SECRET}`) return [401, ""];
    if (method === "GET") return [200, peer.rubbish ?? state];
    peer.commands.push(JSON.parse(body));
    if (peer.behaviour !== "obey") return peer.behaviour === "refuse" ? [409, "locked"] : undefined;
    return [200, Object.assign(state, JSON.parse(body))];
  });
  const urls = {
    state_url: `http://${host}/state?key=${SECRET}`,
    command_url: `http://${host}/set?key=${SECRET}`,
  };
  const subject = {
    kind: "plug",
    connector: "http",
    poll: "2s",
    auth: { token: SECRET },
    ...urls,
    ...device,
  };
  return Object.assign(peer, { drop, restore, config: { devices: { subject } } });
}
