import { describe, expect, test } from "vitest";
import {
  battery,
  MEMBER,
  OWNER,
  plug,
  plugPolicy,
  setpoint,
  testHouse,
  thermostatPolicy,
  verdict,
} from "../support/house.js";

test("any person engages it, only an owner releases it, and it outlives a crash", async () => {
  const house = await testHouse();
  await expect(house.controls.engage({ name: "it", role: "agent" })).rejects.toThrow(
    "can engage the kill switch.",
  );
  const engaged = { engaged: true, by: "member", reason: "Smoke", since: "2031-01-14T11:00:00.000Z" };
  expect(await house.controls.engage(MEMBER, { reason: "Smoke" })).toEqual(engaged);
  await house.restart({ after: "1h" });
  expect(house.view.killSwitch()).toEqual(engaged);
  await expect(house.controls.release(MEMBER)).rejects.toThrow("Only an owner can release the kill switch.");
  expect(await house.controls.release(OWNER)).toEqual({ engaged: false });
  await house.restart();
  expect(house.view.killSwitch()).toEqual({ engaged: false });
  expect(house.core.audit.query({ kind: "kill_switch" })).toMatchObject([
    { source: { name: "owner" }, data: { engaged: false } },
    { source: { name: "member" }, data: { engaged: true, reason: "Smoke", rollback: false } },
  ]);
});

test("each change is told once", async () => {
  const house = await testHouse();
  const states: boolean[] = [];
  house.core.events.on("kill.changed", ({ engaged }) => states.push(engaged));
  for (const reason of ["Smoke.", "Again"]) await house.controls.engage(MEMBER, { reason });
  await Promise.all([house.controls.release(OWNER), house.controls.release(OWNER)]);
  await house.advance("1s");
  await house.controls.engage(OWNER);
  expect(states).toEqual([true, false, true]);
  expect(house.notices.map(({ event, title, message }) => [event, title, message.split(".")[0]])).toEqual([
    ["kill_switch", "The kill switch is engaged", "member engaged the kill switch: Smoke"],
    ["kill_switch", "The kill switch is engaged", "owner engaged the kill switch"],
  ]);
  expect(house.notices[0]?.message).toContain("Smoke. Nothing runs");
  expect(house.notices[0]?.subject).not.toBe(house.notices[1]?.subject);
});

test("under it everyone's request waits, a protective one too, and releasing it runs none", async () => {
  const house = await testHouse();
  await house.controls.engage(OWNER);
  for (const asker of [house.owner, house.agent(), house.rule()]) {
    expect(verdict(await asker.submit(plug("heater", true), { protective: true }))).toBe(
      "proposed/kill_switch",
    );
  }
  await house.controls.release(OWNER);
  await house.advance("1m");
  expect(house.device("heater").received).toEqual([]);
});

test("it is checked once more just before the send, and the cap is given back", async () => {
  const caps = [{ count: 1, per: "day" }];
  const house = await testHouse({ actions: { "plug.set": { ...plugPolicy, tier: 2, caps } } });
  const answer = house.rule().submit(plug("heater", true, { for: "5m" }));
  await Promise.resolve();
  await house.controls.engage(OWNER);
  expect(await answer).toMatchObject({
    outcome: "failed",
    reason: "kill_switch",
    detail: "The kill switch was engaged just before it was sent.",
  });
  await house.controls.release(OWNER);
  expect([house.device("heater").received, house.view.leases()]).toEqual([[], []]);
  expect(verdict(house.rule().preview(plug("heater", true)))).toBe("permitted/ok");
});

describe("engaging it", () => {
  test("ends every lease, but for protective ones, which end on time", async () => {
    const house = await testHouse();
    await house.rule().submit(battery({ mode: "charge" }));
    await house.rule().submit(plug("heater", true, { for: "10m" }), { protective: true });
    await house.controls.engage(OWNER);
    await house.advance("9m");
    expect([house.device("battery").state.mode, house.device("heater").state.on]).toEqual(["auto", true]);
    expect(house.core.audit.query({ kind: "lease" })).toMatchObject([
      { source: { name: "owner" }, device: "battery" },
    ]);
    await house.advance("1m");
    expect(house.device("heater").state.on).toBe(false);
  });

  test("also ends a lease that a failed request brings back", async () => {
    const house = await testHouse();
    await house.rule().submit(setpoint(21, { for: "1h" }));
    const answer = house.rule().submit(setpoint(22, { for: "1h" }), { protective: true });
    await Promise.resolve();
    await house.controls.engage(OWNER);
    await answer;
    await house.settle();
    expect(house.device("living_room").received).toEqual([{ setpoint: 21 }, { setpoint: 19 }]);
    expect(house.core.audit.query({ kind: "lease" })[0]?.source).toEqual({
      kind: "system",
      name: "kill switch",
    });
  });
});

