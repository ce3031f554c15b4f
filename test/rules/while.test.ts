import { describe, expect, test } from "vitest";
import { battery, MEMBER, OWNER, plug, plugPolicy, setpoint, thermostatPolicy } from "../support/house.js";
import { holdFor, ruleHouse } from "./support.js";

const airing = { id: "airing", while: "home.window.open", then: [setpoint(17)] };
const protective = { ...airing, protective: true };

async function aired(options: Parameters<typeof ruleHouse>[0] = {}) {
  const house = await ruleHouse({ rules: [airing], ...options });
  await house.report("window", { open: true });
  return house;
}

describe("its lease", () => {
  test("outlives a crash with no second command, and ends with the condition", async () => {
    const house = await aired();
    await house.restart({ after: "5m" });
    await house.advance("5m");
    expect(house.status("airing").active).toBe(true);
    await house.report("window", { open: false });
    expect(house.sent("living_room")).toEqual([17, 19]);
  });

  test("ends at the start if the condition ended while the daemon was down", async () => {
    const house = await aired();
    house.device("window").state.open = false;
    await house.restart({ after: "5m" });
    expect(house.sent("living_room")).toEqual([17, 19]);
  });

  test("is renewed at max_for with no gap and no cap spent, and returns to the first value", async () => {
    const limited = { ...thermostatPolicy, max_for: "1h", tier: 2, caps: [{ count: 1, per: "day" }] };
    const house = await aired({ actions: { "thermostat.set": limited } });
    await house.advance("200m");
    await house.report("window", { open: false });
    expect(house.sent("living_room")).toEqual([17, 17, 17, 17, 19]);
  });

  test("is taken again after an outage that outlasted it", async () => {
    const house = await aired({ actions: { "thermostat.set": { ...thermostatPolicy, max_for: "1h" } } });
    await house.restart({ after: "3h" });
    await house.advance("1m");
    expect(house.device("living_room").state.setpoint).toBe(17);
    await house.report("window", { open: false });
    expect(house.device("living_room").state.setpoint).toBe(19);
  });

  test("ends when the rule is removed, by a reload or between two starts", async () => {
    const house = await aired({ rules: [airing, { ...airing, id: "lamp", then: [plug("lamp", true)] }] });
    await house.reloadRules([airing]);
    expect([house.sent("lamp"), house.sent("living_room")]).toEqual([[true, false], [17]]);
    house.write("rules/home.yaml", []);
    await house.restart();
    expect(house.sent("living_room")).toEqual([17, 19]);
  });

  test("follows an edit of the rule, and still returns to the first value", async () => {
    const house = await aired();
    await house.reloadRules([{ ...airing, then: [setpoint(18)] }]);
    await house.report("window", { open: false });
    expect(house.sent("living_room")).toEqual([17, 18, 19]);
  });

  test("follows a computed value, but only by whole steps of the device", async () => {
    const house = await aired({
      rules: [{ ...airing, then: [setpoint({ expr: "17 + home.window.co2 / 500" })] }],
    });
    for (const co2 of [510, 520, 1500]) await house.report("window", { co2 });
    await house.report("window", { open: false });
    expect(house.sent("living_room")).toEqual([18, 20, 19]);
  });

  test("ends while the rule is paused, which outlives a restart", async () => {
    const house = await aired();
    expect(await house.call("rules.pause", { id: "airing" }, MEMBER)).toMatchObject({
      paused: { by: "member" },
      active: false,
    });
    await house.restart();
    await house.advance("1m");
    expect(house.sent("living_room")).toEqual([17, 19]);
    await house.call("rules.resume", { id: "airing" });
    expect(house.sent("living_room")).toEqual([17, 19, 17]);
    await expect(house.call("rules.pause", { id: "airng" })).rejects.toThrow('Did you mean "airing"?');
  });

  test("of two rules on one property, the later takes over and the earlier gets it back", async () => {
    const stuffy = { id: "stuffy", while: "home.window.co2 > 1000", then: [setpoint(18)] };
    const house = await aired({ rules: [airing, stuffy] });
    await house.report("window", { co2: 1200 });
    await house.advance("10m");
    await house.report("window", { co2: 500 });
    await house.report("window", { open: false });
    expect(house.sent("living_room")).toEqual([17, 18, 17, 19]);
  });

  test("one rule's two members end apart", async () => {
    const rule = {
      id: "dim",
      each: { group: "plugs" },
      while: "it.power_w > 100",
      then: [{ action: "plug.set", params: { on: true } }],
    };
    const house = await ruleHouse({
      rules: [rule],
      settings: { lamp: { groups: ["plugs"] }, heater: { groups: ["plugs"] } },
    });
    for (const id of ["lamp", "heater"]) await house.report(id, { power_w: 200 });
    await house.report("lamp", { power_w: 0 });
    expect([house.sent("lamp"), house.sent("heater")]).toEqual([[true, false], [true]]);
  });
});

