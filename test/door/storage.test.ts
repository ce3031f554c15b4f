import { describe, expect, test } from "vitest";
import { hashParams } from "../../src/door/submission.js";
import { GATEWAY, OWNER, plug, setpoint, type TestHouse, testHouse, verdict } from "../support/house.js";

const bulk = "x".repeat(200_000);
const actions = {
  write: { tier: 1, undo: "not_needed", dry_run: false, params: { text: { type: "string" } } },
};

function storedBytes({ owned }: TestHouse) {
  const sql =
    "SELECT (SELECT total(length(content)) FROM audit) + (SELECT total(length(record)) FROM actions)";
  return Number(owned.store.database.prepare(sql).pluck().get());
}

describe("an oversized request", () => {
  test("that is denied keeps its start and its hash, by which a retry is still told from another request", async () => {
    const house = await testHouse();
    const [request, before] = [setpoint(bulk, { id: "big" }), storedBytes(house)];
    const first = await house.agent().submit(request);
    expect(storedBytes(house) - before).toBeLessThan(5000);
    expect(house.view.action("big")?.request.params).toEqual({
      $cut: { start: `{"setpoint":"${"x".repeat(243)}`, bytes: 200_015, sha256: hashParams(request.params) },
    });
    await house.restart();
    expect(await house.agent().submit(request)).toEqual(first);
    await expect(house.agent().submit(setpoint(`${bulk}y`, { id: "big" }))).rejects.toThrow(
      "another request",
    );
  });

  test("stays whole on its card, is not stored again by a repeat, and is cut once it is rejected", async () => {
    const house = await testHouse();
    const ask = () => house.core.permits.decide(GATEWAY, { action: "unlisted", params: { text: bulk } });
    const { id, approval_id = "" } = await ask();
    const before = storedBytes(house);
    expect(await ask()).toMatchObject({ approval_id });
    expect(storedBytes(house) - before).toBeLessThan(5000);
    expect(house.view.approval(approval_id)?.request.params).toEqual({ text: bulk });
    await house.controls.reject(OWNER, approval_id);
    expect(house.view.action(id)?.request.params).toHaveProperty("$cut");
  });
});

describe("a token that has used up its day's storage", () => {
  const smallHouse = () => testHouse({ actions, config: { storage: { token_mb_per_day: 1 } } });
  const write = { action: "write", params: { text: bulk } };

  test("is refused, also after a restart, until the allowance comes back, and people hear of it once", async () => {
    const house = await smallHouse();
    const { permits } = house.core;
    for (const id of ["a", "b"]) await permits.decide(GATEWAY, { ...write, id });
    const before = storedBytes(house);
    for (const _ of [1, 2])
      await expect(permits.decide(GATEWAY, write)).rejects.toMatchObject({ fault: "too_many" });
    expect(storedBytes(house)).toBe(before);
    expect(house.notices.filter(({ event }) => event === "storage")).toHaveLength(1);

    expect(verdict(await permits.decide(GATEWAY, { ...write, id: "a" }))).toBe("permitted/ok");
    expect(verdict(await permits.report(GATEWAY, "a", "executed"))).toBe("executed/ok");
    expect(verdict(await permits.decide({ ...GATEWAY, name: "other" }, write))).toBe("permitted/ok");
    expect(verdict(await house.rule().submit(plug("lamp", true)))).toBe("executed/ok");

    await house.restart({ clean: true });
    await expect(house.core.permits.decide(GATEWAY, write)).rejects.toMatchObject({ fault: "too_many" });
    await house.restart({ after: "6h", clean: true });
    expect(verdict(await house.core.permits.decide(GATEWAY, write))).toBe("permitted/ok");
  });

  test("still runs the house if it is a person's, at one request a second, and always works the switch", async () => {
    const house = await smallHouse();
    house.owned.store.usage.add({ kind: "person", ...OWNER }, 2e6);
    await expect(house.owner.submit(setpoint(bulk))).rejects.toMatchObject({ fault: "too_many" });
    for (let n = 0; n < 29; n++) await house.owner.submit(plug("lamp", n % 2 === 0));
    const { id } = await house.owner.submit(setpoint(21));
    await expect(house.owner.submit(setpoint(22))).rejects.toMatchObject({ fault: "too_many" });
    expect(verdict(await house.controls.undo(OWNER, id))).toBe("executed/ok");
    expect(await house.controls.engage(OWNER)).toMatchObject({ engaged: true });
    expect(await house.controls.release(OWNER)).toMatchObject({ engaged: false });
    await house.advance("1s");
    expect(verdict(await house.owner.submit(setpoint(22)))).toBe("executed/ok");
  });
});
