import { describe, expect, test } from "vitest";
import type { State } from "../../src/model/kinds.js";
import { OWNER, plug, plugPolicy, setpoint, type TestHouse, testHouse, verdict } from "../support/house.js";

const actions = {
  "thermostat.set": {
    ...plugPolicy,
    hold: "1h",
    params: { setpoint: {}, setpoint_low: {}, setpoint_high: {}, mode: { type: "string" } },
  },
  "plug.set": { ...plugPolicy, hold: "1h" },
};
const climate = (params: State, rest = {}) => setpoint(0, { params, ...rest });

/** A house whose valve shows 5 °C once it is off, and stays there. */
async function forgetfulValve() {
  const house = await testHouse({ actions });
  const valve = house.device("living_room");
  valve.respond = (params) => (params.mode === "off" ? { ...params, setpoint: 5 } : params);
  return { house, valve };
}

function loses(house: TestHouse, id: string, property: string) {
  const device = house.device(id);
  delete device.state[property];
  device.report({}, { unknown: [property] });
}

describe("side effects", () => {
  test("what follows our command is no person's, and an undo takes it back too", async () => {
    const { house, valve } = await forgetfulValve();
    const off = await house.rule().submit(climate({ mode: "off" }));
    expect(house.view.holds()).toEqual([]);
    expect(verdict(await house.controls.undo(OWNER, off.id))).toBe("executed/ok");
    expect(valve.state).toMatchObject({ mode: "heat", setpoint: 19 });
  });

  test("the end of a lease takes its side effect back, also after a renewal and a lost try", async () => {
    const { house, valve } = await forgetfulValve();
    await house.rule().submit(climate({ mode: "off" }, { for: "10m" }));
    await house.advance("5m");
    await house.rule().submit(climate({ mode: "off" }, { for: "10m" }));
    const { respond } = valve;
    valve.respond = () => undefined;
    await house.advance("615s");
    valve.respond = respond;
    await house.advance("1m");
    expect(valve.state).toMatchObject({ mode: "heat", setpoint: 19 });
  });

  test.each([
    { pollMs: undefined, after: "9s", held: [] },
    { pollMs: undefined, after: "11s", held: ["setpoint"] },
    { pollMs: 30_000, after: "31s", held: [] },
    { pollMs: 30_000, after: "40s", held: ["setpoint"] },
  ])("with a poll of $pollMs ms, a change after $after holds $held", async ({ pollMs, after, held }) => {
    const house = await testHouse({ actions });
    const valve = house.device("living_room");
    valve.listener?.describe("living_room", { pollMs });
    await house.rule().submit(climate({ mode: "off" }));
    await house.advance(after);
    valve.report({ setpoint: 7 });
    expect(house.view.holds().map(({ property }) => property)).toEqual(held);
  });

  test("a hand on the very value that we set is a person's at once, and so is one that the device names", async () => {
    const house = await testHouse({ actions });
    const valve = house.device("living_room");
    await house.rule().submit(climate({ mode: "heat", setpoint: 21 }));
    valve.report({ setpoint: 23 });
    valve.report({ mode: "off" }, { origin: "person" });
    expect(house.view.holds().map(({ property }) => property)).toEqual(["setpoint", "mode"]);
  });

  test("a command that arrives after a person's change still explains its side effect", async () => {
    const house = await testHouse({ actions });
    const valve = house.device("living_room");
    await house.rule().submit(climate({ mode: "off" }));
    await house.advance("1m");
    valve.respond = () => undefined;
    void house.rule().submit(setpoint(21));
    await house.advance("1m");
    valve.report({ setpoint: 7 });
    valve.report({ setpoint: 21, mode: "heat" });
    expect(house.view.holds().map(({ property }) => property)).toEqual(["setpoint"]);
  });

  test("a valve that is off already, and answers off at 22 with 7 a moment later, holds nothing", async () => {
    const { house, valve } = await forgetfulValve();
    await house.rule().submit(climate({ mode: "off" }));
    valve.respond = (params) => params;
    await house.rule().submit(climate({ mode: "off", setpoint: 22 }));
    valve.report({ setpoint: 7 });
    expect(house.view.holds()).toEqual([]);
  });

  test("a late command's side effect is no person's, though a later command was refused", async () => {
    const { house, valve } = await forgetfulValve();
    valve.respond = () => undefined;
    await house.outcomeOf(house.rule().submit(climate({ mode: "off" })));
    valve.respond = () => ({ status: "refused", detail: "It is busy." });
    await house.rule().submit(climate({ mode: "heat" }));
    valve.report({ mode: "off", setpoint: 5 });
    expect(house.view.holds()).toEqual([]);
  });

  test("a boost that a side effect wiped out is asked for again once the valve is back on", async () => {
    const { house, valve } = await forgetfulValve();
    await house.owner.submit(setpoint(23, { for: "2h" }));
    await house.rule().submit(climate({ mode: "off" }, { for: "10m" }));
    await house.advance("9m");
    expect(valve.state).toMatchObject({ mode: "off", setpoint: 5 });
    await house.advance("2m");
    expect(valve.state).toMatchObject({ mode: "heat", setpoint: 23 });
    await house.advance("2h");
    expect(valve.state.setpoint).toBe(19);
  });

  test("a boost that ends while the valve is off does not switch it on", async () => {
    const { house, valve } = await forgetfulValve();
    await house.owner.submit(setpoint(23, { for: "5m" }));
    await house.rule().submit(climate({ mode: "off" }, { for: "1h" }));
    await house.advance("59m");
    expect(valve.received).toEqual([{ setpoint: 23 }, { mode: "off" }]);
    await house.advance("2m");
    expect(valve.state).toMatchObject({ mode: "heat", setpoint: 19 });
    expect(house.view.leases()).toEqual([]);
  });
});

