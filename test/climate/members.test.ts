import { describe, expect, test } from "vitest";
import { OWNER, verdict } from "../support/house.js";
import { holiday, LOUNGE, lounge, ROOM_POLICY, roomHouse, STUDY } from "./support.js";

const left = (params: Record<string, unknown>, rest = {}) => ({
  action: "thermostat.set",
  device: "left",
  params,
  ...rest,
});

describe("a valve", () => {
  test("that loses commands is asked again, and a person is told if it stays deaf", async () => {
    const house = await roomHouse();
    house.device("left").respond = () => undefined;
    await house.ask(lounge({ setpoint: 22 }));
    await house.advance("5m");
    expect([house.valves(), house.told("command_lost")]).toEqual([[20, 22], ["Left does not answer"]]);
    expect(house.room().problems).toEqual([expect.stringContaining("Left does not follow the room.")]);
    house.device("left").respond = (params) => params;
    await house.advance("10m");
    expect([house.valves(), house.room().problems]).toEqual([[22, 22], []]);
  });

  test("that has lost a command is sent the newest target next, and none that has passed meanwhile", async () => {
    const house = await roomHouse();
    const sent: unknown[] = [];
    house.device("left").respond = (params) => (sent.push(params.setpoint) === 1 ? undefined : params);
    for (const setpoint of [21, 16, 25, 22]) await house.ask(lounge({ setpoint }));
    await house.advance("2m");
    expect([sent, house.valves()]).toEqual([
      [21, 22],
      [22, 22],
    ]);
  });

  test.for([
    ["up", Math.round, 21.5, 22],
    ["down", Math.floor, 21.5, 22],
    ["down, to where it is already", Math.floor, 20.5, 21],
  ] as const)(
    "that rounds %s without saying so is given whole degrees",
    async ([_way, round, asked, sent]) => {
      const house = await roomHouse();
      const left = house.device("left");
      await house.advance("1m");
      left.respond = ({ setpoint }) => ({ setpoint: round(Number(setpoint)) });
      await house.ask(lounge({ setpoint: asked }));
      await house.advance("5m");
      expect([house.target(), house.valves()]).toEqual([`${asked} person`, [sent, asked]]);
      expect([house.room().problems, house.told("command_lost")]).toEqual([[], []]);

      await house.restart();
      left.received.length = 0;
      await house.ask(lounge({ setpoint: 23.5 }));
      await house.advance("5m");
      expect(left.received).toEqual([{ setpoint: 24 }]);
    },
  );

  test("that was only deaf gets its half degrees back after a week, or once it shows one", async () => {
    const house = await roomHouse();
    await house.advance("1m");
    for (const id of ["left", "right"]) house.device(id).respond = () => undefined;
    await house.ask(lounge({ setpoint: 20.5 }));
    await house.advance("5m");
    const steps = () => ["left", "right"].map((id) => house.core.home.device(id)?.properties.setpoint?.step);
    expect(steps()).toEqual([1, 1]);
    await house.report("left", { setpoint: 18.5 });
    expect(steps()).toEqual([0.5, 1]);
    await house.restart({ after: 8 * 86_400_000 });
    await house.report("right", {});
    expect(steps()).toEqual([0.5, 0.5]);
  });

  test("that takes an earlier whole degree late is not thought to round", async () => {
    const house = await roomHouse();
    await house.advance("1m");
    house.device("left").respond = () => undefined;
    for (const setpoint of [22, 21.5]) await house.outcomeOf(house.rule().submit(left({ setpoint })));
    await house.report("left", { setpoint: 22 });
    expect(house.core.home.device("left")?.properties.setpoint?.step).toBe(0.5);
  });

  test("that restarts at another setpoint is put right, and the next turn of its dial counts", async () => {
    const house = await roomHouse();
    await house.advance("5m");
    house.device("left").listener?.report("left", { state: {}, restarted: true });
    // A bridge repeats its cache before the valve has spoken.
    await house.report("left", {});
    await house.report("left", { setpoint: 16 });
    await house.advance("2m");
    expect([house.target(), house.valves(), house.view.holds()]).toEqual(["20 week", [20, 20], []]);
    await house.report("left", { setpoint: 23 });
    await house.advance("1m");
    expect(house.target()).toBe("23 person");
  });

  test("takes no person's setpoint while a window is open, but may be switched off", async () => {
    const house = await roomHouse({ states: { window: { open: true } } });
    await house.advance("3m");
    expect(await house.ask(left({ setpoint: 23 }))).toMatchObject({
      outcome: "denied",
      ground: { by: "window" },
    });
    expect(verdict(await house.ask(left({ mode: "off" })))).toBe("executed/ok");
  });

  test("that was away gets the target when it returns", async () => {
    const house = await roomHouse();
    await house.advance("1m");
    house.device("left").leave();
    await house.ask(lounge({ setpoint: 22 }));
    expect(house.room().problems).toEqual(["Left cannot be reached."]);
    await house.report("left", {});
    expect(house.valves()).toEqual([22, 22]);
  });

  test("whose command lands after an undo is put right", async () => {
    const house = await roomHouse();
    house.device("left").respond = () => undefined;
    await house.undo(await house.ask(lounge({ setpoint: 22 })));
    await house.advance("15s");
    house.device("left").respond = (params) => params;
    await house.report("left", { setpoint: 22 });
    await house.advance("2m");
    expect([house.target(), house.valves()]).toEqual(["20 week", [20, 20]]);
  });

  test("is sent nothing at a restart, or while nothing changes", async () => {
    const house = await roomHouse();
    await house.restart();
    await house.advance("5h");
    expect(house.device("left").received).toHaveLength(1);
  });

  test("that reads warm is shifted, at most every ten minutes, and not while the sensor is unknown", async () => {
    const house = await roomHouse();
    await house.report("left", { temperature: 21.5 });
    expect(house.valves()).toEqual([23, 20]);
    await house.report("left", { temperature: 28 });
    await house.advance("9m");
    expect(house.valves()).toEqual([23, 20]);
    await house.advance("2m");
    expect(house.valves()).toEqual([25, 20]);
    house.device("wall").leave();
    await house.settle();
    expect([house.valves(), house.room().temperature]).toEqual([[20, 20], 23.25]);
  });

  test("that a rule sets is left so until the target changes, and one that it leases until the lease ends", async () => {
    const house = await roomHouse();
    await house.ask(left({ setpoint: 18 }), house.rule());
    await house.advance("1h");
    expect(house.valves()).toEqual([18, 20]);
    await house.until("21:30");
    await house.ask(left({ setpoint: 24 }, { for: "1h" }), house.rule());
    await house.until("22:29");
    expect(house.valves()).toEqual([24, 17]);
    await house.advance("2m");
    expect(house.valves()).toEqual([17, 17]);
  });

  test("keeps its setpoint under the kill switch, with no card, and follows again after it", async () => {
    const house = await roomHouse();
    await house.controls.engage(OWNER);
    await house.until("22:30");
    expect([house.valves(), house.view.approvals()]).toEqual([[20, 20], []]);
    await house.controls.release(OWNER);
    await house.settle();
    expect(house.valves()).toEqual([17, 17]);
  });

  test("goes back with the rollback of an agent's request for its room", async () => {
    const house = await roomHouse();
    await house.advance("1h");
    await house.ask(lounge({ setpoint: 26 }), house.agent());
    await house.controls.engage(OWNER, { rollback: true });
    await house.advance("1s");
    expect([house.target(), house.valves()]).toEqual(["20 week", [20, 20]]);
  });
});

