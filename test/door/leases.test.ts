import { describe, expect, test } from "vitest";
import {
  battery,
  batteryPolicy,
  MEMBER,
  OWNER,
  plug,
  plugPolicy,
  setpoint,
  testHouse,
  verdict,
} from "../support/house.js";

const silent = () => undefined;

async function boostedHouse(options = {}) {
  const house = await testHouse(options);
  const boost = await house.rule("boost").submit(plug("heater", true, { for: "30m" }));
  const overdue = () => house.notices.filter(({ event }) => event === "lease_overdue");
  return { house, boost, heater: house.device("heater"), overdue };
}

describe("a lease", () => {
  test("returns the property to its earlier value on time", async () => {
    const { house, boost, heater, overdue } = await boostedHouse();
    expect(boost.lease_until).toBe("2031-01-14T11:30:00.000Z");
    expect(house.view.leases()).toEqual([
      {
        device: "heater",
        property: "on",
        action_id: boost.id,
        source: { kind: "rule", name: "boost" },
        value: true,
        returns_to: false,
        until: "2031-01-14T11:30:00.000Z",
        protective: false,
        standing: false,
        owed: false,
      },
    ]);
    expect(house.view.leases("lamp")).toEqual([]);
    await house.advance(1_799_999);
    expect(heater.state.on).toBe(true);
    await house.advance(1);
    expect([heater.received, house.view.leases(), overdue()]).toEqual([
      [{ on: true }, { on: false }],
      [],
      [],
    ]);
    expect(house.view.activity({ limit: 1 })).toMatchObject([
      { purpose: "lease_end", reversal_of: boost.id, source: { kind: "system", name: "end of a lease" } },
    ]);
  });

  test.each([
    ["10m", true],
    ["30m", false],
  ])("outlives a crash of %s", async (after, stillOn) => {
    const { house, heater, overdue } = await boostedHouse();
    await house.restart({ after });
    expect(heater.state.on).toBe(stillOn);
    await house.advance("20m");
    expect([heater.received, overdue()]).toEqual([[{ on: true }, { on: false }], []]);
  });

  test("starts with the intent, so a command that was never confirmed is ended too", async () => {
    const house = await testHouse();
    house.device("heater").respond = ({ on }) => (on ? undefined : { on: false });
    await house.outcomeOf(house.rule().submit(plug("heater", true, { for: "1m" })));
    await house.advance("1m");
    expect([house.device("heater").received, house.view.leases()]).toEqual([
      [{ on: true }, { on: false }],
      [],
    ]);
  });

  test("is replaced by a new one, which inherits the value to return to", async () => {
    const house = await testHouse();
    await house.rule().submit(setpoint(21, { for: "10m" }));
    await house.rule("other").submit(setpoint(22, { for: "20m" }));
    await house.advance("19m");
    expect(house.device("living_room").state.setpoint).toBe(22);
    await house.advance("1m");
    expect(house.device("living_room").state.setpoint).toBe(19);
  });

  test("is renewed by a request that was in line before its end", async () => {
    const { house, heater } = await boostedHouse();
    await house.advance("1795s");
    heater.respond = silent;
    void house.rule().submit(plug("heater", true, { for: "5s" }));
    const renewal = house.rule().submit(plug("heater", true, { for: "30m" }));
    await house.advance("9s");
    heater.respond = (params) => params;
    await house.outcomeOf(renewal);
    await house.advance("1m");
    expect(heater.received).toEqual([{ on: true }, { on: true }, { on: true }]);
  });

  test.each(["a request with no lease", "a person at the device"])(
    "is ended by %s, which stands",
    async (how) => {
      const house = await testHouse();
      await house.rule().submit(setpoint(21, { for: "10m" }));
      if (how.includes("person")) house.device("living_room").report({ setpoint: 22 });
      else await house.rule("other").submit(setpoint(22));
      await house.advance("15m");
      expect([house.device("living_room").state.setpoint, house.view.leases()]).toEqual([22, []]);
    },
  );

  test("stays as it was if the request that would end or replace it fails", async () => {
    const { house, heater } = await boostedHouse();
    const leases = house.view.leases();
    heater.respond = () => ({ status: "refused", detail: "Busy." });
    for (const request of [
      plug("heater", true),
      plug("heater", false),
      plug("heater", true, { for: "2h" }),
    ]) {
      expect((await house.rule().submit(request)).lease_until).toBeUndefined();
      expect(house.view.leases()).toEqual(leases);
    }
  });

  test("comes back if the request that would end it never arrives", async () => {
    const house = await testHouse();
    const room = house.device("living_room");
    await house.rule().submit(setpoint(23, { for: "5m" }));
    room.respond = silent;
    await house.outcomeOf(house.owner.submit(setpoint(20)));
    room.respond = (params) => params;
    await house.advance("9m");
    expect([room.state.setpoint, house.view.leases()]).toEqual([23, []]);
    await house.advance("1m");
    expect(room.state.setpoint).toBe(19);
  });

  test("is owed at once if a request for its earlier value is lost", async () => {
    const { house, heater } = await boostedHouse();
    heater.respond = silent;
    const answer = house.owner.submit(plug("heater", false));
    await house.settle();
    heater.respond = (params) => params;
    await house.outcomeOf(answer);
    await house.settle();
    expect([heater.state.on, house.view.leases()]).toEqual([false, []]);
  });

  test("whose value lands after its end, on a device that says it was no person, is ended again", async () => {
    const house = await testHouse();
    const heater = house.device("heater");
    heater.respond = ({ on }) => (on ? undefined : { on: false });
    await house.outcomeOf(house.rule().submit(plug("heater", true, { for: "1m" })));
    await house.advance("2m");
    heater.report({ on: true }, { origin: "device" });
    await house.settle();
    expect(heater.received).toEqual([{ on: true }, { on: false }, { on: false }]);
  });

  test("can be ended by a person, or by its own source alone", async () => {
    const { house, heater } = await boostedHouse();
    await house.rule("boost").submit(battery({ mode: "hold", reserve: 50 }, { for: "1h" }));
    await house.rule("boost").submit(plug("lamp", true, { for: "1h" }));
    const leased = () => house.view.leases().map(({ device, property }) => `${device}.${property}`);
    await expect(house.controls.endLease({ name: "it", role: "viewer" }, "heater")).rejects.toThrow(
      "end a lease",
    );
    await expect(house.controls.endLease(OWNER, "attic")).rejects.toMatchObject({
      fault: "not_found",
      message: "There is no such device.",
    });
    house.rule("other").endLeases();
    house.rule("boost").endLeases("lamp");
    await house.controls.endLease(MEMBER, "battery", "reserve");
    await house.settle();
    expect(leased().sort()).toEqual(["battery.mode", "heater.on"]);
    await house.controls.endLease(MEMBER, "battery");
    house.rule("boost").endLeases();
    await house.settle();
    expect([leased(), heater.state.on]).toEqual([[], false]);
    expect(
      house.core.audit.query({ kind: "lease", device: "battery" }).map(({ data }) => data.ended),
    ).toEqual([["mode"], ["reserve"]]);
  });

  test("of a standing rule is as long as the policy allows, up to 12 hours", async () => {
    const house = await testHouse({ actions: { "plug.set": { ...plugPolicy, max_for: "2h" } } });
    await house.rule().submit(plug("heater", true), { standing: true });
    await house.rule().submit(setpoint(21), { standing: true });
    expect(house.view.leases()).toMatchObject([
      { device: "living_room", standing: true, until: "2031-01-14T23:00:00.000Z" },
      { device: "heater", standing: true, until: "2031-01-14T13:00:00.000Z" },
    ]);
  });

  test("returns to the safe value if no earlier one is known", async () => {
    const house = await testHouse({
      devices: { heater: { kind: "plug", safe: { on: false }, state: { power_w: 0 } } },
    });
    const { approval_id = "" } = await house.rule().submit(plug("heater", true, { for: "1m" }));
    await house.controls.approve(OWNER, approval_id);
    await house.advance("1m");
    expect(house.device("heater").state.on).toBe(false);
  });
});

