import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { unattendedReport } from "../../src/cli/rules/unattended.js";
import { OWNER, plug, plugPolicy, setpoint, verdict } from "../support/house.js";
import { holdFor, ruleHouse } from "./support.js";

const climate = { ...plugPolicy, hold: "1h", params: { setpoint: {}, mode: { type: "string" } } };
const stuffy = (id: string, above: number, degrees: number, rest = {}) => ({
  id,
  while: `home.window.co2 > ${above}`,
  then: [setpoint(degrees)],
  ...rest,
});
const week = {
  id: "week",
  device: "living_room",
  timetable: { daily: { "06:00": { setpoint: 21 }, "14:00": { setpoint: 17 } } },
};
const airing = {
  id: "airing",
  while: "home.window.open",
  protective: true,
  then: [setpoint(0, { params: { mode: "off" } })],
};

describe("priority", () => {
  test("the higher rule wins whichever starts first, and the others follow in order with no flicker", async () => {
    const under = (limit: number, priority: number) => ({
      priority,
      while: `home.window.co2 > ${600 + 100 * (2 - priority)} && home.window.co2 < ${limit}`,
    });
    const rules = [
      stuffy("high", 0, 22, under(1000, 2)),
      stuffy("low", 800, 17),
      stuffy("middle", 0, 20, under(1100, 1)),
    ];
    const house = await ruleHouse({ rules });
    for (const co2 of [650, 750, 850]) await house.report("window", { co2 });
    expect(house.sent("living_room")).toEqual([22]);
    for (const co2 of [1050, 1150, 500]) await house.report("window", { co2 });
    expect(house.sent("living_room")).toEqual([22, 20, 17, 19]);
  });

  test("a rule that has lost its lease to an equal takes it back from a lower one", async () => {
    const house = await ruleHouse({
      rules: [stuffy("low", 600, 17), stuffy("high", 700, 22, { priority: 1 })],
    });
    for (const co2 of [650, 750, 650]) await house.report("window", { co2 });
    expect(house.sent("living_room")).toEqual([17, 22, 17]);
  });

  test("check names two rules that can collide with none, and no others", async () => {
    const rules = [
      stuffy("a", 1, 17),
      stuffy("b", 2, 18),
      stuffy("c", 3, 20, { priority: 1 }),
      stuffy("d", 4, 20, { priority: 1 }),
    ];
    const { warnings } = unattendedReport((await ruleHouse({ rules })).files);
    expect(warnings).toEqual([
      expect.stringMatching(/rule "b": It and the rule "a" can both want living_room.setpoint/),
    ]);
  });
});

test("a person's boost gives way to an open window, and goes on before a rule that waited for it", async () => {
  const window = { id: "window", while: "home.window.open", protective: true, then: [setpoint(17)] };
  const house = await ruleHouse({ rules: [window, stuffy("setback", 0, 18)] });
  await house.owner.submit(setpoint(23, { for: "2h" }));
  await house.report("window", { open: true });
  await house.report("window", { open: false });
  await house.advance("119m");
  expect(house.sent("living_room")).toEqual([18, 23, 17, 23]);
  await house.advance("2m");
  expect(house.device("living_room").state.setpoint).toBe(18);
});

describe("the verdict is what lasts", () => {
  test("an agent's change under a standing rule is a card, and once approved it stays", async () => {
    const house = await ruleHouse({ rules: [stuffy("holiday", 0, 17)], actions: holdFor("1h") });
    const card = await house.agent().submit(setpoint(21));
    expect([verdict(card), card.detail]).toEqual([
      "proposed/hold",
      expect.stringContaining('the rule "holiday"'),
    ]);
    await house.controls.approve(OWNER, card.approval_id ?? "");
    await house.advance("59m");
    expect(house.sent("living_room")).toEqual([17, 21]);
  });

  test("an edge is denied under a standing rule, and a protective one is not taken back", async () => {
    const edge = (id: string, above: number) => ({
      id,
      when: { device: "window", property: "co2", above },
      then: [plug("heater", false)],
    });
    const rules = [
      { id: "heat", while: "home.window.co2 > 0", then: [plug("heater", true)] },
      edge("off", 600),
      { ...edge("cut_out", 900), protective: true },
    ];
    const house = await ruleHouse({ rules, actions: { "plug.set": { ...plugPolicy, hold: "1h" } } });
    await house.report("window", { co2: 700 });
    expect(house.asked("heater").at(-1)).toContain("denied/hold");
    await house.report("window", { co2: 1000 });
    await house.advance("59m");
    expect(house.sent("heater")).toEqual([true, false]);
  });
});

