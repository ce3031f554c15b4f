import { expect, test, vi } from "vitest";
import { GATEWAY, OWNER, plug, plugPolicy, testHouse, verdict } from "../support/house.js";

test("with no intent on disk nothing is sent, a person is told once, and all recovers by itself", async () => {
  const house = await testHouse({ actions: { "plug.set": { ...plugPolicy, hold: "1h" } } });
  house.failWrites();
  for (const id of ["one", "two"]) {
    expect(await house.owner.submit(plug("heater", true, { id, for: "5m" }))).toMatchObject({
      outcome: "failed",
      reason: "unavailable",
      detail: expect.stringMatching(/^Nothing was sent. The database cannot be written: .*readonly/),
    });
  }
  expect([house.device("heater").received, house.view.leases(), house.view.holds()]).toEqual([[], [], []]);
  expect(house.core.fault()).toContain("cannot be written");
  expect(house.notices.map(({ event }) => event)).toEqual(["storage"]);
  house.failWrites(false);
  await house.advance("2s");
  expect(house.core.fault()).toBeUndefined();
  expect(house.core.audit.query({ kind: "decision" }).map(({ action_id }) => action_id)).toEqual([
    "two",
    "one",
  ]);
  expect(verdict(await house.owner.submit(plug("heater", true, { id: "one" })))).toBe("executed/ok");
});

test("a commit that fails after the decision gives back the lease and the hold", async () => {
  const house = await testHouse({ actions: { "plug.set": { ...plugPolicy, hold: "1h" } } });
  const answer = house.owner.submit(plug("heater", true, { for: "5m" }));
  await Promise.resolve();
  expect(house.view.leases()).toHaveLength(1);
  house.owned.store.database.exec("ROLLBACK");
  expect(verdict(await answer)).toBe("failed/unavailable");
  await house.advance("10m");
  expect([house.device("heater").received, house.view.leases(), house.view.holds()]).toEqual([[], [], []]);
});

test("an undo whose commit fails can be tried again", async () => {
  const house = await testHouse();
  const { id } = await house.rule().submit(plug("heater", true));
  const answer = house.controls.undo(OWNER, id);
  await Promise.resolve();
  house.owned.store.database.exec("ROLLBACK");
  expect(verdict(await answer)).toBe("failed/unavailable");
  await house.advance("2s");
  expect(verdict(await house.controls.undo(OWNER, id))).toBe("executed/ok");
});

test("a lease still ends, and its rows follow when the disk is back", async () => {
  const house = await testHouse();
  await house.rule().submit(plug("heater", true, { for: "1m" }));
  house.failWrites();
  await house.advance("2m");
  expect([house.device("heater").received, house.view.leases()]).toEqual([[{ on: true }, { on: false }], []]);
  house.failWrites(false);
  await house.advance("2s");
  await house.restart();
  expect(house.view.activity({ limit: 1 })).toMatchObject([{ purpose: "lease_end", outcome: "executed" }]);
  expect(house.core.audit.query({ device: "heater", limit: 2 })).toMatchObject([
    { kind: "result", at: "2031-01-14T11:01:00.000Z" },
    { kind: "intent", at: "2031-01-14T11:01:00.000Z" },
  ]);
  expect(house.view.leases()).toEqual([]);
});

test("the switch latches and ends leases, and is stored once it can be", async () => {
  const house = await testHouse();
  await house.rule().submit(plug("heater", true, { for: "1h" }));
  house.failWrites();
  expect((await house.controls.engage(OWNER)).engaged).toBe(true);
  await house.settle();
  expect(house.device("heater").state.on).toBe(false);
  house.failWrites(false);
  expect(verdict(await house.rule().submit(plug("lamp", true)))).toBe("proposed/kill_switch");
  await house.restart();
  expect(house.view.killSwitch().engaged).toBe(true);
});

test("a rejection that could not be written yet still stands", async () => {
  const house = await testHouse({ actions: { "plug.set": { ...plugPolicy, tier: 3 } } });
  const { approval_id = "" } = await house.rule().submit(plug("heater", true));
  house.failWrites();
  await house.controls.reject(OWNER, approval_id);
  house.failWrites(false);
  expect((await house.controls.approve(OWNER, approval_id)).outcome).not.toBe("executed");
  await house.advance("2s");
  expect([house.device("heater").received, house.view.approval(approval_id)?.status]).toEqual([
    [],
    "rejected",
  ]);
});

test("a report that could not be written yet is not taken twice, and closes its permit", async () => {
  const house = await testHouse({ actions: { ask: { tier: 1, undo: "not_needed", dry_run: false } } });
  const { permits } = house.core;
  for (const id of ["one", "two"]) {
    await permits.decide(GATEWAY, { id, action: "ask", params: {} });
    house.failWrites();
    await permits.report(GATEWAY, id, "executed");
    house.failWrites(false);
    const again =
      id === "one"
        ? permits.report(GATEWAY, id, "failed")
        : permits.decide(GATEWAY, { id, action: "ask", params: {} });
    expect(verdict(await again)).toBe(id === "one" ? "denied/already_resolved" : "executed/ok");
  }
});

test("a read still runs, but only one that the policy allows", async () => {
  const house = await testHouse({ actions: { look: { tier: 0, params: { depth: { max: 1 } } } } });
  const run = vi.fn(async () => ({ status: "done" }) as const);
  house.addService({ handlers: () => ({ read: true, run }) });
  house.failWrites();
  for (const depth of [1, 2]) await house.agent().submit({ action: "look", params: { depth } });
  expect(run.mock.calls).toMatchObject([[{ params: { depth: 1 } }, {}]]);
});