describe("resolution", () => {
  test.each([
    [21, 21.11],
    [22.5, 22.78],
  ])(
    "a thermostat that keeps °F confirms %s with %s, and repeating it holds nothing",
    async (asked, shown) => {
      const house = await testHouse({ actions });
      const valve = house.device("living_room");
      valve.respond = () => ({ setpoint: shown });
      expect(verdict(await house.rule().submit(setpoint(asked)))).toBe("executed/ok");
      await house.advance("1h");
      valve.report();
      expect(house.view.holds()).toEqual([]);
    },
  );

  test("a whole step off is not executed, and is no person either", async () => {
    const house = await testHouse({ actions });
    house.device("living_room").respond = () => ({ setpoint: 22 });
    expect(verdict(await house.outcomeOf(house.rule().submit(setpoint(21.5))))).toBe("unconfirmed/timeout");
    expect(house.view.holds()).toEqual([]);
  });
});

test.each([
  { after: "2s", holds: 0 },
  { after: "11s", holds: 1 },
])(
  "a plug that returns and contradicts its replayed state after $after starts $holds holds",
  async ({ after, holds }) => {
    const house = await testHouse({ actions });
    const heater = house.device("heater");
    await house.rule().submit(plug("heater", true));
    heater.leave();
    heater.report({}, { retained: true });
    await house.advance(after);
    heater.report({ on: false });
    expect(house.view.holds()).toHaveLength(holds);
  },
);

