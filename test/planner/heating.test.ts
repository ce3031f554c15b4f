import { describe, expect, test } from "vitest";
import { changesIn, sum } from "../../src/planner/numbers.js";
import { atHome, holiday, live, lounge, RESUME, week } from "../climate/support.js";
import { OWNER, verdict } from "../support/house.js";
import { type HeatedHome, heatedHome, PUMP_W } from "./heated-home.js";
import { tariff } from "./home.js";

const PEAK = { import_price: tariff(0.15, ["17:00", "20:00", 0.6]) };
const CHEAP_NIGHT = { import_price: tariff(0.4, ["00:00", "02:00", 0.05]) };
const plain = (text = "") => text.replaceAll("\u00a0", " ");
const setpointsOf = (trace: HeatedHome["trace"]) => trace.map(({ setpoint }) => setpoint);

/** How far each new setpoint was over the room. */
const leadsOf = (trace: HeatedHome["trace"]) =>
  trace.flatMap(({ setpoint, air }, index) =>
    setpoint > (trace[index - 1]?.setpoint ?? 30) ? setpoint - air : [],
  );

/** In the middle of the morning's warm-up. */
async function warmingUp(options = {}) {
  const home = await heatedHome({ now: "2031-01-14T05:30:00+01:00", ...options });
  expect(home.room().reason).toBe("plan");
  return home;
}

describe("warm on time", () => {
  test.each([0, 5])(
    "with %i days of history and no tariff, by steps that call no backup heater",
    async (days) => {
      const home = await heatedHome({ days });
      const { changes, status, zones } = await home.plan();
      expect([status, changes[0]?.params, changes[0]?.why]).toEqual([
        "off",
        { setpoint: 21 },
        "Warms up, to be ready at 06:30.",
      ]);
      expect(zones[0]?.fit?.quality).toBe(days ? "good" : "learning");
      await home.live("7h");
      expect(home.during("14 06:30", "14 06:31")[0]?.air).toBeGreaterThan(20.5);
      expect(setpointsOf(home.during("14 00:00", "14 01:30"))).toEqual(Array(18).fill(17));
      expect(Math.max(...leadsOf(home.trace))).toBeLessThan(1.5);
      expect(Math.max(...setpointsOf(home.trace))).toBe(21);
      expect([home.target(), home.view.leases()]).toEqual(["21 week", []]);
    },
  );

  test("a cheap hour starts nothing early, unless the room may drift", async () => {
    const firstChange = async (drift: object) =>
      (await (await heatedHome({ days: 5, energy: CHEAP_NIGHT, lounge: { drift } })).plan()).changes[0]?.from;
    expect(String(await firstChange({})) >= "2031-01-14T01:00").toBe(true);
    expect(String(await firstChange({ max: 22 })) < "2031-01-14T00:30").toBe(true);
  });

  test("on return from a holiday, and not before it has to", async () => {
    const home = await heatedHome({ days: 5, now: "2031-01-14T00:00:00+01:00" });
    await home.ask(holiday({ until: "2031-01-15 17:00", setpoint: 12 }));
    await home.live("2465m");
    expect(new Set(setpointsOf(home.during("14 00:00", "14 20:00")))).toEqual(new Set([12]));
    expect(home.trace.at(-1)?.air).toBeGreaterThan(20.4);
    expect(Math.max(...leadsOf(home.trace))).toBeLessThan(1.5);
  });

  test("starts at the lowest setpoint that the policy lets the planner ask for", async () => {
    const params = { setpoint: { min: 5, max: 30 }, mode: {} };
    const narrow = { ...live, params, sources: { planner: { params: { setpoint: { min: 20, max: 23 } } } } };
    const home = await heatedHome({ days: 5, actions: { "thermostat.set": narrow } });
    await home.live("395m");
    expect(setpointsOf(home.trace).filter((setpoint) => setpoint > 17 && setpoint < 20)).toEqual([]);
    expect(home.trace.at(-1)?.air).toBeGreaterThan(20.5);
  });

  test("for a slot between two quarter-hours, and never past its end", async () => {
    const first_week = { daily: { "06:20": 21, "06:50": 17 } };
    const home = await heatedHome({ days: 5, lounge: { first_week } });
    await home.live("7h");
    expect(home.during("14 06:20", "14 06:21")[0]?.air).toBeGreaterThan(20.5);
    expect(setpointsOf(home.during("14 06:15", "14 07:00"))).toEqual([...Array(7).fill(21), 17, 17]);
  });

  test("and promises nothing where the time is too short", async () => {
    const home = await heatedHome({ now: "2031-01-14T06:00:00+01:00" });
    expect((await home.plan()).changes[0]?.why).toBe(
      "Warms up for 06:30, but is not expected to be ready by then.",
    );
  });

  test("on a thermostat that loses every other command, with no notice and no card", async () => {
    const home = await heatedHome({ days: 5, now: "2031-01-14T03:00:00+01:00" });
    const pump = home.device("pump");
    pump.respond = (params) => (pump.received.length % 2 === 0 ? params : undefined);
    await home.live("215m");
    expect(home.trace.at(-1)?.air).toBeGreaterThan(20.5);
    expect([home.told(), home.view.approvals(), home.view.holds()]).toEqual([[], [], []]);
  });

  test("not for a room that says so", async () => {
    expect((await (await heatedHome({ lounge: { warm_up: false } })).plan()).changes).toEqual([]);
  });
});

