import { describe, expect, test } from "vitest";
import { fromWords, toWords } from "../../connectors/modbus/words.js";
import type { TrialResult } from "../../src/model/trial.js";
import { connectionProblems } from "../../src/wiring/connectors.js";
import { scratchFolder, verdict, writeInto } from "../support/house.js";
import { connected, lease, loadConfig } from "./bench.js";
import {
  COMMAND,
  FLOW,
  fakeModbus,
  fakeModbusBattery,
  GRID,
  INVERTER,
  LEVEL,
  POWER,
  TIMER,
} from "./fakes/modbus.js";
import { liveHouse } from "./live-house.js";

type House = Awaited<ReturnType<typeof liveHouse>>;

function asOwner(house: House, params: object, rest = {}) {
  const door = house.core.bind({ kind: "person", name: "owner" });
  return house.outcomeOf(
    door.submit({ action: "battery.set", device: "subject", params: { ...params }, ...rest }),
  );
}

async function commandOf(house: House, method: string, input: object) {
  const command = house.services.server.table.commands.find(({ name }) => name === method);
  return command?.run(input, { name: "owner", role: "owner" }, new AbortController().signal);
}

async function tried(house: House) {
  let result: TrialResult | Error | undefined;
  const keep = (outcome: unknown) => {
    result = outcome as TrialResult;
  };
  commandOf(house, "device.try", { device: "subject" }).then(keep, keep);
  await house.until(() => result, 250);
  if (result instanceof Error) throw result;
  return result as TrialResult;
}

describe("registers", () => {
  test.each([
    ["int16", -2, false, [0xfffe]],
    ["uint32", 70_000, false, [1, 0x1170]],
    ["int32", -3000, true, [0xf448, 0xffff]],
    ["float32", -1000.5, true, [0x2000, 0xc47a]],
  ] as const)("%s %d, low word first: %s", (type, amount, lowFirst, words) => {
    expect(toWords(amount, type, lowFirst)).toEqual(words);
    expect(fromWords(words, { type }, lowFirst)).toBe(amount);
  });

  test("a number that does not fit is not written, and a code for no value is not a number", () => {
    expect([
      toWords(65_536, "uint16", false),
      toWords(-1, "uint32", false),
      toWords(Number.NaN, "int16", false),
    ]).toEqual([undefined, undefined, undefined]);
    expect(fromWords([0x7fc0, 0], { type: "float32" }, false)).toBeNull();
    expect(fromWords([0xff7f, 0xffff], { type: "float32" }, false)).toBeNull();
    expect(fromWords([0x8000], { type: "int16", model: 124 }, false)).toBeNull();
    expect(fromWords([0xffff, 0x7fff], { type: "int32", no_value: 0x7fffffff }, true)).toBeNull();
  });

  test("a wrong register is named, and takes no neighbour with it", async () => {
    const peer = await fakeModbus({ 10: 5 });
    const points = { there: { address: 10 }, wrong: { address: 11 } };
    const properties = { grid_w: "-there", solar_w: ["there", "wrong"] };
    const bench = await connected({
      devices: { subject: { ...peer.place, kind: "sensor", points, properties } },
    });
    expect(bench.reports[0]).toEqual({ state: { grid_w: -5 }, unknown: ["solar_w"] });
    expect(bench.warnings()).toEqual(["subject has no register 11, which its mapping names as wrong."]);
  });

  test("devices on one host share a connection, and their calls keep the pause", async () => {
    const peer = await fakeModbusBattery({ pause: "1s", poll: "100ms" });
    const meter = {
      ...peer.config.devices.subject,
      kind: "sensor",
      modes: undefined,
      keep: undefined,
      watchdog: undefined,
    };
    const bench = await connected({ devices: { ...peer.config.devices, meter } });
    await bench.until(() => peer.calls >= 6);
    expect(bench.clock.now() - Date.UTC(2026, 0, 1)).toBeGreaterThanOrEqual(5000);
    expect(peer.connections).toBe(1);
  });

  test("a SunSpec model that has moved is found again", async () => {
    const mapAt = (gap: number) => [
      0x5375,
      0x6e53,
      1,
      gap,
      ...Array(gap).fill(0),
      124,
      2,
      1234,
      0xffff,
      0xffff,
      0,
    ];
    const peer = await fakeModbus(mapAt(1));
    const points = { level: { model: 124, address: 2, scale_factor: 3 } };
    const subject = { ...peer.place, kind: "sensor", poll: "1s", points, properties: { level: "level" } };
    const bench = await connected({ devices: { subject } });
    expect(bench.state).toEqual({ level: 123.4 });
    peer.registers = { ...mapAt(4), 10: 99 };
    await bench.until(() => bench.state.level === 9.9);
  });

  test("a SunSpec model that an inverter lists only once it has started is found", async () => {
    const first = [0x5375, 0x6e53, 160, 1, 7];
    const peer = await fakeModbus([...first, 0xffff, 0]);
    const points = { sun: { model: 160, address: 2 }, level: { model: 124, address: 2 } };
    const properties = { sun: "sun", level: "level" };
    const bench = await connected({
      devices: { subject: { ...peer.place, kind: "sensor", poll: "1s", points, properties } },
    });
    peer.registers = { ...[...first, 124, 1, 55, 0xffff, 0] };
    await bench.until(() => bench.state.level === 55);
    expect(peer.connections).toBe(1);
  });
});

