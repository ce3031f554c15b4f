import { expect, test } from "vitest";
import { MEMBER, OWNER, plug, plugPolicy, type TestHouse, testHouse, verdict } from "../support/house.js";

const fresh = { ...plugPolicy, dry_run: undefined };
const DAY_MS = 86_400_000;

test("a new action type rehearses for 14 days from its first load, and spends no cap", async () => {
  const actions = { "plug.set": { ...fresh, tier: 2, caps: [{ count: 1, per: "month" }] } };
  const house = await testHouse({ actions });
  expect(await house.rule().submit(plug("lamp", true))).toMatchObject({
    outcome: "dry_run",
    reason: "dry_run",
    detail: "It would have executed, but plug.set is rehearsing. Nothing was done.",
  });
  expect(house.view.rehearsals()).toEqual([
    { action: "plug.set", until: "2031-01-28T11:00:00.000Z", count: 1 },
  ]);
  house.reloadPolicy({ "plug.set": undefined });
  await house.restart({ after: 14 * DAY_MS - 1 });
  house.reloadPolicy(actions);
  await house.advance(0);
  expect(verdict(house.rule().preview(plug("lamp", true)))).toBe("dry_run/dry_run");
  const changes: string[] = [];
  house.core.events.on("policy.changed", ({ hash }) => changes.push(hash));
  await house.advance(1);
  expect(verdict(await house.rule().submit(plug("lamp", true)))).toBe("executed/ok");
  expect([house.view.rehearsals(), house.device("lamp").received.length, changes.length]).toEqual([[], 1, 1]);
});

/** Days pass here, so the devices' silence is reported too. */
const warnings = ({ notices }: TestHouse) => notices.filter(({ event }) => event !== "device_silent");

test("a person is told once, a day before it ends", async () => {
  const house = await testHouse({ actions: { "plug.set": fresh } });
  await house.rule().submit(plug("lamp", true));
  await house.restart({ after: 13 * DAY_MS - 1 });
  await house.advance(0);
  expect(warnings(house)).toEqual([]);
  await house.advance("1s");
  await house.restart();
  await house.advance("1s");
  expect(warnings(house)).toMatchObject([
    {
      event: "rehearsal_ending",
      subject: "plug.set",
      title: "A rehearsal ends within a day",
      message: expect.stringMatching(
        /^“Switching plugs” will soon run for real. So far it would have run once\./,
      ),
    },
  ]);
});

test("an owner can end it", async () => {
  const house = await testHouse({ actions: { "plug.set": fresh } });
  const changes: string[] = [];
  house.core.events.on("policy.changed", ({ hash }) => changes.push(hash));
  await expect(house.controls.endRehearsal(MEMBER, "plug.set")).rejects.toThrow("can end a rehearsal.");
  await house.controls.endRehearsal(OWNER, "plug.set");
  await house.restart();
  expect(verdict(await house.rule().submit(plug("lamp", true)))).toBe("executed/ok");
  expect(house.core.audit.query({ kind: "rehearsal" })).toMatchObject([
    { data: { action: "plug.set", ended: true } },
  ]);
  expect(changes).toEqual([house.files.policy.hash]);
});

test("dry_run: true, even for one source, has no end but an edit", async () => {
  const house = await testHouse({
    actions: { "plug.set": { ...plugPolicy, sources: { agent: { dry_run: true } } } },
  });
  await expect(house.controls.endRehearsal(OWNER, "plug.set")).rejects.toMatchObject({
    fault: "not_found",
    message: expect.stringContaining("only by editing the policy"),
  });
  await house.restart({ after: "100d" });
  expect(verdict(await house.agent().submit(plug("lamp", true)))).toBe("dry_run/dry_run");
  expect(house.view.rehearsals()).toEqual([{ action: "plug.set", count: 1 }]);
});

test("only what can run by itself is listed as rehearsing", async () => {
  const house = await testHouse({
    actions: {
      look: { tier: 0 },
      pay: { tier: 3 },
      "plug.set": { ...fresh, tier: 3, sources: { planner: { tier: 1 } } },
    },
  });
  expect(house.view.rehearsals().map(({ action }) => action)).toEqual(["plug.set"]);
  await house.restart({ after: 13.5 * DAY_MS });
  await house.advance("1s");
  expect(warnings(house).map(({ subject }) => subject)).toEqual(["plug.set"]);
});
