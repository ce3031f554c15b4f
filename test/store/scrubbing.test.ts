import { expect, test } from "vitest";
import { newSecret } from "../../src/model/secret.js";
import { type AgentService, wireAgent } from "../../src/wiring/agent.js";
import { wirePlanner } from "../../src/wiring/planner.js";
import { wireRules } from "../../src/wiring/rules.js";
import {
  GATEWAY,
  OWNER,
  plug,
  plugPolicy,
  setpoint,
  type TestHouse,
  testHouse,
  verdict,
} from "../support/house.js";

const TOKEN = newSecret();
const text = { type: "string" };

function houseWith(password: string) {
  return testHouse({
    config: { mqtt: { url: "mqtt://127.0.0.1:1", username: "door", password } },
    actions: {
      "plug.set": { ...plugPolicy, tier: 3 },
      "mail.send": { tier: 3, params: { body: text } },
      "note.write": { tier: 1, undo: "restore", dry_run: false, params: { text } },
      "tag.add": {
        tier: 1,
        dry_run: false,
        params: { tag: text },
        undo: { action: "tag.remove", params: { tag: { param: "tag" } } },
      },
      "tag.remove": { tier: 3, params: { tag: text } },
    },
    async wire(core, files) {
      const planner = await wirePlanner(core);
      const rules = wireRules(core, files.rules, { planner, agent: () => agent });
      const agent: AgentService = wireAgent(core, { rules, planner });
      return [rules, agent];
    },
  });
}

async function everythingStored(house: TestHouse) {
  await house.settle();
  return house.owned.store.database.serialize().toString("latin1");
}

test.each([TOKEN, "open-sesame"])(
  "no request leaves a secret in the database or before a viewer: %#",
  async (secret) => {
    const house = await houseWith("open-sesame");
    const shown: unknown[] = [];
    for (const name of ["action.updated", "approval.updated", "kill.changed", "notice"] as const)
      house.core.events.on(name, (event) => shown.push(event));
    const reason = `sent with ${secret}`;
    const later = { at: "18:00", request: setpoint(20, { reason }) };
    const results = [
      await house.owner.submit(setpoint(21, { reason })),
      await house.owner.submit(setpoint(secret)),
      await house.owner.submit(setpoint(21, { params: { [secret]: 1 } })),
      await house
        .agent()
        .submit(plug("lamp", true, { reason }), { taint: [{ origin: "mail", excerpt: reason }] }),
      await house.owner.submit({ action: "note.write", params: { text: reason } }),
      await house.owner.submit({ action: "schedule.add", params: later }),
    ];
    results.push(await house.controls.approve(OWNER, results[5]?.approval_id as string));
    await house.controls.engage(OWNER, { reason });
    const outcomes = "executed denied denied proposed executed proposed executed";
    expect(results.map(({ outcome }) => outcome).join(" ")).toBe(outcomes);
    expect(await everythingStored(house)).not.toContain(secret);
    expect(JSON.stringify([shown, house.view.killSwitch()])).not.toContain(secret);
  },
);

test("a retry of a request that quoted a secret gets the first answer, also after a restart", async () => {
  const house = await houseWith("open-sesame");
  const request = setpoint(21, { id: "once", reason: TOKEN });
  await house.owner.submit(request);
  await house.restart();
  expect(verdict(await house.owner.submit(request))).toBe("executed/ok");
  expect(house.device("living_room").received).toHaveLength(1);
});

test("a permit is collected with the secret that it was asked with, and with no other", async () => {
  const house = await houseWith("open-sesame");
  const ask = (body: string, id?: string) =>
    house.core.permits.decide(GATEWAY, { id, action: "mail.send", params: { body } });
  await house.controls.approve(OWNER, (await ask(TOKEN, "first")).approval_id as string);
  for (const other of [newSecret(), "[hidden]"]) expect((await ask(other)).outcome).toBe("proposed");
  for (const id of ["second", "second"]) expect((await ask(TOKEN, id)).outcome).toBe("permitted");
  await expect(ask(newSecret(), "second")).rejects.toThrow("another request");
  expect(await everythingStored(house)).not.toContain(TOKEN);
});

test("an undo that would need a hidden secret is not offered", async () => {
  const { core } = await houseWith("open-sesame");
  const undoUntil = async (tag: string) => {
    const { id } = await core.permits.decide(GATEWAY, { action: "tag.add", params: { tag } });
    return (await core.permits.report(GATEWAY, id, "executed")).undo_until;
  };
  expect([await undoUntil("plain"), await undoUntil(TOKEN)]).toEqual([expect.any(String), undefined]);
});

test("a password that is also a device's name does not keep that device's card from running", async () => {
  const house = await houseWith("heater");
  const { approval_id } = await house.agent().submit(plug("heater", true));
  expect(verdict(await house.controls.approve(OWNER, approval_id as string))).toBe("executed/ok");
});
