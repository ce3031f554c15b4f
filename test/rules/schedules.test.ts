import { describe, expect, test } from "vitest";
import { OWNER, plug, plugPolicy, setpoint, thermostatPolicy } from "../support/house.js";
import { holdFor, ruleHouse } from "./support.js";

const HOUR = 3_600_000;
const lampAt = (when: object, rest?: object) => [{ id: "lamp", when, then: [plug("lamp", true)], ...rest }];
const setback = { id: "setback", when: { cron: "0 22 * * *" }, then: [setpoint(17)] };

describe.each([
  ["cron", { cron: "30 2 * * *" }],
  ["a time of day", { at: "02:30" }],
])("summer time, by %s", (_name, when) => {
  test("a skipped hour runs once when it ends, and the next day at its usual time", async () => {
    const house = await ruleHouse({ rules: lampAt(when), now: "2031-03-30T01:00:00+01:00" });
    await house.until("2031-03-31 04:00");
    expect(house.asked()).toEqual(["2031-03-30 03:00 executed/ok", "2031-03-31 02:30 executed/ok"]);
  });

  test("a repeated hour runs once, also with a restart between the two", async () => {
    const house = await ruleHouse({ rules: lampAt(when), now: "2031-10-26T02:00:00+02:00" });
    await house.advance("70m");
    await house.restart();
    await house.advance("2h");
    expect(house.view.activity({}).map(({ at }) => at)).toEqual(["2031-10-26T00:30:00.000Z"]);
  });
});

describe("outages", () => {
  test("the latest missed run within catch_up is made, once", async () => {
    const house = await ruleHouse({ rules: lampAt({ cron: "*/10 * * * *" }) });
    await house.restart({ after: "45m" });
    await house.restart();
    expect(house.asked()).toEqual(["2031-01-14 12:45 executed/ok"]);
  });

  test.each([
    [undefined, "89m", 1],
    [undefined, "91m", 0],
    ["3h", "3h", 1],
    ["0s", "31m", 0],
  ])(
    "with catch_up %s, a 12:30 run after an outage of %s is made %i times",
    async (catch_up, after, runs) => {
      const house = await ruleHouse({ rules: lampAt({ at: "12:30" }, { catch_up }) });
      await house.restart({ after });
      expect(house.sent("lamp")).toHaveLength(runs);
    },
  );

  test("a new or edited rule has missed nothing", async () => {
    const house = await ruleHouse({ rules: lampAt({ at: "11:50" }) });
    await house.advance("20m");
    await house.reloadRules(lampAt({ at: "12:10" }));
    await house.advance("1m");
    expect(house.asked()).toEqual([]);
  });

  test("of two missed steps for one property, only the later is sent", async () => {
    const rules = [
      { id: "later", when: { at: "12:40" }, then: [setpoint(22)] },
      { id: "earlier", when: { at: "12:20" }, then: [setpoint(20)] },
    ];
    const house = await ruleHouse({ rules });
    await house.restart({ after: "50m" });
    expect(house.sent("living_room")).toEqual([22]);
  });

  test("a missed run waits for the first report of what its condition reads", async () => {
    const house = await ruleHouse({ rules: lampAt({ at: "12:30" }, { if: "!home.window.open" }) });
    house.device("window").online = false;
    await house.restart({ after: "40m" });
    await house.advance("5s");
    expect(house.sent("lamp")).toEqual([]);
    await house.report("window", {});
    expect(house.sent("lamp")).toEqual([true]);
  });
});

