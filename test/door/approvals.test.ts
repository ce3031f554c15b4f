import { describe, expect, test, vi } from "vitest";
import type { Approval } from "../../src/model/oversight.js";
import {
  GATEWAY,
  MEMBER,
  OWNER,
  plug,
  plugPolicy,
  setpoint,
  testHouse,
  thermostatPolicy,
  verdict,
} from "../support/house.js";

const payment = {
  tier: 3,
  money: true,
  cost: "amount",
  params: { amount: { min: 0 } },
  caps: [{ amount: 100, per: "month" }],
};

async function carefulHouse(more = {}) {
  const actions = { "thermostat.set": { ...thermostatPolicy, tier: 3, ...more }, pay: payment };
  const house = await testHouse({ actions });
  const { id, approval_id: card = "" } = await house.agent().submit(setpoint(21.2));
  return { house, id, card, received: house.device("living_room").received };
}

test("a card shows the exact arguments, who asked, why, and the change from now", async () => {
  const { house, id, card, received } = await carefulHouse();
  house.device("living_room").report({ setpoint: 18 });
  expect(house.view.approvals()).toEqual([
    {
      id: card,
      status: "waiting",
      action_id: id,
      source: { kind: "agent", name: "agent", role: "agent" },
      request: setpoint(21.2),
      params: { setpoint: 21 },
      from: { setpoint: 18 },
      reason: "tier",
      reasons: ["tier"],
      lapsed: [],
      details: ["thermostat.set is tier 3, so a person must confirm it."],
      grounds: [[]],
      caps: [],
      money: false,
      owner_only: false,
      step_up: false,
      taint: [],
      revision: 1,
      created_at: "2031-01-14T11:00:00.000Z",
      expires_at: "2031-01-14T12:00:00.000Z",
    },
  ]);
  expect(house.notices).toEqual([
    {
      event: "approval",
      subject: card,
      title: "A request needs your approval",
      message: "From the agent “agent”: Living room: 21\u00a0°C. This always needs a person’s yes.",
      approvalId: card,
      expiresAtMs: Date.parse("2031-01-14T12:00:00Z"),
    },
  ]);
  expect([received, house.view.approval("other")]).toEqual([[], undefined]);
});

test("a card has one sentence for each reason, and a notice cuts long arguments short", async () => {
  const limits = { caps: [{ count: 0, per: "day" }], max_move: { setpoint: { by: 1, within: "1h" } } };
  const { house } = await carefulHouse(limits);
  expect(house.view.approvals()[0]?.details[1]).toBe(
    "The cap of 0 a day for thermostat.set is used up. It would move setpoint by more than 1 within 1h.",
  );
  await house.agent().submit({ action: "note", params: { text: "x".repeat(400) } });
  await house.agent().submit({ action: "ping", params: {} });
  expect(house.notices[1]?.message).toContain(`Note (text “${"x".repeat(288)}…. Your home has no limits`);
  expect(house.notices[2]?.message).toContain(": Ping. Your home has no limits");
});

