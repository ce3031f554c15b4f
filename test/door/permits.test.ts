import { describe, expect, test } from "vitest";
import { sourceOf } from "../../src/model/source.js";
import { GATEWAY, OWNER, plug, testHouse, verdict } from "../support/house.js";

const OTHER = { name: "other", role: "gateway" } as const;
const ask = { tier: 2, undo: "not_needed", dry_run: false, caps: [{ count: 1, per: "day" }] };
const pay = {
  tier: 3,
  money: true,
  cost: "amount",
  params: { amount: { min: 0 } },
  caps: [{ amount: 100, per: "month" }],
};

async function gatewayHouse() {
  const house = await testHouse({ actions: { ask, pay } });
  return {
    house,
    asks: (id?: string) => house.core.permits.decide(GATEWAY, { id, action: "ask", params: {} }),
    pays: (id?: string, amount = 60, caller = GATEWAY) =>
      house.core.permits.decide(caller, { id, action: "pay", params: { amount } }),
    reports: async (id: string, outcome: "executed" | "failed" | "unconfirmed" = "executed") =>
      verdict(await house.core.permits.report(GATEWAY, id, outcome)),
  };
}

async function approvedHouse() {
  const gateway = await gatewayHouse();
  const { approval_id = "" } = await gateway.pays("first");
  await gateway.pays("joined");
  const approved = await gateway.house.controls.approve(OWNER, approval_id);
  return { ...gateway, approved };
}

describe("a permit", () => {
  test("is reported on once, by its own token, also after a restart", async () => {
    const { house, asks, reports } = await gatewayHouse();
    const permit = { id: "one", outcome: "permitted", report_by: "2031-01-14T11:10:00.000Z" };
    expect(await Promise.all([asks("one"), asks("one")])).toMatchObject([permit, permit]);
    await house.restart({ after: "9m" });
    expect(await asks("one")).toMatchObject(permit);
    await expect(house.core.permits.report(OTHER, "one", "failed")).rejects.toMatchObject({
      fault: "forbidden",
      message: expect.stringContaining("Only the token"),
    });
    expect([await reports("one"), await reports("one", "failed")]).toEqual([
      "executed/ok",
      "denied/already_resolved",
    ]);
    await house.advance("5m");
    const result = house.view.action("one");
    expect([result?.detail, result?.report_by, result?.undo_until]).toEqual([
      "Its caller reports it as executed.",
      undefined,
      undefined,
    ]);
  });

  test.each([
    ["failed", "permitted/ok"],
    ["unconfirmed", "proposed/cap"],
  ] as const)("reported as %s leaves the next one %s", async (outcome, next) => {
    const { asks, reports } = await gatewayHouse();
    expect(await reports((await asks()).id, outcome)).toBe(`${outcome}/connector_error`);
    expect(verdict(await asks())).toBe(next);
  });

  test.each([false, true])(
    "met with silence is unconfirmed, and stays spent (restart: %s)",
    async (restart) => {
      const { house, asks, reports } = await gatewayHouse();
      await asks("one");
      if (restart) {
        await house.restart({ after: "10m" });
        expect(await reports("one", "failed")).toBe("denied/expired");
      }
      await house.advance("10m");
      expect(house.view.action("one")).toMatchObject({
        outcome: "unconfirmed",
        reason: "timeout",
        detail: expect.stringContaining("never reported"),
      });
      expect([await reports("one", "failed"), verdict(await asks())]).toEqual([
        "denied/already_resolved",
        "proposed/cap",
      ]);
    },
  );

  test("is never given for a device, and nothing that the door sent can be reported on", async () => {
    const { house, reports } = await gatewayHouse();
    expect(verdict(await house.core.permits.decide(GATEWAY, plug("lamp", true)))).toBe("denied/bounds");
    const own = plug("lamp", true, { id: "own" });
    await house.core.bind(sourceOf(GATEWAY)).submit(own);
    await expect(house.core.permits.decide(GATEWAY, own)).rejects.toMatchObject({ fault: "conflict" });
    for (const id of ["own", "unknown"]) {
      await expect(reports(id)).rejects.toMatchObject({
        fault: "not_found",
        message: "There is no such permit.",
      });
    }
  });

  test("is never judged by one of the daemon's own handlers", async () => {
    const { house } = await gatewayHouse();
    house.addService({ handlers: () => ({ read: true, run: async () => ({ status: "done" }) }) });
    expect(verdict(await house.core.permits.decide(GATEWAY, { action: "home.read", params: {} }))).toBe(
      "proposed/default_deny",
    );
  });
});

