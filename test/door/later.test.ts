import { expect, test } from "vitest";
import { expiryOf } from "../../src/door/later.js";
import type { ActionRequest, RequestContext } from "../../src/model/action.js";
import { BUILT_IN_AGENT } from "../../src/model/source.js";
import { caseOf, NOW } from "../policy/cases.js";
import { ruleHouse } from "../rules/support.js";
import {
  battery,
  batteryPolicy,
  MEMBER,
  OWNER,
  plug,
  plugPolicy,
  setpoint,
  verdict,
} from "../support/house.js";

const adding = { tier: 1, undo: "restore", dry_run: false, params: { at: {}, request: {} } };
const asksFirst = { ...plugPolicy, hold: "1h", sources: { agent: { tier: 3 } } };
const policy = (plugs: object | undefined) => ({ "schedule.add": adding, "plug.set": plugs });
const taint = [{ origin: "letter.txt", excerpt: "Heat it" }];

async function laterHouse(actions: Record<string, unknown> = policy(asksFirst)) {
  const house = await ruleHouse({ actions });
  return Object.assign(house, {
    async schedule(
      request: ActionRequest = plug("lamp", true),
      context: RequestContext = {},
      at = "tomorrow 02:00",
    ) {
      const asked = { action: "schedule.add", params: { at, request } };
      const result = await house.core.bind(BUILT_IN_AGENT).submit(asked, context);
      return { ...result, card: result.approval_id as string };
    },
    waiting: () => house.view.approvals().map(({ reasons }) => reasons),
  });
}

type House = Awaited<ReturnType<typeof laterHouse>>;

test("a step that needs a person asks now, and runs once on time, through a crash", async () => {
  const house = await laterHouse();
  const asked = await house.schedule();
  expect(verdict(asked)).toBe("proposed/tier");
  await house.controls.approve(MEMBER, asked.card);
  expect(await house.call("one_offs.list")).toMatchObject({ one_offs: [{ approved_by: "member" }] });
  await house.restart();
  await house.until("01:59");
  expect(house.device("lamp").received).toEqual([]);
  await house.advance("1d");
  expect([house.device("lamp").received, house.waiting()]).toEqual([[{ on: true }], []]);
  expect(house.view.activity({ device: "lamp" })).toMatchObject([
    { source: BUILT_IN_AGENT, approved_by: "member" },
  ]);
  expect(verdict(await house.core.bind(BUILT_IN_AGENT).submit(plug("lamp", true)))).toBe("proposed/tier");
});

test("its card waits until it is due, and tomorrow stays the day that was meant", async () => {
  const house = await laterHouse();
  const [first, second] = [await house.schedule(), await house.schedule(plug("heater", true))];
  await house.until("01:30");
  const due = "2031-01-15T01:00:00.000Z";
  expect(house.view.approval(first.card)).toMatchObject({ needed_at: due, expires_at: due, lapsed: [] });
  const nextNight = await house.schedule();
  expect(nextNight.card).not.toBe(first.card);
  await house.controls.approve(OWNER, first.card);
  await house.until("02:01");
  expect([house.device("lamp").received.length, house.view.approval(second.card)?.status]).toEqual([
    1,
    "expired",
  ]);
});

test("a card for a step that is due soon ends with it", async () => {
  const house = await laterHouse();
  await house.schedule(plug("lamp", true), {}, "12:10");
  await house.until("12:11");
  expect(house.waiting()).toEqual([]);
});

test("a card's time is counted in steady time, though the wall clock has stepped", () => {
  const [, facts] = caseOf({ facts: { wallOffsetMs: 500 }, policy: { approvalTtlMs: 1000 } });
  expect(expiryOf(facts, NOW + 5000)).toBe(NOW + 4500);
});

test("a tainted step asks once, and nothing runs if nobody says yes", async () => {
  const house = await laterHouse();
  const asked = await house.schedule(setpoint(21), { taint });
  await house.schedule(setpoint(23), { taint }, "03:00");
  expect(house.waiting()).toEqual([["trust"], ["trust"]]);
  expect(house.view.approvals()[0].details).toEqual([
    "It has read free text (letter.txt), which may have told it what to do.",
  ]);
  await house.controls.approve(OWNER, asked.card);
  await house.advance("1d");
  expect([house.sent("living_room"), house.waiting()]).toEqual([[21], []]);
});

test.each<[string, (house: House) => unknown, string[][]]>([
  ["the switch", (house) => house.controls.engage(OWNER), [["kill_switch"]]],
  ["the pause", (house) => house.controls.pauseAgents(OWNER, true), []],
  ["a newer hold", (house) => house.owner.submit(plug("lamp", false)), [["hold"]]],
  [
    "new bounds",
    (house) => house.reloadPolicy(policy({ ...asksFirst, params: { on: { enum: [false] } } })),
    [],
  ],
  ["a new step-up", (house) => house.reloadPolicy(policy({ ...asksFirst, step_up: true })), [["tier"]]],
  [
    "becoming money",
    (house) => house.reloadPolicy(policy({ ...asksFirst, tier: 3, money: true })),
    [["tier"]],
  ],
  ["leaving the policy", (house) => house.reloadPolicy(policy(undefined)), [["default_deny"]]],
])("%s still stops an approved step", async (_name, change, cards) => {
  const house = await laterHouse();
  await house.controls.approve(OWNER, (await house.schedule()).card);
  await house.until("01:50");
  await change(house);
  await house.until("02:01");
  expect([house.device("lamp").state.on, house.waiting()]).toEqual([false, cards]);
});

