import { describe, expect, test } from "vitest";
import { MINUTE_MS } from "../../src/model/duration.js";
import { OWNER, verdict } from "../support/house.js";
import { connected, lease } from "./bench.js";
import { fakeEvcc, fakeSonnen, fakeVictron } from "./fakes/batteries.js";
import { liveHouse } from "./live-house.js";

const CHARGE = { mode: "charge" };
const SCHEDULED = "system/0/Control/ScheduledCharge";

describe.each([
  ["Victron", fakeVictron, 'hub4/0/Overrides/ForceCharge {"value":1}'],
  ["evcc", fakeEvcc, "POST /api/batterymode/charge"],
] as const)("the watchdog of %s", (_name, start, feed) => {
  const feeds = ({ commands }: { commands: unknown[] }) => commands.filter((one) => one === feed).length;

  test("is fed while the lease runs, and not after the kill switch has ended it", async () => {
    const peer = await start();
    const house = await liveHouse(peer.config);
    expect(house.subject().fails_safe).toBe(true);
    expect(verdict(await house.set(CHARGE, { for: "1h" }))).toBe("executed/ok");
    await house.pass(MINUTE_MS, 500);
    expect(feeds(peer)).toBeGreaterThanOrEqual(4);

    await house.core.controls.engage(OWNER);
    await house.until(() => house.subject().state.mode === "auto");
    const sent = peer.commands.length;
    await house.pass(40_000, 500);
    expect(peer.commands).toHaveLength(sent);
  });

  test("is not fed past the deadline, even if the door never says another word", async () => {
    const peer = await start();
    const bench = await connected(peer.config);
    await bench.send(CHARGE, { timer: lease(CHARGE, { mode: "auto" }, 22_000) });
    await bench.pass(25_000, 500);
    const fed = feeds(peer);
    await bench.pass(40_000, 500);
    expect(fed).toBeGreaterThan(1);
    expect(feeds(peer)).toBe(fed);
  });

  test("never starts a mode that the battery is not in", async () => {
    const peer = await start();
    const bench = await connected(peer.config);
    bench.sustain(lease(CHARGE, { mode: "auto" }, 10 * MINUTE_MS));
    await bench.pass(40_000, 500);
    expect(peer.commands).toEqual([]);
  });
});