describe("the end of a lease is owed", () => {
  test("and asked for every 30 seconds until it is confirmed, with one notice", async () => {
    const { house, boost, heater, overdue } = await boostedHouse({
      settings: { heater: { name: "Bath heater" } },
    });
    heater.respond = silent;
    await house.advance("1809s");
    expect(overdue()).toEqual([]);
    await house.advance("80s");
    expect(heater.received).toHaveLength(4);
    expect(house.view.leases()).toMatchObject([{ owed: true }]);
    expect(overdue()).toEqual([
      {
        event: "lease_overdue",
        subject: boost.id,
        title: "Bath heater has not gone back",
        message:
          "The time that the rule “boost” set for Bath heater is over, but it has not confirmed going back to off. It will be asked until it does.",
      },
    ]);
    heater.respond = (params) => params;
    await house.advance("2m");
    expect([heater.received.length, house.view.leases()]).toEqual([5, []]);
  });

  test("and asked for as soon as an absent device returns", async () => {
    const { house, heater, overdue } = await boostedHouse();
    heater.leave();
    await house.advance("1804s");
    expect(overdue()).toHaveLength(0);
    await house.advance("1s");
    expect([overdue().length, house.view.activity({}).length]).toEqual([1, 1]);
    heater.respond = () => ({ status: "refused", detail: "Starting." });
    heater.report();
    await house.settle();
    heater.report({ power_w: 5 });
    await house.settle();
    expect(heater.received).toHaveLength(2);
    heater.respond = (params) => params;
    heater.leave();
    heater.report();
    await house.settle();
    expect([heater.state.on, house.view.leases()]).toEqual([false, []]);
  });

  test("past any policy, and to a value outside every limit", async () => {
    const house = await testHouse();
    house.device("living_room").report({ setpoint: 4.2 });
    await house.rule().submit(setpoint(21, { for: "1m" }));
    house.reloadPolicy({ "thermostat.set": undefined });
    await house.advance("1m");
    expect(house.device("living_room").state.setpoint).toBe(4.2);
  });

  test("until the device's own timer has ended it, which is no person's change", async () => {
    const { house, heater } = await boostedHouse({ actions: { "plug.set": { ...plugPolicy, hold: "1h" } } });
    heater.leave();
    await house.advance("30m");
    heater.report({ on: false });
    await house.settle();
    expect([heater.received.length, house.view.leases(), house.view.holds()]).toEqual([1, [], []]);
  });

  test("for a second property at once, while the first is still owed", async () => {
    const house = await testHouse();
    await house.rule().submit(battery({ reserve: 50 }, { for: "60s" }));
    await house.rule().submit(battery({ mode: "charge" }, { for: "65s" }));
    house.device("battery").respond = () => ({ status: "refused", detail: "Busy." });
    await house.advance("65s");
    expect(house.device("battery").received.slice(2)).toEqual([
      { reserve: 10 },
      { mode: "auto", reserve: 10 },
    ]);
  });

  test("and a person is told if its device has left the config", async () => {
    const { house, overdue } = await boostedHouse();
    house.write("config/hearthgate.yaml", { timezone: "Europe/Berlin" });
    await house.restart({ after: "1h" });
    await house.advance("5s");
    expect(overdue()).toMatchObject([{ title: "heater has not gone back" }]);
  });
});

