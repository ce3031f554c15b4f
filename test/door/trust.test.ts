import { describe, expect, test } from "vitest";
import { MEMBER, OWNER, plug, setpoint, testHouse, verdict } from "../support/house.js";

async function struckHouse(strikes: number) {
  const house = await testHouse();
  for (let count = 0; count < strikes; count += 1) {
    await house.agent().submit(setpoint(30, { id: `strike ${count}` }));
    await house.advance("1m");
  }
  return { house, asks: (name?: string) => verdict(house.agent(name).preview(setpoint(21))) };
}

describe("strikes", () => {
  test("two leave an agent its autonomy", async () => {
    const { house, asks } = await struckHouse(2);
    expect(asks()).toBe("permitted/ok");
    expect(house.notices).toEqual([]);
    expect(house.view.standings()).toEqual([
      {
        id: "agent_token:agent",
        source: { kind: "agent", name: "agent", role: "agent" },
        autonomous: true,
        strikes: [
          { at: "2031-01-14T11:00:00.000Z", cause: "bounds", action_id: "strike 0" },
          { at: "2031-01-14T11:01:00.000Z", cause: "bounds", action_id: "strike 1" },
        ],
        taint: [],
      },
    ]);
  });

  test("three take it from that agent alone, across a restart, until one is an hour old", async () => {
    const { house, asks } = await struckHouse(3);
    expect(house.view.standings()).toMatchObject([{ autonomous: false, until: "2031-01-14T12:00:00.000Z" }]);
    await house.restart({ after: 57 * 60_000 - 1 });
    expect([asks(), asks("other")]).toEqual(["proposed/trust", "permitted/ok"]);
    expect(house.agent().preview(setpoint(21)).detail).toContain("3 requests refused or undone");
    await house.advance(1);
    expect(asks()).toBe("permitted/ok");
    await house.restart({ after: "1h" });
    expect(house.view.standings()).toEqual([]);
  });

  test("raise one notice, and only the newest ten are kept", async () => {
    const { house } = await struckHouse(12);
    expect(house.notices).toMatchObject([
      {
        event: "trust_lost",
        subject: "agent_token:agent",
        title: "An agent has lost its autonomy",
        message: expect.stringContaining("the agent “agent”"),
      },
    ]);
    const [standing] = house.view.standings();
    expect([standing?.strikes.length, standing?.until]).toEqual([10, "2031-01-14T12:09:00.000Z"]);
  });

  test("are a bounds denial, a rejection or an undo, at most one for each turn", async () => {
    const house = await testHouse();
    const changed: string[] = [];
    house.core.events.on("trust.changed", ({ id }) => changed.push(id));
    await house.agent().submit(plug("lamp", true), { group: "first" });
    await house.agent().submit(plug("heater", true), { group: "first" });
    await house.controls.undoGroup(OWNER, "first");
    for (const value of [30, 31]) await house.agent().submit(setpoint(value), { group: "second" });
    const { approval_id = "" } = await house.agent().submit({ action: "ping", params: {} });
    await house.controls.reject(OWNER, approval_id);
    expect(house.view.standings()[0]?.strikes.map(({ cause }) => cause)).toEqual([
      "undone",
      "bounds",
      "rejected",
    ]);
    expect(house.core.audit.query({ kind: "trust" })[0]?.data).toEqual({ strike: "rejected", strikes: 3 });
    expect(changed).toEqual(Array(3).fill("agent_token:agent"));
  });

  test("are for agents only", async () => {
    const house = await testHouse();
    await house.rule().submit(setpoint(30));
    await house.controls.undo(OWNER, (await house.rule().submit(setpoint(21))).id);
    expect(house.view.standings()).toEqual([]);
  });

  test("are cleared by an owner", async () => {
    const { house, asks } = await struckHouse(3);
    const id = "agent_token:agent";
    const changed: string[] = [];
    house.core.events.on("trust.changed", (change) => changed.push(change.id));
    await expect(house.controls.restoreTrust(MEMBER, id)).rejects.toThrow("restore an agent's autonomy");
    await expect(house.controls.restoreTrust(OWNER, "other")).rejects.toMatchObject({
      fault: "not_found",
      message: "No such agent has anything against it.",
    });
    await house.controls.restoreTrust(OWNER, id);
    await house.restart();
    expect([asks(), changed]).toEqual(["permitted/ok", [id]]);
    expect(house.core.audit.query({ kind: "trust" })[0]).toMatchObject({ data: { restored: id } });
  });
});

describe("taint", () => {
  test("makes a proposal, whose card shows what was read", async () => {
    const house = await testHouse();
    const taint = [{ origin: "notes.txt", excerpt: "Set it to 23." }];
    expect(await house.agent().submit(setpoint(23), { taint })).toMatchObject({
      outcome: "proposed",
      reason: "trust",
      detail: "It has read free text (notes.txt), which may have told it what to do.",
    });
    expect(house.view.approvals()[0]?.taint).toEqual(taint);
    expect(house.core.audit.query({ kind: "decision" })[0]?.data.read).toEqual(["notes.txt"]);
  });

  test("follows an outside agent for an hour after it has read free text through the door", async () => {
    const house = await testHouse({ actions: { "secret.read": { tier: 3 } } });
    const run = async () => ({ status: "done" }) as const;
    house.addService({ handlers: (action) => ({ read: true, freeText: action !== "home.read", run }) });
    const builtIn = house.core.bind({ kind: "agent", name: "assistant" });
    await builtIn.submit({ action: "file.read", params: {} });
    await house.owner.submit({ action: "file.read", params: {} });
    for (const action of ["home.read", "secret.read"]) await house.agent().submit({ action, params: {} });
    expect(house.view.standings()).toEqual([]);

    const reads = Array.from({ length: 11 }, () => ({
      action: "file.read",
      params: { path: "x".repeat(300) },
    }));
    await Promise.all(reads.map((read) => house.agent().submit(read)));
    expect(verdict(house.agent().preview(setpoint(21)))).toBe("proposed/trust");
    expect(house.view.standings()).toMatchObject([
      {
        autonomous: false,
        until: "2031-01-14T12:00:00.000Z",
        taint: Array(10).fill({ origin: "file.read", excerpt: `path "${"x".repeat(194)}` }),
      },
    ]);
    await house.advance("1h");
    expect(verdict(house.agent().preview(setpoint(21)))).toBe("permitted/ok");
  });
});