describe("a dial", () => {
  test("sets the room as a person, less the shift, and its hold does not outlast the next slot", async () => {
    const house = await roomHouse({ states: { left: { temperature: 21.5 } } });
    await house.until("21:00");
    await house.report("left", { setpoint: 24 });
    await house.report("left", { setpoint: 25 });
    await house.advance("2s");
    expect([house.target(), house.valves()]).toEqual(["22 person", [25, 22]]);
    expect(house.view.activity({ action: "room.set" })).toMatchObject([{ source: { kind: "person" } }]);
    await house.until("22:00");
    expect(house.valves()).toEqual([20, 17]);
  });

  test("turned past the policy's limit sets the room to that limit", async () => {
    const house = await roomHouse();
    await house.advance("1h");
    await house.report("left", { setpoint: 35 });
    await house.advance("2s");
    expect([house.target(), house.valves()]).toEqual(["30 person", [30, 30]]);
  });

  test("switches the room off and on", async () => {
    const house = await roomHouse();
    await house.advance("1h");
    await house.report("left", { mode: "off", setpoint: 5 });
    await house.advance("2s");
    expect(house.device("right").state.mode).toBe("off");
    await house.advance("1h");
    await house.report("left", { mode: "heat", setpoint: 21 });
    await house.advance("2s");
    expect(house.device("right").state).toMatchObject({ mode: "heat", setpoint: 21 });
  });

  test("has no hold that a step of the clock brings back", async () => {
    const house = await roomHouse();
    await house.advance("1h");
    await house.report("left", { setpoint: 25 });
    await house.advance("2s");
    house.clock.step(10 * 3_600_000);
    await house.advance("1m");
    expect(house.valves()).toEqual([17, 17]);
  });

  test("of a valve that is off neither switches its room off nor holds the valve", async () => {
    const house = await roomHouse({ settings: { right: { limits: { mode: { values: ["heat", "off"] } } } } });
    await house.ask(lounge({ mode: "cool" }, { for: "1h" }));
    await house.advance("30m");
    await house.report("right", { setpoint: 25 });
    await house.advance("2s");
    expect(house.room().mode).toBe("cool");
    await house.advance("31m");
    expect(house.device("right").state).toMatchObject({ mode: "heat", setpoint: 20 });
  });

  test("loses to an open window, and leaves no valve stranded when it closes", async () => {
    const house = await roomHouse({ states: { window: { open: true } } });
    await house.advance("10m");
    await house.report("left", { setpoint: 25 });
    await house.advance("2s");
    expect(house.valves()).toEqual([10, 10]);
    await house.report("window", { open: false });
    expect(house.valves()).toEqual([20, 20]);
  });

  test("is also a person's request to one valve, and a device's own change is none", async () => {
    const house = await roomHouse();
    await house.ask(left({ setpoint: 22 }), house.member);
    await house.advance("2s");
    expect(house.room()).toMatchObject({ setpoint: 22, by: { name: "member" } });
    await house.advance("1h");
    house.device("right").report({ setpoint: 16 }, { origin: "device" });
    await house.advance("2s");
    expect([house.target(), house.valves()]).toEqual(["22 person", [22, 22]]);
  });
});