describe("a wrong clock", () => {
  test("a Pi that boots 3 h behind and then steps to 06:00 runs 06:30 once, and nothing again", async () => {
    const rules = [
      ...lampAt({ cron: "30 6 * * *" }),
      { id: "early", when: { at: "03:00" }, then: [setpoint(20)] },
    ];
    const house = await ruleHouse({ rules, now: "2031-01-14T02:59:00+01:00" });
    await house.until("05:55");
    await house.restart({ after: -3 * HOUR, clean: true });
    await house.advance("6m");
    expect(house.told("clock_behind")).toHaveLength(1);
    house.clock.step(Date.parse("2031-01-14T06:00:00+01:00") - house.clock.now());
    await house.until("08:00");
    expect(house.asked()).toEqual(["2031-01-14 03:00 executed/ok", "2031-01-14 06:30 executed/ok"]);
  });

  test("schedules wait while the clock is behind, and go on once an owner accepts it", async () => {
    const house = await ruleHouse({ rules: lampAt({ cron: "*/10 * * * *" }) });
    await house.restart({ after: -48 * HOUR });
    await house.advance("35m");
    expect(house.asked()).toEqual([]);
    await house.controls.acceptClock(OWNER);
    await house.advance("10m");
    expect(house.asked()).toEqual(["2031-01-12 12:40 executed/ok"]);
  });

  test("a step of 30 days makes one run, not a burst", async () => {
    const house = await ruleHouse({ rules: lampAt({ cron: "* * * * *" }) });
    house.clock.step(30 * 24 * HOUR);
    await house.advance("30s");
    expect(house.sent("lamp")).toHaveLength(1);
  });

  test("a step back repeats no run", async () => {
    const house = await ruleHouse({ rules: lampAt({ at: "12:01" }) });
    await house.advance("2m");
    house.clock.step(-90_000);
    await house.advance("10m");
    expect(house.sent("lamp")).toHaveLength(1);
  });
});

describe("asking again", () => {
  const now = "2031-01-14T21:45:00+01:00";

  test("a tap at 21:45 delays the 22:00 setback until its hold ends, across a restart", async () => {
    const house = await ruleHouse({ rules: [setback], actions: holdFor("1h"), now });
    await house.owner.submit(setpoint(22));
    await house.until("22:10");
    expect(house.status("setback").waiting).toEqual([
      { device: "living_room", detail: expect.stringContaining("set by owner") },
    ]);
    await house.restart();
    await house.until("23:30");
    expect(house.asked()).toEqual(["2031-01-14 22:00 denied/hold", "2031-01-14 22:45 executed/ok"]);
  });

  test("a person's change after the setback stands, also when its hold has ended", async () => {
    const house = await ruleHouse({ rules: [setback], actions: holdFor("10m"), now });
    await house.until("22:05");
    await house.report("living_room", { setpoint: 22 });
    await house.advance("2h");
    expect(house.sent("living_room")).toEqual([17]);
  });

  test("an undo of the setback stands", async () => {
    const house = await ruleHouse({ rules: [setback], actions: holdFor("10m"), now });
    await house.until("22:05");
    await house.controls.undoGroup(OWNER, house.status("setback").last_run?.group as string);
    await house.advance("2h");
    expect(house.sent("living_room")).toEqual([17, 19]);
  });

  test("after the switch, only the newest step is asked for, and no card is left", async () => {
    const rules = [setback, { id: "night", when: { at: "23:00" }, then: [setpoint(18)] }];
    const house = await ruleHouse({ rules, now });
    await house.controls.engage(OWNER);
    await house.until("23:10");
    expect(house.view.approvals().map(({ source }) => source.name)).toEqual(["night"]);
    await house.controls.release(OWNER);
    await house.settle();
    expect(house.sent("living_room")).toEqual([18]);
    expect(house.view.approvals()).toEqual([]);
  });

  test("a rejected step is not asked for again", async () => {
    const house = await ruleHouse({ rules: [setback], now });
    await house.controls.engage(OWNER);
    await house.until("22:01");
    await house.controls.reject(OWNER, house.view.approvals()[0]?.id as string);
    await house.controls.release(OWNER);
    await house.advance("3h");
    expect(house.sent("living_room")).toEqual([]);
  });

  test("a step that a cap stopped runs when the cap has room", async () => {
    const actions = { "plug.set": { ...plugPolicy, tier: 2, caps: [{ count: 1, per: "hour" }] } };
    const house = await ruleHouse({ rules: lampAt({ at: "12:10" }), actions });
    await house.owner.submit(plug("heater", true));
    await house.until("12:59");
    expect(house.sent("lamp")).toEqual([]);
    await house.until("13:02");
    expect(house.sent("lamp")).toEqual([true]);
    expect(house.view.approvals()).toEqual([]);
  });

  test("a step that only rehearsed runs when the rehearsal is ended", async () => {
    const actions = { "thermostat.set": { ...thermostatPolicy, dry_run: undefined } };
    const house = await ruleHouse({ rules: [setback], actions, now });
    await house.until("22:30");
    await house.controls.endRehearsal(OWNER, "thermostat.set");
    await house.settle();
    expect(house.asked()).toEqual(["2031-01-14 22:00 dry_run/dry_run", "2031-01-14 22:30 executed/ok"]);
  });

  test("a step for an absent device runs when it returns", async () => {
    const house = await ruleHouse({ rules: [setback], now });
    house.device("living_room").leave();
    await house.until("23:30");
    await house.report("living_room", {});
    expect(house.asked()).toEqual(["2031-01-14 22:00 failed/unavailable", "2031-01-14 23:30 executed/ok"]);
  });

  test("a step with a lease is not made once its time is long over", async () => {
    const rules = [{ id: "warm", when: { at: "12:10" }, then: [plug("heater", true, { for: "30m" })] }];
    const house = await ruleHouse({ rules });
    house.device("heater").leave();
    await house.advance("3h");
    await house.report("heater", {});
    expect(house.sent("heater")).toEqual([]);
  });

  test("a step out of bounds is denied once", async () => {
    const house = await ruleHouse({ rules: [{ ...setback, then: [setpoint(30)] }], now });
    await house.advance("3h");
    expect(house.asked()).toEqual(["2031-01-14 22:00 denied/bounds"]);
  });
});