describe("a bridge's echo", () => {
  async function echoing() {
    const house = await testHouse({ actions });
    const heater = house.device("heater");
    heater.respond = (params) => void heater.report(params, { bridgeOnly: true });
    return { house, heater };
  }

  test("the old value restated is a lost command, and a lease that it ended is owed again", async () => {
    const { house, heater } = await echoing();
    await house.rule().submit(plug("heater", true, { for: "1h" }));
    await house.advance("1h");
    expect(house.view.leases()).toEqual([]);
    const [end] = house.view.activity({});
    heater.report({ on: true });
    await house.advance("1s");
    expect(house.view.action(end?.id ?? "")?.outcome).toBe("unconfirmed");
    expect([heater.state.on, house.view.holds()]).toEqual([false, []]);
  });

  test("the late echo of a boost that looked lost is no person's, and the boost is ended again", async () => {
    const { house, heater } = await echoing();
    heater.respond = (params) => (params.on ? undefined : params);
    await house.outcomeOf(house.rule().submit(plug("heater", true, { for: "20s" })));
    await house.advance("1m");
    heater.report({ on: true }, { bridgeOnly: true });
    await house.advance("1s");
    expect([heater.state.on, house.view.holds()]).toEqual([false, []]);
  });

  test("a valve that keeps 19 of an echoed 18.5 holds nothing", async () => {
    const house = await testHouse({ actions });
    const valve = house.device("living_room");
    valve.report({ setpoint: 22 }, { origin: "device" });
    valve.respond = (params) => void valve.report(params, { bridgeOnly: true });
    await house.rule().submit(setpoint(18.5));
    valve.report({ setpoint: 19 });
    expect(house.view.holds()).toEqual([]);
  });

  test.each([
    [19, "executed"],
    [22, "unconfirmed"],
  ])(
    "with the earlier value unknown, %i after an echoed 18.5 holds nothing either",
    async (kept, outcome) => {
      const house = await testHouse({ actions });
      const valve = house.device("living_room");
      valve.listener?.report("living_room", { state: {}, unknown: ["setpoint"] });
      valve.respond = (params) => void valve.report(params, { bridgeOnly: true });
      await house.rule().submit(setpoint(18.5));
      const { id } = await house.controls.approve(OWNER, String(house.view.approvals()[0]?.id));
      valve.report({ setpoint: kept });
      await house.advance("1s");
      expect([house.view.holds(), house.view.action(id)?.outcome]).toEqual([[], outcome]);
    },
  );

  test("a stop just after a lost command showed still records it as lost", async () => {
    const { house, heater } = await echoing();
    const { id } = await house.rule().submit(plug("heater", true));
    // The last report comes as the connectors are being stopped.
    const { listener } = heater;
    Object.defineProperty(heater, "listener", {
      configurable: true,
      set() {
        Object.defineProperty(heater, "listener", { value: undefined, writable: true });
        listener?.report("heater", { state: { on: false } });
      },
    });
    await house.stop();
    await house.start();
    expect(house.view.action(id)?.outcome).toBe("unconfirmed");
    expect(house.logged.filter(({ level }) => level === "error")).toEqual([]);
  });

  test("the value from before two echoes shows that both were lost", async () => {
    const house = await testHouse({ actions });
    const valve = house.device("living_room");
    valve.respond = (params) => void valve.report(params, { bridgeOnly: true });
    for (const value of [21, 23]) await house.rule().submit(setpoint(value));
    valve.report({ setpoint: 19 });
    await house.advance("1s");
    expect(house.view.holds()).toEqual([]);
    expect(house.view.activity({}).map(({ outcome }) => outcome)).toEqual(["unconfirmed", "unconfirmed"]);
  });

  test("once the device has agreed, a return to the old value is a person's", async () => {
    const { house, heater } = await echoing();
    await house.rule().submit(plug("heater", true));
    heater.report();
    heater.report({ on: false });
    expect(house.view.holds()).toHaveLength(1);
  });
});

test("once a lost boost's end is confirmed, switching on is a person's change and stands", async () => {
  const house = await testHouse({ actions });
  const heater = house.device("heater");
  heater.respond = (params) => (params.on ? undefined : params);
  await house.outcomeOf(house.rule().submit(plug("heater", true, { for: "20s" })));
  await house.advance("1m");
  heater.report({ on: true });
  await house.advance("5m");
  expect([heater.state.on, house.view.holds().length]).toEqual([true, 1]);
});

describe("unknown values", () => {
  test("a foreign mode can be left, and comes back by an undo and at a lease's end", async () => {
    const house = await testHouse({ actions });
    const valve = house.device("living_room");
    valve.report({ mode: "eco" }, { origin: "device" });
    expect(verdict(await house.owner.submit(climate({ mode: "eco" })))).toBe("denied/bounds");
    await house.rule().submit(climate({ mode: "off" }, { for: "1m" }));
    await house.advance("2m");
    await house.controls.undo(OWNER, (await house.rule().submit(climate({ mode: "heat" }))).id);
    expect(valve.received.map(({ mode }) => mode)).toEqual(["off", "eco", "heat", "eco"]);
  });

  test("a setpoint that is unknown while off is set with the mode, and only the mode goes back", async () => {
    const house = await testHouse({ actions });
    house.device("living_room").report({ mode: "off" }, { origin: "device" });
    loses(house, "living_room", "setpoint");
    expect(verdict(await house.rule().submit(setpoint(21)))).toBe("proposed/no_undo");
    const started = await house.rule().submit(climate({ mode: "heat", setpoint: 21 }));
    expect(verdict(await house.controls.undo(OWNER, started.id))).toBe("executed/ok");
    expect(house.device("living_room").received.at(-1)).toEqual({ mode: "off" });
  });

  test("a protective off is sent though the mode is unknown, and no false mode is restored", async () => {
    const house = await testHouse({ actions });
    loses(house, "living_room", "mode");
    const off = climate({ mode: "off" }, { for: "1m" });
    expect(verdict(await house.rule().submit(off))).toBe("denied/bounds");
    expect(verdict(await house.rule().submit(off, { protective: true }))).toBe("executed/ok");
    await house.advance("2m");
    expect([house.device("living_room").received, house.view.leases()]).toEqual([[{ mode: "off" }], []]);
    expect(house.notices.at(-1)?.message).toContain("How it was before is not known, so it stays set to off");
  });

  test("a protective heater whose earlier state is unknown goes off afterwards", async () => {
    const house = await testHouse({ actions });
    loses(house, "heater", "on");
    await house.rule().submit(plug("heater", true, { for: "1m" }), { protective: true });
    await house.advance("2m");
    expect(house.device("heater").received).toEqual([{ on: true }, { on: false }]);
  });

  test("a value that becomes known again is no person's change", async () => {
    const house = await testHouse({ actions });
    loses(house, "living_room", "setpoint");
    house.device("living_room").report({ setpoint: 22 });
    expect(house.view.holds()).toEqual([]);
  });
});

