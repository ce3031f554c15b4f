import { describe, expect, test } from "vitest";
import {
  battery,
  batteryPolicy,
  GATEWAY,
  OWNER,
  plug,
  plugPolicy,
  setpoint,
  testHouse,
  thermostatPolicy,
  verdict,
} from "../support/house.js";

function cappedHouse(count: number, per: string, options = {}) {
  return testHouse({
    actions: { "plug.set": { ...plugPolicy, tier: 2, caps: [{ count, per }] } },
    ...options,
  });
}

describe("a count cap", () => {
  test("is reserved race-free across devices", async () => {
    const ids = Array.from({ length: 12 }, (_, index) => `plug_${index}`);
    const devices = Object.fromEntries(ids.map((id) => [id, { kind: "plug", state: { on: false } }]));
    const house = await cappedHouse(5, "day", { devices });
    const results = await Promise.all(ids.map((id) => house.rule().submit(plug(id, true))));
    expect(results.filter(({ outcome }) => outcome === "executed")).toHaveLength(5);
    expect(ids.flatMap((id) => house.device(id).received)).toHaveLength(5);
  });

  test.each([
    ["minute", "2031-01-14T12:00:30+01:00", 60_000],
    ["hour", "2031-01-14T12:30:00+01:00", 3_600_000],
    ["day", "2031-01-14T23:30:00+01:00", 1_800_000],
    ["day", "2031-10-26T00:00:00+02:00", 25 * 3_600_000],
    ["month", "2031-01-30T23:00:00+01:00", 25 * 3_600_000],
  ])("for a %s, spent at %s, is back after %d ms, also across a restart", async (per, now, backMs) => {
    const house = await cappedHouse(1, per, { now });
    await house.rule().submit(plug("lamp", true));
    await house.restart({ after: backMs - 1 });
    expect(verdict(house.rule().preview(plug("lamp", false)))).toBe("proposed/cap");
    await house.advance(1);
    expect(verdict(house.rule().preview(plug("lamp", false)))).toBe("permitted/ok");
  });

  test("is given back only by a sure failure", async () => {
    const house = await cappedHouse(1, "day");
    house.device("lamp").respond = () => ({ status: "refused", detail: "No." });
    await house.rule().submit(plug("lamp", true));
    house.device("lamp").respond = () => ({ status: "unknown", detail: "Maybe." });
    expect((await house.rule().submit(plug("lamp", true))).outcome).toBe("unconfirmed");
    expect(verdict(await house.rule().submit(plug("heater", true)))).toBe("proposed/cap");
  });

  test("is not spent by safe values, a renewal, an undo or the end of a lease", async () => {
    const house = await cappedHouse(2, "day", { settings: { lamp: { safe: { on: false } } } });
    await house.rule().submit(plug("lamp", false));
    await house.rule().submit(plug("heater", true, { for: "1m" }));
    const renewal = await house.rule().submit(plug("heater", true, { for: "2m" }));
    await house.controls.undo(OWNER, renewal.id);
    await house.advance("5m");
    expect(verdict(await house.rule().submit(plug("heater", true)))).toBe("executed/ok");
    expect(verdict(await house.rule().submit(plug("heater", false)))).toBe("proposed/cap");
  });

  test("counts what was approved", async () => {
    const house = await cappedHouse(1, "hour");
    await house.rule().submit(plug("lamp", true));
    await house.advance("30m");
    const { approval_id = "" } = await house.rule().submit(plug("heater", true));
    expect(house.view.approval(approval_id)?.caps).toEqual([
      { scope: "plug.set", unit: "count", per: "hour", limit: 1, left: 0 },
    ]);
    await house.controls.approve(OWNER, approval_id);
    await house.advance("31m");
    expect(verdict(await house.rule().submit(plug("lamp", false)))).toBe("proposed/cap");
  });
});