describe("modes", () => {
  test("writes go in order, the owner's settings come back, and the watchdog is fed only during a lease", async () => {
    const peer = await fakeModbusBattery();
    const bench = await connected(peer.config);
    const params = { mode: "charge", power_w: 2000 };
    const timer = lease(params, { mode: "auto" }, 70_000);
    expect(await bench.send(params, { timer })).toMatchObject({ confirmedBy: "device" });
    expect(peer.commands.splice(0)).toEqual([
      [TIMER, 60],
      [GRID, 1],
      [POWER, 2000],
      [COMMAND, 1],
    ]);
    await bench.pass(100_000);
    expect(peer.commands.splice(0)).toEqual(Array(3).fill([COMMAND, 1]));
    await bench.send({ mode: "discharge", power_w: 2000 });
    expect(peer.commands.splice(0)).toEqual([
      [TIMER, 60],
      [COMMAND, 2],
      [GRID, 0],
    ]);
    expect(await bench.send({ mode: "auto" })).toMatchObject({ confirmedBy: "device" });
    expect(peer.commands).toEqual([
      [COMMAND, 0],
      [POWER, 777],
    ]);
  });

  test("a mode that does not lapse is offered only by consent", async () => {
    const modes = { ...INVERTER.modes, hold: { ...INVERTER.modes.hold, lapses: false } };
    const peer = await fakeModbusBattery({ modes });
    const bench = await connected(peer.config);
    expect(bench.abilities).toMatchObject({
      offers: { mode: { values: ["auto", "charge", "discharge"] } },
      failsSafe: true,
    });
    expect(await bench.send({ mode: "hold" })).toMatchObject({ status: "not_sent" });
    const consenting = await connected((await fakeModbusBattery({ modes, allow_no_watchdog: true })).config);
    expect(consenting.abilities.failsSafe).toBe(false);
    expect(await consenting.send({ mode: "hold" })).toMatchObject({ confirmedBy: "device" });
  });

  test("a half-done sequence says where it stopped, and is cleaned up when its lease ends", async () => {
    const peer = await fakeModbusBattery();
    const house = await liveHouse(peer.config);
    peer.treat = (address) => (address === POWER ? 2 : undefined);
    expect(await asOwner(house, { mode: "charge", power_w: 2000 }, { for: "1m" })).toMatchObject({
      outcome: "unconfirmed",
      detail:
        "Only 2 of 4 steps went through. Writing 2000 to power (register 3) failed: it has no such register (Modbus exception 2).",
    });
    await house.until(() => house.subject().state.mode === "unfinished");
    expect(peer.registers).toMatchObject({ [GRID]: 1, [COMMAND]: 0 });
    await house.until(() => house.core.view.leases().length === 0, 250);
    expect([house.subject().state.mode, peer.registers[GRID]]).toEqual(["auto", 0]);
  });

  test.each([3, "hang"] as const)("auto stays owed while one setting is not back: %s", async (treatment) => {
    const peer = await fakeModbusBattery();
    const house = await liveHouse(peer.config);
    await asOwner(house, { mode: "charge", power_w: 2000 }, { for: "20s" });
    peer.treat = (address) => (address === POWER ? treatment : undefined);
    await house.until(() => house.notices.some(({ event }) => event === "lease_overdue"), 250);
    expect(house.core.view.leases()).not.toEqual([]);
    expect(peer.registers[COMMAND]).toBe(0);
    peer.treat = () => undefined;
    await house.until(() => house.core.view.leases().length === 0, 250);
    expect(peer.registers).toMatchObject({ [POWER]: 777, [GRID]: 0 });
  });

  test.each([4, "hang"] as const)(
    "a step of auto that always fails holds up no other: %s",
    async (treatment) => {
      const peer = await fakeModbusBattery();
      const bench = await connected(peer.config);
      await bench.send({ mode: "charge", power_w: 2000 });
      peer.treat = (address) => (address === POWER ? treatment : undefined);
      expect(await bench.send({ mode: "auto" })).toMatchObject({ status: "unknown" });
      expect(peer.registers).toMatchObject({ [COMMAND]: 0, [GRID]: 0 });
    },
  );

  test.each([
    ["the owner's limit stays", 2500, 2500],
    ["a limit that would read as hold is lifted", 0, 5000],
  ])("of a battery that its own app has forced, %s", async (_, found, left) => {
    const modes = {
      auto: { write: [{ command: 0 }, { grid: 5000 }] },
      charge: { write: [{ power: "$power_w" }, { command: 1 }], read: { command: 1 } },
      hold: { write: [{ command: 0 }, { grid: 0 }], read: { command: 0, grid: 0 } },
    };
    const peer = await fakeModbusBattery({ modes });
    Object.assign(peer.registers, { [COMMAND]: 1, [GRID]: found });
    const bench = await connected(peer.config);
    await bench.send({ mode: "hold" });
    expect(await bench.send({ mode: "auto" })).toMatchObject({ confirmedBy: "device" });
    expect(peer.registers).toMatchObject({ [COMMAND]: 0, [GRID]: left });
  });

  test.each([
    ["charge", 1, "failed"],
    ["hold", 3, "executed"],
  ])("a power alone does not take over another controller's %s", async (mode, command, outcome) => {
    const peer = await fakeModbusBattery();
    peer.registers[COMMAND] = command;
    const house = await liveHouse(peer.config);
    expect(await asOwner(house, { power_w: 2000 })).toMatchObject({ outcome });
    expect([house.subject().state.mode, peer.commands]).toEqual([mode, []]);
  });

  test("the way out of a running mode starts with its write", async () => {
    const peer = await fakeModbusBattery({ poll: "1m" });
    const bench = await connected(peer.config);
    await bench.send({ mode: "hold" });
    const [before, atWrite] = [peer.calls, [] as number[]];
    peer.treat = () => void atWrite.push(peer.calls);
    await bench.send({ mode: "auto" });
    expect(atWrite).toEqual([before + 1]);
  });

  test("a mode is ended though some registers answer with a fault, and none is written twice", async () => {
    const peer = await fakeModbusBattery();
    const house = await liveHouse(peer.config);
    await asOwner(house, { mode: "charge", power_w: 2000 }, { for: "20s" });
    peer.asleep = [LEVEL, GRID];
    await house.until(() => house.notices.some(({ event }) => event === "lease_overdue"), 250);
    await house.pass(70_000);
    expect(house.subject()).toMatchObject({ available: true, state: { flow_w: -400 } });
    expect(peer.registers).toMatchObject({ [COMMAND]: 0, [POWER]: 777, [GRID]: 0 });
    expect(peer.commands.filter((command) => String(command) === `${GRID},0`)).toHaveLength(1);
    peer.asleep = [];
    await house.until(() => house.core.view.leases().length === 0, 250);
  });

  test("no mode overwrites a kept setting that has no value", async () => {
    const modes = {
      auto: { write: [{ grid: 5000 }] },
      hold: { write: [{ grid: 0 }], read: { grid: 0 } },
    };
    const points = { ...INVERTER.points, grid: { address: GRID, no_value: 0xffff } };
    const peer = await fakeModbusBattery({ modes, points, watchdog: false, allow_no_watchdog: true });
    peer.registers[GRID] = 0xffff;
    const bench = await connected(peer.config);
    expect([(await bench.send({ mode: "hold" })).status, peer.commands]).toEqual(["not_sent", []]);
  });

  test("a mode that the inverter has ended is not fed, and the owner's settings still come back", async () => {
    const peer = await fakeModbusBattery();
    const house = await liveHouse(peer.config);
    await asOwner(house, { mode: "charge", power_w: 2000 }, { for: "1m" });
    peer.registers[COMMAND] = 0;
    peer.commands.length = 0;
    await house.until(() => house.core.view.leases().length === 0, 250);
    expect(peer.commands).toEqual([
      [POWER, 777],
      [GRID, 0],
    ]);
  });

  test("a mode that cannot be read back counts as the device's word only if the flow bears it out", async () => {
    const modes = { auto: INVERTER.modes.auto, charge: { write: INVERTER.modes.charge.write } };
    const peer = await fakeModbusBattery({ modes });
    const bench = await connected(peer.config);
    expect(await bench.send({ mode: "charge" })).toMatchObject({ confirmedBy: "device" });
    peer.physics.gain = -1;
    expect(await bench.send({ mode: "charge" })).toMatchObject({ confirmedBy: "bridge" });
    await bench.until(() => bench.warnings().join().includes("a flow that the mode charge rules out"), 500);
  });

  test.each([
    [{ keep: ["gird"] }, 'names "gird", which is not under "points". Did you mean "grid"?'],
    [{ points: { ...INVERTER.points, grid: { address: 4, input: true } } }, "which cannot be written"],
    [{ points: { ...INVERTER.points, grid: { address: 4, write_only: true } } }, "which cannot be read"],
    [{ modes: { auto: { write: [{ command: "$power_percent" }] } } }, 'needs "full_power"'],
    [{ modes: { auto: { write: [{ command: "stop" }] } } }, "a register takes only numbers"],
    [{ watchdog: { every: "20s", feed: ["power"] } }, "names no point that hold writes"],
    [{ properties: { soc: "level" } }, "lacks flow_w"],
    [{ kind: "sensor" }, "is only for a battery"],
  ])("check finds the fault (%#)", (change, sentence) => {
    const subject = { kind: "battery", connector: "modbus", host: "127.0.0.1", ...INVERTER, ...change };
    expect(connectionProblems(loadConfig({ devices: { subject } }), scratchFolder()).join()).toContain(
      sentence,
    );
  });
});