describe("a battery's forced mode", () => {
  test.each([
    [undefined, "2031-01-14T12:00:00.000Z"],
    ["20m", "2031-01-14T11:20:00.000Z"],
  ])("always has a lease (max_for: %s), and ends in auto", async (max_for, until) => {
    const house = await testHouse({ actions: { "battery.set": { ...batteryPolicy, max_for } } });
    house.device("battery").report({ mode: "hold" });
    expect((await house.owner.submit(battery({ mode: "charge", power_w: 900 }))).lease_until).toBe(until);
    await house.advance("1h");
    expect(house.device("battery").received[1]).toEqual({ mode: "auto", power_w: 0 });
  });

  test("lasts 4 hours at most, and nothing else gets a lease unasked", async () => {
    const house = await testHouse();
    expect(verdict(await house.owner.submit(battery({ mode: "charge" }, { for: "241m" })))).toBe(
      "denied/bounds",
    );
    for (const request of [
      battery({ mode: "auto" }),
      battery({ reserve: 20 }),
      setpoint(0, { params: { mode: "heat" } }),
    ]) {
      expect(verdict(await house.owner.submit(request))).toBe("executed/ok");
    }
    expect(house.view.leases()).toEqual([]);
  });

  test("is still ended after the battery has changed it by itself", async () => {
    const house = await testHouse();
    await house.rule().submit(battery({ mode: "charge" }));
    house.device("battery").report({ mode: "hold" });
    await house.advance("1h");
    expect(house.device("battery").state.mode).toBe("auto");
  });
});

describe("a device's own timer", () => {
  const timer = (remainingMs: number) => ({ values: { on: true }, returnsTo: { on: false }, remainingMs });

  test("is armed with the command, sustained while the lease runs, and cleared with its end", async () => {
    const { house, heater } = await boostedHouse();
    await house.restart({ after: "10m" });
    await house.advance("20m");
    expect(heater.timers).toEqual([timer(1_800_000), undefined]);
    expect(heater.sustained).toEqual([undefined, timer(1_800_000), timer(1_200_000), undefined]);
  });

  test("is not sustained for a command that failed", async () => {
    const house = await testHouse();
    house.device("heater").respond = () => ({ status: "refused", detail: "Busy." });
    await house.rule().submit(plug("heater", true, { for: "1m" }));
    await house.settle();
    expect(house.device("heater").sustained).toEqual([undefined, undefined]);
  });

  test("runs with the property that switches", async () => {
    const house = await testHouse();
    house.device("battery").report({ mode: "auto" });
    await house.rule().submit(battery({ reserve: 50 }, { for: "3h" }));
    await house.rule().submit(battery({ mode: "charge" }, { for: "1m" }));
    expect(house.device("battery").timers[1]).toEqual({
      values: { mode: "charge", reserve: 50 },
      returnsTo: { mode: "auto", reserve: 10 },
      remainingMs: 60_000,
    });
  });

  test("cannot keep a lease from ending by throwing", async () => {
    const { house, heater } = await boostedHouse();
    heater.sustained.push = () => {
      throw new Error("No link.");
    };
    await house.advance("30m");
    expect(heater.state.on).toBe(false);
    expect(house.logged).toMatchObject([
      { level: "error", text: expect.stringMatching(/No link.*heater.*a lease/) },
    ]);
  });
});