describe("a heater plug", () => {
  const study = () => roomHouse({ rooms: { study: STUDY } });

  test("follows its sensor, on a short lease that is renewed with no gap", async () => {
    const house = await study();
    await house.advance("1h");
    expect(house.device("heater").received.every(({ on }) => on)).toBe(true);
    expect(Date.parse(house.view.leases("heater")[0]?.until ?? "") - house.clock.now()).toBeLessThanOrEqual(
      900_000,
    );
    const switched = [];
    for (const temperature of [19.9, 20, 19.8, 19.7]) {
      await house.report("desk", { temperature });
      switched.push(house.isOn("heater"));
    }
    expect(switched).toEqual([true, false, false, true]);
  });

  test("goes off while its sensor is unknown, and a person is told", async () => {
    const house = await study();
    house.device("desk").leave();
    await house.advance("61m");
    expect([house.isOn("heater"), house.told()]).toEqual([false, ["Study has no temperature"]]);
  });

  test.each([18, 5])("goes off under the kill switch and at a stop, at %d °C", async (temperature) => {
    const house = await study();
    await house.report("desk", { temperature });
    await house.controls.engage(OWNER);
    await house.settle();
    expect(house.isOn("heater")).toBe(false);
    await house.controls.release(OWNER);
    await house.settle();
    expect(house.isOn("heater")).toBe(true);
    await house.stopCleanly();
    expect(house.isOn("heater")).toBe(false);
  });

  test("goes off when its sensor stays silent through two hours of heating, until that speaks", async () => {
    const house = await study();
    await house.advance("1h");
    await house.report("desk", { temperature: 18.5 });
    await house.advance("119m");
    expect(house.isOn("heater")).toBe(true);
    await house.advance("63m");
    expect([house.isOn("heater"), house.told()]).toEqual([false, ["Study has no temperature"]]);
    await house.report("desk", { temperature: 18.4 });
    expect(house.isOn("heater")).toBe(true);
  });

  test("trusts a sensor that was silent only while it was off, or whose readings never age", async () => {
    const idle = await roomHouse({ rooms: { study: { ...STUDY, first_week: { daily: { "00:00": 16 } } } } });
    await idle.advance("5h");
    await idle.ask(lounge({ setpoint: 21 }, { device: "study" }));
    const trusted = await roomHouse({ rooms: { study: STUDY }, settings: { desk: { max_age: "never" } } });
    await trusted.advance("3h");
    expect([idle.isOn("heater"), trusted.isOn("heater")]).toEqual([true, true]);
  });

  test("that a person has switched on stays on, until the room is too hot", async () => {
    const house = await roomHouse({ rooms: { study: STUDY }, states: { desk: { temperature: 22 } } });
    await house.advance("1m");
    await house.report("heater", { on: true });
    await house.report("desk", { temperature: 26 });
    await house.advance("5m");
    expect(house.isOn("heater")).toBe(true);
    await house.report("desk", { temperature: 26.5 });
    expect(house.isOn("heater")).toBe(false);
  });

  test("that is found on in a warm room is switched off", async () => {
    const house = await roomHouse({
      rooms: { study: STUDY },
      states: { heater: { on: true }, desk: { temperature: 23 } },
    });
    expect(house.isOn("heater")).toBe(false);
  });
});