describe("the trial", () => {
  test("lets others force the battery, across a restart, until its mapping changes", async () => {
    const peer = await fakeModbusBattery();
    const house = await liveHouse(peer.config);
    const denial = await house.set({ mode: "charge" });
    expect(denial).toMatchObject({ outcome: "denied", ground: { type: "untried" } });
    expect(denial.detail).toContain("hearthgate doctor --try subject");
    expect([verdict(await house.set({ mode: "auto" })), peer.commands]).toEqual(["executed/ok", []]);

    expect(await tried(house)).toEqual({
      passed: true,
      steps: [
        { mode: "hold", finding: "agreed", detail: "It rested." },
        { mode: "discharge", finding: "agreed", detail: "Asked for 1400 W, it discharged at 1400 W." },
        { mode: "charge", finding: "agreed", detail: "Asked for 1000 W, it charged at 1000 W." },
        { mode: "auto", finding: "agreed", detail: "It discharged at 400 W." },
      ],
    });
    expect([house.core.view.leases(), house.holds(), peer.registers[POWER]]).toEqual([[], [], 777]);
    expect(verdict(await house.set({ mode: "hold" }))).toBe("executed/ok");

    await house.shutDown();
    const again = await liveHouse({}, { earlier: house.directory });
    expect(again.subject().untried).toBeUndefined();
    await again.shutDown();
    const devices = { subject: { ...peer.config.devices.subject, word_order: "low_first" } };
    writeInto(house.directory, "config/hearthgate.yaml", { timezone: "UTC", http: { port: 0 }, devices });
    expect((await liveHouse({}, { earlier: house.directory })).subject().untried).toBe(true);
  });

  test.each([
    ["the wrong sign", -1],
    ["the wrong scale", 0.5],
    ["no effect", 0],
  ])("fails a battery whose writes have %s, and sends it back", async (_, gain) => {
    const peer = await fakeModbusBattery();
    peer.physics.gain = gain;
    const house = await liveHouse(peer.config);
    const { passed, steps } = await tried(house);
    expect([passed, ...steps.map(({ finding }) => finding)]).toEqual([
      false,
      "agreed",
      "disagreed",
      "agreed",
    ]);
    expect([house.subject().untried, peer.registers[COMMAND]]).toEqual([true, 0]);
  });

  test("proves nothing by a flow that was there before, and does not start on a full battery", async () => {
    const peer = await fakeModbusBattery({ modes: { auto: INVERTER.modes.auto, hold: INVERTER.modes.hold } });
    peer.registers[FLOW] = 0;
    const house = await liveHouse(peer.config);
    expect(await tried(house)).toMatchObject({ passed: false, steps: [{ finding: "unclear" }, {}] });
    peer.registers[LEVEL] = 1000;
    await house.until(() => house.subject().state.soc === 100);
    await expect(tried(house)).rejects.toThrow("Try it between 20 and 90 %. Nothing was sent.");
  });

  test("does not start near the owner's reserve, which is read and never set", async () => {
    const peer = await fakeModbusBattery({
      points: { ...INVERTER.points, lowest: { address: 6 } },
      properties: { ...INVERTER.properties, reserve: "lowest" },
    });
    peer.registers[6] = 52;
    const house = await liveHouse(peer.config);
    expect(house.subject().state.reserve).toBe(52);
    expect(await asOwner(house, { reserve: 10 })).toMatchObject({ outcome: "denied" });
    await expect(tried(house)).rejects.toThrow("Try it between 57 and 90 %");
    peer.registers[6] = 90;
    await house.until(() => house.subject().state.reserve === 90);
    await expect(tried(house)).rejects.toThrow("keeps a reserve of 90 %");
    expect([peer.commands, house.holds()]).toEqual([[], []]);
  });

  test("is what the planner says that it waits for", async () => {
    const battery = { device: "subject", capacity_kwh: 10, max_charge_w: 3000 };
    const energy = { import_price: { source: "fixed", price: 0.3 }, battery };
    const house = await liveHouse({ ...(await fakeModbusBattery()).config, energy });
    const plan = async () => JSON.stringify(await commandOf(house, "energy.plan", {}));
    await house.pass(10_000);
    await expect.poll(plan).toContain("has not passed its trial");
  });

  test("a rule cannot change the power of a person's charge before it", async () => {
    const house = await liveHouse((await fakeModbusBattery()).config);
    await asOwner(house, { mode: "charge" });
    expect(await house.set({ power_w: 5000 })).toMatchObject({ ground: { type: "untried" } });
  });
});