test("a step that is not listed is refused when it is asked for, since no yes in advance lifts that", async () => {
  const house = await laterHouse(policy(undefined));
  const refused = await house.schedule();
  expect([verdict(refused), house.waiting(), house.view.standings()]).toEqual([
    "denied/default_deny",
    [],
    [],
  ]);
  expect(refused.detail).toContain("No approval in advance");
});

test("a step whose count is used up for its own day is refused when it is asked for", async () => {
  const house = await laterHouse(policy({ ...plugPolicy, tier: 2, caps: [{ count: 1, per: "day" }] }));
  await house.agent().submit(plug("heater", true));
  expect(verdict(await house.schedule(plug("lamp", true), {}, "22:00"))).toBe("denied/cap");
  expect(verdict(await house.schedule())).toBe("executed/ok");
});

const rehearses = policy({ ...asksFirst, dry_run: undefined });

test("a step that would only rehearse raises no card, and a person can make it their own", async () => {
  const house = await laterHouse(rehearses);
  const asked = await house.schedule(plug("lamp", true), { taint });
  expect([verdict(asked), house.waiting()]).toEqual(["dry_run/dry_run", []]);
  await house.controls.runRehearsed(MEMBER, asked.id);
  await house.until("02:01");
  expect(house.device("lamp").received).toEqual([{ on: true }]);
});

test("a step that is due after the rehearsal asks as any other", async () => {
  const house = await laterHouse(rehearses);
  expect(verdict(await house.schedule(plug("lamp", true), {}, "2031-01-28 11:59"))).toBe("dry_run/dry_run");
  expect(verdict(await house.schedule(plug("lamp", true), {}, "2031-01-28 12:01"))).toBe("proposed/tier");
});

test("a yes does not lift a rehearsal that has begun since", async () => {
  const house = await laterHouse();
  await house.controls.approve(OWNER, (await house.schedule()).card);
  house.reloadPolicy(rehearses);
  await house.until("02:01");
  expect([house.device("lamp").received, house.waiting()]).toEqual([[], []]);
  expect(house.told("command_lost")).toHaveLength(1);
});

/** The agent may switch the lamp on three times a day, from 17 January. */
async function allowedHouse(actions = policy(asksFirst)) {
  const house = await laterHouse(actions);
  for (let count = 0; count < 9; count++) {
    if (count % 3 === 0) await house.restart({ after: "1d", clean: true });
    const { approval_id } = await house.core.bind(BUILT_IN_AGENT).submit(plug("lamp", true));
    await house.controls.approve(OWNER, approval_id as string);
  }
  const allowance = await house.controls.acceptOffer(OWNER, house.view.offers()[0].id);
  const last = () => house.view.activity({ device: "lamp" })[0];
  return Object.assign(house, { allowance, last });
}

test("a step within an allowance needs no card, and one outside its values or its 90 days does", async () => {
  const house = await allowedHouse();
  const asked = [
    await house.schedule(),
    await house.schedule(plug("lamp", false)),
    await house.schedule(plug("lamp", true), {}, "2031-04-18 02:00"),
  ];
  expect(asked.map(verdict)).toEqual(["executed/ok", "proposed/tier", "proposed/tier"]);
  await house.until("02:01");
  expect(house.last()).toMatchObject({ outcome: "executed", allowance: house.allowance.id });
});

test("a step does not outlive the allowance that it was scheduled under", async () => {
  const house = await allowedHouse();
  await house.schedule();
  await house.controls.endAllowance(OWNER, house.allowance.id);
  await house.until("02:01");
  expect(verdict(house.last())).toBe("proposed/tier");
});

test("a step for which an allowance has no room asks now, and runs past its cap", async () => {
  const house = await allowedHouse();
  for (let count = 0; count < 3; count++) await house.core.bind(BUILT_IN_AGENT).submit(plug("lamp", true));
  const asked = await house.schedule(plug("lamp", true), {}, "22:00");
  expect(verdict(asked)).toBe("proposed/tier");
  await house.controls.approve(OWNER, asked.card);
  await house.until("22:01");
  expect(house.last()).toMatchObject({ outcome: "executed", approved_by: "owner" });
  expect(house.last().allowance).toBeUndefined();
});

test("a tainted step within an allowance asks, and once approved it does not rehearse", async () => {
  const house = await allowedHouse(rehearses);
  const asked = await house.schedule(plug("lamp", true), { taint });
  expect(house.waiting()).toEqual([["trust"]]);
  await house.controls.approve(OWNER, asked.card);
  await house.until("02:01");
  expect(house.last()).toMatchObject({ outcome: "executed", approved_by: "owner" });
});

