import { describe, expect, test } from "vitest";
import { entriesAt } from "../../connectors/shelly/list.js";
import { MINUTE_MS } from "../../src/model/duration.js";
import { verdict } from "../support/house.js";
import { connect, connected, lease } from "./bench.js";
import { fakeServer } from "./fakes/network.js";
import { fakeShellyGen1, fakeShellyGen2 } from "./fakes/shelly.js";
import { fakeTasmota } from "./fakes/tasmota.js";
import { liveHouse } from "./live-house.js";

/** Each gives the seconds on the plug's own timer, and a power cut after which it is on with no timer. */
const PLUGS = {
  async Tasmota() {
    const peer = await fakeTasmota();
    const reboot = () => {
      peer.timers = {};
      peer.will("Online");
    };
    return { peer, reboot, timerS: () => (peer.timers.OFF ?? 0) / 1000 };
  },
  async "Shelly Gen1"() {
    const peer = await fakeShellyGen1();
    const reboot = () => Object.assign(peer.relay, { has_timer: false, timer_duration: 0, source: "init" });
    return { peer, reboot, timerS: () => peer.relay.timer_duration };
  },
  async "Shelly Gen2"() {
    const peer = await fakeShellyGen2();
    const reboot = () => {
      Object.assign(peer.output, { timer_duration: undefined, source: "init" });
      for (const socket of peer.sockets.clients) socket.terminate();
    };
    return { peer, reboot, timerS: () => Number(peer.output.timer_duration ?? 0) };
  },
};

describe.each(Object.entries(PLUGS))("%s", (_name, start) => {
  const leased = async (duration: string) => {
    const plug = await start();
    const house = await liveHouse(plug.peer.config);
    expect(verdict(await house.set({ on: true }, { for: duration }))).toBe("executed/ok");
    return { ...plug, house };
  };

  test("a lease arms the plug's timer, a renewal moves it, and a later command clears it", async () => {
    const { house, timerS } = await leased("10m");
    expect(house.subject().fails_safe).toBe(true);
    expect(Math.abs(timerS() - 605)).toBeLessThan(5);
    await house.set({ on: true }, { for: "30m" });
    await house.until(() => timerS() > 1790);
    await house.set({ on: true });
    await house.until(() => timerS() === 0);
    await house.pass(5000);
    expect([timerS(), house.subject().state.on, house.warnings()]).toEqual([0, true, []]);
  });

  test("after a power cut it is armed again, and the end of the lease leaves it off with no timer", async () => {
    const { house, timerS, reboot } = await leased("1m");
    await house.pass(20_000);
    reboot();
    await house.until(() => timerS() > 0);
    expect(timerS()).toBeLessThanOrEqual(45);
    await house.until(() => house.subject().state.on === false, 250);
    await house.until(() => timerS() === 0 && house.core.view.leases().length === 0);
    expect(house.holds()).toEqual([]);
  });

  test("a lease that is taken up after a start never switches a plug that is off", async () => {
    const { peer } = await start();
    const bench = await connected(peer.config);
    bench.sustain(lease({ on: true }, { on: false }, 10 * MINUTE_MS));
    await bench.pass(5000);
    expect(peer.commands).toEqual([]);
  });
});

