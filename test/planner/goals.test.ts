import { describe, expect, test } from "vitest";
import { series } from "../../src/planner/numbers.js";
import { Tokens } from "../../src/server/access/tokens.js";
import { batteryPolicy, OWNER, plugPolicy, verdict } from "../support/house.js";
import { type EnergyHome, energyHome, FLAT, GOAL_POLICIES, tariff } from "./home.js";
import { priceList } from "./service.js";

const stretches = async (home: EnergyHome) =>
  (await home.plan()).changes.map(({ from, until }) =>
    [from, until]
      .map((time) =>
        new Date(time).toLocaleTimeString("de", { timeZone: "Europe/Berlin", timeStyle: "short" }),
      )
      .join("-"),
  );

describe("a battery goal", () => {
  const energy = { import_price: tariff(0.3, ["02:30", "03:00", 0.28]) };

  test("is met in the cheapest time, names its extra cost, and then lapses", async () => {
    const home = await energyHome({ energy, soc: 10 });
    const result = await home.ask("goal.battery", { soc: 30, by: "03:15" });
    expect(result.detail).toMatch(
      /^Goal: Battery at 30\s% by 03:15 on Tue 14 Jan\. It adds about €0\.[01]\d/,
    );
    await home.live("30m");
    expect(home.state("battery").soc).toBe(10);
    await home.live("45m");
    expect(home.state("battery").soc).toBeGreaterThan(29);
    expect([home.state("battery").mode, (await home.plan()).goals]).toEqual(["auto", []]);
  });

  test("that cannot be met says so and does what it can, and an undo brings back the goal before it", async () => {
    const home = await energyHome({ energy, soc: 10 });
    await home.ask("goal.battery", { soc: 20, by: "17:00" });
    const { id, detail } = await home.ask("goal.battery", { soc: 100, by: "02:30" });
    expect(detail).toContain("cannot be met in full");
    expect(home.state("battery")).toMatchObject({ mode: "charge", power_w: 5000 });
    expect(verdict(await home.controls.undo(OWNER, id))).toBe("executed/ok");
    await home.restart();
    expect(home.state("battery").mode).toBe("auto");
    expect((await home.plan()).goals).toMatchObject([{ soc: 20, status: "planned" }]);
  });

  test("for a day with no prices yet is kept, with no cost invented, and planned when they come", async () => {
    const { source, slots } = await priceList("2031-01-14T00:00+01:00", [[1440, 0.3]]);
    const home = await energyHome({ energy: { import_price: source }, now: "2031-01-14T12:50:00+01:00" });
    await home.advance(0);
    const { detail } = await home.ask("goal.battery", { soc: 100, by: "tomorrow 06:00" }, home.agent());
    expect(detail).toMatch(/not out yet\. It is kept/);
    expect((await home.plan()).goals[0].extra_cost).toBeUndefined();
    expect(await stretches(home)).toEqual([]);
    slots.push([240, 0.3], [120, 0.1], [1080, 0.3]);
    await home.advance("15m");
    expect((await home.plan()).goals).toMatchObject([
      { status: "planned", extra_cost: expect.closeTo(0, 1) },
    ]);
    expect(await stretches(home)).toEqual(["04:00-06:00"]);
  });
});

describe("a plug goal", () => {
  test("is 180 minutes whether the prices come by the hour or by the quarter", async () => {
    const today = series(24, (hour): [number, number] => [60, [3, 5, 9].includes(hour) ? 0.1 : 0.3]);
    const tomorrow = series(96, (quarter): [number, number] => [
      15,
      quarter >= 5 && quarter < 17 ? 0.05 : 0.3,
    ]);
    const { source } = await priceList("2031-01-14T00:00+01:00", [...today, ...tomorrow]);
    const home = await energyHome({
      energy: { import_price: source, battery: undefined, rated_w: { heater: 2000 } },
    });
    await home.advance(0);
    const { data } = await home.ask("goal.plug", { device: "heater", duration: "3h", by: "23:00" });
    expect([data, await stretches(home)]).toMatchObject([
      { extra_cost: 0.6 },
      ["03:00-04:00", "05:00-06:00", "09:00-10:00"],
    ]);
    await home.ask("goal.plug", { device: "heater", duration: "3h", by: "tomorrow 06:00" });
    expect(await stretches(home)).toEqual(["01:15-04:15"]);
  });

  test("makes up for the time that it lost, and a cancel ends it at once", async () => {
    const home = await energyHome({ energy: { battery: undefined } });
    await home.ask("goal.plug", { device: "heater", duration: "90m", by: "06:00" });
    await home.advance("30m");
    await home.controls.engage(OWNER);
    await home.advance("45m");
    await home.controls.release(OWNER);
    await home.settle();
    expect(await stretches(home)).toEqual(["03:15-04:15"]);
    expect(home.state("heater").on).toBe(true);
    await home.ask("goal.cancel", { device: "heater" });
    expect(home.state("heater").on).toBe(false);
  });
});

