import { describe, expect, test } from "vitest";
import { MINUTE_MS } from "../../src/model/duration.js";
import { verdict } from "../support/house.js";
import { connect, connected, lease } from "./bench.js";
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

  test.each([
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