describe("an amount cap", () => {
  const order = { tier: 2, undo: "not_needed", dry_run: false, budgets: ["shopping"] };
  const shop = () =>
    testHouse({
      budgets: { shopping: { caps: [{ amount: 0.3, per: "day" }] } },
      actions: {
        buy: { ...order, cost: "price", params: { price: { type: "number" } } },
        order: { ...order, cost: "basket.sum", params: { basket: { type: "object" } } },
      },
    });

  test("adds whole cents over all that share its budget, and counts a part of one as one", async () => {
    const { permits } = (await shop()).core;
    const buy = async (price: number) =>
      verdict(await permits.decide(GATEWAY, { action: "buy", params: { price } }));
    expect(await buy(0.07)).toBe("permitted/ok");
    expect(
      verdict(await permits.decide(GATEWAY, { action: "order", params: { basket: { sum: 0.22 } } })),
    ).toBe("permitted/ok");
    expect([await buy(0.001), await buy(0.001), await buy(0)]).toEqual([
      "permitted/ok",
      "proposed/cap",
      "permitted/ok",
    ]);
  });

  test.each([{ sum: -1 }, { sum: "5" }, { sum: 1.1e12 }, {}, undefined])(
    "denies a cost of %j",
    async (basket) => {
      const { permits } = (await shop()).core;
      const params = basket ? { basket } : {};
      expect(verdict(await permits.decide(GATEWAY, { action: "order", params }))).toBe("denied/bounds");
    },
  );
});

describe("a grid charge", () => {
  async function pricedHouse(pricePerKwh: number | undefined) {
    const caps = [{ amount: 3, per: "day" }];
    const house = await testHouse({
      actions: { "battery.set": { ...batteryPolicy, tier: 2, cost: "grid_charge", caps } },
    });
    house.addService({
      estimateCost: ({ params, fromMs, untilMs }) =>
        pricePerKwh === undefined
          ? undefined
          : (Number(params.power_w) * (untilMs - fromMs) * pricePerKwh) / 3.6e9,
    });
    const { spends, audit } = house.owned.store;
    const costOf = async (...request: Parameters<typeof battery>) => {
      const spent = () => spends.total("battery.set", "day", audit.timeline.now()).amount;
      const before = spent();
      expect(verdict(await house.agent().submit(battery(...request)))).toBe("executed/ok");
      return spent() - before;
    };
    return { house, costOf };
  }

  test("costs power times lease times price, up to the cap", async () => {
    const { house, costOf } = await pricedHouse(0.5);
    expect(await costOf({ mode: "charge", power_w: 2000 }, { for: "2h" })).toBe(200);
    expect(verdict(await house.agent().submit(battery({ mode: "charge", power_w: 2500 })))).toBe(
      "proposed/cap",
    );
  });

  test("costs only its new part when it is made longer, and nothing when it is cut short", async () => {
    const { house, costOf } = await pricedHouse(0.1);
    expect(await costOf({ mode: "charge", power_w: 1000 })).toBe(10);
    await house.advance("30m");
    expect(await costOf({ mode: "charge", power_w: 1000 })).toBe(5);
    expect(await costOf({ mode: "charge" }, { for: "10m" })).toBe(0);
  });

  test("cannot be had for free by raising the power afterwards", async () => {
    const { costOf } = await pricedHouse(0.1);
    expect(await costOf({ power_w: 100 })).toBe(0);
    expect(await costOf({ mode: "charge" }, { for: "2h" })).toBe(2);
    expect(await costOf({ power_w: 5000 })).toBe(100);
    expect(await costOf({ mode: "discharge" })).toBe(0);
  });

  test("is paid in full when it replaces another forced mode", async () => {
    const { costOf } = await pricedHouse(0.1);
    await costOf({ mode: "discharge", power_w: 1000 }, { for: "2h" });
    expect(await costOf({ mode: "charge" }, { for: "1h" })).toBe(10);
  });

  test("needs no price to be cut short", async () => {
    const { house, costOf } = await pricedHouse(0.1);
    await costOf({ mode: "charge", power_w: 1000 }, { for: "1h" });
    house.addService({ estimateCost: () => undefined });
    expect(await costOf({ mode: "charge" }, { for: "1h" })).toBe(0);
  });

  test("is not assumed where a parameter holds the cost, or for another action", async () => {
    const capped = { tier: 2, caps: [{ amount: 3, per: "day" }] };
    const tool = { ...capped, undo: "not_needed", dry_run: false, params: { grid_charge: { min: 0 } } };
    const house = await testHouse({
      actions: {
        "battery.set": { ...batteryPolicy, ...capped, cost: "reserve" },
        buy: { ...tool, cost: "grid_charge" },
      },
    });
    expect(verdict(house.rule().preview(battery({ reserve: 50 })))).toBe("proposed/cap");
    const buy = { action: "buy", params: { grid_charge: 50 } };
    expect(verdict(await house.core.permits.decide(GATEWAY, buy))).toBe("proposed/cap");
  });

  test("earns nothing at a price below zero", async () => {
    expect(await (await pricedHouse(-1)).costOf({ mode: "charge", power_w: 1000 })).toBe(0);
  });

  test.each([undefined, Number.NaN])(
    "is a proposal at a price of %s, with no cost on its card",
    async (price) => {
      const { house } = await pricedHouse(price);
      expect(verdict(await house.agent().submit(battery({ mode: "charge", power_w: 100 })))).toBe(
        "proposed/cap",
      );
      expect(house.view.approvals()[0]?.cost).toBeUndefined();
    },
  );
});

