import { describe, expect, test } from "vitest";
import { MEMBER, OWNER, plug, plugPolicy, setpoint, testHouse, verdict } from "../support/house.js";

const DAY_MS = 86_400_000;

async function busyHouse() {
  const caps = [{ count: 1, per: "day" }];
  const house = await testHouse({ actions: { "plug.set": { ...plugPolicy, tier: 2, caps } } });
  await house.rule().submit(plug("heater", true, { for: "30m" }));
  const { id } = await house.rule().submit(setpoint(21));
  const { approval_id: card = "" } = await house.rule().submit(plug("lamp", true));
  house.notices.length = 0;
  return { house, id, card };
}

describe("a clock that comes up well behind", () => {
  test("ends leases, cards and undo windows, renews no cap, and tells a person once", async () => {
    const { house, id, card } = await busyHouse();
    await house.restart({ after: -DAY_MS });
    expect(house.device("heater").state.on).toBe(false);
    expect(verdict(await house.controls.undo(OWNER, id))).toBe("denied/undo_expired");
    expect(verdict(await house.controls.approve(OWNER, card))).toBe("denied/expired");
    expect(verdict(house.rule().preview(plug("lamp", true)))).toBe("proposed/cap");
    expect(house.core.audit.query({ kind: "lease" })[0]?.source).toEqual({ kind: "system", name: "clock" });
    house.clock.step(-60_000);
    await house.advance("1m");
    expect(house.view.clock()).toEqual({ now: "2031-01-13T11:00:00.000Z", behind: true });
    expect(house.notices).toMatchObject([
      {
        event: "clock_behind",
        subject: "clock",
        title: "The clock looks wrong",
        message: expect.stringContaining("2031-01-13T11:00:00.000Z"),
      },
    ]);
  });

  test("closes the rollback of an engaged switch too", async () => {
    const { house, id } = await busyHouse();
    await house.controls.engage(OWNER);
    await house.advance("20m");
    await house.restart({ after: -DAY_MS, clean: true });
    await house.controls.engage(OWNER, { rollback: [id] });
    await house.settle();
    expect(house.device("living_room").state.setpoint).toBe(21);
  });

  test("is right again once it is set, or an owner accepts it", async () => {
    const { house } = await busyHouse();
    await house.restart({ after: -DAY_MS });
    const states: boolean[] = [];
    house.core.events.on("clock.changed", ({ behind }) => states.push(behind));
    house.clock.step(DAY_MS);
    await house.advance("1m");
    house.clock.step(-DAY_MS);
    await house.advance("5s");
    await expect(house.controls.acceptClock(MEMBER)).rejects.toThrow("can accept the clock.");
    expect((await house.controls.acceptClock(OWNER)).behind).toBe(false);
    expect(states).toEqual([false, true, false]);
    expect(house.core.audit.query({ kind: "clock", limit: 3 }).map(({ data }) => data)).toEqual([
      { behind: false, step_ms: 0 },
      { accepted: true },
      { behind: true, step_ms: -DAY_MS },
    ]);
    await house.restart();
    expect(house.view.clock().behind).toBe(false);
  });
});

test("a clock that is a little behind ends nothing", async () => {
  const { house } = await busyHouse();
  await house.restart({ after: -60_000 });
  expect([house.view.leases().length, house.view.approvals().length, house.notices]).toEqual([1, 1, []]);
});

test.each([40 * DAY_MS, -40 * DAY_MS])("a step of %d ms renews and cuts short nothing", async (stepMs) => {
  const { house, id } = await busyHouse();
  house.clock.step(stepMs);
  await house.advance("14m");
  expect(verdict(house.rule().preview(plug("lamp", true)))).toBe("proposed/cap");
  expect(house.view.approvals()).toHaveLength(1);
  expect(Date.parse(house.view.action(id)?.undo_until ?? "") - house.clock.now()).toBe(60_000);
  await house.advance("15m");
  expect(house.device("heater").state.on).toBe(true);
  await house.advance("1m");
  expect(house.device("heater").state.on).toBe(false);
});

test("a step just before a stop is not counted as time that passed", async () => {
  const { house } = await busyHouse();
  house.clock.step(40 * DAY_MS);
  await house.restart({ clean: true });
  expect(verdict(house.rule().preview(plug("lamp", true)))).toBe("proposed/cap");
});
