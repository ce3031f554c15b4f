import { expect, test } from "vitest";
import { verdict } from "../support/house.js";
import { connected, lease } from "./bench.js";
import { fakeBroker, fakeServer } from "./fakes/network.js";
import { liveHouse } from "./live-house.js";

const steered = {
  kind: "battery",
  properties: { soc: {}, flow_w: { path: "flow" }, reserve: {} },
  points: { work: {}, direction: {}, kw: { unit: "kW" } },
  keep: ["work"],
  watchdog: { every: "20s", feed: ["direction"] },
  modes: {
    auto: { write: [{ work: "self" }], read: { work: ["self", "timed"] } },
    charge: {
      write: [{ direction: "in", kw: "$power_w" }, { work: "manual" }],
      read: { work: "manual", direction: "in" },
    },
  },
};

const start = () => ({ soc: 50, flow: 0, reserve: 10, work: "timed", direction: "none", kw: 0 });

async function overHttp() {
  const [state, commands] = [start(), [] as object[]];
  const { host } = await fakeServer(({ method, body }) => {
    if (method === "POST") commands.push(JSON.parse(body));
    return [200, Object.assign(state, method === "POST" && JSON.parse(body))];
  });
  const subject = {
    ...steered,
    connector: "http",
    poll: "2s",
    state_url: `http://${host}/`,
    command_url: `http://${host}/set`,
  };
  return { state, commands, config: { devices: { subject } } };
}

async function overMqtt() {
  const [state, commands, broker] = [start(), [] as object[], await fakeBroker()];
  broker.on("ess/set", (text) => {
    commands.push(JSON.parse(text));
    broker.publish("ess", Object.assign(state, JSON.parse(text)), true);
  });
  broker.publish("ess", state, true);
  const subject = { ...steered, connector: "mqtt", state_topic: "ess", command_topic: "ess/set" };
  return { state, commands, config: { mqtt: broker.config, devices: { subject } } };
}

const TRANSPORTS = [
  ["HTTP", overHttp],
  ["MQTT", overMqtt],
] as const;

test.each(TRANSPORTS)(
  "over %s, a mode is written in order, and its undo brings back the owner's own",
  async (_, begin) => {
    const { config, commands, state } = await begin();
    const house = await liveHouse(config);
    expect(house.subject()).toMatchObject({ state: { mode: "auto" }, fails_safe: true });
    const charge = await house.set({ mode: "charge", power_w: 2500, reserve: 20 });
    expect(verdict(charge)).toBe("executed/ok");
    expect(commands).toEqual([{ reserve: 20 }, { direction: "in", kw: 2.5 }, { work: "manual" }]);
    expect(verdict(await house.undo(charge))).toBe("executed/ok");
    expect(state).toMatchObject({ work: "timed", reserve: 10 });
    expect(house.core.view.leases()).toEqual([]);
  },
);

test.each(TRANSPORTS)(
  "over %s, the watchdog is fed, and a new power reaches a running mode",
  async (_, begin) => {
    const { config, commands, state } = await begin();
    const bench = await connected(config);
    const timer = lease({ mode: "charge" }, { mode: "auto" }, 600_000);
    await bench.send({ mode: "charge" }, { timer });
    await bench.until(() => commands.length === 3, 250);
    expect(commands.at(-1)).toEqual({ direction: "in" });
    expect(await bench.send({ power_w: 1200 }, { timer })).toMatchObject({ confirmedBy: "device" });
    expect(state.kw).toBe(1.2);
  },
);

test("a state that no mode names shows as other, and auto leaves it", async () => {
  const { config, state } = await overHttp();
  state.work = "service";
  const bench = await connected(config);
  expect(bench.state.mode).toBe("other");
  expect(await bench.send({ mode: "auto" })).toMatchObject({ confirmedBy: "device" });
  expect(state.work).toBe("self");
});

test("a reserve that is read_only is still a reading", async () => {
  const { config, commands } = await overHttp();
  const properties = { ...steered.properties, reserve: { read_only: true } };
  const house = await liveHouse({ devices: { subject: { ...config.devices.subject, properties } } });
  expect(house.subject().state.reserve).toBe(10);
  expect([(await house.set({ reserve: 20 })).outcome, commands]).toEqual(["denied", []]);
});