describe("a rollback", () => {
  const holding = { "thermostat.set": { ...thermostatPolicy, hold: "1h" } };

  test("takes back what rules, the planner and agents did by themselves, newest first, with no hold", async () => {
    const house = await testHouse({ actions: holding });
    await house.rule().submit(setpoint(20));
    await house.agent().submit(setpoint(21));
    await house.core.bind({ kind: "planner", name: "planner" }).submit(battery({ reserve: 50 }));
    await house.owner.submit(plug("lamp", true));
    await house.rule().submit(plug("heater", true), { protective: true });
    await house.controls.engage(OWNER, { rollback: true });
    await house.settle();
    expect(house.device("living_room").received.map((params) => params.setpoint)).toEqual([20, 21, 20, 19]);
    expect(house.device("battery").state.reserve).toBe(10);
    expect([house.device("lamp").state.on, house.device("heater").state.on]).toEqual([true, true]);
    expect(house.view.activity({ limit: 1 })).toMatchObject([
      { purpose: "rollback", source: { name: "owner" } },
    ]);
    expect(house.view.holds()).toEqual([]);
  });

  test("goes on past an action whose own commit then fails", async () => {
    const house = await testHouse();
    await house.rule().submit(setpoint(20));
    const doomed = house.rule().submit(setpoint(40));
    // It is decided by now, and not yet committed.
    await new Promise((resolve) => process.nextTick(resolve));
    const ids = house.view.activity({}).map(({ id }) => id);
    const engaged = house.controls.engage(OWNER, { rollback: ids });
    house.owned.store.database.exec("ROLLBACK");
    await Promise.all([doomed, engaged, house.advance("5s")]);
    expect(ids).toHaveLength(2);
    expect(house.device("living_room").received.map((params) => params.setpoint)).toEqual([20, 19]);
  });

  test("passes over conflicts, what is too old, and what a person approved, and logs no refusal", async () => {
    const house = await testHouse({ actions: { "battery.set": undefined } });
    await house.rule().submit(plug("lamp", true));
    await house.advance("15m");
    await house.rule().submit(setpoint(20));
    house.device("living_room").report({ setpoint: 22 });
    const { approval_id = "" } = await house.rule().submit(battery({ reserve: 50 }));
    await house.controls.approve(OWNER, approval_id);
    await house.controls.engage(OWNER, { rollback: true });
    await house.settle();
    expect(house.view.activity({})).toHaveLength(3);
  });

  test("leaves a value that a person or a protective rule has since asked for too", async () => {
    const house = await testHouse({ actions: holding });
    await house.rule().submit(setpoint(20));
    await house.owner.submit(setpoint(20));
    await house.rule().submit(plug("heater", true));
    await house.rule("frost").submit(plug("heater", true, { for: "1h" }), { protective: true });
    await house.controls.engage(OWNER, { rollback: true });
    await house.settle();
    expect([house.device("living_room").state.setpoint, house.device("heater").state.on]).toEqual([20, true]);
  });

  test("takes back what an agent did at the holder's word", async () => {
    const house = await testHouse({ actions: holding });
    await house.owner.submit(setpoint(20));
    await house.advance("1s");
    await house.agent().submit(setpoint(22), { answers: { person: "owner", atMs: house.clock.now() } });
    await house.controls.engage(OWNER, { rollback: true });
    await house.settle();
    expect(house.device("living_room").received.map((params) => params.setpoint)).toEqual([20, 22, 20]);
  });

  test("catches a command that was under way", async () => {
    const house = await testHouse();
    house.device("heater").respond = () => undefined;
    void house.rule().submit(plug("heater", true));
    await house.settle();
    await house.controls.engage(OWNER, { rollback: true });
    await house.advance("10s");
    expect(house.device("heater").received).toEqual([{ on: true }, { on: false }]);
  });

  test("of chosen ids works later too, for whatever was open when the switch was engaged", async () => {
    const house = await testHouse({ actions: holding });
    const old = await house.rule().submit(plug("heater", true));
    await house.advance("15m");
    const { id } = await house.owner.submit(setpoint(20));
    await house.rule().submit(plug("lamp", true));
    await house.controls.engage(OWNER);
    await house.advance("2h");
    await house.controls.engage(MEMBER, { rollback: [id, id, old.id, "unknown"] });
    await house.settle();
    const reversals = house.view.activity({}).filter(({ purpose }) => purpose === "rollback");
    expect(reversals.map(verdict).sort()).toEqual(["denied/undo_expired", "executed/ok"]);
    expect([house.device("living_room").state.setpoint, house.device("lamp").state.on]).toEqual([19, true]);
    expect(house.view.holds()).toMatchObject([{ by: "member" }]);
  });

  test.each([
    [false, 19],
    [true, 21],
  ])("brings back a replaced lease only if it is protective (%s)", async (protective, expected) => {
    const house = await testHouse();
    await house.rule().submit(setpoint(21, { for: "1h" }), { protective });
    const { id } = await house.owner.submit(setpoint(22));
    await house.controls.engage(OWNER, { rollback: [id] });
    await house.settle();
    expect(house.device("living_room").received.map((params) => params.setpoint)).toEqual([21, 22, expected]);
  });
});