describe("a room goal", () => {
  const goal = { device: "office", temperature: 21, by: "09:00" };

  test("starts as late as the room's own warm-up rate allows", async () => {
    const home = await energyHome({
      energy: { import_price: FLAT, battery: undefined },
      now: "2031-01-14T00:00:00+01:00",
    });
    await home.ask("goal.room", goal);
    expect(await stretches(home)).toEqual(["05:00-10:00"]);
    await home.ask("goal.cancel", { device: "office" });
    for (let quarter = 0; quarter <= 8; quarter++) {
      home.device("office").report({ setpoint: 23, temperature: 14 + quarter });
      await home.advance("15m");
    }
    home.device("office").report({ setpoint: 17, temperature: 17 });
    await home.ask("goal.room", goal);
    expect(await stretches(home)).toEqual(["07:30-10:00"]);
  });

  test.each(["cool", "dry", "auto"])("never drives a unit that cools, in the mode %s", async (mode) => {
    const home = await energyHome({ energy: { import_price: FLAT, battery: undefined } });
    const office = home.device("office");
    office.listener?.describe("office", {
      offers: { setpoint: {}, mode: { values: ["heat", "cool", "auto"] } },
    });
    office.report({ mode });
    const { data } = await home.ask("goal.room", goal);
    expect([data, await stretches(home)]).toMatchObject([{ status: "out_of_reach" }, []]);
  });

  test("preheats in cheap slots, gives way to a warmer wish, and names its cost", async () => {
    const home = await energyHome({
      energy: {
        import_price: tariff(0.4, ["02:00", "06:00", 0.1]),
        battery: undefined,
        rated_w: { office: 1000 },
      },
    });
    const { data } = await home.ask("goal.room", goal);
    expect([data, home.state("office").setpoint]).toMatchObject([{ extra_cost: 0.68 }, 21]);
    const set = (setpoint: number) =>
      home.rule().submit({ action: "thermostat.set", device: "office", params: { setpoint } });
    await set(22);
    await home.advance("2m");
    expect(home.state("office").setpoint).toBe(22);
    await set(18);
    await home.advance("2m");
    expect(home.view.leases("office")).toMatchObject([{ value: 21, returns_to: 18 }]);
  });
});

test.each([
  ["goal.battery", { soc: 101, by: "17:00" }, "soc must be"],
  ["goal.battery", { soc: 80, by: "teatime" }, "by must be a time"],
  ["goal.battery", { soc: 80, by: "today 01:00" }, "has passed"],
  ["goal.battery", { soc: 80, by: "2031-02-14 01:00" }, "more than 7 days"],
  ["goal.plug", { device: "office", duration: "1h", by: "06:00" }, "must name a plug"],
  ["goal.plug", { device: "heater", duration: "5h", by: "06:00" }, "does not fit"],
  ["goal.room", { device: "office", temperature: 28, by: "06:00" }, "23"],
])("%s with %o is refused, and says why", async (action, params, why) => {
  const home = await energyHome({ energy: { import_price: FLAT } });
  expect((await home.ask(action, params)).detail).toContain(why);
  expect((await home.plan()).goals).toEqual([]);
});

