import { expect, test } from "vitest";
import { verdict } from "../support/house.js";
import { connect, connected } from "./bench.js";
import { ADDRESS, fakeZigbee2mqtt, MODELS, numeric } from "./fakes/zigbee2mqtt.js";
import { liveHouse } from "./live-house.js";

test("a valve with no /get is executed on the bridge's word, and the result says so", async () => {
  const house = await liveHouse((await fakeZigbee2mqtt(MODELS.valveWithNoGet)).config);
  expect(await house.set({ setpoint: 21 })).toMatchObject({
    outcome: "executed",
    detail: expect.stringContaining("Only the bridge confirmed"),
  });
});

test("neither the echo nor a cached repeat confirms a sleeping valve, and its late answer does", async () => {
  const peer = await fakeZigbee2mqtt();
  const house = await liveHouse(peer.config);
  peer.asleep = true;
  const answer = house.submit({ setpoint: 21 });
  await house.until(() => peer.commands.length > 0);
  peer.publish({ linkquality: 90 });
  peer.report({ local_temperature: 18.4 });
  const result = await house.outcomeOf(answer);
  expect(verdict(result)).toBe("unconfirmed/timeout");
  expect(house.subject().state).toMatchObject({ setpoint: 17, temperature: 18.4 });

  peer.asleep = false;
  peer.report({ local_temperature: 18.6 });
  await house.until(() => house.core.view.action(result.id)?.outcome === "executed");
  expect(house.holds()).toEqual([]);
});

test("with the bridge's echo turned off, the first new value confirms", async () => {
  const peer = await fakeZigbee2mqtt(MODELS.valveWithNoGet);
  peer.optimistic = false;
  const config = { devices: { [ADDRESS]: { optimistic: false } } };
  peer.broker.publish("zigbee2mqtt/bridge/info", { config }, true);
  peer.broker.on(`zigbee2mqtt/${ADDRESS}/set`, (text) => peer.report(JSON.parse(text)));
  const bench = await connected(peer.config);
  expect(await bench.send({ setpoint: 21 })).toMatchObject({ confirmedBy: "device" });
});

test.each([{}, { ieee_address: undefined, friendly_name: "upstairs/Guest room" }])(
  "a renamed device is followed (%o)",
  async (device) => {
    const peer = await fakeZigbee2mqtt(MODELS.valve, device);
    const bench = await connected(peer.config);
    peer.truth.local_temperature = 20;
    peer.list("Office");
    await bench.until(() => bench.state.temperature === 20);
    peer.broker.publish("zigbee2mqtt/upstairs/Guest room", { local_temperature: 5 });
    expect(await bench.send({ setpoint: 21 })).toMatchObject({ confirmedBy: "device" });
    expect(bench.reports.map(({ state }) => state.temperature)).not.toContain(5);
  },
);

test("a bridge that is offline takes no command, and the cache that it sends at its start is no person", async () => {
  const peer = await fakeZigbee2mqtt(MODELS.valveWithNoGet);
  const bench = await connected(peer.config);
  peer.say("offline");
  await bench.until(() => !bench.available);
  expect(await bench.send({ setpoint: 21 })).toMatchObject({ status: "not_sent" });
  peer.say("online");
  peer.publish({ current_heating_setpoint: 12 });
  await bench.until(() => bench.available);
  expect(bench.reports.at(-1)).toMatchObject({ state: { setpoint: 12 }, retained: true });
  expect(bench.warnings()).toEqual(["Zigbee2MQTT on zigbee2mqtt is away: it says that it is offline."]);
});

test("a state that arrives before the bridge's own is not lost", async () => {
  const peer = await fakeZigbee2mqtt(MODELS.valveWithNoGet);
  peer.say("offline");
  const bench = await connect(peer.config);
  await bench.until(() => bench.abilities.offers);
  await bench.pass(5000);
  expect(bench.available).toBe(false);
  peer.say("online");
  await bench.until(() => bench.state.setpoint === 17);
});

test("a device is unavailable while the bridge says so", async () => {
  const peer = await fakeZigbee2mqtt(MODELS.valveWithNoGet);
  const bench = await connected(peer.config);
  const say = (state: string) =>
    peer.broker.publish(`zigbee2mqtt/${peer.name}/availability`, { state }, true);
  say("offline");
  await bench.until(() => !bench.available);
  peer.report({ local_temperature: 15 });
  say("online");
  await bench.until(() => bench.available);
  expect(bench.state.temperature).toBe(15);
});