describe("approving", () => {
  test("runs the request once, under its own id, and it can be undone", async () => {
    const { house, id, card, received } = await carefulHouse();
    const seen: Approval[] = [];
    house.core.events.on("approval.updated", (approval) => seen.push(approval));
    const taps = await Promise.all([
      house.controls.approve(MEMBER, card),
      house.controls.approve(OWNER, card),
    ]);
    expect(taps).toMatchObject([
      { id, outcome: "executed", approval_id: card },
      { id, outcome: "denied", reason: "already_resolved", detail: "It was already approved.", tier: 3 },
    ]);
    expect(received).toEqual([{ setpoint: 21 }]);
    expect(house.view.action(id)).toMatchObject({ outcome: "executed", approved_by: "member" });
    expect(seen).toMatchObject([{ id: card, status: "approved" }]);
    expect(house.core.audit.query({ kind: "approval" })).toMatchObject([
      { source: { name: "owner" }, data: { outcome: "denied", reason: "already_resolved" } },
      {
        source: { kind: "person", name: "member" },
        action_id: id,
        data: { status: "approved", reasons: ["tier"] },
      },
    ]);
    expect(house.notices).toHaveLength(1);
    expect(verdict(await house.controls.undo(MEMBER, id))).toBe("executed/ok");
    await house.advance("1h");
    expect(house.view.approval(card)?.status).toBe("approved");
  });

  test.each(["viewer", "agent", "gateway"] as const)(
    "is not for a %s, and nor is rejecting",
    async (role) => {
      const { house, card } = await carefulHouse();
      await expect(house.controls.approve({ name: "it", role }, card)).rejects.toMatchObject({
        fault: "forbidden",
        message: "Only an owner or a member can approve.",
      });
      await expect(house.controls.reject({ name: "it", role }, card)).rejects.toThrow("can reject.");
      await expect(house.controls.approve(OWNER, "other")).rejects.toMatchObject({
        fault: "not_found",
        message: "There is no such approval.",
      });
    },
  );

  test("money is for an owner, even if the policy has dropped it since, and its cap still denies", async () => {
    const { house } = await carefulHouse();
    const pay = async (amount: number) =>
      (await house.core.permits.decide(GATEWAY, { action: "pay", params: { amount } })).approval_id ?? "";
    const [first, second] = [await pay(60), await pay(50.5)];
    await house.controls.approve(OWNER, first);
    expect(house.view.approval(second)).toMatchObject({
      money: true,
      owner_only: true,
      cost: 50.5,
      caps: [{ limit: 100, left: 40 }],
    });
    expect(verdict(await house.controls.approve(OWNER, second))).toBe("denied/cap");
    const third = await pay(1);
    house.reloadPolicy({});
    await expect(house.controls.approve(MEMBER, third)).rejects.toMatchObject({
      fault: "forbidden",
      message: "Only an owner can approve this.",
    });
  });

  test("checks the bounds again", async () => {
    const { house, card, received } = await carefulHouse();
    house.reloadPolicy({ "thermostat.set": { ...thermostatPolicy, params: { setpoint: { max: 20 } } } });
    expect(verdict(await house.controls.approve(OWNER, card))).toBe("denied/bounds");
    expect([received, house.view.approvals(), house.view.standings()]).toEqual([[], [], []]);
  });

  test("puts a new reason onto the card, which waits for a tap that has seen it", async () => {
    const { house, id, card, received } = await carefulHouse({ hold: "1h" });
    house.device("living_room").report({ setpoint: 18 });
    const taps = await Promise.all([
      house.controls.approve(OWNER, card),
      house.controls.approve(OWNER, card),
    ]);
    expect(taps.map(verdict)).toEqual(["proposed/hold", "proposed/hold"]);
    expect(house.view.approvals()).toMatchObject([{ id: card, reasons: ["hold", "tier"], revision: 2 }]);
    expect(house.view.action(id)?.approved_by).toBeUndefined();
    expect(verdict(await house.controls.approve(OWNER, card, { revision: 1 }))).toBe("proposed/hold");
    expect(received).toEqual([]);
    expect(verdict(await house.controls.approve(OWNER, card, { revision: 2 }))).toBe("executed/ok");
  });

  test("needs a fresh proof where the policy asks for one", async () => {
    const { house, card, received } = await carefulHouse({ step_up: true });
    house.reloadPolicy({});
    expect(await house.controls.approve(OWNER, card)).toMatchObject({
      outcome: "denied",
      reason: "step_up",
      detail: "It needs a passkey or a one-time code.",
    });
    expect((await house.controls.approve(OWNER, card, { stepUp: async () => "Wrong." })).detail).toBe(
      "Wrong.",
    );
    expect(received).toEqual([]);
    expect(verdict(await house.controls.approve(OWNER, card, { stepUp: async () => undefined }))).toBe(
      "executed/ok",
    );
  });

  test("is denied under the switch, spends no code, and leaves the one card waiting", async () => {
    const { house, card, received } = await carefulHouse({ step_up: true });
    const engage = async () => void (await house.controls.engage(OWNER));
    expect(verdict(await house.controls.approve(OWNER, card, { stepUp: engage }))).toBe("denied/kill_switch");
    const stepUp = vi.fn();
    expect((await house.controls.approve(OWNER, card, { stepUp })).detail).toContain("stays waiting");
    expect(stepUp).not.toHaveBeenCalled();
    await house.controls.release(OWNER);
    await house.advance("1m");
    expect([received, house.view.approvals().map(({ id }) => id)]).toEqual([[], [card]]);
  });
});

test("rejecting is final, and works under the switch", async () => {
  const { house, id, card } = await carefulHouse();
  await house.controls.engage(OWNER);
  const rejected = { id, outcome: "denied", reason: "rejected", detail: "member said no." };
  expect(await house.controls.reject(MEMBER, card)).toMatchObject(rejected);
  expect((await house.controls.reject(OWNER, card)).detail).toBe("It was already rejected.");
  await house.controls.release(OWNER);
  expect(verdict(await house.controls.approve(OWNER, card))).toBe("denied/already_resolved");
  expect(house.view.action(id)).toMatchObject(rejected);
});

