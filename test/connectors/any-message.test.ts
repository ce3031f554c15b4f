import fc from "fast-check";
import { expect, test } from "vitest";
import { fakeEvcc, fakeSonnen, fakeVictron } from "./fakes/batteries.js";
import { fakeHttpDevice, fakeMqttDevice } from "./fakes/generic.js";
import { fakeShellyGen1, fakeShellyGen2 } from "./fakes/shelly.js";
import { fakeTasmota } from "./fakes/tasmota.js";
import { ADDRESS, fakeZigbee2mqtt, MODELS } from "./fakes/zigbee2mqtt.js";
import { liveHouse } from "./live-house.js";

const awkward = fc.constantFrom(null, "", "NaN", "1e999", 1e308, -1, [], [[]], { toString: 1, valueOf: 1 });

/** A real message with one part replaced, which gets much further into a driver than noise does. */
function damaged(message: unknown): fc.Arbitrary<unknown> {
  const anything = fc.oneof(awkward, awkward, fc.jsonValue({ maxDepth: 2 }));
  if (typeof message !== "object" || message === null) return anything;
  const parts = Object.entries(message).map(([key, part]) => ({
    weight: 3,
    arbitrary: damaged(part).map((other) => Object.assign(structuredClone(message), { [key]: other })),
  }));
  return fc.oneof({ weight: 1, arbitrary: anything }, ...parts);
}

interface Target {
  peer: { config: object; commands: unknown[] };
  /** Each sort of message that the device sends, and how to send one. */
  messages: [message: unknown, send: (text: string) => void][];
}

function onTopics(
  peer: Target["peer"] & { broker: { publish(topic: string, text: string): void } },
  messages: object,
): Target {
  return {
    peer,
    messages: Object.entries(messages).map(([topic, message]) => [
      message,
      (text) => peer.broker.publish(topic, text),
    ]),
  };
}

function asAnswer(peer: Target["peer"] & { babble(text: string): void }, message: unknown): Target {
  return { peer, messages: [[message, (text) => peer.babble(text)]] };
}

const quick = { poll: "100ms" };
const sensorReport = { ENERGY: { Power: [1, 2], Total: 3 }, DS18B20: { Temperature: 70 }, TempUnit: "F" };

const TARGETS: Record<string, () => Promise<Target>> = {
  mqtt: async () =>
    onTopics(await fakeMqttDevice(undefined, { availability: { topic: "home/there", path: "state" } }), {
      "home/thing": { setpoint: 20, mode: "heat", humidity: 40 },
      "home/there": { state: "online" },
    }),
  http: async () => asAnswer(await fakeHttpDevice(undefined, quick), { on: true, power_w: 5 }),
  Zigbee2MQTT: async () =>
    onTopics(await fakeZigbee2mqtt(), {
      "zigbee2mqtt/upstairs/Guest room": {
        ...MODELS.valve.state,
        setpoint_change_source: "manual",
        preset: "auto",
      },
      "zigbee2mqtt/upstairs/Guest room/availability": { state: "online" },
      "zigbee2mqtt/bridge/state": { state: "online" },
      "zigbee2mqtt/bridge/info": { config: { devices: { [ADDRESS]: { optimistic: true } } } },
      "zigbee2mqtt/bridge/logging": {
        level: "error",
        message: "Publish 'set' 'x' to 'upstairs/Guest room' failed",
      },
      "zigbee2mqtt/bridge/devices": [
        {
          ieee_address: ADDRESS,
          friendly_name: "upstairs/Guest room",
          definition: { exposes: MODELS.valve.exposes },
        },
      ],
    }),
  Tasmota: async () =>
    onTopics(await fakeTasmota(), {
      "stat/kettle/RESULT": { POWER: "ON", TimedPower: "Done" },
      "stat/kettle/STATUS10": { StatusSNS: sensorReport },
      "tele/kettle/SENSOR": sensorReport,
      "tele/kettle/LWT": "Online",
    }),
  "Shelly Gen1": async () =>
    asAnswer(await fakeShellyGen1({ device: quick }), {
      relays: [{ ison: true, has_timer: true, timer_duration: 5, source: "timer" }],
      meters: [{ power: 1, total: 2 }],
    }),
  async "Shelly Gen2"() {
    const peer = await fakeShellyGen2({ device: quick });
    const status = {
      "switch:0": { output: true, apower: 1, aenergy: { total: 2 }, source: "timer", timer_duration: 5 },
    };
    let answer: string | undefined;
    peer.sockets.on("connection", (socket) =>
      socket.prependListener("message", (data) => {
        if (answer) socket.send(answer.replace(/^\{/, `{"id":${JSON.parse(String(data)).id},`));
      }),
    );
    const answerWith = (text: string) => {
      answer = text;
    };
    return {
      peer,
      messages: [
        [{ method: "NotifyStatus", params: status }, peer.babble],
        [{ result: status }, answerWith],
        [{ error: { code: 401, message: "{}" } }, answerWith],
      ],
    };
  },
  async Victron() {
    const peer = await fakeVictron();
    return {
      peer,
      messages: Object.keys(peer.values).map((path) => [{ value: 1 }, (text) => peer.send(path, text)]),
    };
  },
  async sonnen() {
    const peer = await fakeSonnen({ device: quick });
    return asAnswer(peer, peer.status);
  },
  async evcc() {
    const peer = await fakeEvcc({ device: quick });
    return asAnswer(peer, {
      batteryMode: "hold",
      batteryModeExternal: "hold",
      battery: { soc: 1, power: 2 },
    });
  },
};

test.each(Object.entries(TARGETS))(
  "%s: no message throws, sends a command, or gives a value of the wrong type",
  async (_name, start) => {
    const { peer, messages } = await start();
    const house = await liveHouse(peer.config);
    const sendings = messages.map(([message, send]) =>
      fc.record({
        send: fc.constant(send),
        text: fc.oneof(
          { weight: 9, arbitrary: damaged(message).map((one) => JSON.stringify(one)) },
          fc.string({ unit: "binary" }),
        ),
      }),
    );
    await fc.assert(
      fc.asyncProperty(fc.oneof(...sendings), async ({ send, text }) => {
        send(text);
        await house.pass(200, 50);
        const { state, properties } = house.subject();
        for (const [name, value] of Object.entries(state)) {
          expect(typeof value).toBe(properties[name]?.type ?? typeof value);
          expect(typeof value !== "number" || Number.isFinite(value)).toBe(true);
        }
        expect(
          house.logs.filter(
            ({ level, msg }) => level >= 50 || /Cannot |is not a function|undefined/.test(msg),
          ),
        ).toEqual([]);
        expect(peer.commands).toEqual([]);
      }),
      { numRuns: 120, endOnFailure: true },
    );
  },
);