test("a device that the bridge does not list is named in the log", async () => {
  const bench = await connect(
    (await fakeZigbee2mqtt(MODELS.valve, { ieee_address: "0x00000000000000ff" })).config,
  );
  await bench.until(() => bench.warnings().length > 0);
  expect(bench.warnings()).toEqual(["subject is away: Zigbee2MQTT does not list it, or has it disabled."]);
});

test("a valve on its own timetable starts no hold, and a hand on the dial does", async () => {
  const peer = await fakeZigbee2mqtt();
  const house = await liveHouse(peer.config);
  const turn = async (change: object, setpoint: number) => {
    peer.report({ ...change, occupied_heating_setpoint: setpoint });
    await house.until(() => house.subject().state.setpoint === setpoint);
    return house.holds().map(({ property }) => property);
  };
  peer.report({ preset: "auto" });
  expect(await turn({}, 19)).toEqual([]);
  expect(await turn({ preset: "manual" }, 23)).toEqual(["setpoint"]);
});

test("a light's brightness is a percentage of its own range", async () => {
  const peer = await fakeZigbee2mqtt(MODELS.light);
  const bench = await connected(peer.config);
  expect(bench.state).toEqual({ on: false, brightness: 100 });
  expect(await bench.send({ on: true, brightness: 33 })).toMatchObject({ confirmedBy: "device" });
  expect(peer.commands).toEqual([{ state: "ON", brightness: 84 }]);
});

test("one output of two is switched alone", async () => {
  const peer = await fakeZigbee2mqtt(MODELS.twoGang, { endpoint: "l2" });
  const bench = await connected(peer.config);
  expect(await bench.send({ on: true })).toMatchObject({ confirmedBy: "device" });
  expect(peer.truth).toEqual({ state_l1: "OFF", state_l2: "ON" });
});

test("every press of a button counts, also one that it does not list", async () => {
  const peer = await fakeZigbee2mqtt(MODELS.button);
  const house = await liveHouse(peer.config);
  const presses: unknown[] = [];
  house.core.events.on("device.pressed", ({ value }) => presses.push(value));
  for (const action of ["single", "", "single", "hold"]) peer.publish({}, { action });
  await house.until(() => presses.includes("hold"));
  expect(presses).toEqual(["single", "single", "hold"]);
});

test("a device that cannot be asked, and has said nothing, is available while its bridge is", async () => {
  const peer = await fakeZigbee2mqtt(MODELS.valveWithNoGet);
  peer.broker.publish(`zigbee2mqtt/${peer.name}`, "", true);
  const house = await liveHouse(peer.config);
  expect(house.subject()).toMatchObject({ available: true, state: {} });
  peer.say("offline");
  await house.until(() => !house.subject().available);
  peer.say("online");
  await house.until(() => house.subject().available);
});

test("a gang reads its own meter, and never the one that it shares", async () => {
  const meters = [numeric("power", 1), numeric("energy", 1, { property: "energy_l2", endpoint: "l2" })];
  const state = { ...MODELS.twoGang.state, power: 900, energy_l2: 3 };
  const model = { ...MODELS.twoGang, exposes: [...MODELS.twoGang.exposes, ...meters], state };
  const bench = await connected((await fakeZigbee2mqtt(model, { endpoint: "l2" })).config);
  expect(bench.state).toEqual({ on: false, energy_kwh: 3 });
  expect(bench.abilities.reports).toEqual(["energy_kwh"]);
});

test("a cover that says that it runs is confirmed once it rests", async () => {
  const peer = await fakeZigbee2mqtt({ ...MODELS.coverWithNoGet, state: { position: 100, running: false } });
  const house = await liveHouse(peer.config);
  peer.optimistic = false;
  const answer = house.submit({ position: 30 });
  await house.until(() => peer.commands.length > 0);
  peer.report({ position: 30, running: true });
  peer.publish();
  await house.pass(2000);
  expect(house.subject().state.position).toBe(100);
  peer.report({ running: false });
  expect(verdict(await house.outcomeOf(answer))).toBe("executed/ok");
});