describe("cheap within comfort", () => {
  const costOf = ({ trace }: HeatedHome) =>
    sum(
      trace.map(
        ({ isOn, time }) =>
          (Number(isOn) * PUMP_W * (time >= "14 17" && time < "14 20" ? 0.6 : 0.15)) / 12_000,
      ),
    );

  test("heats ahead of dear hours inside its limits, says why, and counts what that saves", async () => {
    const options = { days: 5, energy: PEAK };
    const home = await heatedHome({ ...options, lounge: { drift: { below: 1, above: 2 } } });
    const whys = (await home.plan()).changes.map(({ why }) => plain(why));
    expect(whys).toContainEqual(
      expect.stringMatching(
        /^Heats ahead at €0.15 a kWh, to use less at 1[78]:.., when power costs €0.60 a kWh/,
      ),
    );
    expect(whys).toContainEqual(expect.stringMatching(/^Eases off while power costs/));
    await home.live("1d");
    const day = setpointsOf(home.during("14 06:30", "14 22:00"));
    expect([Math.min(...day), Math.max(...day)]).toEqual([20, 23]);
    expect(changesIn(setpointsOf(home.trace))).toBeLessThanOrEqual(16);

    const twin = await heatedHome({ ...options, lounge: { warm_up: false } });
    await twin.live("1d");
    const [saved, told] = [costOf(twin) - costOf(home), await home.savings()];
    expect(saved).toBeGreaterThan(0.5);
    // The real thermostat cycles, and ten minutes more or less of it in the dear hours cost this much.
    expect(Math.abs(told.saving - saved)).toBeLessThan(0.3);
    expect(told.auto_bill - told.bill).toBeCloseTo(told.saving);
    expect([told.heating_saving, (await twin.savings()).saving]).toEqual([told.saving, 0]);
  });

  test("a stretch takes no credit for what a later one spares", async () => {
    const energy = { import_price: tariff(0.3, ["00:00", "05:00", 0.1], ["20:00", "22:00", 0.6]) };
    const home = await heatedHome({ days: 5, energy, lounge: { drift: { below: 1 } } });
    const [first, ...rest] = (await home.plan()).changes.map(({ why }) => plain(why));
    expect(first).toMatch(/to use less at 0.:.., when power costs €0.30/);
    expect(rest).toContainEqual(expect.stringMatching(/^Eases off while power costs €0.60/));
  });

  test("at one price all day, it neither heats ahead nor lives at its lower limit", async () => {
    const energy = { import_price: { source: "fixed", price: 0.3 } };
    const home = await heatedHome({ days: 5, energy, lounge: { drift: { below: 1, above: 2 } } });
    const day = (await home.zone())?.setpoints.slice(96 + 32, 96 + 80);
    expect(new Set(day)).toEqual(new Set([21]));
  });

  test.each([
    [{ days: 1, energy: PEAK }, /drifts once it has learnt for three days/],
    [{ days: 5 }, /drifts once the home has a tariff/],
    [{ days: 5, energy: { ...PEAK, rated_w: {} } }, /drifts once its draw is known/],
  ])("does not drift on too little knowledge", async (options, detail) => {
    const home = await heatedHome({ ...options, lounge: { drift: { below: 1, above: 2 } } });
    expect((await home.zone())?.detail).toMatch(detail);
    expect((await home.plan()).changes.filter(({ why }) => !why.startsWith("Warms up"))).toEqual([]);
  });

  test("keeps to a thermostat's min_interval", async () => {
    const slow = { ...live, params: { setpoint: { min: 5, max: 30 }, mode: {} }, min_interval: "1h" };
    const home = await heatedHome({
      days: 5,
      energy: PEAK,
      lounge: { drift: { max: 23 } },
      actions: { "thermostat.set": slow },
    });
    const { slots, zones } = await home.plan();
    const { setpoints = [], plain_setpoints = [] } = zones[0] ?? {};
    const own = slots.filter(
      (_, at) =>
        at > 96 && setpoints[at] !== setpoints[at - 1] && plain_setpoints[at] === plain_setpoints[at - 1],
    );
    expect(new Set(own.map(({ start }) => start.slice(14, 16)))).toEqual(new Set(["00"]));
  });
});