describe("other times", () => {
  test("one date and time runs once", async () => {
    const house = await ruleHouse({ rules: lampAt({ at: "2031-01-14 15:00" }) });
    expect(house.status("lamp").next_run).toBe("2031-01-14T14:00:00.000Z");
    await house.advance("4h");
    expect(house.asked()).toEqual(["2031-01-14 15:00 executed/ok"]);
    expect(house.status("lamp").next_run).toBeUndefined();
  });

  test.each([
    ["sat,sun", "2031-01-18T05:30:00.000Z"],
    ["Fri-Mon", "2031-01-17T05:30:00.000Z"],
    ["weekdays", "2031-01-15T05:30:00.000Z"],
    ["tuesday", "2031-01-21T05:30:00.000Z"],
  ])("on a Tuesday at noon, 6:30 on %s is next at %s", async (days, next) => {
    const house = await ruleHouse({ rules: lampAt({ at: "6:30", days }) });
    expect(house.status("lamp").next_run).toBe(next);
  });

  test("in polar night, the next sunrise is weeks away", async () => {
    const config = { location: { latitude: 78.2, longitude: 15.6 } };
    const house = await ruleHouse({ rules: lampAt({ sun: "sunrise", offset: "-20m" }), config });
    expect(house.status("lamp").next_run).toMatch(/^2031-02-1[4-7]/);
  });
});

describe("timetables", () => {
  const timetable = { daily: { "06:30": { setpoint: 21 }, "22:00": { setpoint: 17 } } };
  const week = { id: "week", device: "living_room", timetable };

  test("it sets what should be so now, and a restart does not set it again", async () => {
    const house = await ruleHouse({ rules: [week] });
    await house.report("living_room", { setpoint: 23 });
    await house.restart({ after: "2h" });
    await house.advance("1m");
    expect(house.sent("living_room")).toEqual([21]);
  });

  test("its present slot is made however long the outage was", async () => {
    const house = await ruleHouse({ rules: [week] });
    await house.restart({ after: "14h" });
    expect(house.sent("living_room")).toEqual([21, 17]);
  });

  test("a slot waits for a while rule to let go, and then follows with no flicker", async () => {
    const airing = { id: "airing", while: "home.window.open", then: [setpoint(18)] };
    const house = await ruleHouse({ rules: [week, airing], now: "2031-01-14T21:50:00+01:00" });
    await house.report("window", { open: true });
    await house.until("22:10");
    expect(house.sent("living_room")).toEqual([21, 18]);
    await house.report("window", { open: false });
    expect(house.sent("living_room")).toEqual([21, 18, 17]);
    expect(house.view.leases()).toEqual([]);
  });

  test("a slot during a person's boost is what follows the boost", async () => {
    const house = await ruleHouse({
      rules: [week],
      actions: holdFor("1h"),
      now: "2031-01-14T21:50:00+01:00",
    });
    await house.owner.submit(setpoint(23, { for: "30m" }));
    await house.until("22:15");
    expect(house.device("living_room").state.setpoint).toBe(23);
    await house.until("23:00");
    expect(house.device("living_room").state.setpoint).toBe(17);
  });
});
