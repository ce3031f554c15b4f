import { describe, expect, test } from "vitest";
import { battery, plug, setpoint, testHouse, verdict } from "../support/house.js";

const silent = () => undefined;

describe("a request that runs", () => {
  test("is executed once the device reports the value, and can then be undone for 15 minutes", async () => {
    const house = await testHouse();
    expect(await house.rule().submit(setpoint(21, { id: "one" }))).toStrictEqual({
      id: "one",
      outcome: "executed",
      reason: "ok",
      detail: "living_room confirmed setpoint 21.",
      tier: 1,
      before: { setpoint: 19 },
      undo_until: "2031-01-14T11:15:00.000Z",
      confirmed_by: "device",
    });
    expect(house.device("living_room").received).toEqual([{ setpoint: 21 }]);
  });

  test("has its intent on disk before the command leaves", async () => {
    const house = await testHouse();
    const { database } = house.owned.store;
    const seen: unknown[] = [];
    house.device("lamp").respond = (params) => {
      seen.push(database.inTransaction, house.core.audit.query({ limit: 1 })[0], house.view.action("one"));
      return params;
    };

    await house.rule("dusk").submit(plug("lamp", true, { id: "one", reason: "dark" }), { group: "run" });
    expect(seen).toMatchObject([
      false,
      {
        kind: "intent",
        source: { kind: "rule", name: "dusk" },
        action_id: "one",
        device: "lamp",
        policy: house.files.policy.hash,
        data: { outcome: "permitted", request: { reason: "dark" }, before: { on: false }, group: "run" },
      },
      { outcome: "unconfirmed", detail: "It is on its way." },
    ]);
    expect(house.core.audit.query({ limit: 1 })).toMatchObject([
      { kind: "result", action_id: "one", data: { outcome: "executed", confirmed_by: "device" } },
    ]);
  });

  test("is announced once, with its result, and offered for undo only if it is a change that no person asked for", async () => {
    const house = await testHouse();
    const heard: string[] = [];
    house.core.events.on("action.updated", (activity) => heard.push(verdict(activity)));
    await house.rule("dusk").submit(plug("lamp", true, { id: "one", for: "5m" }));
    await house.rule("dusk").submit(plug("lamp", true, { for: "9m" }));
    await house.owner.submit(plug("heater", true));
    await house.rule().submit(setpoint(30));
    expect(heard).toEqual(["executed/ok", "executed/ok", "executed/ok", "denied/bounds"]);
    expect(house.notices).toEqual([
      {
        event: "action",
        title: "The house changed by itself",
        message: "Done by the rule “dusk”: Lamp: on for 5 minutes.",
        subject: "one",
        actionId: "one",
        expiresAtMs: house.clock.now() + 900_000,
      },
    ]);
  });

  test("is rounded to the device's step before the bounds see it", async () => {
    const house = await testHouse();
    expect(verdict(await house.rule().submit(setpoint(23.2, { id: "one" })))).toBe("executed/ok");
    expect(house.view.action("one")).toMatchObject({ request: setpoint(23.2), params: { setpoint: 23 } });
    for (const value of [23.3, "21", Number.NaN]) {
      expect(verdict(await house.rule().submit(setpoint(value)))).toBe("denied/bounds");
    }
    expect(verdict(await house.rule().submit(setpoint(21, { params: { colour: 3 } })))).toBe("denied/bounds");
    expect(house.device("living_room").received).toEqual([{ setpoint: 23 }]);
  });

  test("is sent even if the device has the value already", async () => {
    const house = await testHouse();
    expect(verdict(await house.rule().submit(setpoint(19)))).toBe("executed/ok");
    expect(house.device("living_room").received).toHaveLength(1);
  });

  test("says so if only a bridge confirmed it", async () => {
    const house = await testHouse();
    house.device("lamp").respond = (params) => void house.device("lamp").report(params, { bridgeOnly: true });
    expect(await house.rule().submit(plug("lamp", true))).toMatchObject({
      outcome: "executed",
      reason: "ok",
      confirmed_by: "bridge",
      detail: "Only the bridge confirmed on true for lamp.",
    });
  });
});

