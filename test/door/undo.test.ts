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

async function raisedHouse(policy = {}) {
  const house = await testHouse({ actions: { "thermostat.set": { ...thermostatPolicy, ...policy } } });
  const { id } = await house.rule().submit(setpoint(21));
  const room = house.device("living_room");
  return {
    house,
    id,
    room,
    undo: async (force = false) => verdict(await house.controls.undo(MEMBER, id, { force })),
  };
}

describe("an undo", () => {
  test("is a new request that restores only what the action set", async () => {
    const { house, id, room } = await raisedHouse();
    await house.advance("1m");
    room.report({ mode: "auto" });
    const reversal = await house.controls.undo(MEMBER, id);
    expect(reversal).toMatchObject({ outcome: "executed", reversal_of: id, before: { setpoint: 21 } });
    expect(room.received).toEqual([{ setpoint: 21 }, { setpoint: 19 }]);
    expect(house.view.activity({})).toMatchObject([
      { id: reversal.id, purpose: "undo", source: { kind: "person", name: "member" } },
      { id, undone_by: reversal.id },
    ]);
    expect(house.view.activity({}).map(({ undo_until }) => undo_until)).toEqual([undefined, undefined]);
  });

  test("restores a value from outside the policy's bounds, exactly, whatever the policy now says", async () => {
    const house = await testHouse();
    house.device("living_room").report({ setpoint: 12.2 });
    const { id } = await house.rule().submit(setpoint(21));
    house.reloadPolicy({ "thermostat.set": { ...thermostatPolicy, tier: 3, dry_run: true } });
    expect(verdict(await house.controls.undo(OWNER, id))).toBe("executed/ok");
    expect(house.device("living_room").state.setpoint).toBe(12.2);
  });

  test("answers to the device's limits", async () => {
    const house = await testHouse();
    house.device("living_room").report({ setpoint: 4 });
    const { id } = await house.rule().submit(setpoint(21));
    expect(verdict(await house.controls.undo(OWNER, id))).toBe("denied/bounds");
    expect(house.view.action(id)?.undone_by).toBeUndefined();
  });

  test("by a person sticks", async () => {
    const { house, undo } = await raisedHouse({ hold: "1h" });
    await undo();
    expect(verdict(await house.rule().submit(setpoint(21)))).toBe("denied/hold");
  });

  test("lasts for its window, across a restart", async () => {
    const { house, id, undo } = await raisedHouse();
    const { id: other } = await house.rule().submit(plug("lamp", true));
    await house.restart({ after: 899_999 });
    expect(await undo()).toBe("executed/ok");
    await house.advance(1);
    expect(await house.controls.undo(OWNER, other)).toMatchObject({
      outcome: "denied",
      reason: "undo_expired",
      detail: "The time to undo it has passed.",
      reversal_of: other,
      tier: 1,
    });
    expect(house.view.activity({ limit: 1 })).toMatchObject([
      { purpose: "undo", request: plug("lamp", false), params: { on: false } },
    ]);
    expect(house.view.action(id)?.undone_by).toBeDefined();
  });

  test("happens once, however many tap at the same moment", async () => {
    const { room, undo } = await raisedHouse();
    expect(await Promise.all([undo(), undo(true)])).toEqual(["executed/ok", "denied/already_undone"]);
    expect(room.received).toHaveLength(2);
  });

  test("that failed can be tried again", async () => {
    const { house, id, room, undo } = await raisedHouse();
    const undone: unknown[] = [];
    house.core.events.on(
      "action.updated",
      (activity) => activity.id === id && undone.push(Boolean(activity.undone_by)),
    );
    room.respond = () => ({ status: "refused", detail: "Busy." });
    expect(await undo()).toBe("failed/connector_error");
    room.respond = (params) => params;
    expect(await undo()).toBe("executed/ok");
    expect([undone, house.notices.length]).toEqual([[true, false, true], 1]);
  });

  test("that was lost can be tried again, and counts if it lands late", async () => {
    const { house, id, room, undo } = await raisedHouse();
    room.respond = () => undefined;
    for (const _try of [1, 2]) {
      expect(await house.outcomeOf(undo())).toBe("unconfirmed/timeout");
      await house.settle();
      expect(house.view.action(id)?.undone_by).toBeUndefined();
    }
    room.report({ setpoint: 19 });
    await house.settle();
    expect(await undo()).toBe("denied/already_undone");
  });

  test("is only for people, and for requests that exist", async () => {
    const { house, id } = await raisedHouse();
    const agent = { name: "agent", role: "agent" } as const;
    await expect(house.controls.undo(agent, id)).rejects.toThrow("Only an owner or a member can undo.");
    await expect(house.controls.undoGroup(agent, "run")).rejects.toThrow("can undo.");
    await expect(house.controls.undo(OWNER, "other")).rejects.toMatchObject({
      fault: "not_found",
      message: "There is no such request.",
    });
    await expect(house.controls.undoGroup(OWNER, "other")).rejects.toMatchObject({
      fault: "not_found",
      message: "There is no such group.",
    });
  });
});