test("one value never replaces a range, and a range cannot be turned upside down", async () => {
  const state = { mode: "auto", setpoint_low: 20, setpoint_high: 25 };
  const limits = { setpoint_low: {}, setpoint_high: {} };
  const house = await testHouse({ actions, devices: { living_room: { kind: "thermostat", limits, state } } });
  expect((await house.owner.submit(setpoint(12))).detail).toContain("It keeps a range");
  expect(verdict(await house.owner.submit(climate({ setpoint_low: 26 })))).toBe("denied/bounds");
  await house.controls.undo(OWNER, (await house.owner.submit(climate({ setpoint_high: 23 }))).id);
  expect(house.device("living_room").received).toEqual([{ setpoint_high: 23 }, { setpoint_high: 25 }]);
});

test("a valve that has no modes takes heat at 18 as the setpoint alone", async () => {
  const house = await testHouse({
    actions,
    devices: { living_room: { kind: "thermostat", state: { setpoint: 5 } } },
  });
  house.device("living_room").listener?.describe("living_room", { offers: { setpoint: {} } });
  expect(verdict(await house.rule().submit(climate({ mode: "heat", setpoint: 18 })))).toBe("executed/ok");
  expect(verdict(await house.rule().submit(climate({ mode: "off", setpoint: 18 })))).toBe("denied/bounds");
  expect(house.device("living_room").received).toEqual([{ setpoint: 18 }]);
});

test.each([false, true])(
  "after a lost command and a lease of on: %s, a plug that is flipped and flipped back ends off",
  async (on) => {
    const house = await testHouse({ actions, devices: { pump: { kind: "plug", state: { on } } } });
    const pump = house.device("pump");
    const { respond } = pump;
    pump.respond = () => undefined;
    void house.rule().submit(plug("pump", !on, { for: "30m" }));
    await house.advance("15s");
    pump.respond = respond;
    await house.rule().submit(plug("pump", on, { for: "30m" }));
    for (const next of [!on, on]) {
      await house.advance("1m");
      pump.report({ on: next });
    }
    await house.advance("1m");
    // The second flip looks like the leased command, arriving late. Off is safe whichever it was.
    expect(pump.state.on).toBe(false);
  },
);

test.each([
  ["cannot be read", { state: { mode: "heat" }, unknown: ["setpoint"] }],
  ["is rounded", { state: { mode: "heat", setpoint: 18 } }],
])(
  "a mode that wakes with a setpoint that %s is that command's side effect, however late",
  async (_name, report) => {
    const house = await testHouse({ actions });
    const valve = house.device("living_room");
    valve.report({ mode: "off" }, { origin: "device" });
    valve.respond = () => undefined;
    await house.outcomeOf(house.rule().submit(setpoint(17.5)));
    await house.advance("30s");
    valve.listener?.report("living_room", report);
    expect(house.view.holds()).toEqual([]);
  },
);

test("a side effect that arrives while the next command is being stored still belongs to the one before", async () => {
  const house = await testHouse({ actions });
  const valve = house.device("living_room");
  await house.rule().submit({ ...setpoint(0), params: { mode: "auto" } });
  const next = house.rule().submit({ ...setpoint(0), params: { mode: "heat" } });
  valve.report({ setpoint: 7 });
  await next;
  expect(house.view.holds()).toEqual([]);
});

test("a clean stop does not switch on a plug that a lease keeps at its safe value", async () => {
  const house = await testHouse({ settings: { heater: { safe: { on: false } } } });
  await house.owner.submit(plug("heater", true));
  await house.rule().submit(plug("heater", false, { for: "1h" }));
  await house.stopCleanly();
  expect(house.device("heater").received).toEqual([{ on: true }, { on: false }]);
});