describe("what a person sets off", () => {
  const away = (value: boolean) => ({ action: "variable.set", device: "away", params: { value } });
  const options = {
    config: { variables: { away: { initial: false } } },
    actions: { ...holdFor("1h"), "variable.set": { ...plugPolicy, params: { value: {} } } },
    rules: [
      { id: "button", when: { device: "window", pressed: "single" }, then: [setpoint(20)] },
      { id: "too_hot", when: { device: "window", pressed: "double" }, then: [setpoint(30)] },
      { id: "leave", when: { device: "window", pressed: "long" }, then: [away(true)] },
      { id: "away", while: "home.away.value", after: "1m", then: [setpoint(17)] },
      { id: "limit", when: { device: "living_room", property: "setpoint", above: 21 }, then: [setpoint(21)] },
    ],
  };

  async function tapped() {
    const house = await ruleHouse(options);
    await house.owner.submit(setpoint(22));
    await house.advance("1m");
    return house;
  }

  test("a button passes an earlier tap, but no bounds; and a tap does not pass its own hold", async () => {
    const house = await tapped();
    for (const press of ["double", "single"]) house.device("window").press(press);
    await house.settle();
    expect(house.sent("living_room")).toEqual([22, 20]);
  });

  test("the Away switch passes it, also through a button's rule, and not when an agent sets it", async () => {
    const sent = [];
    for (const who of ["person", "button", "agent"]) {
      const house = await tapped();
      if (who === "button") house.device("window").press("long");
      else await (who === "person" ? house.member : house.agent()).submit(away(true));
      await house.advance("2m");
      sent.push(house.sent("living_room"));
    }
    expect(sent).toEqual([[22, 17], [22, 17], [22]]);
  });

  test("a tap after the switch still wins", async () => {
    const house = await ruleHouse(options);
    await house.member.submit(away(true));
    await house.advance("30s");
    await house.owner.submit(setpoint(20));
    await house.advance("30m");
    expect(house.sent("living_room")).toEqual([20]);
  });
});

describe("protection is not rationed", () => {
  const frost = {
    id: "frost",
    while: "home.living_room.temperature < 7",
    protective: true,
    then: [plug("heater", true)],
  };

  test("it passes a spent count cap and a timed rehearsal, but not dry_run: true or min_interval", async () => {
    const verdicts = [];
    for (const terms of [
      { tier: 2, caps: [{ count: 0, per: "day" }] },
      { dry_run: undefined },
      { dry_run: true },
      { min_interval: "1h" },
    ]) {
      const house = await ruleHouse({ rules: [frost], actions: { "plug.set": { ...plugPolicy, ...terms } } });
      for (const on of [true, false]) await house.report("heater", { on });
      await house.report("living_room", { temperature: 3 });
      verdicts.push(house.asked("heater")[0]?.slice(17));
    }
    expect(verdicts).toEqual(["executed/ok", "executed/ok", "dry_run/dry_run", "proposed/cap"]);
  });

  test("a cap for each device is not spent by the others", async () => {
    const caps = [{ count: 1, per: "day", each: "device" }];
    const house = await ruleHouse({ actions: { "plug.set": { ...plugPolicy, tier: 2, caps } } });
    const results = [];
    for (const id of ["lamp", "lamp", "heater"])
      results.push(verdict(await house.rule().submit(plug(id, true))));
    expect(results).toEqual(["executed/ok", "proposed/cap", "executed/ok"]);
  });

  test("a heater that loses power while the probe gives an error code is switched on again", async () => {
    const house = await ruleHouse({ rules: [frost] });
    for (const temperature of [3, -127]) await house.report("living_room", { temperature });
    house.device("heater").leave();
    await house.report("heater", { on: false });
    expect(house.device("heater").state.on).toBe(true);
  });

  test.each([false, true])(
    "power dips are no fight, even for an ordinary rule (old state replayed: %s)",
    async (replays) => {
      const house = await ruleHouse({ rules: [{ ...frost, protective: false }] });
      await house.report("living_room", { temperature: 3 });
      for (let dip = 0; dip < 8; dip++) {
        house.device("heater").leave();
        if (replays) house.device("heater").report({}, { retained: true });
        await house.advance("5s");
        await house.report("heater", { on: false });
        expect(house.device("heater").state.on).toBe(true);
      }
      expect(house.status("frost").paused).toBeUndefined();
    },
  );

  test.each([
    ["while", frost],
    [
      "when",
      {
        id: "frost",
        protective: true,
        when: { device: "heater", property: "on", becomes: false },
        then: frost.then,
      },
    ],
  ])(
    "against another controller a %s rule backs off, says so once, and never pauses",
    async (_form, rule) => {
      const house = await ruleHouse({ rules: [rule], settings: { heater: { outside_change: "device" } } });
      await house.report("heater", { on: true });
      await house.report("living_room", { temperature: 3 });
      for (let minute = 0; minute < 180; minute++) {
        await house.report("heater", { on: false });
        await house.advance("1m");
      }
      expect(house.sent("heater").length).toBeLessThan(25);
      await house.advance("15m");
      expect([house.device("heater").state.on, house.status("frost").paused]).toEqual([true, undefined]);
      expect(house.told("command_lost")).toHaveLength(1);
    },
  );
});