describe("Tasmota", () => {
  test("a press of its button ends the lease, starts a hold and clears the timer", async () => {
    const peer = await fakeTasmota();
    const house = await liveHouse(peer.config);
    await house.set({ on: true }, { for: "10m" });
    peer.switchTo("OFF");
    await house.until(() => Object.keys(peer.timers).length === 0);
    expect([house.holds().length, house.core.view.leases(), peer.power]).toEqual([1, [], "OFF"]);
  });

  test("firmware with no TimedPower is switched plainly, and does not claim to fail safe", async () => {
    const peer = await fakeTasmota({ hasTimer: false });
    const house = await liveHouse(peer.config);
    expect(verdict(await house.set({ on: true }, { for: "10m" }))).toBe("executed/ok");
    expect([peer.commands, house.subject().fails_safe]).toEqual([["POWER1 ON"], false]);
  });

  test("its last will makes it unavailable, and it is read again on its return", async () => {
    const peer = await fakeTasmota();
    const bench = await connected(peer.config);
    await bench.until(() => "energy_kwh" in bench.state);
    peer.will("Offline");
    await bench.until(() => !bench.available);
    peer.power = "ON";
    peer.will("Online");
    await bench.until(() => bench.available && bench.state.on);
    expect(bench.warnings()).toHaveLength(1);
  });

  test("a shutter is confirmed by its position, and not by the answer that repeats the target", async () => {
    const peer = await fakeTasmota({ device: { kind: "cover" } });
    const say = (answer: object) => peer.broker.publish("stat/kettle/RESULT", answer);
    peer.behaviour = "hang";
    peer.broker.on("cmnd/kettle/STATUS", () => say({ Shutter1: { Position: 0 } }));
    peer.broker.on("cmnd/kettle/ShutterPosition1", () => say({ ShutterPosition1: 80 }));
    const bench = await connected(peer.config);
    expect(await bench.send({ position: 80 })).toMatchObject({ confirmedBy: undefined });
    say({ Shutter1: { Position: 80, Direction: 0, Target: 80 } });
    await bench.until(() => bench.state.position === 80);
    expect(peer.commands).toEqual(["SHUTTERPOSITION1 80"]);
  });

  test("an inverted shutter is read and sent mirrored, and has not arrived while it runs", async () => {
    const peer = await fakeTasmota({ device: { kind: "cover" } });
    const say = (Position: number, Direction: number) =>
      peer.broker.publish("stat/kettle/RESULT", { Shutter1: { Position, Direction, Target: 20 } });
    Object.assign(peer, { behaviour: "hang", shutterInvert: 1, sensors: { Shutter1: { Position: 100 } } });
    peer.broker.publish("tele/kettle/SENSOR", peer.sensors, true);
    peer.broker.on("cmnd/kettle/ShutterPosition1", () => {
      say(50, 1);
      say(20, 1);
    });
    const bench = await connected(peer.config);
    expect(await bench.send({ position: 80 })).toMatchObject({ confirmedBy: undefined });
    say(20, 0);
    await bench.until(() => bench.state.position === 80);
    expect(bench.reports.map(({ state }) => state.position)).toEqual([0, 50, 80]);
    expect(peer.commands).toEqual(["SHUTTERPOSITION1 20"]);
  });

  const TWO = { POWER1: "OFF", POWER2: "OFF" };
  test.each([
    ["its own total", 2, TWO, { Power: [900, 5], Total: [11, 1] }, { power_w: 5, energy_kwh: 1 }],
    ["no sum of two meters", 1, TWO, { Power: [900, 5], Total: 12 }, { power_w: 900 }],
    ["nothing of a meter that it shares", 1, TWO, { Power: 905, Total: 12 }, {}],
    [
      "the meter beside a night light",
      1,
      { ...TWO, Dimmer: 9 },
      { Power: 7, Total: 2 },
      { power_w: 7, energy_kwh: 2 },
    ],
  ])("a relay gets %s", async (_name, channel, outputs, ENERGY, readings) => {
    const peer = await fakeTasmota({ device: { channel } });
    Object.assign(peer, { outputs, sensors: { ENERGY } });
    const bench = await connected(peer.config);
    await bench.until(() => bench.reports.length === 2);
    expect(bench.state).toEqual({ on: false, ...readings });
  });

  test("a silent sensor is asked again, and a failed probe is unknown, with no other in its place", async () => {
    const peer = await fakeTasmota({ device: { kind: "sensor" } });
    peer.sensors = { DS18B20: { Temperature: 19 }, ESP32: { Temperature: 50 } };
    const bench = await connected(peer.config);
    peer.sensors = { ...peer.sensors, DS18B20: { Temperature: null } };
    await bench.until(() => bench.reports.length > 1, MINUTE_MS);
    expect(bench.reports.slice(0, 2)).toMatchObject([
      { state: { temperature: 19 } },
      { unknown: ["temperature"] },
    ]);
  });

  test("a light is dimmed before it is switched, since dimming switches it on", async () => {
    const peer = await fakeTasmota({ device: { kind: "light" } });
    peer.behaviour = "hang";
    const bench = await connected(peer.config);
    await bench.send({ on: false, brightness: 30 });
    expect(peer.commands).toEqual(["DIMMER 30", "POWER1 OFF"]);
  });
});

