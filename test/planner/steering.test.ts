import { expect, test } from "vitest";
import { HOUR_MS, MINUTE_MS } from "../../src/model/duration.js";
import { type Battery, runSlot } from "../../src/planner/optimiser/battery.js";
import { planHouse } from "../../src/planner/optimiser/house.js";
import { battery, batteryPolicy, OWNER, verdict } from "../support/house.js";
import { energyHome, FLAT, tariff } from "./home.js";
import { priceList } from "./service.js";

const SUNNY = { price: { import: 0.3, export: 0.1 }, netKw: -2, hours: 0.25 };

const plannerNotices = ({ notices }: { notices: { event: string; message: string }[] }) =>
  notices.filter(({ event }) => event !== "action").map(({ event, message }) => `${event}: ${message}`);

test("a cheap night fills the battery on short leases, says why, and counts the saving", async () => {
  const home = await energyHome();
  const plan = await home.plan();
  expect(plan.slots).toHaveLength(96 + 192);
  expect(plan.changes[0]).toMatchObject({
    params: { mode: "charge" },
    until: "2031-01-14T03:00:00.000Z",
    why: "Charges at €0.10 a kWh for 04:00, when power costs €0.40 a kWh.",
  });
  expect(Date.parse(home.view.leases("battery")[0].until) - home.clock.now()).toBeLessThanOrEqual(
    HOUR_MS + 2 * MINUTE_MS,
  );

  await home.live("135m");
  expect(home.state("battery").soc).toBeGreaterThan(95);
  const modes = home.device("battery").received.map(({ mode }) => mode);
  expect(modes.indexOf("auto")).toBe(modes.length - 1);
  expect(modes.length).toBeLessThanOrEqual(4);
  const { bill, auto_bill, saving } = await home.savings();
  expect([bill > auto_bill, saving > 0]).toEqual([true, true]);
  const lastHour = (await home.plan()).slots[92];
  expect(lastHour).toMatchObject({
    mode: "charge",
    load_w: 1000,
    planned_soc: expect.closeTo(Number(lastHour.soc), 0),
  });
});

test.each([
  [undefined, undefined, 10],
  [undefined, 0, 0],
  [5, undefined, 5],
  [5, 30, 30],
  [30, 5, 30],
])(
  "with a reserve of %s in the battery and %s in the config, it plans down to %d percent",
  async (own, reserve, lowest) => {
    const state = { mode: "auto", power_w: 0, soc: 50, flow_w: 0, ...(own && { reserve: own }) };
    const home = await energyHome({
      devices: { battery: { kind: "battery", state } },
      energy: {
        import_price: FLAT,
        battery: { device: "battery", capacity_kwh: 10, max_charge_w: 5000, reserve },
      },
    });
    const levels = (await home.plan()).slots.flatMap(({ planned_soc }) => planned_soc ?? []);
    expect(Math.min(...levels)).toBeCloseTo(lowest, 0);
  },
);

test("on a flat tariff nothing is sent and nothing is claimed, and a needless charge is called a loss", async () => {
  const home = await energyHome({ energy: { import_price: FLAT }, soc: 60 });
  await home.live("30m");
  expect(home.device("battery").received).toEqual([]);
  expect(await home.savings()).toMatchObject({ saving: 0, hours: 0.5 });
  await home.owner.submit(battery({ mode: "charge", power_w: 5000 }, { for: "30m" }));
  await home.live("30m");
  expect((await home.ask("energy.savings", {}, home.agent())).data).toMatchObject({
    summary: expect.stringMatching(/lost €0\.\d\d/),
  });
});

test("it keeps to the policy's bounds, and so is never denied", async () => {
  const sources = { planner: { params: { power_w: { min: 0, max: 1800 } } } };
  const home = await energyHome({ actions: { "battery.set": { ...batteryPolicy, sources } } });
  expect(home.device("battery").received).toEqual([{ mode: "charge", power_w: 1800 }]);
  home.reloadPolicy({ "battery.set": { ...batteryPolicy, params: { mode: { enum: ["auto", "hold"] } } } });
  await home.settle();
  expect(home.state("battery").mode).not.toBe("charge");
  expect(home.view.activity({ outcome: "denied" })).toEqual([]);
});

test("a load that comes on during a charge makes it give way to the grid limit at once", async () => {
  const home = await energyHome({ energy: { max_import_w: 7000 } });
  const powers = [];
  for (const power_w of [4800, 4900, 6900]) {
    home.device("meter").report({ power_w });
    await home.settle();
    powers.push(home.state("battery").mode === "charge" ? home.state("battery").power_w : 0);
  }
  expect(powers).toEqual([2000, 2000, 0]);
});

test("the kill switch ends its charge with no card, and after the release it asks afresh", async () => {
  const home = await energyHome();
  await home.controls.engage(OWNER);
  await home.advance("16m");
  expect([home.state("battery").mode, home.view.approvals()]).toEqual(["auto", []]);
  expect((await home.plan()).detail).toContain("The plan for Battery waits.");
  await home.controls.release(OWNER);
  await home.settle();
  expect(home.state("battery").mode).toBe("charge");
});

