import { expect, test } from "vitest";
import { withAccess } from "../../src/cli/access/commands.js";
import { SCHEDULE_ACTION } from "../../src/model/rules.js";
import { Access } from "../../src/server/access/access.js";
import { type AgentService, wireAgent } from "../../src/wiring/agent.js";
import { wirePlanner } from "../../src/wiring/planner.js";
import { wireRules } from "../../src/wiring/rules.js";
import { GATEWAY, OWNER, plug, verdict } from "../support/house.js";
import { codeOf, lamp, plugPolicy, servedHouse, setpoint } from "./served-house.js";

const actions = {
  "plug.set": { ...plugPolicy, tier: 3 },
  "mail.send": { tier: 3, params: { to: { type: "string" } } },
};

async function houseWithCard() {
  const house = await servedHouse({ actions });
  const agent = house.as("agent");
  const { approval_id: card } = await agent.act(lamp(true));
  const revokeAtShell = (name = "agent") =>
    withAccess(house.inner.directory, (access) => access.revoke(name));
  return { house, agent, card, revokeAtShell, approve: () => house.core.controls.approve(OWNER, card) };
}

test("revoking through the API withdraws the name's cards and ends its leases, and no one else's", async () => {
  const { house, agent, approve } = await houseWithCard();
  await agent.act(setpoint(22, { for: "1h" }));
  await house.as("agent", "other").act(plug("heater", true));
  await house.owner.call("DELETE", "/v1/tokens/AGENT");
  await house.inner.settle();
  expect(house.core.view.approvals().map(({ source }) => source.name)).toEqual(["other"]);
  expect(house.received("living_room")).toEqual([{ setpoint: 22 }, { setpoint: 19 }]);
  expect(verdict(await approve())).toBe("denied/expired");
});

test("a card does not run once another process has revoked its token, though a new token has the name", async () => {
  const { house, approve, revokeAtShell } = await houseWithCard();
  await revokeAtShell();
  const { approval_id } = await house.as("agent").act(plug("heater", true));
  expect(verdict(await approve())).toBe("denied/expired");
  expect(house.core.view.approvals().map(({ id }) => id)).toEqual([approval_id]);
});

test("what was revoked while the daemon was down is ended at its start", async () => {
  const { house, agent, revokeAtShell } = await houseWithCard();
  await agent.act(setpoint(22, { for: "1h" }));
  await house.inner.stop();
  await revokeAtShell();
  await house.inner.start();
  expect(house.core.view.approvals()).toEqual([]);
  expect(house.inner.device("living_room").state.setpoint).toBe(19);
});

test.each([0, 1, 5])("an approval that a revocation overtakes by %i steps sends nothing", async (steps) => {
  const { house, approve } = await houseWithCard();
  const answer = approve();
  for (let step = 0; step < steps; step++) await Promise.resolve();
  new Access(house.core).revoke("agent");
  expect(["denied", "failed"]).toContain((await answer).outcome);
  expect(house.received("lamp")).toEqual([]);
});

test("a request that waits for its device does not outlive its token", async () => {
  const { house, revokeAtShell } = await houseWithCard();
  house.inner.device("living_room").respond = () => undefined;
  void house.inner.rule().submit(setpoint(20));
  const waiting = house.inner.agent().submit(setpoint(22));
  await house.inner.settle();
  await revokeAtShell();
  await Promise.all([expect(waiting).rejects.toThrow("revoked"), house.inner.advance("1m")]);
  expect(house.received("living_room")).toEqual([{ setpoint: 20 }]);
});

test("a new gateway of the same name collects no permit of the old one", async () => {
  const { house, revokeAtShell } = await houseWithCard();
  const ask = () => house.core.permits.decide(GATEWAY, { action: "mail.send", params: { to: "a" } });
  house.as("gateway");
  await house.core.controls.approve(OWNER, (await ask()).approval_id as string);
  await revokeAtShell("gateway");
  house.as("gateway");
  expect((await ask()).outcome).toBe("proposed");
});

test("a removed guest cannot return by a spare link, and an invitation can be revoked before it is used", async () => {
  const { access } = await servedHouse();
  const invite = (name: string) => codeOf(access.pairings.create({ name, role: "member" }, "")) as string;
  const [used, spare, unused] = [invite("guest"), invite("Guest"), invite("visitor")];
  access.pairings.redeem(used);
  for (const name of ["guest", "visitor"]) access.revoke(name);
  for (const code of [spare, unused])
    expect(() => access.pairings.redeem(code)).toThrow("used or has expired");
});

test("whoever is given a revoked name finds none of its conversations or one-offs", async () => {
  const house = await servedHouse({
    actions: {
      [SCHEDULE_ACTION]: {
        tier: 1,
        undo: "restore",
        dry_run: false,
        params: { at: { type: "string" }, request: { type: "object" } },
      },
    },
    async wire(core, files) {
      const planner = await wirePlanner(core);
      const rules = wireRules(core, files.rules, { planner, agent: () => agent });
      const agent: AgentService = wireAgent(core, { rules, planner });
      return [rules, agent];
    },
  });
  const conversations = house.core.keyValues("agent_conversations");
  for (const person of ["guest", "owner"])
    conversations.put(person, { id: person, starter: { person }, turns: [] });
  const later = { action: SCHEDULE_ACTION, params: { at: "12:05", request: lamp(true) } };
  expect(verdict(await house.as("member", "guest").act(later))).toBe("executed/ok");
  await house.owner.call("DELETE", "/v1/tokens/guest");
  house.as("member", "guest");
  await house.inner.advance("10m");
  expect(conversations.entries().map(([id]) => id)).toEqual(["owner"]);
  expect(house.received("lamp")).toEqual([]);
});