describe("the plain week runs", () => {
  test("once the forecast is gone", async () => {
    const home = await warmingUp();
    await home.loseForecast();
    expect([home.target(), (await home.zone())?.detail]).toEqual([
      "17 week",
      "There is no weather forecast. Its week runs as it is written.",
    ]);
  });

  test("while the planner's requests are only rehearsed", async () => {
    const rehearsed = { ...live, dry_run: undefined, params: { setpoint: { min: 5, max: 30 }, mode: {} } };
    const home = await heatedHome({ actions: { "thermostat.set": rehearsed } });
    expect(await home.zone()).toMatchObject({ status: "plain", detail: expect.stringMatching(/rehearsed/) });
  });

  test.each([
    [
      "with no present price",
      { energy: { import_price: { source: "mqtt", topic: "prices" } } },
      /price is unknown/,
    ],
    ["on a poor fit", { days: 5, noise: (quarter: number) => 2 * Math.sin(quarter ** 2) }, /does not fit/],
    [
      "if the planner needs approval",
      { actions: { "room.set": { tier: 3, params: { setpoint: {} } } } },
      /policy/,
    ],
  ])("%s", async (_name, options, detail) => {
    const home = await heatedHome(options);
    const { zones, changes } = await home.plan();
    expect([zones[0]?.status, zones[0]?.detail, changes]).toEqual([
      "plain",
      expect.stringMatching(detail),
      [],
    ]);
  });
});

describe("the plan gives way at once, and says so", () => {
  test.each<[string, (home: HeatedHome) => Promise<unknown>, string, string]>([
    ["a person", (home) => home.ask(lounge({ setpoint: 16 })), "16 person", "set by hand"],
    ["a rule", (home) => home.ask(lounge({ setpoint: 16 }), home.rule()), "16 override", "set for now"],
    ["an empty house", (home) => home.ask(atHome(false)), "16 away", "nobody is home"],
    ["frost", (home) => home.report("pump", { temperature: 6 }), "17 frost", "frost protection"],
    [
      "a window",
      (home) => home.report("window", { open: true }).then(() => home.advance("2m")),
      "10 window",
      "a window is open",
    ],
  ])("to %s", async (_name, happen, target, words) => {
    const home = await warmingUp();
    await happen(home);
    expect([home.target(), (await home.zone())?.detail]).toEqual([target, `The plan gives way: ${words}.`]);
    expect(home.view.leases("lounge")).toEqual([]);
  });

  test("and comes back when the person hands the room back, which they can still undo", async () => {
    const home = await warmingUp();
    await home.ask(lounge({ setpoint: 16 }));
    const resumed = await home.ask(RESUME);
    expect([home.room().reason, home.room().overridden, home.room().next?.setpoint]).toEqual([
      "plan",
      false,
      21,
    ]);
    expect(verdict(await home.undo(resumed))).toBe("executed/ok");
    expect(home.target()).toBe("16 person");
  });

  test.each([
    ["a holiday", holiday(), "12 holiday"],
    ["a new week", week({ daily: { "00:00": 15 } }), "15 week"],
  ])("to %s, with no flicker", async (_name, request, target) => {
    const home = await warmingUp();
    home.device("pump").received.length = 0;
    await home.ask(request);
    expect([home.target(), home.device("pump").received.length]).toEqual([target, 1]);
  });

  test("to an undo, and stays away for the person's hold", async () => {
    const home = await warmingUp();
    expect(home.view.activity({ noRoutine: true })).toEqual([]);
    expect(verdict(await home.undo({ id: String(home.room().action_id) }))).toBe("executed/ok");
    await home.live("30m");
    expect(setpointsOf(home.trace)).toEqual(Array(6).fill(17));
    expect((await home.zone())?.status).toBe("plain");
  });

  test("to the kill switch", async () => {
    const home = await warmingUp();
    await home.controls.engage(OWNER);
    await home.live("30m");
    expect([home.target(), changesIn(setpointsOf(home.trace))]).toEqual(["17 week", 0]);
    expect((await home.zone())?.detail).toBe("The plan is not carried out. Everything is stopped.");
  });
});