test("a person's undo sticks, and a rule's lease is left alone", async () => {
  const home = await energyHome({ actions: { "battery.set": { ...batteryPolicy, hold: "10m" } } });
  await home.controls.undo(OWNER, home.view.activity({ sourceKind: "planner" })[0].id);
  await home.advance("9m");
  expect(home.state("battery").mode).toBe("auto");
  await home.advance("2m");
  expect(home.state("battery").mode).toBe("charge");
  expect(verdict(await home.rule("car").submit(battery({ mode: "hold" }, { for: "10m" })))).toBe(
    "executed/ok",
  );
  await home.advance("9m");
  expect(home.state("battery").mode).toBe("hold");
  await home.advance("2m");
  expect(home.state("battery").mode).toBe("charge");
});

test.each([
  [{ tier: 3 }, "proposed"],
  [{ dry_run: true }, "dry_run"],
])("under %o a step is asked for once, and no card outlives it", async (keys, outcome) => {
  const home = await energyHome({
    actions: { "battery.set": { ...batteryPolicy, ...keys } },
    now: "2031-01-14T03:30:00+01:00",
  });
  await home.advance("20m");
  expect(home.view.activity({}).map((action) => action.outcome)).toEqual([outcome]);
  await home.advance("11m");
  expect([home.view.approvals(), home.device("battery").received]).toEqual([[], []]);
});

test("a deaf battery is asked three times, and then a person is told", async () => {
  const home = await energyHome({ now: "2031-01-14T01:59:00+01:00", soc: 10 });
  home.device("battery").respond = () => ({ status: "refused", detail: "Busy." });
  await home.advance("30m");
  expect(home.device("battery").received).toHaveLength(3);
  expect(plannerNotices(home)).toEqual([
    expect.stringMatching(/^command_lost: The energy planner asked Battery .* 3 times/),
  ]);
});

test("a clean restart in the middle of a charge ends it, takes it up again, and loses no record", async () => {
  const home = await energyHome();
  await home.live("30m");
  const before = await home.savings();
  await home.restart({ after: "1m", clean: true });
  await home.advance("6m");
  expect(home.device("battery").received.map(({ mode }) => mode)).toEqual(["charge", "auto", "charge"]);
  expect(await home.savings()).toEqual(before);
});

test("when planning fails the battery goes back to auto with one notice, and it recovers by itself", async () => {
  let broken = false;
  const home = await energyHome({
    solve: async (input) => (broken ? Promise.reject(new Error("Out of memory.")) : planHouse(input)),
  });
  broken = true;
  await home.advance("50m");
  expect([home.state("battery").mode, (await home.plan()).status]).toEqual(["auto", "fallback"]);
  expect(plannerNotices(home)).toEqual([
    expect.stringMatching(/^planner: Planning failed.* Battery is left in auto/),
  ]);
  broken = false;
  await home.advance("10m");
  expect(home.state("battery").mode).toBe("charge");
});

test("a meter that falls silent ends the charge", async () => {
  const home = await energyHome();
  home.device("meter").leave();
  await home.settle();
  expect(home.state("battery").mode).toBe("auto");
  expect((await home.plan()).detail).toBe("The meter “Meter” is unavailable. Battery is left in auto.");
});

test.each([
  ["battery", "soc", 20, 0],
  ["meter", "power_w", 1000, "15m"],
])("an error code for %s.%s ends the charge, and a good value resumes it", async (id, name, good, wait) => {
  const home = await energyHome();
  home.device(id).report({ [name]: 65535 });
  await home.advance(wait);
  expect([home.state("battery").mode, (await home.plan()).status]).toEqual(["auto", "fallback"]);
  home.device(id).report({ [name]: good });
  await home.advance("1m");
  expect(home.state("battery").mode).toBe("charge");
});

test("when the feed ends, the price is unknown and the battery is left in auto", async () => {
  const { source } = await priceList("2031-01-14T02:00+01:00", [[60, -0.05]]);
  const home = await energyHome({ energy: { import_price: source }, now: "2031-01-14T02:45:00+01:00" });
  await home.advance(0);
  expect(home.planner.energy.facts()).toMatchObject({ price: -0.05 });
  await home.advance("21m");
  expect(home.planner.energy.facts()).toEqual({ export_price: 0 });
  expect(await home.plan()).toMatchObject({
    status: "fallback",
    changes: [],
    prices_until: "2031-01-14T02:00:00.000Z",
  });
  expect(plannerNotices(home)).toEqual([expect.stringContaining("The present price is unknown.")]);
});

test("a grid meter stands in for the load", async () => {
  const home = await energyHome({
    energy: { import_price: FLAT, load: undefined, grid: { device: "meter", multiply: -1 } },
  });
  home.device("meter").report({ power_w: -200 });
  home.device("battery").report({ flow_w: -500 });
  await home.advance("15m");
  expect((await home.plan()).slots[95].load_w).toBe(700);
  home.device("meter").report({ power_w: 2500 });
  await home.advance("15m");
  expect((await home.plan()).slots[95]).toMatchObject({ load_w: 0, pv_w: 2000 });
});

