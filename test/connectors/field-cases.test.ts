import { describe, expect, test } from "vitest";
import { HOUR_MS, MINUTE_MS } from "../../src/model/duration.js";
import { thermostatPolicy, verdict } from "../support/house.js";
import { fakeMqttDevice } from "./fakes/generic.js";
import { fakeZigbee2mqtt, MODELS } from "./fakes/zigbee2mqtt.js";
import { liveHouse } from "./live-house.js";

const atOneMinutePast = (setpoint: number) => ({
  id: "warm",
  when: { cron: "1 12 * * *" },
  then: [{ action: "thermostat.set", device: "subject", params: { setpoint } }],
});

test("requests while the broker is down fail, give their caps back, and are never published", async () => {
  const peer = await fakeMqttDevice();
  const capped = { ...thermostatPolicy, tier: 2, caps: [{ count: 1, per: "day" }] };
  const house = await liveHouse(peer.config, { actions: { "thermostat.set": capped } });
  await peer.drop();
  await house.until(() => !house.subject().available);
  for (const setpoint of [20, 21, 22])
    expect(verdict(await house.set({ setpoint }))).toBe("failed/unavailable");

  await peer.restore();
  await house.until(() => house.subject().available);
  expect(verdict(await house.set({ setpoint: 18 }))).toBe("executed/ok");
  expect(peer.broker.heard).toEqual([
    { topic: "home/thing/set", text: '{"setpoint":18}', qos: 0, retain: false },
  ]);
});

test.each([
  [MODELS.valve, "occupied_heating_setpoint", 20.5],
  [MODELS.valveWithNoGet, "current_heating_setpoint", 21],
])("20.7 °C is rounded to the valve's step, sent once, and undone (%#)", async (model, key, rounded) => {
  const peer = await fakeZigbee2mqtt(model);
  const house = await liveHouse(peer.config);
  const result = await house.set({ setpoint: 20.7 });
  expect(verdict(result)).toBe("executed/ok");
  peer.report({ [key]: rounded });
  await house.pass(2000);
  expect(house.holds()).toEqual([]);
  expect(verdict(await house.undo(result))).toBe("executed/ok");
  expect(peer.commands).toEqual([{ [key]: rounded }, { [key]: 17 }]);
});

describe("a valve confirms 21, and reports its old value 17 minutes later", () => {
  const fallBack = async (device: object, extra: object) => {
    const peer = await fakeZigbee2mqtt(MODELS.valve, device);
    const house = await liveHouse(peer.config, { rules: [atOneMinutePast(21)] });
    await house.until(() => house.subject().state.setpoint === 21, 1000);
    await house.pass(17 * MINUTE_MS, MINUTE_MS);
    peer.report({ occupied_heating_setpoint: 17, ...extra });
    await house.until(() => house.core.audit.query({ kind: "outside_change" }).length > 0);
    return { peer, house };
  };

  test.each([
    ["names its source", {}, { setpoint_change_source: "externally" }],
    ["has outside_change: device", { outside_change: "device" }, {}],
  ])("where it %s, there is no hold and the rule asks again", async (_name, device, extra) => {
    const { peer, house } = await fallBack(device, extra);
    expect(house.holds()).toEqual([]);
    await house.until(() => peer.commands.length === 2, 5000);
    expect(peer.truth.occupied_heating_setpoint).toBe(21);
  });

  test("where it names a hand on the dial, that holds", async () => {
    const { house } = await fallBack({ outside_change: "device" }, { setpoint_change_source: "manual" });
    expect(house.holds()).toMatchObject([{ property: "setpoint" }]);
  });
});

test("a deaf valve behind an echoing bridge is unconfirmed, asked a few more times, and then reported", async () => {
  const peer = await fakeZigbee2mqtt();
  peer.deaf = true;
  const house = await liveHouse(peer.config, { rules: [atOneMinutePast(21)] });
  await house.until(() => house.notices.some(({ event }) => event === "command_lost"), 4000);
  const outcomes = house.core.view.activity({ device: "subject" }).map(({ outcome }) => outcome);
  expect(new Set(outcomes)).toEqual(new Set(["unconfirmed"]));
  expect(peer.commands.length).toBeGreaterThan(1);
  expect(peer.commands.length).toBeLessThanOrEqual(6);
  expect(house.subject().state.setpoint).toBe(17);
  expect(house.holds()).toEqual([]);
});

test("a valve that takes its command hours late starts no hold", async () => {
  const peer = await fakeZigbee2mqtt();
  const house = await liveHouse(peer.config);
  peer.behaviour = "hang";
  expect(verdict(await house.set({ setpoint: 21 }))).toBe("unconfirmed/timeout");
  await house.pass(3 * HOUR_MS, HOUR_MS);
  peer.report({ occupied_heating_setpoint: 21 });
  await house.until(() => house.subject().state.setpoint === 21);
  expect(house.holds()).toEqual([]);
});