test("refusals come in their order", async () => {
  const { house, id, room, undo } = await raisedHouse();
  const done = await house.rule().submit(plug("lamp", true));
  const reversal = await house.controls.undo(OWNER, done.id);
  const denied = await house.rule().submit(setpoint(30));
  const reasonFor = async (one: string) => {
    const { reason, detail } = await house.controls.undo(OWNER, one);
    expect(detail).toMatch(/\w+\.$/);
    return reason;
  };
  room.report({ setpoint: 22 });
  expect(await reasonFor(id)).toBe("undo_conflict");
  await house.controls.engage(OWNER);
  expect([await reasonFor(id), await undo(true)]).toEqual(["kill_switch", "denied/kill_switch"]);
  await house.advance("15m");
  const reasons = await Promise.all([id, done.id, reversal.id, denied.id].map(reasonFor));
  expect(reasons).toEqual(["undo_expired", "already_undone", "not_undoable", "not_undoable"]);
});

describe("a conflict", () => {
  test("is any change since, even one that came back to the same value, until a person forces it", async () => {
    const { house, room, undo } = await raisedHouse();
    room.report({ setpoint: 22 });
    await house.advance("1s");
    room.report({ setpoint: 21 });
    expect([await undo(), await undo(true)]).toEqual(["denied/undo_conflict", "executed/ok"]);
    expect(room.state.setpoint).toBe(19);
  });

  test("is a change back by hand", async () => {
    const { room, undo } = await raisedHouse();
    room.report({ setpoint: 19 });
    expect(await undo()).toBe("denied/undo_conflict");
  });

  test("is a change of any one of its properties", async () => {
    const house = await testHouse();
    const { id } = await house.rule().submit(battery({ reserve: 30, power_w: 100 }));
    house.device("battery").report({ power_w: 200 });
    expect(verdict(await house.controls.undo(OWNER, id))).toBe("denied/undo_conflict");
  });

  test("is a later request that is still pending", async () => {
    const { house, room, undo } = await raisedHouse();
    room.respond = () => undefined;
    await house.outcomeOf(house.rule().submit(setpoint(22)));
    expect(await undo()).toBe("denied/undo_conflict");
  });

  test("is over once the later request has been undone", async () => {
    const { house, room, undo } = await raisedHouse();
    const later = await house.rule().submit(setpoint(22));
    await house.controls.undo(OWNER, later.id);
    expect([await undo(), room.state.setpoint]).toEqual(["executed/ok", 19]);
  });

  test("is over once a later lease has ended", async () => {
    const { house, undo } = await raisedHouse();
    await house.rule().submit(setpoint(22, { for: "1m" }));
    await house.advance("1m");
    expect(await undo()).toBe("executed/ok");
  });

  test("is not a repeat of the same value", async () => {
    const { house, room, undo } = await raisedHouse({ hold: "1h" });
    room.report();
    const repeat = await house.owner.submit(setpoint(21));
    expect(verdict(await house.controls.undo(OWNER, repeat.id))).toBe("executed/ok");
    expect(await undo()).toBe("executed/ok");
  });

  test("is not a value that never arrived, unless something else did", async () => {
    const house = await testHouse();
    const lost = [];
    for (const device of ["lamp", "heater"]) {
      house.device(device).respond = ({ on }) => (on ? undefined : { on: false });
      lost.push(await house.outcomeOf(house.rule().submit(plug(device, true))));
    }
    await house.advance("11m");
    house.device("heater").report({ on: true });
    const reversals = await Promise.all(lost.map(({ id }) => house.controls.undo(OWNER, id)));
    expect(reversals.map(verdict)).toEqual(["executed/ok", "denied/undo_conflict"]);
  });
});