describe("a slow device", () => {
  async function behindBy(commands: boolean[]) {
    const house = await testHouse({ actions: { "plug.set": { ...plugPolicy, hold: "1h" } } });
    const heater = house.device("heater");
    heater.respond = () => undefined;
    for (const on of commands)
      await house.outcomeOf(house.rule().submit(plug("heater", on, on ? { for: "5m" } : {})));
    heater.respond = (params) => params;
    return { house, heater };
  }

  test.each([[[true, false, true]], [[true, false, true, false, true]]])(
    "that works through %j is not taken for a person, and its lease still ends",
    async (commands) => {
      const { house, heater } = await behindBy(commands);
      for (const on of commands) heater.report({ on });
      await house.advance("6m");
      expect([heater.state.on, house.view.holds(), house.view.leases()]).toEqual([false, [], []]);
      expect(house.view.activity({}).filter(({ outcome }) => outcome !== "executed")).toEqual([]);
    },
  );

  test("that catches up in one breath, while its last command is waited for, keeps its lease", async () => {
    const { house, heater } = await behindBy([true, false]);
    heater.respond = () => {
      for (const on of [true, false, true]) heater.report({ on });
      heater.respond = (params) => params;
      return undefined;
    };
    await house.outcomeOf(house.rule().submit(plug("heater", true, { for: "5m" })));
    await house.advance("6m");
    expect([heater.state.on, house.view.holds()]).toEqual([false, []]);
  });

  test.each([[[true, false, true]], [[true, true, true, false, true]]])(
    "that takes a leased command after a person has switched it off is not left on: %j",
    async (reports) => {
      const { house, heater } = await behindBy([true, true]);
      for (const on of reports) heater.report({ on });
      await house.advance("6m");
      expect([heater.state.on, house.view.leases()]).toEqual([false, []]);
    },
  );

  test("that takes a renewal after it has ended the lease by itself is not left on", async () => {
    const { house, heater } = await behindBy([]);
    const lease = () => house.outcomeOf(house.rule().submit(plug("heater", true, { for: "5m" })));
    await lease();
    heater.respond = () => undefined;
    const renewed = lease();
    await house.settle();
    heater.respond = (params) => params;
    const ended = house.controls.endLease(OWNER, "heater");
    for (const on of [false, true]) heater.report({ on });
    await Promise.all([renewed, ended, house.advance("6m")]);
    expect([heater.state.on, house.view.leases()]).toEqual([false, []]);
  });

  test("is a person's again once no command can still arrive", async () => {
    const { house, heater } = await behindBy([true, true]);
    heater.report({ on: true });
    await house.advance("11m");
    heater.report({ on: true });
    await house.advance("6m");
    expect([heater.state.on, house.view.holds().length]).toEqual([true, 1]);
  });
});

describe("a boost that is ended early", () => {
  test("names who ended it, and its hold ends too", async () => {
    const house = await testHouse({ actions: { "plug.set": { ...plugPolicy, hold: "1h" } } });
    await house.member.submit(plug("heater", true, { for: "30m" }));
    expect(house.view.holds()).toHaveLength(1);
    await house.controls.endLease(OWNER, "heater");
    await house.advance("1s");
    expect(house.view.activity({})[0]).toMatchObject({ purpose: "lease_end", ended_by: { name: "owner" } });
    expect(house.view.holds()).toEqual([]);
  });

  test("gives back each of two values at once, when they are ended one after the other", async () => {
    const house = await testHouse();
    await house.member.submit(setpoint(21, { params: { setpoint: 21, mode: "auto" }, for: "30m" }));
    await Promise.all(
      ["setpoint", "mode"].map((name) => house.controls.endLease(MEMBER, "living_room", name)),
    );
    await house.advance("2s");
    expect(house.device("living_room").state).toMatchObject({ setpoint: 19, mode: "heat" });
    expect(house.view.leases()).toEqual([]);
  });
});