describe.each([
  ["a generic cover", () => generic({})],
  ["a generic cover marked optimistic", () => generic({ optimistic: true })],
  ["a Zigbee cover", () => zigbee(MODELS.cover)],
  ["a Zigbee cover with no /get", () => zigbee(MODELS.coverWithNoGet)],
])("%s is sent 100, and its bridge echoes that at once", (_name, start) => {
  const travel = async (positions: number[]) => {
    const { peer, move } = await start();
    const house = await liveHouse(peer.config);
    const answer = house.submit({ position: 100 });
    await house.until(() => peer.commands.length > 0);
    for (const position of positions) {
      await house.pass(100, 20);
      expect(house.subject().state.position).not.toBe(100);
      move(position);
    }
    const result = await house.outcomeOf(answer);
    expect(house.holds()).toEqual([]);
    return [verdict(result), house.subject().state.position];
  };

  test("it is executed on arrival, and its steps start no hold", async () => {
    expect(await travel([1, 40, 100])).toEqual(["executed/ok", 100]);
  });

  test("a jam at 40 is unconfirmed", async () => {
    expect(await travel([1, 40])).toEqual(["unconfirmed/timeout", 40]);
  });
});

async function generic(device: object) {
  const peer = await fakeMqttDevice({ position: 0 }, { kind: "cover", ...device });
  return { peer, move: (position: number) => peer.report({ position }) };
}

async function zigbee(model: typeof MODELS.cover) {
  const peer = await fakeZigbee2mqtt(model);
  peer.deaf = true;
  return { peer, move: (position: number) => peer.report({ position }) };
}

test("a valve at 70 °F reads 21.1, is bounded in °C, and gets 68 and then 70", async () => {
  const peer = await fakeMqttDevice(
    { target: 70 },
    { properties: { setpoint: { path: "target", unit: "°F" } } },
  );
  const house = await liveHouse(peer.config);
  expect(house.subject().state).toEqual({ setpoint: 21.1 });
  expect(verdict(await house.set({ setpoint: 68 }))).toBe("denied/bounds");
  const result = await house.set({ setpoint: 20 });
  expect([verdict(result), verdict(await house.undo(result))]).toEqual(["executed/ok", "executed/ok"]);
  expect(peer.commands).toEqual([{ target: 68 }, { target: 70 }]);
});

test("a sensor that falls silent is unavailable past stale_after, and a person is told", async () => {
  const sensor = { kind: "sensor", command_topic: undefined, stale_after: "2h" };
  const peer = await fakeMqttDevice({ temperature: 19 }, sensor);
  const house = await liveHouse(peer.config);
  await house.pass(119 * MINUTE_MS, 7 * MINUTE_MS);
  expect(house.subject().available).toBe(true);
  await house.pass(MINUTE_MS, MINUTE_MS);
  expect(house.subject()).toMatchObject({ available: false, stale: true });
  expect(house.notices).toMatchObject([{ event: "device_silent", subject: "subject" }]);
  peer.report();
  await house.until(() => house.subject().available);
});

test("a rule that another controller keeps overruling pauses, with one notice", async () => {
  const peer = await fakeMqttDevice({ setpoint: 22 }, { outside_change: "device" });
  const house = await liveHouse(peer.config, { rules: [atOneMinutePast(20)] });
  peer.broker.on("home/thing/set", () => house.clock.after(30_000, () => peer.report({ setpoint: 22 })));
  const pauses = () => house.notices.filter(({ event }) => event === "rule_paused");
  await house.until(() => pauses().length > 0, 2000);
  const rounds = peer.commands.length;
  await house.pass(HOUR_MS, 2 * MINUTE_MS);
  expect([pauses().length, peer.commands.length]).toEqual([1, rounds]);
  expect(rounds).toBeLessThanOrEqual(6);
});

test.each([
  ["warned about", undefined, 2000, 1],
  ["put right by a mapping", { soc: {}, flow_w: { invert: true } }, -2000, 0],
])("a battery that counts discharging as positive is %s", async (_name, properties, flow_w, warnings) => {
  const peer = await fakeMqttDevice({ soc: 60, flow_w: 2000 }, { kind: "battery", properties });
  const house = await liveHouse(peer.config);
  for (const soc of [58, 56, 54, 52]) {
    await house.pass(10 * MINUTE_MS, 10 * MINUTE_MS);
    peer.report({ soc });
    await house.until(() => house.subject().state.soc === soc);
  }
  expect(house.subject().state.flow_w).toBe(flow_w);
  expect(house.notices.filter(({ message }) => message.includes("invert: true"))).toHaveLength(warnings);
});

test("a sensor that repeats itself writes no audit row and causes no change", async () => {
  const peer = await fakeMqttDevice({ co2: 500 }, { kind: "sensor", command_topic: undefined });
  const house = await liveHouse(peer.config);
  const changes: object[] = [];
  house.core.events.on("device.changed", ({ changed }) => changes.push(changed));
  const rows = house.core.audit.query({});
  for (let count = 0; count < 300; count++) peer.report();
  peer.report({ co2: 510 });
  await house.until(() => house.subject().state.co2 === 510);
  expect(changes).toEqual([{ co2: 510 }]);
  expect(house.core.audit.query({})).toEqual(rows);
});