describe("the heat source", () => {
  const climate = { heat_source: { device: "boiler", min_on: "10m", min_off: "5m" } };
  const restsOn = { boiler: { safe: { on: true } } };

  test("does not go on running for a valve that fell silent while it heated, once the room is warm", async () => {
    const house = await roomHouse({
      climate,
      states: { left: { heating: true }, right: { heating: false } },
    });
    await house.report("wall", { temperature: 21 });
    await house.advance("1h");
    expect(house.isOn("boiler")).toBe(true);
    house.device("left").respond = () => undefined;
    await house.advance("130m");
    expect(house.isOn("boiler")).toBe(false);
    await house.report("wall", { temperature: 18 });
    expect(house.isOn("boiler")).toBe(true);
  });

  test("that is found on under the kill switch is reported, since nothing will switch it off", async () => {
    const house = await roomHouse({ climate });
    await house.controls.engage({ name: "owner", role: "owner" });
    await house.advance("10m");
    expect([house.isOn("boiler"), house.told()]).toEqual([false, []]);
    house.device("boiler").state.on = true;
    await house.restart({ after: "20m" });
    await house.advance("10m");
    expect(house.told()).toEqual(["Boiler is on while everything is stopped"]);
  });

  test("runs its least time after a start that was not confirmed, though the demand went meanwhile", async () => {
    const house = await roomHouse({ climate, states: { wall: { temperature: 21 } } });
    await house.advance("10m");
    const boiler = house.device("boiler");
    boiler.respond = () => undefined;
    await house.report("wall", { temperature: 18 });
    await house.report("wall", { temperature: 21 });
    await house.advance("1m");
    boiler.respond = (params) => params;
    await house.report("boiler", { on: true });
    await house.advance("8m");
    expect(boiler.received).not.toContainEqual({ on: false });
    await house.advance("3m");
    expect(house.isOn("boiler")).toBe(false);
  });

  test("that is found off at a start rests first, though its stored lease says on and the rooms are silent", async () => {
    const house = await roomHouse({ climate });
    await house.advance("1m");
    const boiler = house.device("boiler");
    Object.assign(boiler.state, { on: false });
    boiler.received.length = 0;
    for (const id of ["wall", "left", "right"]) house.device(id).online = false;
    await house.restart({ after: "5s" });
    await house.advance("4m");
    expect(boiler.received).not.toContainEqual({ on: true });
  });

  test("keeps its least on and off times, also through crashes", async () => {
    const house = await roomHouse({ climate });
    await house.advance("1m");
    await house.warmTo(21);
    await house.restart({ after: "1m" });
    await house.advance("479s");
    expect([house.isOn("boiler"), house.status.heat_source?.waits_until]).toEqual([
      true,
      "2031-01-14T11:10:00.000Z",
    ]);
    await house.advance("1s");
    expect(house.isOn("boiler")).toBe(false);
    await house.warmTo(18);
    await house.restart();
    await house.advance("299s");
    expect(house.isOn("boiler")).toBe(false);
    await house.advance("1s");
    expect(house.isOn("boiler")).toBe(true);
  });

  test("takes a valve's own word, and an unknown temperature for demand", async () => {
    const house = await roomHouse({
      climate,
      states: { left: { heating: false }, right: { heating: false } },
    });
    expect(house.isOn("boiler")).toBe(false);
    await house.report("right", { heating: true });
    expect(house.isOn("boiler")).toBe(true);
    await house.warmTo(22);
    await house.report("right", { heating: false });
    await house.advance("15m");
    expect(house.isOn("boiler")).toBe(false);
    for (const id of ["left", "right", "wall"]) house.device(id).leave();
    await house.settle();
    expect(house.isOn("boiler")).toBe(true);
  });

  test("comes to rest under the kill switch before its least run is over, and then waits out its rest", async () => {
    const house = await roomHouse({ climate });
    await house.controls.engage(OWNER);
    await house.controls.release(OWNER);
    await house.advance("299s");
    expect(house.device("boiler").received).toEqual([{ on: true }, { on: false }]);
    await house.advance("1s");
    expect(house.isOn("boiler")).toBe(true);
  });

  test("waits out its rest after a power dip", async () => {
    const house = await roomHouse({ climate });
    await house.advance("20m");
    house.device("boiler").report({ on: false }, { origin: "device" });
    await house.advance("299s");
    expect(house.isOn("boiler")).toBe(false);
    await house.advance("1s");
    expect(house.isOn("boiler")).toBe(true);
  });

  test("ends a frost run on time under the kill switch, and a person is told of the room", async () => {
    const house = await roomHouse({ climate });
    await house.warmTo(5);
    await house.controls.engage(OWNER);
    await house.advance("14m");
    expect(house.isOn("boiler")).toBe(true);
    await house.advance("2m");
    expect([house.isOn("boiler"), house.told()]).toEqual([false, ["Lounge is close to freezing"]]);
  });

  test("that rests on is on after a stop, and is kept off while no room wants heat", async () => {
    const house = await roomHouse({
      climate,
      settings: restsOn,
      states: { boiler: { on: true }, wall: { temperature: 22 } },
    });
    await house.advance("3h");
    expect(house.device("boiler").received.every(({ on }) => !on)).toBe(true);
    expect(house.isOn("boiler")).toBe(false);
    await house.stopCleanly();
    expect(house.isOn("boiler")).toBe(true);
  });

  test("that rests on still answers to a wear limit when it starts", async () => {
    const actions = { "plug.set": { ...ROOM_POLICY["plug.set"], min_interval: "30m" } };
    const states = { boiler: { on: true }, wall: { temperature: 22 } };
    const house = await roomHouse({ climate, settings: restsOn, actions, states });
    await house.warmTo(15);
    await house.advance("29m");
    expect(house.isOn("boiler")).toBe(false);
    await house.advance("2m");
    expect(house.isOn("boiler")).toBe(true);
  });

  test("does not run for a room that needs none", async () => {
    const rooms = {
      lounge: { ...LOUNGE, thermostats: ["left"], calls_heat_source: false },
      hall: { thermostats: ["right"] },
    };
    const house = await roomHouse({ climate, rooms, states: { right: { temperature: 22 } } });
    expect([house.room().heating, house.isOn("boiler")]).toEqual([true, false]);
  });
});