describe("a command that is not confirmed", () => {
  test("times out as unconfirmed, and a late report makes it executed", async () => {
    const house = await testHouse();
    house.device("living_room").respond = silent;
    const result = await house.outcomeOf(house.rule().submit(setpoint(21)));
    expect(result).toMatchObject({
      outcome: "unconfirmed",
      reason: "timeout",
      detail: "living_room did not confirm within 10s. It may still happen.",
      undo_until: "2031-01-14T11:15:10.000Z",
    });
    expect(house.notices).toEqual([]);
    await house.advance("599s");
    house.device("living_room").report({ setpoint: 21 });
    await house.settle();
    expect(house.view.action(result.id)).toMatchObject({ outcome: "executed", confirmed_by: "device" });
    expect(house.device("living_room").received).toHaveLength(1);
  });

  test("stays pending for 10 minutes, as the earlier value of the next request", async () => {
    const house = await testHouse();
    house.device("living_room").respond = silent;
    const first = await house.outcomeOf(house.rule().submit(setpoint(21)));
    expect((await house.outcomeOf(house.rule().submit(setpoint(22)))).before).toEqual({ setpoint: 21 });
    await house.advance("10m");
    expect((await house.outcomeOf(house.rule().submit(setpoint(20)))).before).toEqual({ setpoint: 19 });
    house.device("living_room").report({ setpoint: 21 });
    await house.settle();
    expect(house.view.action(first.id)?.outcome).toBe("unconfirmed");
  });

  test("needs every one of its values", async () => {
    const house = await testHouse();
    house.device("battery").respond = () => ({ mode: "charge" });
    const { id, outcome } = await house.outcomeOf(
      house.rule().submit(battery({ mode: "charge", power_w: 900 })),
    );
    expect(outcome).toBe("unconfirmed");
    house.device("battery").report({ power_w: 900 });
    await house.settle();
    expect(house.view.action(id)?.outcome).toBe("executed");
  });

  test("is not confirmed by a retained copy of the value that the device had", async () => {
    const house = await testHouse();
    const lamp = house.device("lamp");
    lamp.respond = (params) => void lamp.report(params, { retained: true });
    expect(verdict(await house.outcomeOf(house.rule().submit(plug("lamp", false))))).toBe(
      "unconfirmed/timeout",
    );
    expect(verdict(await house.rule().submit(plug("lamp", true)))).toBe("executed/ok");
  });

  test("is not confirmed by a report from before it was sent", async () => {
    const house = await testHouse();
    house.device("lamp").respond = silent;
    const answer = house.rule().submit(plug("lamp", false));
    await Promise.resolve();
    house.device("lamp").report();
    expect(verdict(await house.outcomeOf(answer))).toBe("unconfirmed/timeout");
  });

  test.each([
    ["refused", "failed/connector_error", undefined],
    ["not_sent", "failed/unavailable", undefined],
    ["unknown", "unconfirmed/connector_error", "2031-01-14T11:15:00.000Z"],
  ] as const)("is %s by its connector, and so %s", async (status, expected, undoUntil) => {
    const house = await testHouse();
    house.device("lamp").respond = () => ({ status, detail: "So it goes." });
    const result = await house.rule().submit(plug("lamp", true));
    expect([verdict(result), result.detail, result.undo_until]).toEqual([expected, "So it goes.", undoUntil]);
    house.device("lamp").respond = (params) => params;
    expect((await house.rule().submit(plug("lamp", true))).before).toEqual({ on: status === "unknown" });
  });

  test("may have happened if its connector throws", async () => {
    const house = await testHouse();
    house.device("lamp").respond = () => {
      throw new Error("The socket broke.");
    };
    expect(await house.rule().submit(plug("lamp", true))).toMatchObject({
      outcome: "unconfirmed",
      reason: "connector_error",
      detail: "The socket broke.",
    });
  });
});

test("a request for an absent device fails, makes no card, and is not kept for its return", async () => {
  const house = await testHouse({ actions: { "plug.set": undefined } });
  house.device("lamp").leave();
  expect(verdict(await house.rule().submit(plug("lamp", true)))).toBe("failed/unavailable");
  house.device("lamp").report();
  await house.advance("1h");
  expect([house.view.approvals(), house.device("lamp").received]).toEqual([[], []]);
});

describe("turns", () => {
  test("requests for one device are decided one after another, and other devices do not wait", async () => {
    const house = await testHouse();
    house.device("living_room").respond = silent;
    const answers = [20, 21, 22].map((value) => house.rule().submit(setpoint(value)));
    expect(verdict(await house.rule().submit(plug("lamp", true)))).toBe("executed/ok");
    expect(house.device("living_room").received).toHaveLength(1);
    await house.advance("10s");
    answers.push(house.rule().submit(setpoint(23)));
    await house.settle();
    expect(house.device("living_room").received).toHaveLength(2);
    const results = await house.outcomeOf(Promise.all(answers));
    expect(results.map(({ before }) => before?.setpoint)).toEqual([19, 20, 21, 22]);
  });

  test("a source's share of a queue has an end, which crowds out nobody else", async () => {
    const house = await testHouse();
    const queue = Array.from({ length: 32 }, () => house.rule().submit(setpoint(99)));
    await expect(house.rule().submit(setpoint(99))).rejects.toMatchObject({
      fault: "too_many",
      message: "32 requests from this source are already waiting for this device.",
    });
    await queue[0];
    queue.push(house.rule().submit(setpoint(99)));
    await expect(house.rule().submit(setpoint(99))).rejects.toMatchObject({ fault: "too_many" });
    expect(verdict(await house.owner.submit(setpoint(21)))).toBe("executed/ok");
    await Promise.all(queue);
  });
});