describe("an approved proposal", () => {
  test("reserves its caps, and is collected once by the same caller's identical request", async () => {
    const { house, approved, pays, reports } = await approvedHouse();
    expect(approved).toMatchObject({
      id: "first",
      outcome: "permitted",
      detail: expect.stringContaining("ask again"),
    });
    await expect(reports("first")).rejects.toMatchObject({ fault: "conflict" });
    expect(verdict(await pays(undefined, 60, OTHER))).toBe("denied/cap");
    const smaller = await pays(undefined, 40);
    expect(verdict(smaller)).toBe("proposed/tier");
    await expect(reports(smaller.id)).rejects.toThrow("No permit has been collected");
    await house.advance("59m");
    expect(await Promise.all([pays(), pays()])).toMatchObject([
      {
        id: "first",
        outcome: "permitted",
        detail: "Approved by owner.",
        report_by: "2031-01-14T12:09:00.000Z",
      },
      { outcome: "denied", reason: "cap" },
    ]);
    expect(verdict(await pays("first"))).toBe("denied/already_resolved");
    await house.advance("9m");
    expect(await reports("first")).toBe("executed/ok");
  });

  test.each(["first", "joined", "new"])(
    "is heard as permitted only under the id that collected it: %s",
    async (id) => {
      const { pays, reports } = await approvedHouse();
      expect([verdict(await pays(id)), verdict(await pays(id))]).toEqual(["permitted/ok", "permitted/ok"]);
      const rival = id === "first" ? "joined" : "first";
      expect(await pays(rival)).toMatchObject({
        reason: "already_resolved",
        detail: "Its permit has already been collected.",
      });
      expect(await reports(id)).toBe("executed/ok");
      expect(verdict(await pays(id))).toBe("executed/ok");
    },
  );

  test("is not collected by another request, or once its hour is over", async () => {
    const { house, pays } = await approvedHouse();
    expect(verdict(await pays(undefined, 59))).toBe("denied/cap");
    await house.restart({ after: "1h" });
    expect((await pays()).outcome).not.toBe("permitted");
  });

  test("is not collected under the switch, or outside the bounds that now hold", async () => {
    const { house, pays } = await approvedHouse();
    await house.controls.engage(OWNER);
    expect([verdict(await pays("first")), verdict(await pays())]).toEqual([
      "denied/kill_switch",
      "denied/cap",
    ]);
    await house.controls.release(OWNER);
    house.reloadPolicy({ pay: { ...pay, params: { amount: { max: 50 } } } });
    expect([verdict(await pays("first")), verdict(await pays())]).toEqual([
      "denied/expired",
      "denied/bounds",
    ]);
  });

  test.each([false, true])("gives its caps back if it is never collected (restart: %s)", async (restart) => {
    const { house, pays } = await approvedHouse();
    if (restart) {
      await house.restart({ after: "1h" });
      expect(verdict(await pays("first"))).toBe("denied/expired");
    }
    await house.advance("1h");
    expect(house.view.action("first")).toMatchObject({ outcome: "denied", reason: "expired" });
    expect(verdict(await pays())).toBe("proposed/tier");
  });

  test("lapses when the clock comes up behind", async () => {
    const { house, pays } = await approvedHouse();
    await house.restart({ after: -86_400_000 });
    expect(verdict(await pays("first"))).toBe("denied/expired");
  });
});

test("a retry under the switch is not told to go ahead", async () => {
  const { house, asks } = await gatewayHouse();
  await asks("one");
  await house.controls.engage(OWNER);
  expect(verdict(await asks("one"))).toBe("denied/kill_switch");
});

test("a retry after the time to report is not told to go ahead", async () => {
  const { house, asks } = await gatewayHouse();
  await asks("one");
  await house.restart({ after: "10m" });
  expect(verdict(await asks("one"))).toBe("denied/expired");
});

describe("a switch that latches while the answer waits for the disk", () => {
  test("stops a new permit, and gives its cap back", async () => {
    const { house, asks } = await gatewayHouse();
    const answers = [asks("one"), asks("one")];
    await Promise.resolve();
    await house.controls.engage(OWNER);
    expect((await Promise.all(answers)).map(({ reason }) => reason)).toEqual(["kill_switch", "kill_switch"]);
    await house.controls.release(OWNER);
    expect(verdict(await asks())).toBe("permitted/ok");
  });

  test("stops a permit that is being collected", async () => {
    const { house, pays } = await gatewayHouse();
    await house.controls.approve(OWNER, (await pays()).approval_id as string);
    const answer = pays();
    await house.controls.engage(OWNER);
    expect(verdict(await answer)).toBe("failed/kill_switch");
  });

  test("stops no read, nor its retry", async () => {
    const house = await testHouse({ actions: { look: { tier: 0 } } });
    await house.controls.engage(OWNER);
    const look = () => house.core.permits.decide(GATEWAY, { id: "one", action: "look", params: {} });
    expect([verdict(await look()), verdict(await look())]).toEqual(["permitted/ok", "permitted/ok"]);
  });
});

test("a permit cannot be collected on a full disk, and is still there afterwards", async () => {
  const { house, pays } = await gatewayHouse();
  await house.controls.approve(OWNER, (await pays()).approval_id as string);
  house.failWrites();
  await expect(pays()).rejects.toMatchObject({ fault: "unavailable" });
  house.failWrites(false);
  expect(verdict(await pays())).toBe("permitted/ok");
});