describe("Shelly", () => {
  test("a push arrives without a poll, and only a change by a person holds", async () => {
    const peer = await fakeShellyGen2({ device: { poll: "1h" } });
    const house = await liveHouse(peer.config);
    peer.change({ output: true, source: "loopback" });
    peer.change({ apower: 1800 });
    await house.until(() => house.subject().state.power_w === 1800);
    expect([house.subject().state.on, house.holds()]).toEqual([true, []]);
    peer.change({ output: false, source: "button" });
    await house.until(() => house.holds().length === 1);
  });

  test("a new nonce is answered, and the command is carried out once", async () => {
    const peer = await fakeShellyGen2();
    const bench = await connected(peer.config);
    peer.nonce += 1;
    expect(await bench.send({ on: true })).toMatchObject({ confirmedBy: "device" });
    expect(peer.commands).toEqual([{ method: "Switch.Set", id: 0, on: true }]);
  });

  test.each([fakeShellyGen1, fakeShellyGen2])("a wrong password is named once (%#)", async (start) => {
    const bench = await connect((await start({ device: { password: "not-the-password" } })).config);
    await bench.until(() => bench.warnings().length > 0);
    await bench.pass(10_000);
    expect(bench.warnings()).toEqual([expect.stringContaining("password")]);
    expect(JSON.stringify(bench.logs)).not.toContain("not-the-password");
  });

  test("one that has lost power with its socket open is noticed, and dialled again", async () => {
    const peer = await fakeShellyGen2();
    const bench = await connected(peer.config);
    peer.frozen = true;
    await bench.until(() => !bench.available, 250);
    peer.frozen = false;
    await bench.until(() => bench.available, 250);
    expect(bench.warnings()).toEqual(["subject is away: it did not answer in time."]);
  });

  test("two outputs share one socket", async () => {
    const peer = await fakeShellyGen2();
    const { subject } = peer.config.devices;
    const house = await liveHouse({ devices: { subject, second: { ...subject, channel: 1 } } });
    await house.until(() => house.core.home.device("second")?.state.on === true);
    expect([house.subject().state.on, peer.sockets.clients.size]).toEqual([false, 1]);
  });

  test("a timer that outlives a later command is reported", async () => {
    const peer = await fakeShellyGen2();
    peer.keepsTimer = true;
    const bench = await connected(peer.config);
    await bench.send({ on: true }, { timer: lease({ on: true }, { on: false }, MINUTE_MS) });
    await bench.pass(3000);
    expect(bench.warnings()).toEqual([]);
    await bench.send({ on: true });
    await bench.until(() => bench.warnings().length > 0);
    expect(bench.warnings()).toEqual([expect.stringContaining("has kept the timer")]);
  });

  const having = (status: object, device: object, answers = {}) =>
    fakeShellyGen2({ device, answers: { "Shelly.GetStatus": () => status, ...answers } });

  test.each([
    ["heating", "heat", { heating: false }],
    ["cooling", "cool", {}],
  ])("a Wall Display for %s takes its mode and setpoint together", async (type, mode, more) => {
    const thermostat = { enable: false, target_C: 25, current_C: 19, output: false };
    const peer = await having(
      { "thermostat:0": thermostat, "switch:0": { output: false } },
      { kind: "thermostat" },
      {
        "Thermostat.GetConfig": () => ({ type }),
        "Thermostat.SetConfig": ({ config }: { config: object }) => void Object.assign(thermostat, config),
      },
    );
    const bench = await connected(peer.config);
    expect(bench.state).toEqual({ mode: "off", setpoint: 25, temperature: 19, ...more });
    expect(bench.abilities).toMatchObject({ offers: { mode: { values: ["off", mode] } }, pollMs: 2000 });
    expect(await bench.send({ mode, setpoint: 21 })).toMatchObject({ confirmedBy: "device" });
    expect(peer.commands).toEqual([
      { method: "Thermostat.SetConfig", id: 0, config: { id: 0, enable: true, target_C: 21 } },
    ]);
  });

  test("a Wall Display is found as its thermostat, and not as the relay that this drives", async () => {
    const status = { "thermostat:0": { enable: true, target_C: 21 }, "switch:0": { output: true } };
    const { host } = await fakeServer(({ url }) => [200, url.pathname === "/shelly" ? { gen: 2 } : status]);
    expect(await entriesAt(host, new AbortController().signal)).toMatchObject([
      { entry: { kind: "thermostat" } },
    ]);
  });

  test.each(["Light", "RGB", "RGBW", "CCT", "RGBCCT"])("a light is read and set as %s", async (component) => {
    const light = { output: false, brightness: 50 };
    const set = ({ on, brightness }: { on: boolean; brightness: number }) =>
      void Object.assign(light, { output: on, brightness });
    const peer = await having(
      { [`${component.toLowerCase()}:0`]: light },
      { kind: "light" },
      { [`${component}.Set`]: set },
    );
    const bench = await connected(peer.config);
    expect(await bench.send({ on: true, brightness: 20 })).toMatchObject({ confirmedBy: "device" });
  });

  test("an uncalibrated cover opens and closes, takes nothing between, and is unknown halfway", async () => {
    const cover = { state: "stopped", pos_control: false };
    const close = () => void Object.assign(cover, { state: "closed" });
    const peer = await having({ "cover:0": cover }, { kind: "cover" }, { "Cover.Close": close });
    const house = await liveHouse(peer.config);
    cover.state = "open";
    await house.until(() => house.subject().state.position === 100);
    const bench = await connected(peer.config);
    expect(await bench.send({ position: 40 })).toMatchObject({ status: "not_sent" });
    expect(await bench.send({ position: 0 })).toMatchObject({ confirmedBy: "device" });
    cover.state = "stopped";
    await house.until(() => !("position" in house.subject().state));
    expect(peer.commands).toEqual([{ method: "Cover.Close", id: 0 }]);
  });

  test("a cover has arrived only once its motor stops", async () => {
    const cover = { state: "open", current_pos: 100 };
    const run = () => void Object.assign(cover, { state: "closing", current_pos: 0 });
    const peer = await having(
      { "cover:0": cover },
      { kind: "cover", poll: "1h" },
      { "Cover.GoToPosition": run },
    );
    const bench = await connected(peer.config);
    expect(await bench.send({ position: 0 })).toMatchObject({ confirmedBy: undefined });
    await bench.pass(3000);
    cover.state = "closed";
    peer.notify({ "cover:0": { state: "closed" } });
    await bench.until(() => bench.state.position === 0);
  });

  test("what a gateway repeats of a valve that it no longer hears is not fresh", async () => {
    const status = { target_C: 19, current_C: 18, last_updated_ts: 1 };
    const list = () => ({ components: [{ key: "blutrv:200", status }], total: 1 });
    const peer = await having({}, { kind: "thermostat", poll: "61m" }, { "Shelly.GetComponents": list });
    const bench = await connected(peer.config);
    const polled = async () => {
      const count = bench.reports.length;
      await bench.clock.advance(61 * MINUTE_MS);
      await bench.until(() => bench.reports.length > count, 1);
      return bench.reports.at(-1)?.retained;
    };
    expect(await polled()).toBe(true);
    status.last_updated_ts = 2;
    expect(await polled()).toBe(false);
  });

  test("a pushed null is unknown, and a relay with no meter says that it reports nothing", async () => {
    const peer = await fakeShellyGen2();
    const house = await liveHouse(peer.config);
    peer.change({ apower: null });
    await house.until(() => !("power_w" in house.subject().state));
    const plain = await having({ "switch:0": { output: true } }, {});
    expect((await connected(plain.config)).abilities.reports).toEqual([]);
  });

  test("a Gen1 meter that is not valid is unknown", async () => {
    const status = { relays: [{ ison: true }], meters: [{ power: 9, total: 60, is_valid: false }] };
    const bench = await connected((await fakeShellyGen1({ status })).config);
    expect(bench.reports[0]).toMatchObject({ state: { on: true }, unknown: ["energy_kwh", "power_w"] });
  });

  test.each([
    [
      "light",
      { lights: [{ ison: true, mode: "color", gain: 5, brightness: 9 }] },
      { brightness: 40 },
      "/light/0?gain=40",
    ],
    [
      "light",
      { lights: [{ ison: false, brightness: 5 }] },
      { on: true, brightness: 40 },
      "/light/0?turn=on&brightness=40",
    ],
    ["cover", { rollers: [{ current_pos: 0 }] }, { position: 70 }, "/roller/0?go=to_pos&roller_pos=70"],
    [
      "thermostat",
      { thermostats: [{ target_t: { value: 64.4, units: "F" } }] },
      { setpoint: 21 },
      "/thermostat/0?target_t_enabled=1&target_t=69.8",
    ],
  ])("a Gen1 %s gets its own call, whose 200 confirms nothing", async (kind, status, params, call) => {
    const peer = await fakeShellyGen1({ status, device: { kind } });
    const bench = await connected(peer.config);
    expect(await bench.send(params)).toMatchObject({ status: "sent", confirmedBy: undefined });
    expect(peer.commands).toEqual([call]);
  });
});