describe("an id", () => {
  test("makes a retry safe: under way, afterwards, and after a restart", async () => {
    const house = await testHouse();
    const request = plug("lamp", true, { id: "once" });
    const [first, second] = await Promise.all([house.rule().submit(request), house.rule().submit(request)]);
    expect(second).toEqual(first);
    await house.restart();
    expect(await house.rule().submit(request)).toEqual(first);
    expect(house.device("lamp").received).toHaveLength(1);
  });

  test("gives the request's latest result", async () => {
    const house = await testHouse();
    house.device("lamp").respond = silent;
    const request = plug("lamp", true, { id: "once" });
    await house.outcomeOf(house.rule().submit(request));
    house.device("lamp").report({ on: true });
    expect(verdict(await house.rule().submit(request))).toBe("executed/ok");
  });

  test("cannot be used by another source, or for other content", async () => {
    const house = await testHouse();
    const running = house.rule().submit(plug("lamp", true, { id: "once" }));
    const conflict = {
      fault: "conflict",
      message: 'The id "once" belongs to another request. Use a new one.',
    };
    await expect(house.rule().submit(plug("heater", true, { id: "once" }))).rejects.toMatchObject(conflict);
    await running;
    await expect(house.rule("other").submit(plug("lamp", true, { id: "once" }))).rejects.toMatchObject(
      conflict,
    );
    await expect(house.rule().submit(plug("lamp", false, { id: "once" }))).rejects.toMatchObject(conflict);
  });
});

test("a request cannot carry a source or a grant", async () => {
  const house = await testHouse();
  for (const extra of [{ source: { kind: "person" } }, { grants: ["restore"] }]) {
    await expect(house.rule().submit({ ...setpoint(21), ...extra })).rejects.toMatchObject({
      fault: "invalid",
    });
  }
});

test("a preview logs, reserves and sends nothing", async () => {
  const house = await testHouse();
  const rows = house.core.audit.query({});
  expect([21, 30].map((value) => verdict(house.rule().preview(setpoint(value))))).toEqual([
    "permitted/ok",
    "denied/bounds",
  ]);
  await house.settle();
  expect([house.core.audit.query({}), house.device("living_room").received]).toEqual([rows, []]);
});

describe("a stop", () => {
  test.each([false, true])("leaves a command that was under way unconfirmed (clean: %s)", async (clean) => {
    const house = await testHouse();
    house.device("lamp").respond = silent;
    void house.rule().submit(plug("lamp", true, { id: "cut" }));
    await house.settle();
    await house.restart({ clean });
    await house.advance("1m");
    expect(house.view.action("cut")).toMatchObject({
      outcome: "unconfirmed",
      reason: "interrupted",
      detail: "The daemon stopped before the outcome was known. It is not sent again.",
      undo_until: expect.any(String),
    });
    expect(house.device("lamp").received).toHaveLength(1);
  });

  test("sends nothing of what was waiting for its turn, and leaves no timer behind", async () => {
    const house = await testHouse();
    await house.rule().submit(plug("heater", true, { for: "1m" }));
    house.device("lamp").respond = silent;
    const answers = [true, false].map((on) => house.rule().submit(plug("lamp", on, { for: "1m" })));
    await house.settle();
    await house.stop();
    expect(await answers[1]).toMatchObject({
      outcome: "failed",
      detail: "Nothing was sent. The daemon is stopping.",
    });
    expect([house.device("lamp").received.length, house.clock.waiting]).toEqual([1, 0]);
  });
});

test("the policy's text is logged whenever it differs from the last one's", async () => {
  const house = await testHouse();
  const hashes: string[] = [];
  house.core.events.on("policy.changed", ({ hash }) => hashes.push(hash));
  await house.restart();
  house.core.events.on("policy.changed", ({ hash }) => hashes.push(hash));
  house.reloadPolicy({ "plug.set": undefined });
  expect(verdict(await house.rule().submit(plug("lamp", true)))).toBe("proposed/default_deny");
  const rows = house.core.audit.query({ kind: "policy" });
  expect(rows.map(({ data }) => Object.keys(data.files ?? {}))).toEqual([
    ["policies/home.yaml"],
    [],
    ["policies/home.yaml"],
  ]);
  expect(hashes).toEqual([rows[0]?.policy]);
  expect(house.view.listedActions()).toEqual(["thermostat.set", "battery.set"]);
  expect(house.view.policy("thermostat.set", "rule")?.tier).toBe(1);
});