describe("with leases, an undo", () => {
  test("ends the lease that the action began", async () => {
    const house = await testHouse();
    const { id } = await house.rule().submit(plug("heater", true, { for: "5m" }));
    await house.controls.undo(OWNER, id);
    await house.advance("10m");
    expect([house.device("heater").received, house.view.leases()]).toEqual([
      [{ on: true }, { on: false }],
      [],
    ]);
  });

  test("brings back the lease that the action replaced", async () => {
    const house = await testHouse();
    await house.rule().submit(setpoint(21, { for: "10m" }));
    const { id } = await house.owner.submit(setpoint(22));
    await house.controls.undo(OWNER, id);
    expect(house.view.leases()).toMatchObject([
      { value: 21, returns_to: 19, until: "2031-01-14T11:10:00.000Z" },
    ]);
    await house.advance("10m");
    expect(house.device("living_room").state.setpoint).toBe(19);
  });

  test("goes straight to where that lease would have ended by now", async () => {
    const house = await testHouse();
    await house.rule().submit(setpoint(21, { for: "5m" }));
    const { id } = await house.owner.submit(setpoint(22));
    await house.advance("5m");
    await house.controls.undo(OWNER, id);
    expect(house.device("living_room").received.map((params) => params.setpoint)).toEqual([21, 22, 19]);
  });

  test("never leaves a battery in a forced mode with no end", async () => {
    const house = await testHouse();
    house.device("battery").report({ mode: "discharge" });
    const { id } = await house.rule().submit(battery({ mode: "auto", reserve: 20 }));
    await house.controls.undo(OWNER, id);
    expect(house.view.leases()).toMatchObject([
      { property: "mode", value: "discharge", returns_to: "auto", until: "2031-01-14T12:00:00.000Z" },
    ]);
  });
});

describe("a group", () => {
  test("is undone newest first, passing over what did not run or is undone already", async () => {
    const house = await testHouse();
    const run = { group: "run" };
    for (const value of [20, 21, 30]) await house.rule().submit(setpoint(value), run);
    await house.rule().submit(plug("lamp", true), run);
    await house.controls.undo(OWNER, (await house.rule().submit(plug("heater", true), run)).id);
    const reversals = await house.controls.undoGroup(OWNER, "run");
    expect(reversals.map(({ before }) => before)).toEqual([{ on: true }, { setpoint: 21 }, { setpoint: 20 }]);
    expect(house.device("living_room").state.setpoint).toBe(19);
  });

  test("takes back nothing of another, and no undo", async () => {
    const house = await testHouse();
    await house.rule().submit(plug("lamp", true), { group: "other" });
    await house.rule().submit(plug("heater", true), { group: "run" });
    await house.controls.undoGroup(OWNER, "run");
    expect(await house.controls.undoGroup(OWNER, "run")).toEqual([]);
    expect([house.device("lamp").state.on, house.device("heater").state.on]).toEqual([true, false]);
  });

  test("reports each conflict, and can be forced", async () => {
    const house = await testHouse();
    await house.rule().submit(setpoint(20), { group: "run" });
    house.device("living_room").report({ setpoint: 22 });
    expect((await house.controls.undoGroup(OWNER, "run")).map(verdict)).toEqual(["denied/undo_conflict"]);
    expect((await house.controls.undoGroup(OWNER, "run", { force: true })).map(verdict)).toEqual([
      "executed/ok",
    ]);
  });

  test("can be taken back by its own source, with no hold or strike, but for what a person approved", async () => {
    const house = await testHouse({
      actions: {
        "thermostat.set": { ...thermostatPolicy, hold: "1h" },
        "plug.set": { ...plugPolicy, tier: 3 },
      },
    });
    await house.agent().submit(setpoint(20), { group: "turn" });
    const { approval_id = "" } = await house.agent().submit(plug("lamp", true), { group: "turn" });
    await house.controls.approve(OWNER, approval_id);
    expect(await house.agent("other").undoGroup("turn")).toEqual([]);
    expect((await house.agent().undoGroup("turn")).map(verdict)).toEqual(["executed/ok"]);
    expect([house.device("lamp").state.on, house.view.holds(), house.view.standings()]).toEqual([
      true,
      [],
      [],
    ]);
    expect(house.notices.map(({ event }) => event)).toEqual(["action", "approval"]);
  });
});

test("a compensating command answers to its own bounds", async () => {
  const undo = { action: "thermostat.set", params: { setpoint: 17 } };
  const { house, room, undo: tap } = await raisedHouse({ undo });
  house.reloadPolicy({ "thermostat.set": { ...thermostatPolicy, params: { setpoint: { min: 18 } } } });
  expect(await tap()).toBe("denied/bounds");
  house.reloadPolicy({ "thermostat.set": { ...thermostatPolicy, tier: 3 } });
  expect([await tap(), room.state.setpoint]).toEqual(["executed/ok", 17]);
});