describe("unknown values", () => {
  test("start nothing, even under a negation", async () => {
    const house = await ruleHouse({ rules: [{ ...airing, while: "!home.window.open", after: "1m" }] });
    house.device("window").leave();
    await house.advance("10m");
    expect(house.sent("living_room")).toEqual([]);
  });

  test("keep a lease for 30 minutes, and then end it with a notice", async () => {
    const house = await aired();
    house.device("window").leave();
    await house.advance("29m");
    expect(house.sent("living_room")).toEqual([17]);
    await house.advance("2m");
    expect(house.sent("living_room")).toEqual([17, 19]);
    expect(house.told("lease_ended")).toEqual([
      expect.stringMatching(/"airing".*Window was unavailable for 30 minutes/),
    ]);
  });

  test("do not matter where the rest decides", async () => {
    const house = await ruleHouse({ rules: [{ ...airing, while: "home.lamp.on || home.window.open" }] });
    house.device("lamp").leave();
    await house.report("window", { open: true });
    expect(house.sent("living_room")).toEqual([17]);
  });
});

describe("people and the switch", () => {
  test.each([airing, protective])(
    "a person's change ends the lease and stands for its hold (protective: $protective)",
    async (rule) => {
      const house = await aired({ rules: [rule], actions: holdFor("1h") });
      await house.advance("1m");
      await house.report("living_room", { setpoint: 22 });
      await house.advance("59m");
      expect(house.sent("living_room")).toEqual([17]);
      await house.advance("2m");
      await house.report("window", { open: false });
      expect(house.sent("living_room")).toEqual([17, 17, 22]);
    },
  );

  test("an ordinary rule waits for a hold, and starts when it is ended", async () => {
    const house = await ruleHouse({ rules: [airing], actions: holdFor("1h") });
    await house.owner.submit(setpoint(22));
    await house.report("window", { open: true });
    expect(house.sent("living_room")).toEqual([22]);
    await house.controls.endHold(OWNER, "living_room");
    await house.settle();
    expect(house.sent("living_room")).toEqual([22, 17]);
  });

  test("a lease that a person ends is not taken straight back", async () => {
    const house = await aired({ actions: holdFor("1h") });
    await house.advance("40m");
    await house.controls.endLease(OWNER, "living_room");
    await house.advance("50m");
    expect(house.sent("living_room")).toEqual([17, 19]);
    await house.advance("11m");
    expect(house.sent("living_room")).toEqual([17, 19, 17]);
  });

  test("the switch ends an ordinary lease, and the rule asks afresh on release", async () => {
    const house = await aired();
    await house.controls.engage(OWNER);
    await house.advance("10m");
    expect(house.sent("living_room")).toEqual([17, 19]);
    await house.controls.release(OWNER);
    await house.settle();
    expect(house.sent("living_room")).toEqual([17, 19, 17]);
  });

  test("under the switch, a protective lease ends with its condition", async () => {
    const house = await aired({ rules: [protective] });
    await house.controls.engage(OWNER, { rollback: true });
    await house.advance("10m");
    expect(house.sent("living_room")).toEqual([17]);
    await house.report("window", { open: false });
    expect(house.sent("living_room")).toEqual([17, 19]);
  });

  test.each([
    ["a rehearsal for good", { dry_run: true }],
    ["tier 3", { tier: 3 }],
    ["its bounds", { params: { setpoint: { min: 18, max: 23 } } }],
  ])("a protective rule that %s stops says so once", async (_what, change) => {
    const house = await aired({
      rules: [protective],
      actions: { "thermostat.set": { ...thermostatPolicy, ...change } },
    });
    await house.advance("30m");
    expect(house.told("protective_blocked")).toEqual([expect.stringContaining("airing")]);
  });

  test("an approved card becomes the rule's lease, and a waiting one goes with the condition", async () => {
    const actions = { "plug.set": { ...plugPolicy, tier: 3 } };
    const house = await aired({
      rules: [{ ...airing, then: [plug("lamp", true), plug("heater", true)] }],
      actions,
    });
    await house.controls.approve(OWNER, house.view.approvals()[0]?.id as string);
    await house.advance("5m");
    expect(house.view.approvals()).toHaveLength(1);
    await house.report("window", { open: false });
    expect(house.view.approvals()).toEqual([]);
    expect([...house.sent("lamp"), ...house.sent("heater")]).toEqual([true, false]);
  });
});

describe("time and prices", () => {
  test("a condition on the time of day starts and ends on the minute", async () => {
    const house = await ruleHouse({ rules: [{ ...airing, while: 'now.time >= "12:30" && now.hour < 13' }] });
    await house.until("12:29");
    expect(house.sent("living_room")).toEqual([]);
    await house.until("12:30");
    expect(house.sent("living_room")).toEqual([17]);
    await house.until("13:00");
    expect(house.sent("living_room")).toEqual([17, 19]);
  });

  test("an absent price is unknown, never free", async () => {
    const rule = {
      id: "cheap",
      while: "energy.price < 0.05",
      then: [battery({ mode: "charge", power_w: 2000 })],
    };
    const house = await ruleHouse({ rules: [rule] });
    await house.advance("1m");
    expect(house.sent("battery", "mode")).toEqual([]);
    await house.setEnergy({ price: -0.01 });
    await house.setEnergy({ price: 0.3 });
    expect(house.sent("battery", "mode")).toEqual(["charge", "auto"]);
  });

  test("a rule can follow the plan", async () => {
    const house = await ruleHouse({
      rules: [{ id: "plan", while: 'energy.planned_mode == "charge"', then: [plug("heater", true)] }],
    });
    await house.setEnergy({ planned_mode: "charge" });
    await house.setEnergy({ planned_mode: "auto" });
    expect(house.sent("heater")).toEqual([true, false]);
  });
});