describe("Victron", () => {
  test("it learns its portal id, and reads level, flow and reserve", async () => {
    const house = await liveHouse((await fakeVictron()).config);
    expect(house.subject().state).toEqual({ mode: "auto", soc: 64.5, flow_w: -320, reserve: 10 });
    expect(verdict(await house.set({ reserve: 80 }))).toBe("executed/ok");
    expect(verdict(await house.set({ mode: "hold" }))).toBe("denied/bounds");
  });

  test("with the owner's word it holds, at the power of the sun", async () => {
    const peer = await fakeVictron({ allow_no_watchdog: true });
    const house = await liveHouse(peer.config);
    expect(verdict(await house.set({ mode: "hold" }))).toBe("executed/ok");
    expect([house.subject().fails_safe, peer.values["hub4/0/Overrides/MaxDischargePower"]]).toEqual([
      false,
      850,
    ]);
    peer.change("system/0/Dc/Pv/Power", 0);
    await house.until(() => peer.values["hub4/0/Overrides/MaxDischargePower"] === 1, 250);
  });

  test("a command of which one write is lost is unconfirmed", async () => {
    const peer = await fakeVictron({ allow_no_watchdog: true });
    peer.ignores = "hub4/0/Overrides/Setpoint";
    const house = await liveHouse(peer.config);
    expect(verdict(await house.set({ mode: "hold" }))).toBe("unconfirmed/timeout");
  });

  test.each([
    ["Dynamic ESS", "settings/0/Settings/DynamicEss/Mode", 1, false],
    ["scheduled charge", SCHEDULED, 1, false],
    ["Load shedding", "system/0/LoadShedding/Active", 1, false],
    ["Keep batteries charged", "settings/0/Settings/CGwacs/BatteryLife/State", 9, false],
    ["Keep batteries charged", "acsystem/3/Settings/Ess/Mode", 2, true],
  ])("it does not fight %s (%s)", async (rival, path, value, multiRs) => {
    const peer = await fakeVictron({ allow_no_watchdog: true }, { multiRs });
    peer.values[path] = value;
    const house = await liveHouse(peer.config);
    expect(await house.set(CHARGE)).toMatchObject({
      outcome: "failed",
      detail: expect.stringContaining(rival),
    });
    expect(peer.commands).toEqual([]);
  });

  test("a scheduled charge that begins during a lease takes over, and is neither fed nor cut short", async () => {
    const peer = await fakeVictron();
    const bench = await connected(peer.config);
    await bench.send(CHARGE, { timer: lease(CHARGE, { mode: "auto" }, 10 * MINUTE_MS) });
    peer.change(SCHEDULED, 1);
    await bench.until(() => bench.state.mode === "auto");
    await bench.pass(1000);
    peer.commands.length = 0;
    await bench.pass(20_000, 500);
    expect(await bench.send({ mode: "auto" })).toMatchObject({ confirmedBy: "device" });
    expect(peer.commands).toEqual(['hub4/0/Overrides/Setpoint {"value":null}']);
  });

  test("a Multi RS has its own reserve, and no forced mode without the owner's word", async () => {
    const peer = await fakeVictron({}, { multiRs: true });
    const house = await liveHouse(peer.config);
    expect(house.subject().state).toMatchObject({ mode: "auto", reserve: 25 });
    expect(verdict(await house.set(CHARGE))).toBe("denied/bounds");
    expect(verdict(await house.set({ reserve: 80 }))).toBe("executed/ok");
    expect(peer.commands).toEqual(['acsystem/3/Settings/Ess/MinimumSocLimit {"value":80}']);
  });

  test.each([
    ["charge", 15_000],
    ["hold", -850],
  ])("with the owner's word a Multi RS takes %s, and is handed back", async (mode, watts) => {
    const peer = await fakeVictron({ allow_no_watchdog: true }, { multiRs: true });
    const house = await liveHouse(peer.config);
    expect(verdict(await house.undo(await house.set({ mode })))).toBe("executed/ok");
    expect([...new Set(peer.commands)]).toEqual([
      `acsystem/3/Ess/InverterPowerSetpoint {"value":${watts}}`,
      'acsystem/3/Ess/UseInverterPowerSetpoint {"value":1}',
      'acsystem/3/Ess/UseInverterPowerSetpoint {"value":0}',
    ]);
  });

  test("a steady level is reported afresh, and what has gone or is unreadable is unknown", async () => {
    const peer = await fakeVictron();
    const house = await liveHouse(peer.config);
    peer.values["system/0/Dc/Battery/Soc"] = 65;
    await house.until(() => house.subject().state.soc === 65, 1000);
    peer.send("hub4/0/Overrides/ForceCharge", "");
    peer.send("settings/0/Settings/CGwacs/BatteryLife/MinimumSocLimit", '{"value":"?"}');
    await house.until(() => !("reserve" in house.subject().state));
    expect(house.subject().state).toEqual({ soc: 65, flow_w: -320 });
  });

  test("it is unavailable while Venus OS is silent, or sees no battery", async () => {
    const peer = await fakeVictron();
    const bench = await connected(peer.config);
    peer.silent = true;
    await bench.until(() => !bench.available, 2000);
    peer.silent = false;
    await bench.until(() => bench.available, 1000);
    peer.send("system/0/Dc/Battery/Soc", "");
    await bench.until(() => !bench.available);
    expect(bench.warnings()).toEqual([
      expect.stringContaining("silent"),
      expect.stringContaining("no battery"),
    ]);
  });
});

