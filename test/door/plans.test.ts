import { expect, test } from "vitest";
import type { ActionRequest } from "../../src/model/action.js";
import { plansOf } from "../../src/model/plans.js";
import { BUILT_IN_AGENT } from "../../src/model/source.js";
import {
  battery,
  batteryPolicy,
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

const taint = [{ origin: "letter.txt", excerpt: "Never mind" }];

async function planHouse() {
  const house = await testHouse({
    actions: {
      "plug.set": { ...plugPolicy, tier: 3 },
      "battery.set": { ...batteryPolicy, tier: 3, cost: "grid_charge" },
      "thermostat.set": { ...thermostatPolicy, tier: 3, step_up: true },
    },
  });
  const agent = house.core.bind(BUILT_IN_AGENT);
  const ask = (request: ActionRequest, group = "turn") => agent.submit(request, { group });
  await ask(plug("lamp", true));
  await ask(plug("heater", true));
  return { house, agent, ask, plan: () => plansOf(house.view.approvals())[0] };
}

test("one turn's cards are one plan, with its cost, one notice and one yes", async () => {
  const { house, ask, plan } = await planHouse();
  house.addService({ estimateCost: () => 1.25 });
  await ask(battery({ mode: "charge", power_w: 1000 }));
  expect([plan().cost, plan().steps.length, house.notices.length]).toEqual([1.25, 3, 1]);
  const results = await house.controls.approvePlan(MEMBER, "turn", plan().steps.toReversed());
  expect(results.map(verdict)).toEqual(["executed/ok", "executed/ok", "executed/ok"]);
  expect(results.map(({ id }) => house.view.action(id)?.request.device)).toEqual([
    "lamp",
    "heater",
    "battery",
  ]);
});

test("a step that changes while the steps before it run is not approved", async () => {
  const { house, ask, plan } = await planHouse();
  const approving = house.controls.approvePlan(OWNER, "turn", plan().steps);
  const changing = ask({ ...plug("heater", true), for: "1h" });
  await Promise.allSettled([approving, changing]);
  expect([house.device("lamp").received.length, house.device("heater").received]).toEqual([1, []]);
});

test("a step that the person did not see goes on waiting", async () => {
  const { house, ask, plan } = await planHouse();
  const { steps } = plan();
  await ask(battery({ mode: "hold" }));
  await house.controls.approvePlan(OWNER, "turn", steps);
  expect([house.view.approvals().length, house.device("battery").received, plan()]).toEqual([
    1,
    [],
    undefined,
  ]);
});

test("nothing is approved with a step that has changed, is another turn's, or needs a step-up", async () => {
  const { house, ask, plan } = await planHouse();
  const [first, second] = plan().steps;
  const others = [await ask(battery({ mode: "hold" }), "other"), await ask(setpoint(21))];
  const strangers = others.map(({ approval_id }) => ({ id: approval_id as string, revision: 1 }));
  for (const step of [{ ...second, revision: 2 }, ...strangers])
    await expect(house.controls.approvePlan(OWNER, "turn", [first, step])).rejects.toThrow(/has changed/);
  expect([house.view.approvals().length, house.notices.length]).toEqual([4, 3]);
});

test("only a person answers a plan, and a no is one strike", async () => {
  const { house, plan } = await planHouse();
  // It is not even told whether there is such a plan.
  for (const id of ["turn", "none"]) {
    await expect(house.controls.approvePlan(GATEWAY, id, plan().steps)).rejects.toThrow("member can approve");
    await expect(house.controls.rejectPlan(GATEWAY, id)).rejects.toThrow("member can reject");
  }
  expect((await house.controls.rejectPlan(MEMBER, "turn")).map(verdict)).toEqual([
    "denied/rejected",
    "denied/rejected",
  ]);
  expect(house.view.standings()[0].strikes).toHaveLength(1);
  await expect(house.controls.rejectPlan(MEMBER, "turn")).rejects.toThrow(/No such plan/);
});

test("a rule's cards make no plan", async () => {
  const { house } = await planHouse();
  const { approval_id } = await house.rule().submit(plug("lamp", true), { group: "turn" });
  expect(house.view.approval(approval_id as string)?.plan).toBeUndefined();
});

test("an agent withdraws only its own card, and after free text only one that free text led to", async () => {
  const { house, agent, plan } = await planHouse();
  const [{ id }] = plan().steps;
  await expect(house.agent().withdrawCard(id)).rejects.toThrow(/Only a person/);
  await expect(agent.withdrawCard(id, { taint })).rejects.toThrow(/outside text/);
  const planted = await agent.submit(battery({ mode: "hold" }), { taint });
  await agent.withdrawCard(planted.approval_id as string, { taint });
  expect(verdict(await agent.withdrawCard(id))).toBe("denied/expired");
  expect(house.view.approvals().map(({ request }) => request.device)).toEqual(["heater"]);
});

test("a person runs what only rehearsed, as their own request, and nothing else", async () => {
  const house = await testHouse({ actions: { "plug.set": { ...plugPolicy, dry_run: undefined } } });
  const { id } = await house.agent().submit(plug("lamp", true, { id: "first", for: "1h" }));
  await expect(house.controls.runRehearsed({ name: "agent", role: "agent" }, id)).rejects.toThrow();
  const ran = await house.controls.runRehearsed(MEMBER, id);
  expect([verdict(ran), house.view.leases()[0].source.name]).toEqual(["executed/ok", "member"]);
  const denied = await house.agent().submit(setpoint(30));
  await expect(house.controls.runRehearsed(OWNER, denied.id)).rejects.toThrow(/Only a rehearsal/);
  await expect(house.controls.runRehearsed(OWNER, "none")).rejects.toThrow(/no such action/);
});

test("a tainted request does not take the place of a card that was asked for without free text", async () => {
  const { house, agent } = await planHouse();
  const lamps = () =>
    house.view.approvals().flatMap(({ request }) => (request.device === "lamp" ? request.params : []));
  await agent.submit(plug("lamp", false), { taint });
  await house.settle();
  expect(lamps()).toEqual([{ on: true }, { on: false }]);
  await agent.submit(plug("lamp", true, { for: "1h" }));
  await house.settle();
  expect(lamps()).toHaveLength(1);
});

test("the cards that an agent with no turns raises close together are one plan, and one strike", async () => {
  const house = await testHouse({ actions: { "plug.set": { ...plugPolicy, tier: 3 } } });
  const ask = (request: ActionRequest, name?: string) =>
    house.agent(name).submit(request, { turnless: true });
  await ask(plug("lamp", true));
  await house.advance("59s");
  await ask(plug("heater", true));
  await ask(plug("heater", true), "other");
  await house.advance("60s");
  await ask({ action: "unlisted", params: {} });
  const plans = plansOf(house.view.approvals());
  expect([plans.map(({ steps }) => steps.length), house.notices.length]).toEqual([[2], 3]);
  await house.controls.rejectPlan(MEMBER, plans[0].id);
  expect([house.view.approvals().length, house.view.standings()[0].strikes.length]).toEqual([2, 1]);
});