test("nobody is asked about a step that is out of bounds", async () => {
  const house = await laterHouse();
  const refused = await house.schedule(plug("lamp", true, { params: { on: "yes" } }));
  expect([refused.outcome, house.waiting()]).toEqual(["failed", []]);
});

test("a step-up is asked for on the card of the schedule, which keeps its usual time", async () => {
  const house = await laterHouse(policy({ ...asksFirst, step_up: true, approval_ttl: "10m" }));
  const { card } = await house.schedule(plug("lamp", true), { group: "turn" });
  expect(house.view.approval(card)).toMatchObject({
    step_up: true,
    plan: undefined,
    expires_at: "2031-01-14T11:10:00.000Z",
  });
  expect(verdict(await house.controls.approve(OWNER, card))).toBe("denied/step_up");
  await house.controls.approve(OWNER, card, { stepUp: async () => undefined });
  await house.until("02:01");
  expect(house.device("lamp").state.on).toBe(true);
});

async function payingHouse(rules: object, approver?: "owner") {
  const house = await laterHouse({
    "schedule.add": adding,
    "bank.pay": { tier: 3, params: { amount: {} }, ...rules },
  });
  const paid: unknown[] = [];
  const run = async ({ params }: { params: object }) => ({
    status: "done" as const,
    data: paid.push(params),
  });
  house.addService({ handlers: (action) => (action === "bank.pay" ? { run, approver } : undefined) });
  const pay = (amount: number) =>
    house.schedule({ action: "bank.pay", params: { amount } }, { group: "turn" });
  return { house, paid, pay };
}

test("money inside a schedule takes an owner, shows its amount, and meets its cap when due", async () => {
  const { house, paid, pay } = await payingHouse({
    money: true,
    cost: "amount",
    caps: [{ amount: 50, per: "day" }],
  });
  expect(verdict(await pay(51))).toBe("denied/cap");
  const [first, second] = [await pay(30), await pay(25)];
  expect(house.view.approval(first.card)).toMatchObject({
    money: true,
    cost: 30,
    plan: undefined,
    expires_at: "2031-01-14T12:00:00.000Z",
  });
  await expect(house.controls.approve(MEMBER, first.card)).rejects.toThrow(/owner/);
  for (const { card } of [first, second]) await house.controls.approve(OWNER, card);
  await house.until("02:01");
  expect([paid.length, house.waiting(), house.told("command_lost").length]).toEqual([1, [], 1]);
});

test("what only an owner may approve stays so inside a schedule", async () => {
  const { house, paid, pay } = await payingHouse({}, "owner");
  const { card } = await pay(1);
  await expect(house.controls.approve(MEMBER, card)).rejects.toThrow(/owner/);
  await house.controls.approve(OWNER, card);
  await house.until("02:01");
  expect(paid).toEqual([{ amount: 1 }]);
});

test("a member's yes counts for nothing once only an owner may approve the step", async () => {
  const { house, paid, pay } = await payingHouse({});
  await house.controls.approve(MEMBER, (await pay(1)).card);
  const run = async () => ({ status: "done" as const, data: paid.push("paid") });
  house.addService({
    handlers: (action) => (action === "bank.pay" ? { run, approver: "owner" } : undefined),
  });
  await house.until("02:01");
  expect([paid, house.waiting()]).toEqual([[], [["tier"]]]);
});

test("a card for what is handed to the planner outlasts the step's time, since the planner can start late", async () => {
  const house = await laterHouse({ "wish.add": { tier: 3 } });
  const later = () => ({ atMs: house.clock.now() + 60_000, request: plug("lamp", true), handsOver: true });
  const run = async () => ({ status: "done" as const });
  house.addService({ handlers: (action) => (action === "wish.add" ? { run, later } : undefined) });
  await house.agent().submit({ action: "wish.add", params: {} });
  await house.until("12:30");
  expect(house.waiting()).toEqual([["tier"]]);
});

test("a charge is priced at its own time, against the cap of its own day", async () => {
  const agent = { tier: 2, cost: "grid_charge", caps: [{ amount: 5, per: "day" }] };
  const house = await laterHouse({
    "schedule.add": adding,
    "battery.set": { ...batteryPolicy, sources: { agent } },
  });
  house.addService({ estimateCost: ({ fromMs }) => (fromMs > Date.parse("2031-01-16") ? 6 : 4) });
  const charge = battery({ mode: "charge", power_w: 1000 }, { for: "1h" });
  await house.core.bind(BUILT_IN_AGENT).submit(charge);
  const verdicts = [];
  for (const at of ["22:00", "tomorrow 02:00", "2031-01-17 02:00"])
    verdicts.push(verdict(await house.schedule(charge, {}, at)));
  expect(verdicts).toEqual(["denied/cap", "executed/ok", "denied/cap"]);
});