describe("sonnen", () => {
  const manual = 'PUT configurations {"EM_OperatingMode":"1"}';

  test("without the owner's word it takes a reserve, and no forced mode", async () => {
    const peer = await fakeSonnen({ device: { allow_no_watchdog: false } });
    const house = await liveHouse(peer.config);
    expect(house.subject().fails_safe).toBe(false);
    expect(verdict(await house.set(CHARGE))).toBe("denied/bounds");
    expect(verdict(await house.set({ reserve: 80 }))).toBe("executed/ok");
    expect(peer.commands).toEqual(['PUT configurations {"EM_USOC":"80"}']);
  });

  test("a lease charges at its power, and ends in the mode that the owner had", async () => {
    const peer = await fakeSonnen({ status: { OperatingMode: "10" } });
    const house = await liveHouse(peer.config);
    expect(verdict(await house.set({ ...CHARGE, power_w: 2000 }, { for: "30s" }))).toBe("executed/ok");
    expect(house.subject().state).toMatchObject({ ...CHARGE, power_w: 2000, flow_w: 1992 });
    await house.until(() => house.core.view.leases().length === 0, 250);
    expect(peer.commands).toEqual([
      manual,
      "POST setpoint/discharge/0",
      "POST setpoint/charge/2000",
      'PUT configurations {"EM_OperatingMode":"10"}',
    ]);
  });

  test("auto returns to any operating mode that the owner had, also after a restart", async () => {
    const peer = await fakeSonnen({ status: { OperatingMode: "11" } });
    const before = await liveHouse(peer.config);
    await before.stop();
    peer.status.OperatingMode = "1";
    const house = await liveHouse(peer.config, { earlier: before.directory });
    expect(verdict(await house.set({ mode: "auto" }))).toBe("executed/ok");
    expect(peer.status.OperatingMode).toBe("11");
  });

  test("a level that it does not know is unknown, and a battery that only talks nonsense is away", async () => {
    const peer = await fakeSonnen();
    const house = await liveHouse(peer.config);
    Object.assign(peer.status, { USOC: null });
    await house.until(() => !("soc" in house.subject().state));
    expect(house.subject()).toMatchObject({ available: true, state: { mode: "auto", flow_w: -400 } });
    peer.babble("<html>");
    await house.until(() => !house.subject().available);
  });

  test("manual mode with a refused setpoint is unconfirmed, and is still ended", async () => {
    const peer = await fakeSonnen();
    peer.refusesSetpoints = true;
    const house = await liveHouse(peer.config);
    const result = await house.set(CHARGE, { for: "30s" });
    expect(result).toMatchObject({ outcome: "unconfirmed", detail: expect.stringContaining("1 of 3") });
    expect(peer.status.OperatingMode).toBe("1");
    await house.until(() => peer.status.OperatingMode === "2", 250);
  });

  test.each([
    ["a discharge", {}, { mode: "discharge", power_w: 1500 }, "device"],
    ["a hold", {}, { mode: "hold" }, "device"],
    ["a charge of a full battery", { USOC: 100 }, CHARGE, "device"],
    ["more power than the inverter has", {}, { ...CHARGE, power_w: 5000 }, undefined],
  ])("the measured power decides on %s", async (_name, status, params, confirmedBy) => {
    const bench = await connected((await fakeSonnen({ status })).config);
    expect(await bench.send(params)).toMatchObject({ status: "sent", confirmedBy });
  });

  test.each([
    ["is slow to answer", { behaviour: "hang" }],
    ["refuses the setpoint", { refusesSetpoints: true }],
  ])("the sun's charging confirms no charge on a battery that %s", async (_name, conduct) => {
    const peer = await fakeSonnen({ status: { Pac_total_W: -2000 } });
    const house = await liveHouse(peer.config);
    Object.assign(peer, conduct);
    const result = house.set(CHARGE, { for: "1h" });
    peer.status.OperatingMode = "1";
    expect((await result).outcome).toBe("unconfirmed");
  });

  test("a status that names no operating mode is not taken for auto", async () => {
    const peer = await fakeSonnen({ status: { OperatingMode: "1", Pac_total_W: -2000 } });
    const bench = await connected(peer.config);
    peer.babble(JSON.stringify({ ...peer.status, OperatingMode: undefined }));
    await bench.until(() => bench.warnings().length > 0);
    expect(bench.state.mode).toBe("charge");
  });
});

describe("evcc", () => {
  test.each([false, true])("it is read, forced and handed back (old API: %s)", async (old) => {
    const peer = await fakeEvcc({ old });
    const house = await liveHouse(peer.config);
    expect(house.subject().state).toEqual({ mode: "auto", soc: 61, flow_w: -700 });
    expect(verdict(await house.set({ mode: "discharge" }))).toBe("denied/bounds");
    expect(verdict(await house.undo(await house.set({ mode: "hold" })))).toBe("executed/ok");
    expect(peer.commands).toEqual(["POST /api/batterymode/hold", "DELETE /api/batterymode"]);
  });

  test("a mode that is asked for and not yet applied is not confirmed", async () => {
    const peer = await fakeEvcc();
    peer.cycles = false;
    const bench = await connected(peer.config);
    expect(await bench.send(CHARGE)).toMatchObject({ status: "sent", confirmedBy: undefined });
    peer.site.batteryMode = "charge";
    await bench.until(() => bench.state.mode === "charge");
  });

  test.each([false, true])(
    "the level that it keeps of a lost inverter is unknown (old API: %s)",
    async (old) => {
      const peer = await fakeEvcc({ old });
      const house = await liveHouse(peer.config);
      peer.battery.soc = undefined;
      await house.until(() => !("soc" in house.subject().state));
      expect(house.subject().state).toEqual({ mode: "auto" });
      peer.battery.soc = 61;
      await house.until(() => house.subject().state.soc === 61);
    },
  );

  test("a battery that evcc cannot control offers no forced mode", async () => {
    const peer = await fakeEvcc();
    peer.battery.controllable = false;
    expect(verdict(await (await liveHouse(peer.config)).set(CHARGE))).toBe("denied/bounds");
  });

  test("a mode that the battery lacks rests on evcc's word, until the flow gives it away", async () => {
    const peer = await fakeEvcc();
    peer.lacks = "hold";
    const bench = await connected(peer.config);
    const hold = { mode: "hold" };
    const timer = lease(hold, { mode: "auto" }, 60 * MINUTE_MS);
    expect(await bench.send(hold, { timer })).toMatchObject({ confirmedBy: "bridge" });
    await bench.until(() => bench.state.mode === "auto", 500);
    await bench.pass(2000);
    const fed = peer.commands.length;
    await bench.pass(40_000, 500);
    expect(peer.commands).toHaveLength(fed);
    expect(bench.warnings()).toContainEqual(expect.stringContaining("no such mode"));
  });

  test("a hold of evcc's own, as while a car charges, is auto to us", async () => {
    const peer = await fakeEvcc();
    peer.site.batteryMode = "hold";
    expect((await connected(peer.config)).state.mode).toBe("auto");
  });
});
