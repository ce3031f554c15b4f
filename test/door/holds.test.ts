import { describe, expect, test } from "vitest";
import {
  battery,
  batteryPolicy,
  MEMBER,
  OWNER,
  setpoint,
  testHouse,
  thermostatPolicy,
  verdict,
} from "../support/house.js";

async function holdingHouse(options = {}) {
  const actions = {
    "thermostat.set": { ...thermostatPolicy, hold: "1h" },
    "battery.set": { ...batteryPolicy, hold: "1h" },
    "cover.set": { ...thermostatPolicy, hold: "1h", params: { position: { min: 0 } } },
  };
  const house = await testHouse({ actions, ...options });
  const outside = () => house.core.audit.query({ kind: "outside_change" }).map(({ data }) => data);
  return { house, room: house.device("living_room"), outside };
}

describe("a person's change", () => {
  test("wins for an hour, on that property alone, across a restart", async () => {
    const { house } = await holdingHouse();
    await house.member.submit(setpoint(21));
    expect(house.view.holds()).toEqual([
      {
        device: "living_room",
        property: "setpoint",
        by: "member",
        since: "2031-01-14T11:00:00.000Z",
        until: "2031-01-14T12:00:00.000Z",
      },
    ]);
    expect(verdict(await house.rule().submit(setpoint(0, { params: { mode: "auto" } })))).toBe("executed/ok");
    await house.restart({ after: 3_599_999 });
    expect(verdict(await house.rule().submit(setpoint(18)))).toBe("denied/hold");
    expect(verdict(await house.agent().submit(setpoint(18)))).toBe("proposed/hold");
    await house.advance(1);
    expect(verdict(await house.rule().submit(setpoint(18)))).toBe("executed/ok");
  });

  test("at the dial starts a hold, and is logged", async () => {
    const { house, room, outside } = await holdingHouse();
    const changes: unknown[] = [];
    house.core.events.on("device.changed", (change) => changes.push(change.outside));
    room.report({ setpoint: 22, mode: "auto", temperature: 20 });
    expect(house.view.holds("living_room").map(({ by, until }) => [by, until])).toEqual([
      [undefined, "2031-01-14T12:00:00.000Z"],
      [undefined, "2031-01-14T12:00:00.000Z"],
    ]);
    expect(outside()[1]).toEqual({ property: "setpoint", from: 19, to: 22, by: "person" });
    expect(changes).toEqual([{ origin: "person", properties: ["setpoint", "mode"] }]);
  });

  test("with a lease is held no longer than that lease", async () => {
    const { house } = await holdingHouse();
    await house.owner.submit(setpoint(22, { for: "30m" }));
    expect(house.view.holds()[0]?.until).toBe("2031-01-14T11:30:00.000Z");
  });

  test("that failed starts none, and leaves the hold from before", async () => {
    const { house, room } = await holdingHouse();
    await house.member.submit(setpoint(21));
    room.respond = () => ({ status: "refused", detail: "Locked." });
    await house.owner.submit(setpoint(22, { params: { setpoint: 22, mode: "auto" } }));
    expect(house.view.holds()).toMatchObject([{ property: "setpoint", by: "member" }]);
  });

  test("overtakes a pending value, which is then no longer the earlier one", async () => {
    const { house, room } = await holdingHouse();
    room.respond = () => undefined;
    await house.outcomeOf(house.rule().submit(setpoint(21)));
    room.report({ setpoint: 18 });
    expect((await house.outcomeOf(house.owner.submit(setpoint(20)))).before).toEqual({ setpoint: 18 });
  });

  test("starts none under hold: 0s", async () => {
    const house = await testHouse();
    await house.owner.submit(setpoint(22));
    house.device("living_room").report({ mode: "auto" });
    expect(house.view.holds()).toEqual([]);
  });

  test("starts one on a device that no policy lists", async () => {
    const house = await testHouse({ actions: { "thermostat.set": undefined } });
    house.device("living_room").report({ mode: "auto" });
    expect(house.view.holds()).toHaveLength(1);
  });
});