describe("a card expires", () => {
  test.each([false, true])("on time (across a restart: %s)", async (restart) => {
    const { house, id, card } = await carefulHouse({ approval_ttl: "10m" });
    await (restart ? house.restart({ after: "599s" }) : house.advance("599s"));
    expect(house.view.approvals()).toHaveLength(1);
    await house.advance("1s");
    expect(house.view.action(id)).toMatchObject({ reason: "expired", detail: "Nobody answered in time." });
    expect(await house.controls.approve(OWNER, card)).toMatchObject({
      reason: "expired",
      detail: "It has expired, or was taken back.",
    });
  });

  test("even before its timer has rung", async () => {
    const { house, card } = await carefulHouse();
    await house.restart({ after: "1h" });
    expect(house.view.approvals()).toEqual([]);
    expect(verdict(await house.controls.approve(OWNER, card))).toBe("denied/expired");
  });
});

describe("a second proposal", () => {
  test("joins the card if it is the same, with no second notice", async () => {
    const { house, id, card } = await carefulHouse();
    const heard = vi.fn();
    house.core.events.on("action.updated", heard);
    const again = setpoint(21.2, { id: "again", reason: "other words" });
    expect(await house.agent().submit(again)).toMatchObject({ id, approval_id: card });
    await house.agent().submit(setpoint(21.2));
    expect(house.notices).toHaveLength(1);
    expect(heard).not.toHaveBeenCalled();
    expect(house.view.activity({ reads: true })).toHaveLength(2);
    await house.controls.approve(OWNER, card);
    expect(await house.agent().submit(again)).toMatchObject({ id, outcome: "executed" });
  });

  test("replaces the card if it differs, so that a tap on the old one runs nothing", async () => {
    const { house, id, card, received } = await carefulHouse();
    const newer = await house.agent().submit(setpoint(21.2, { for: "1h" }));
    expect(house.view.approvals().map((one) => one.id)).toEqual([newer.approval_id]);
    expect(house.view.action(id)?.detail).toBe("A newer request from the same source took its place.");
    expect(verdict(await house.controls.approve(OWNER, card))).toBe("denied/expired");
    expect(received).toEqual([]);
  });

  test("gets its own card from another source, for another device, or with no device", async () => {
    const house = await testHouse({ actions: { "plug.set": { ...plugPolicy, tier: 3 } } });
    await house.agent("one").submit(plug("lamp", true));
    await house.agent("two").submit(plug("lamp", true));
    await house.agent("one").submit(plug("heater", true));
    for (const count of [1, 2]) await house.agent("one").submit({ action: "ping", params: { count } });
    expect(house.view.approvals()).toHaveLength(5);
  });

  test("is denied past 20 cards, but can still replace one", async () => {
    const { house } = await carefulHouse();
    const pings = Array.from({ length: 20 }, (_, count) => ({ action: "ping", params: { count } }));
    const results = await Promise.all(pings.map((ping) => house.agent().submit(ping)));
    expect(results.slice(-2)).toMatchObject([
      { outcome: "proposed" },
      { outcome: "denied", reason: "cap", detail: "The cap of 20 waiting cards for one source is reached." },
    ]);
    expect(verdict(await house.agent().submit(setpoint(22)))).toBe("proposed/tier");
    expect(house.view.approvals()).toHaveLength(20);
  });
});

describe("a card is withdrawn", () => {
  async function waitingHouse(kind: "rule" | "planner" | "agent") {
    const house = await testHouse();
    const asker = house.core.bind({ kind, name: "asker" });
    await house.controls.engage(OWNER);
    await asker.submit(plug("lamp", true, { id: "lamp" }));
    await asker.submit(plug("heater", true));
    await house.rule("other").submit(plug("lamp", true));
    await house.controls.release(OWNER);
    return { house, asker, waiting: () => house.view.approvals().length };
  }

  test.each([
    ["rule", 2],
    ["planner", 2],
    ["agent", 3],
  ] as const)("when a %s gets its way with that device: %d are left", async (kind, left) => {
    const { asker, waiting } = await waitingHouse(kind);
    await asker.submit(plug("lamp", true, { params: { on: "yes" } }));
    expect(waiting()).toBe(3);
    await asker.submit(plug("lamp", false));
    expect(waiting()).toBe(left);
  });

  test("when its source takes it back", async () => {
    const { house, asker, waiting } = await waitingHouse("rule");
    await asker.withdraw("lamp");
    expect([waiting(), house.view.action("lamp")?.detail]).toEqual([2, "Its source took it back."]);
    await asker.withdraw();
    expect(waiting()).toBe(1);
  });
});
