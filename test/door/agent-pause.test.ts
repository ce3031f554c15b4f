import { expect, test } from "vitest";
import { ruleHouse } from "../rules/support.js";
import {
  GATEWAY,
  MEMBER,
  OWNER,
  plug,
  setpoint,
  testHouse,
  thermostatPolicy,
  verdict,
} from "../support/house.js";

test("paused agents only propose, through a restart, while rules and people go on", async () => {
  const house = await testHouse();
  await house.controls.pauseAgents(MEMBER, true);
  await house.restart();
  expect(house.view.agentPause()).toMatchObject({ paused: true, by: "member" });
  const card = await house.agent().submit(setpoint(21));
  expect(verdict(card)).toBe("proposed/paused");
  expect(verdict(await house.rule().submit(plug("lamp", true)))).toBe("executed/ok");
  expect(verdict(await house.controls.approve(MEMBER, card.approval_id as string))).toBe("executed/ok");
  await house.controls.pauseAgents(MEMBER, false);
  expect(verdict(await house.agent().submit(setpoint(22)))).toBe("executed/ok");
  expect(house.core.audit.query({ kind: "agent_pause" })).toHaveLength(2);
});

test("only a person can pause or resume them", async () => {
  const house = await testHouse();
  await house.controls.pauseAgents(OWNER, true);
  for (const caller of [
    GATEWAY,
    { name: "agent", role: "agent" },
    { name: "guest", role: "viewer" },
  ] as const)
    await expect(house.controls.pauseAgents(caller, false)).rejects.toThrow();
  expect(house.view.agentPause().paused).toBe(true);
});

test("one yes is enough for a card from before the pause", async () => {
  const house = await testHouse({ actions: { "thermostat.set": { ...thermostatPolicy, tier: 3 } } });
  const card = await house.agent().submit(setpoint(21));
  await house.controls.pauseAgents(MEMBER, true);
  expect(verdict(await house.controls.approve(MEMBER, card.approval_id as string))).toBe("executed/ok");
});

test("the lease of an agent's goal ends, and the planner's own goes on", async () => {
  const house = await testHouse();
  await house.agent().submit(plug("heater", true, { for: "1h" }), { owner: "planner" });
  await house.core
    .bind({ kind: "planner", name: "planner" })
    .submit(plug("lamp", true, { for: "1h" }), { owner: "planner" });
  await house.controls.pauseAgents(MEMBER, true);
  await house.advance("1s");
  expect(house.view.leases().map(({ device }) => device)).toEqual(["lamp"]);
});

test("an agent's one-offs wait for the resume, for an hour at most", async () => {
  const house = await ruleHouse({
    actions: {
      "schedule.add": { tier: 1, undo: "restore", dry_run: false, params: { at: {}, request: {} } },
    },
  });
  const agent = house.core.bind({ kind: "agent", name: "assistant" });
  await agent.submit({ action: "schedule.add", params: { at: "13:00", request: plug("heater", true) } });
  await agent.submit({ action: "schedule.add", params: { at: "14:00", request: plug("lamp", true) } });
  await house.controls.pauseAgents(MEMBER, true);
  await house.until("14:30");
  expect([house.sent("lamp"), house.view.approvals()]).toEqual([[], []]);
  await house.controls.pauseAgents(MEMBER, false);
  await house.advance("1s");
  expect([house.sent("heater"), house.sent("lamp")]).toEqual([[], [true]]);
  expect(house.told("command_lost")).toEqual([expect.stringContaining("The agents were paused")]);
});