test("a warm-up goes on through a crash, and a jump in the room's reading makes a new plan", async () => {
  const home = await warmingUp();
  const before = home.target();
  await home.restart({ after: "1m" });
  await home.advance("1m");
  expect(home.target()).toBe(before);
  await home.advance("1m");
  await home.report("pump", { temperature: 23 });
  expect((await home.plan()).made_at).toBe("2031-01-14T04:33:00.000Z");
});

describe("one connection", () => {
  const devices = {
    immersion: { kind: "plug", state: { on: false } },
    probe: { kind: "sensor", state: { temperature: 49 } },
    car: { kind: "plug", state: { on: false } },
    battery: { kind: "battery", state: { mode: "auto", power_w: 0, reserve: 10, soc: 10, flow_w: 0 } },
  };
  async function planned(max_import_w?: number) {
    const tank = { plug: "immersion", sensor: "probe", drift: { max: 60 }, hygiene: { enabled: false } };
    const home = await heatedHome({
      ...{ days: 5, devices, lounge: { drift: { max: 22 } }, config: { hot_water: { tank } } },
      energy: {
        import_price: tariff(0.4, ["01:00", "03:00", 0.05]),
        battery: { device: "battery", capacity_kwh: 10, max_charge_w: 5000 },
        rated_w: { lounge: PUMP_W, tank: 3000, car: 7000 },
        max_import_w,
      },
    });
    await home.ask({ action: "goal.plug", params: { device: "car", duration: "1h", by: "07:00" } });
    const plan = await home.plan();
    const gridW = plan.slots.slice(96, 192).map(({ load_w = 0, planned_soc = 0 }, at) => {
      const chargeW = Math.max(0, Number(plan.slots[97 + at]?.planned_soc) - planned_soc) * (400 / 0.95);
      return load_w + chargeW;
    });
    return { plan, mostW: Math.max(...gridW) };
  }

  test("the battery, the room, the tank and the car stay under the limit together, and each gets its turn", async () => {
    expect((await planned()).mostW).toBeGreaterThan(12_000);
    const { plan, mostW } = await planned(10_000);
    expect(mostW).toBeLessThan(10_100);
    expect(new Set(plan.changes.map(({ device }) => device))).toEqual(
      new Set(["battery", "lounge", "tank", "car"]),
    );
    expect(plan.goals[0]?.status).toBe("planned");
  });

  test("a room that heats ahead leaves a tank what its week will need", async () => {
    const first_week = { daily: { "01:00": 75, "03:00": 45 } };
    const tank = { plug: "immersion", sensor: "probe", first_week, hygiene: { enabled: false } };
    const home = await heatedHome({
      ...{ days: 5, devices, lounge: { drift: { max: 22 } }, config: { hot_water: { tank } } },
      energy: {
        import_price: tariff(0.4, ["01:00", "03:00", 0.05]),
        ...{ rated_w: { lounge: PUMP_W, tank: 3000 }, max_import_w: 5000 },
      },
    });
    const night = (await home.plan()).slots.slice(96, 96 + 24);
    expect(Math.max(...night.map(({ water_w = 0 }) => water_w))).toBe(3000);
    expect(Math.max(...night.map(({ load_w = 0 }) => load_w))).toBeLessThan(5100);
  });

  test("a room that eases off for the limit says so, and blames no price", async () => {
    const energy = { import_price: { source: "fixed", price: 0.3 }, max_import_w: 1500 };
    const home = await heatedHome({ days: 5, energy, lounge: { drift: { below: 2 } } });
    expect((await home.plan()).changes.map(({ why }) => why)).toContain(
      "Eases off, to stay under the import limit.",
    );
  });

  test("a tank is made hotter in cheap hours, and never cooler than its week", async () => {
    const { plan } = await planned();
    const { setpoints = [] } = plan.zones.find(({ id }) => id === "tank") ?? {};
    expect(new Set(setpoints.slice(96))).toEqual(new Set([50, 60]));
    expect(setpoints[96 + 11]).toBe(60);
    expect(setpoints.slice(96 + 16, 96 + 88)).toEqual(Array(72).fill(50));
  });
});