test("with no energy section it is off, and a config that names a wrong device is refused", async () => {
  expect(await (await energyHome({ config: { energy: undefined } })).plan()).toMatchObject({ status: "off" });
  const energy = {
    battery: { device: "heater", capacity_kwh: 5, max_charge_w: 2000 },
    pv: { device: "roof" },
  };
  await expect(energyHome({ energy })).rejects.toThrow(
    /hearthgate.yaml:\d+:\d+: energy.battery.device is "heater", which is a plug.*energy.pv.device is "roof"/s,
  );
});

test("a home has one currency", async () => {
  await expect(energyHome({ config: { currency: "GBP" } })).rejects.toThrow(
    "currency is GBP, but energy.currency is EUR",
  );
});

test("against a controller that keeps reverting the battery it backs off, says so, and spares the cap", async () => {
  const home = await energyHome({
    actions: { "battery.set": { ...batteryPolicy, tier: 2, caps: [{ count: 20, per: "day" }] } },
  });
  for (let minute = 0; minute < 100; minute++) {
    home.device("battery").report({ mode: "auto" });
    await home.advance("1m");
  }
  expect(home.device("battery").received.length).toBeLessThanOrEqual(7);
  expect(plannerNotices(home)).toEqual([
    expect.stringContaining("The energy planner goes on trying, but less often."),
  ]);
  expect(verdict(await home.owner.submit(battery({ mode: "hold" })))).toBe("executed/ok");
});

test("no caller can make a lease the planner's by the id of its request", async () => {
  const home = await energyHome({ energy: { import_price: FLAT }, soc: 60 });
  await home.agent().submit(battery({ mode: "hold" }, { id: "plan-mine", for: "1h" }));
  await home.advance("30m");
  expect(home.state("battery").mode).toBe("hold");
});

test("the battery's plan keeps to its min_interval, however the prices flicker", async () => {
  const quarters = ["02:00", "02:30", "03:00", "03:30", "04:00", "04:30"];
  const dips = quarters.map((from): [string, string, number] => [
    from,
    from.replace(/0$/, "5").replace(":05", ":15").replace(":35", ":45"),
    0.05,
  ]);
  const commandTimes = async (policy: object) => {
    const home = await energyHome({
      energy: { import_price: tariff(0.4, ...dips) },
      actions: { "battery.set": { ...batteryPolicy, ...policy } },
    });
    await home.live("2h");
    expect(home.state("battery").soc).toBeGreaterThan(30);
    const asked = home.view.activity({ device: "battery" }).filter(({ purpose }) => purpose !== "lease_end");
    return new Set(asked.map(({ at, outcome }) => `${outcome} at :${at.slice(14, 16)}`));
  };
  expect(await commandTimes({})).toContain("executed at :15");
  expect(await commandTimes({ min_interval: "30m" })).toEqual(
    new Set(["executed at :00", "executed at :30"]),
  );
});

test("a large jump in the charge level makes a new plan, and a small one does not", async () => {
  const home = await energyHome();
  const madeAfter = async (soc: number) => {
    await home.advance("1m");
    home.device("battery").report({ soc });
    await home.settle();
    return (await home.plan()).made_at;
  };
  expect([await madeAfter(24), await madeAfter(90)]).toEqual([
    "2031-01-14T01:00:00.000Z",
    "2031-01-14T01:02:00.000Z",
  ]);
});

test.each([
  ["mqtt", {}, false],
  [
    "evcc",
    { connector: "evcc", url: "http://127.0.0.1:1", state_topic: undefined, command_topic: undefined },
    true,
  ],
])("on %s, the plan knows whether the sun charges a battery that holds", async (_name, settings, charges) => {
  const seen: unknown[] = [];
  await energyHome({
    settings: { battery: settings },
    solve: async (input) => {
      seen.push(runSlot(input.battery?.battery as Battery, 5, { mode: "hold", powerKw: 0 }, SUNNY).flowKw);
      return planHouse(input);
    },
  });
  expect(seen[0]).toBe(charges ? 2 : 0);
});

test("the plan counts on no mode that does less than its name says", async () => {
  const mode = (work: number, effect = {}) => ({ write: [{ work }], ...effect });
  const modes = {
    auto: mode(0),
    charge: mode(1, { charges: "from_sun" }),
    discharge: mode(2),
    hold: mode(3, { discharges: "for_house" }),
  };
  const seen: unknown[] = [];
  await energyHome({
    settings: { battery: { properties: { soc: {} }, points: { work: {} }, modes, allow_no_watchdog: true } },
    solve: async (input) => {
      seen.push(input.battery?.allowed);
      return planHouse(input);
    },
  });
  expect(seen[0]).toMatchObject({ chargeKw: 0, hold: false });
});