test("an approved action with an unknown earlier value, or with no undo, offers none", async () => {
  const house = await testHouse({
    devices: {
      living_room: { kind: "thermostat", state: { mode: "heat" } },
      lamp: { kind: "plug", state: { on: false } },
    },
    actions: { "plug.set": { tier: 3, params: plugPolicy.params } },
  });
  for (const request of [setpoint(21), plug("lamp", true)]) {
    const { id, approval_id = "" } = await house.rule().submit(request);
    const result = await house.controls.approve(OWNER, approval_id);
    expect([result.outcome, result.undo_until]).toEqual(["executed", undefined]);
    expect(verdict(await house.controls.undo(OWNER, id))).toBe("denied/not_undoable");
  }
});

describe("a series", () => {
  async function tappedHouse(...values: number[]) {
    const house = await testHouse({ actions: { "thermostat.set": { ...thermostatPolicy, hold: "1h" } } });
    const tap = (value: number, door = house.member) => door.submit(setpoint(value, { series: "run" }));
    const results = [];
    for (const value of values) results.push(await tap(value));
    return { house, tap, ids: results.map(({ id }) => id), room: house.device("living_room") };
  }

  test("is taken back whole by the undo of its newest, with one command, also after a restart", async () => {
    const { house, tap, room } = await tappedHouse(19.5, 20);
    await house.restart();
    const newest = await tap(20.5);
    expect(newest.before).toEqual({ setpoint: 19 });
    await house.controls.undo(MEMBER, newest.id);
    expect(room.received.map(({ setpoint }) => setpoint)).toEqual([19.5, 20, 20.5, 19]);
  });

  test("starts afresh after a change by a dial or by another person", async () => {
    const { house, tap, room } = await tappedHouse(19.5);
    await house.advance("30s");
    room.report({ setpoint: 22 });
    expect((await tap(22.5)).before).toEqual({ setpoint: 22 });
    expect((await tap(23, house.owner)).before).toEqual({ setpoint: 22.5 });
  });

  test("is only for people", async () => {
    const { house, tap } = await tappedHouse();
    await tap(20, house.rule());
    expect((await tap(21, house.rule())).before).toEqual({ setpoint: 20 });
  });

  test("that is undone with no hold gives back the hold from before it", async () => {
    const { house, tap, ids } = await tappedHouse(19.5, 20);
    await house.controls.undoMany(MEMBER, ids.slice(1), { hold: false });
    expect(house.view.holds()).toEqual([]);

    await house.owner.submit(setpoint(22));
    const holds = house.view.holds();
    await house.advance("5m");
    await house.controls.undoMany(MEMBER, [(await tap(22.5)).id], { hold: false });
    expect(house.view.holds()).toEqual(holds);
  });
});

test("the undo of a rule's change holds, even when it is asked not to", async () => {
  const { house, id } = await raisedHouse({ hold: "1h" });
  await house.controls.undoMany(MEMBER, [id], { hold: false });
  expect(verdict(await house.rule().submit(setpoint(21)))).toBe("denied/hold");
});

describe("a preview", () => {
  test("judges each action as if the newer ones had been undone, and sends nothing", async () => {
    const { house, id, room } = await raisedHouse();
    const second = await house.rule().submit(setpoint(22));
    const logged = house.view.activity({});
    expect(house.controls.previewUndo(MEMBER, [id])).toEqual([
      { id, reason: "undo_conflict", params: { setpoint: 19 } },
    ]);
    expect(house.controls.previewUndo(MEMBER, [id, second.id])).toEqual([
      { id: second.id, reason: "ok", params: { setpoint: 21 } },
      { id, reason: "ok", params: { setpoint: 19 } },
    ]);
    expect(house.view.activity({})).toEqual(logged);
    expect(room.received).toHaveLength(2);
  });

  test("names what would be sent once a replaced boost would have ended", async () => {
    const house = await testHouse();
    await house.member.submit(setpoint(23, { for: "5m" }));
    const { id } = await house.member.submit(setpoint(21));
    const previewed = () => house.controls.previewUndo(MEMBER, [id])[0]?.params;
    expect(previewed()).toEqual({ setpoint: 23 });
    await house.advance("6m");
    expect(previewed()).toEqual({ setpoint: 19 });
  });
});