describe("a person is told", () => {
  test("of a heater that comes on under the kill switch, once its room is too hot", async () => {
    const house = await roomHouse({ rooms: { study: STUDY } });
    await house.controls.engage(OWNER);
    await house.advance("1m");
    await house.report("heater", { on: true });
    await house.report("desk", { temperature: 27 });
    await house.advance("3m");
    expect(house.told()).toEqual(["Study is overheating"]);
  });

  test("of a window that says nothing, and of cooling that nothing can do", async () => {
    const house = await roomHouse({ rooms: { lounge: LOUNGE, study: STUDY } });
    house.device("window").leave();
    await house.ask(lounge({ mode: "cool" }, { device: "study" }));
    await house.advance("1m");
    expect([house.room().problems, house.room("study").problems]).toEqual([
      ["Window does not say whether it is open, so it counts as closed."],
      ["Study is set to cool, which nothing in it can. It is not heated either."],
    ]);
  });

  test("of a room that gets no nearer its target, and not of one that is slow", async () => {
    const house = await roomHouse();
    for (const temperature of [12, 13, 14]) {
      await house.warmTo(temperature);
      await house.advance("2h");
    }
    expect(house.told()).toEqual([]);
    await house.advance("61m");
    expect(house.told()).toEqual(["Lounge stays too cold"]);
  });

  test("of a window that stays open", async () => {
    const house = await roomHouse({ states: { window: { open: true } } });
    await house.advance("3h");
    expect(house.told()).toEqual(["A window is still open in Lounge"]);
  });
});

