import { conduct, fakeBroker } from "./network.js";

export const ADDRESS = "0x00124b0000000abc";

export const numeric = (name: string, access: number, rest = {}) => ({
  type: "numeric",
  name,
  property: name,
  access,
  ...rest,
});
export const choice = (name: string, access: number, values: string[]) => ({
  type: "enum",
  name,
  property: name,
  access,
  values,
});
const onOff = (property: string) => ({
  type: "binary",
  name: "state",
  property,
  access: 7,
  value_on: "ON",
  value_off: "OFF",
});

export const MODELS = {
  valve: {
    exposes: [
      {
        type: "climate",
        features: [
          numeric("occupied_heating_setpoint", 7, { value_min: 5, value_max: 30, value_step: 0.5 }),
          numeric("local_temperature", 5),
          choice("system_mode", 7, ["off", "heat", "auto"]),
        ],
      },
    ],
    state: { occupied_heating_setpoint: 17, local_temperature: 18, system_mode: "heat" },
    kind: "thermostat",
  },
  valveWithNoGet: {
    exposes: [
      {
        type: "climate",
        features: [
          numeric("current_heating_setpoint", 3, { value_min: 0, value_max: 35, value_step: 1 }),
          numeric("local_temperature", 1),
        ],
      },
    ],
    state: { current_heating_setpoint: 17, local_temperature: 18 },
    kind: "thermostat",
  },
  cover: {
    exposes: [{ type: "cover", features: [numeric("position", 7)] }],
    state: { position: 0 },
    kind: "cover",
  },
  coverWithNoGet: {
    exposes: [{ type: "cover", features: [numeric("position", 3)] }],
    state: { position: 0 },
    kind: "cover",
  },
  light: {
    exposes: [{ type: "light", features: [onOff("state"), numeric("brightness", 7, { value_max: 254 })] }],
    state: { state: "OFF", brightness: 254 },
    kind: "light",
  },
  twoGang: {
    exposes: ["l1", "l2"].map((endpoint) => ({
      type: "switch",
      endpoint,
      features: [onOff(`state_${endpoint}`)],
    })),
    state: { state_l1: "OFF", state_l2: "OFF" },
    kind: "plug",
  },
  button: {
    exposes: [
      { ...choice("action", 1, ["single"]), category: "diagnostic" },
      numeric("battery", 1, { unit: "%", category: "diagnostic" }),
    ],
    state: { battery: 90 },
    kind: "sensor",
  },
};

export interface Model {
  exposes: object[];
  state: object;
  kind: string;
  model?: string;
}

/** A bridge with one device. As the real one, it echoes commands and repeats its cache in every message. */
export async function fakeZigbee2mqtt(
  { exposes, state, kind, model = "Z1" }: Model = MODELS.valve,
  device: object = {},
) {
  const broker = await fakeBroker();
  const cache: Record<string, unknown> = { ...state, linkquality: 100 };
  const peer = {
    ...conduct(),
    broker,
    drop: broker.drop,
    restore: broker.restore,
    config: {
      mqtt: broker.config,
      devices: { subject: { kind, connector: "zigbee2mqtt", ieee_address: ADDRESS, ...device } },
    },
    name: "upstairs/Guest room",
    /** What the device itself holds, which the cache need not match. */
    truth: { ...state } as Record<string, unknown>,
    /** The bridge takes the write for done, and the device ignores it. */
    deaf: false,
    /** It answers no read. */
    asleep: false,
    optimistic: true,
    publish: (change: object = {}, once: object = {}) =>
      broker.publish(`zigbee2mqtt/${peer.name}`, { ...Object.assign(cache, change), ...once }),
    report: (change: object) => {
      Object.assign(peer.truth, change);
      peer.publish(change);
    },
    babble: (text?: string) => text && broker.publish(`zigbee2mqtt/${peer.name}`, text),
    say: (word: string) => broker.publish("zigbee2mqtt/bridge/state", { state: word }, true),
    list(name: string) {
      peer.name = name;
      const listed = {
        ieee_address: ADDRESS,
        friendly_name: name,
        definition: { vendor: "Acme", model, exposes },
      };
      const coordinator = {
        ieee_address: "0x0000000000000001",
        friendly_name: "Coordinator",
        type: "Coordinator",
        definition: null,
      };
      broker.publish("zigbee2mqtt/bridge/devices", [coordinator, listed], true);
    },
  };
  const fail = (verb: string, key?: string) =>
    broker.publish("zigbee2mqtt/bridge/logging", {
      level: "error",
      message: `Publish '${verb}' '${key}' to '${peer.name}' failed: 'Error: timed out after 10000ms'`,
    });

  broker.on(`zigbee2mqtt/${ADDRESS}/set`, (text) => {
    const command = JSON.parse(text);
    peer.commands.push(command);
    if (peer.behaviour === "refuse") fail("set", Object.keys(command)[0]);
    if (peer.behaviour !== "obey") return;
    if (!peer.deaf) Object.assign(peer.truth, command);
    if (peer.optimistic) peer.publish(command);
  });
  broker.on(`zigbee2mqtt/${ADDRESS}/get`, (text) => {
    if (peer.asleep) return;
    for (const key of Object.keys(JSON.parse(text))) peer.publish({ [key]: peer.truth[key] });
  });
  peer.say("online");
  peer.list(peer.name);
  // A device with nothing to read is known only by its state, as retained with the option `retain: true`.
  if (!JSON.stringify(exposes).includes('"access":7'))
    broker.publish(`zigbee2mqtt/${peer.name}`, cache, true);
  return peer;
}