describe("an agent's goal", () => {
  const full = { soc: 100, by: "03:00" };
  const asksFirst = { sources: { agent: { tier: 3 } } };
  const toolNames = (home: EnergyHome) => home.planner.tools().map(({ name }) => name);

  test("is no way round a device that the agent may not command", async () => {
    const actions = {
      "battery.set": { ...batteryPolicy, ...asksFirst },
      "plug.set": { ...plugPolicy, ...asksFirst },
    };
    const home = await energyHome({ energy: { import_price: FLAT }, actions });
    expect(toolNames(home)).toEqual([
      "energy_plan",
      "energy_savings",
      "energy_report",
      "goal_room",
      "goal_cancel",
    ]);
    expect((await home.ask("goal.battery", full, home.agent())).detail).toContain("out of reach");
    await home.ask("goal.plug", { device: "heater", duration: "1h", by: "06:00" });
    expect((await home.ask("goal.cancel", { device: "heater" }, home.agent())).detail).toContain(
      "out of reach",
    );
    expect([home.state("battery").mode, home.state("heater").on]).toEqual(["auto", true]);
  });

  test("that a person approves is carried out by the planner, with no further card", async () => {
    const actions = {
      "battery.set": { ...batteryPolicy, ...asksFirst },
      "goal.battery": { ...GOAL_POLICIES["goal.battery"], ...asksFirst },
    };
    const home = await energyHome({ energy: { import_price: FLAT }, actions });
    expect(toolNames(home)).toContain("goal_battery");
    const { approval_id } = await home.ask("goal.battery", full, home.agent());
    expect(verdict(await home.controls.approve(OWNER, String(approval_id)))).toBe("executed/ok");
    await home.settle();
    expect([home.state("battery").mode, home.view.approvals()]).toEqual(["charge", []]);
  });

  test("spends the agent's own cap on grid charges, and past it a person is asked at once", async () => {
    const agent = { tier: 2, cost: "grid_charge", caps: [{ amount: 2, per: "day" }] };
    const home = await energyHome({
      energy: { import_price: FLAT },
      soc: 10,
      actions: { "battery.set": { ...batteryPolicy, sources: { agent } } },
    });
    await home.ask("goal.battery", { soc: 100, by: "03:45" }, home.agent());
    const [card] = home.view.approvals();
    expect(card).toMatchObject({ reasons: ["cap"], request: { action: "goal.battery" } });
    expect(card.cost).toBeGreaterThan(2);
    await home.controls.approve(OWNER, card.id);
    await home.live(`${(Date.parse("2031-01-14T03:45+01:00") - home.clock.now()) / 60_000}m`);
    expect(home.state("battery").soc).toBeGreaterThan(90);
    expect(home.view.activity({ outcome: "proposed" })).toEqual([]);
  });

  test("that meets a cap after all leaves no card in the night, and people are told once", async () => {
    const agent = { tier: 2, cost: "grid_charge", caps: [{ amount: 20, per: "day" }] };
    const home = await energyHome({
      energy: { import_price: FLAT },
      soc: 10,
      actions: { "battery.set": { ...batteryPolicy, sources: { agent } } },
    });
    await home.ask("goal.battery", { soc: 100, by: "03:45" }, home.agent());
    home.reloadPolicy({
      "battery.set": {
        ...batteryPolicy,
        sources: { agent: { ...agent, caps: [{ amount: 0.01, per: "day" }] } },
      },
    });
    await home.live("3h");
    expect(home.notices.map(({ title }) => title).filter((title) => /goal|approval/.test(title))).toEqual([
      "A goal may be missed",
    ]);
    expect(home.state("battery").mode).toBe("auto");
  });

  test("ends when its token is revoked", async () => {
    const home = await energyHome({ energy: { battery: undefined } });
    const tokens = new Tokens(home.core);
    tokens.create({ name: "agent", role: "agent" });
    await home.ask("goal.plug", { device: "heater", duration: "1h", by: "06:00" }, home.agent());
    expect(home.state("heater").on).toBe(true);
    tokens.revoke("agent");
    await home.advance("1m");
    expect(home.state("heater").on).toBe(false);
  });

  test("is set through a tool, and another tells why the battery is charging", async () => {
    const home = await energyHome({ energy: { import_price: FLAT } });
    const use = async (name: string, params = {}) => {
      const tool = home.planner.tools().find((offered) => offered.name === name);
      return (
        await tool?.run(params, {
          source: { kind: "agent", name: "agent" },
          submit: (request) => home.agent().submit(request),
        })
      )?.content;
    };
    expect(await use("goal_battery", full)).toMatchObject({
      outcome: "executed",
      detail: expect.stringContaining("to the bill"),
    });
    expect(await use("goal_battery", { ...full, hurry: true })).toMatchObject({
      outcome: "denied",
      reason: "bounds",
    });
    expect(await use("energy_plan")).toMatchObject({
      price_now: "€0.30 a kWh",
      changes: [
        { from: "now", mode: "charge", why: expect.stringContaining("to have Battery at 100\u00a0%") },
      ],
    });
    expect(await use("energy_savings")).toEqual({ summary: expect.stringContaining("not known") });
  });
});

test("a plug's runs and rests are no shorter than its min_interval, and it still runs long enough", async () => {
  const dips = ["02", "03", "04", "05"].map((hour): [string, string, number] => [
    `${hour}:30`,
    `${hour}:45`,
    0.1,
  ]);
  const home = await energyHome({
    energy: { import_price: tariff(0.3, ...dips), battery: undefined },
    actions: { "plug.set": { ...plugPolicy, min_interval: "30m" } },
  });
  await home.ask("goal.plug", { device: "heater", duration: "75m", by: "07:00" });
  let trace = "";
  for (let step = 0; step < 60; step++) {
    await home.advance("1m");
    trace += Number(home.state("heater").on);
    await home.advance("4m");
  }
  expect(trace).toBe(`${"000000111111".repeat(3)}${"0".repeat(24)}`);
});