describe("a member's policy", () => {
  const thermostats = (keys: object) => ({ "thermostat.set": { ...ROOM_POLICY["thermostat.set"], ...keys } });
  const nursery = thermostats({ devices: { left: { params: { setpoint: { min: 18, max: 22 } } } } });
  const week = (setpoint: number) => ({
    action: "week.set",
    device: "lounge",
    params: { week: { daily: { "06:00": 20, "22:00": setpoint } } },
  });

  test("bounds a request for its room, and for its week", async () => {
    const house = await roomHouse({ actions: nursery });
    expect(verdict(await house.ask(lounge({ setpoint: 23 })))).toBe("denied/bounds");
    expect(verdict(await house.ask(week(16), house.agent()))).toBe("denied/bounds");
    expect(verdict(await house.ask(week(18), house.agent()))).toBe("executed/ok");
  });

  test("stops a setback and a shift at its bounds, and an open window then means off", async () => {
    const house = await roomHouse({ actions: nursery, states: { left: { temperature: 23 } } });
    expect(house.valves()).toEqual([22, 20]);
    await house.ask(holiday());
    expect(house.valves()).toEqual([18, 12]);
    await house.report("window", { open: true });
    await house.advance("2m");
    expect(house.device("left").state.mode).toBe("off");
  });

  test.each([
    [{ tier: 3 }, "proposed/tier"],
    [{ dry_run: true }, "dry_run/dry_run"],
    [{ params: { setpoint: { min: 18, max: 22 } } }, "denied/bounds"],
    [{ max_move: { setpoint: { by: 2, within: "1h" } } }, "proposed/cap"],
    [{ caps: [{ count: 1, per: "day" }] }, "proposed/cap"],
  ])("%j for agents holds for a room, a week, a holiday and presence", async (agent, expected) => {
    const config = { variables: { in: { initial: true } } };
    const climate = { presence: { devices: ["in"] } };
    const house = await roomHouse({ actions: thermostats({ sources: { agent } }), config, climate });
    const away = [
      { action: "presence.set", params: { home: false } },
      { action: "variable.set", device: "in", params: { value: false } },
    ];
    for (const request of [lounge({ setpoint: 16 }), week(12), holiday(), ...away])
      expect([request.action, verdict(house.agent().preview(request))]).toEqual([request.action, expected]);
  });

  test("never makes a person's change wait out a rehearsal", async () => {
    const house = await roomHouse({ actions: thermostats({ dry_run: undefined }) });
    await house.ask(lounge({ setpoint: 22 }));
    expect(house.valves()).toEqual([22, 22]);
    expect(house.rule().preview(holiday()).outcome).toBe("dry_run");
  });
});