describe("a rule that owns the off state", () => {
  const boiler = {
    id: "boiler",
    while: "home.living_room.temperature < 19",
    then: [{ ...plug("heater", true), otherwise: { on: false } }],
  };
  const devices = (temperature: number) => ({
    living_room: { kind: "thermostat", state: { temperature } },
    heater: { kind: "plug", state: { on: true } },
  });

  test("switches off a boiler that was on, with or without demand, and under the switch", async () => {
    const idle = await ruleHouse({ rules: [boiler], devices: devices(21) });
    expect(idle.sent("heater")).toEqual([false]);
    const busy = await ruleHouse({ rules: [boiler], devices: devices(18) });
    for (const temperature of [21, 18]) await busy.report("living_room", { temperature });
    await busy.controls.engage(OWNER);
    await busy.settle();
    expect(busy.sent("heater")).toEqual([true, false, true, false]);
  });

  test("switches it off when it boots on, and lets a person's boost run", async () => {
    const house = await ruleHouse({ rules: [boiler], devices: devices(21) });
    house.device("heater").leave();
    await house.report("heater", { on: true });
    expect(house.device("heater").state.on).toBe(false);
    await house.owner.submit(plug("heater", true, { for: "1h" }));
    await house.advance("59m");
    expect(house.device("heater").state.on).toBe(true);
    await house.advance("2m");
    expect(house.device("heater").state.on).toBe(false);
  });

  test("an edit that asks for the same value sends nothing, at a reload or a restart", async () => {
    const house = await ruleHouse({ rules: [boiler], devices: devices(18) });
    await house.reloadRules([{ ...boiler, while: "home.living_room.temperature < 20", after: "5m" }]);
    house.write("rules/home.yaml", [{ ...boiler, while: "home.living_room.temperature < 21", after: "5m" }]);
    await house.restart({ after: "1m" });
    await house.advance("1h");
    expect(house.sent("heater")).toEqual([true]);
  });

  test("otherwise must cover what the step sets, and belongs to a while rule", async () => {
    const house = await ruleHouse();
    const step = { ...setpoint(20), otherwise: { mode: "off" } };
    await expect(house.reloadRules([{ ...boiler, then: [step] }])).rejects.toThrow(
      "Give a value for each of: setpoint.",
    );
    await expect(house.reloadRules([{ id: "a", when: { at: "06:00" }, then: boiler.then }])).rejects.toThrow(
      'Only a "while" rule',
    );
  });
});

describe("a valve with side effects", () => {
  /** It shows 5 °C once it is off, stays there, and comes on with any setpoint. */
  async function oddValve() {
    const house = await ruleHouse({ rules: [week, airing], actions: { "thermostat.set": climate } });
    const valve = house.device("living_room");
    valve.respond = (params) =>
      params.mode === "off" ? { mode: "off", setpoint: 5 } : { mode: "heat", ...params };
    return { house, valve };
  }

  test("stays off while the window is open, and then gets the slot that began meanwhile", async () => {
    const { house, valve } = await oddValve();
    await house.report("window", { open: true });
    await house.until("14:30");
    expect(valve.received).toEqual([{ setpoint: 21 }, { mode: "off" }]);
    await house.report("window", { open: false });
    expect([valve.state.mode, valve.state.setpoint, house.view.holds()]).toEqual(["heat", 17, []]);
  });

  test("stays off for a person, and gets the timetable's value when they switch it on", async () => {
    const { house, valve } = await oddValve();
    await house.owner.submit(setpoint(0, { params: { mode: "off" } }));
    await house.until("13:30");
    expect(valve.state.mode).toBe("off");
    await house.owner.submit(setpoint(0, { params: { mode: "heat" } }));
    await house.settle();
    expect(valve.state).toMatchObject({ mode: "heat", setpoint: 21 });
  });
});

test("a write that only the bridge echoed is asked for again, four times at most", async () => {
  const house = await ruleHouse({ rules: [week] });
  const valve = house.device("living_room");
  valve.respond = (params) => void valve.report(params, { bridgeOnly: true });
  await house.until("14:00");
  for (let minute = 0; minute < 10; minute++) {
    await house.report("living_room", { setpoint: 21 });
    await house.advance("1m");
  }
  expect(house.sent("living_room")).toEqual([21, 17, 17, 17, 17]);
  expect([house.view.holds(), house.told("command_lost").length]).toEqual([[], 1]);
});

test("a timetable takes the present slot when the time zone changes", async () => {
  const house = await ruleHouse({ rules: [week] });
  const config = JSON.parse(readFileSync(join(house.directory, "config/hearthgate.yaml"), "utf8"));
  house.write("config/hearthgate.yaml", { ...config, timezone: "Asia/Tokyo" });
  await house.restart();
  expect(house.sent("living_room")).toEqual([21, 17]);
});