describe("against wear and creep", () => {
  test("a device rests between changes, but can always be undone", async () => {
    const house = await testHouse({ actions: { "plug.set": { ...plugPolicy, min_interval: "5m" } } });
    await house.advance("1m");
    const { id } = await house.rule().submit(plug("heater", true));
    expect(verdict(house.rule().preview(plug("heater", false)))).toBe("proposed/cap");
    expect(verdict(await house.controls.undo(OWNER, id))).toBe("executed/ok");
    await house.advance("299s");
    expect(verdict(house.rule().preview(plug("heater", true)))).toBe("proposed/cap");
    await house.advance("1s");
    expect(verdict(house.rule().preview(plug("heater", true)))).toBe("permitted/ok");
  });

  test("the rest counts from the latest change of any property", async () => {
    const house = await testHouse({
      actions: { "thermostat.set": { ...thermostatPolicy, min_interval: "5m" } },
    });
    const mode = (mode: string) => ({ ...setpoint(0), params: { mode } });
    await house.rule().submit(mode("auto"));
    await house.advance("10m");
    await house.rule().submit(setpoint(20));
    expect(verdict(house.rule().preview(mode("heat")))).toBe("proposed/cap");
  });

  test("lowering one room makes no room to raise another", async () => {
    const room = { kind: "thermostat", state: { setpoint: 19 } };
    const house = await testHouse({
      devices: { living_room: room, hall: room },
      actions: { "thermostat.set": { ...thermostatPolicy, max_move: { setpoint: { by: 2, within: "6h" } } } },
    });
    await house.agent().submit(setpoint(17, { device: "hall" }));
    expect(verdict(house.agent().preview(setpoint(22)))).toBe("proposed/cap");
  });

  test("agents together move a value only so far, whatever others do", async () => {
    const sources = { agent: { max_move: { setpoint: { by: 2, within: "6h" } } } };
    const house = await testHouse({ actions: { "thermostat.set": { ...thermostatPolicy, sources } } });
    await house.agent("one").submit(setpoint(20));
    await house.agent("two").submit(setpoint(21));
    await house.rule().submit(setpoint(22));
    expect(verdict(house.agent().preview(setpoint(22.5)))).toBe("proposed/cap");
    expect(verdict(house.agent().preview(setpoint(21)))).toBe("permitted/ok");
    await house.restart({ after: "6h" });
    expect(verdict(house.agent().preview(setpoint(22.5)))).toBe("permitted/ok");
  });
});

test("a lease that the device has dropped out of is not renewed for free", async () => {
  const house = await testHouse({
    actions: { "plug.set": { ...plugPolicy, tier: 2, caps: [{ count: 1, per: "hour" }] } },
    devices: { heater: { kind: "plug", state: { on: false }, outside_change: "device" } },
  });
  const lease = async () =>
    verdict(await house.outcomeOf(house.rule().submit(plug("heater", true, { for: "30m" }))));
  expect([await lease(), await lease()]).toEqual(["executed/ok", "executed/ok"]);
  house.device("heater").report({ on: false });
  expect(await lease()).toBe("proposed/cap");
});