describe("no hold is started by", () => {
  test("a pending value that arrives late, or again", async () => {
    const { house, room, outside } = await holdingHouse();
    room.respond = () => undefined;
    for (const value of [20, 21]) await house.outcomeOf(house.rule().submit(setpoint(value)));
    for (const value of [20, 21, 21]) room.report({ setpoint: value });
    expect([house.view.holds(), outside()]).toEqual([[], []]);
  });

  test("a retained report, or the first after an absence or a start", async () => {
    const { house, room, outside } = await holdingHouse();
    const changes: unknown[] = [];
    house.core.events.on("device.changed", (change) => change.outside && changes.push(change));
    room.report({ setpoint: 20 }, { retained: true });
    room.leave();
    room.report({ setpoint: 21 });
    await house.settle();
    room.leave();
    await house.restart();
    room.report({ setpoint: 22 });
    expect([house.view.holds(), changes]).toEqual([[], []]);
    expect(outside().map(({ by }) => by)).toEqual(["unknown", "unknown", "unknown"]);
  });

  test("a device that runs its own timetable, unless it says that a person did it", async () => {
    const { house, room, outside } = await holdingHouse();
    house.device("battery").report({ reserve: 20 });
    room.report({ setpoint: 20 }, { origin: "device" });
    expect([house.view.holds(), outside().map(({ by }) => by)]).toEqual([[], ["device", "device"]]);
    house.device("battery").report({ reserve: 30 }, { origin: "person" });
    expect(house.view.holds()).toMatchObject([{ device: "battery" }]);
  });

  test("a cover on its way", async () => {
    const { house } = await holdingHouse({ devices: { blind: { kind: "cover", state: { position: 0 } } } });
    const blind = house.device("blind");
    blind.respond = (params) => {
      for (const position of [30, 60]) blind.report({ position });
      return params;
    };
    await house.rule().submit({ action: "cover.set", device: "blind", params: { position: 100 } });
    expect(house.view.holds()).toEqual([]);
    blind.report({ position: 50 });
    expect(house.view.holds()).toHaveLength(1);
  });
});

test("a protective rule passes a hold, and its lease then holds the property until it ends", async () => {
  const { house } = await holdingHouse();
  await house.owner.submit(setpoint(22));
  const protective = { protective: true };
  expect(verdict(await house.rule("window").submit(setpoint(17, { for: "2h" }), protective))).toBe(
    "executed/ok",
  );
  expect(house.view.holds()).toHaveLength(1);
  await house.advance("1h");
  expect(verdict(await house.rule().submit(setpoint(20)))).toBe("denied/hold");
  house.device("living_room").leave();
  await house.advance("1h");
  house.device("living_room").respond = () => undefined;
  house.device("living_room").report();
  expect(verdict(house.rule().preview(setpoint(20)))).toBe("permitted/ok");
});

test("an agent passes a hold to answer its holder, but not once it has read free text", async () => {
  const { house } = await holdingHouse();
  await house.owner.submit(setpoint(22));
  await house.advance("1s");
  const answers = { person: "owner", atMs: house.clock.now() };
  await house.agent().submit(setpoint(21), { answers, taint: [{ origin: "a file", excerpt: "" }] });
  expect(house.view.approvals()[0]?.reasons).toEqual(["trust", "hold"]);
  expect(verdict(await house.agent().submit(setpoint(21), { answers }))).toBe("executed/ok");
});

test("a person can end a hold, and each beginning and end is announced once", async () => {
  const { house } = await holdingHouse();
  const counts: number[] = [];
  house.core.events.on("claims.changed", ({ holds }) => counts.push(holds.length));
  await house.rule().submit(setpoint(20));
  await house.owner.submit(battery({ mode: "auto", reserve: 20, power_w: 5 }));
  await expect(house.controls.endHold({ name: "it", role: "agent" }, "battery")).rejects.toThrow(
    "end a hold",
  );
  await house.controls.endHold(MEMBER, "battery", "reserve");
  await house.controls.endHold(OWNER, "living_room");
  await house.restart();
  house.core.events.on("claims.changed", ({ holds }) => counts.push(holds.length));
  await house.advance("1h");
  await house.owner.submit(battery({ reserve: 30, power_w: 6 }));
  await house.controls.endHold(OWNER, "battery");
  expect(counts).toEqual([3, 2, 0, 2, 0]);
  expect(house.core.audit.query({ kind: "hold" })).toMatchObject([
    { data: { ended: ["power_w", "reserve"] } },
    { source: { name: "member" }, device: "battery", data: { ended: ["reserve"] } },
  ]);
});

test("a person who ends another's lease holds that property, so that it is not taken straight back", async () => {
  const { house } = await holdingHouse();
  await house.rule().submit(battery({ mode: "charge", reserve: 20 }));
  await house.owner.submit(setpoint(22, { for: "5m" }));
  await house.controls.endHold(OWNER, "living_room");
  await house.controls.endLease(MEMBER, "living_room");
  house.device("battery").leave();
  await house.controls.endLease(MEMBER, "battery", "mode");
  await house.controls.endLease(OWNER, "battery", "mode");
  expect(house.view.holds()).toMatchObject([
    { property: "mode", by: "member", until: "2031-01-14T12:00:00.000Z" },
  ]);
});
