import { expect, test, vi } from "vitest";
import { plug, setpoint, testHouse } from "../support/house.js";

test("the database is durable, and requests for different devices share their commits", async () => {
  const house = await testHouse();
  const { database, prepare } = house.owned.store;
  expect(["journal_mode", "synchronous"].map((name) => database.pragma(name, { simple: true }))).toEqual([
    "wal",
    2,
  ]);
  const commit = vi.spyOn(prepare("COMMIT"), "run");
  await Promise.all(
    [plug("lamp", true), plug("heater", true), setpoint(21)].map((one) => house.rule().submit(one)),
  );
  expect(commit).toHaveBeenCalledTimes(2);
});

test("a write that throws leaves nothing of itself, and the rest of its commit alone", async () => {
  const house = await testHouse();
  const { committer, audit } = house.owned.store;
  const effects: string[] = [];
  const write = (kind: string) =>
    committer.commit(() => {
      audit.append({ kind: "test", data: { kind } });
      committer.afterCommit(() => effects.push(kind));
      if (kind === "bad") throw new Error("A bug.");
    });
  const outcomes = await Promise.allSettled(["first", "bad", "last"].map(write));
  expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect(audit.query({ kind: "test" }).map(({ data }) => data.kind)).toEqual(["last", "first"]);
  expect(effects).toEqual(["first", "last"]);
});

test("with a full disk, a write that is needed now is refused in plain words, and one that can wait is kept", async () => {
  const house = await testHouse();
  const keyValues = house.core.keyValues<number>("test");
  house.failWrites();
  expect(() => keyValues.put("now", 1)).toThrow(expect.objectContaining({ fault: "unavailable" }));
  for (const value of [1, 2]) keyValues.putLater("later", value);
  expect(keyValues.entries()).toEqual([["later", 2]]);
  house.failWrites(false);
  await house.advance("2s");
  await house.restart();
  expect(house.core.keyValues("test").entries()).toEqual([["later", 2]]);
});

test.each([
  "UPDATE audit SET kind = 'x'",
  "DELETE FROM audit",
  "INSERT OR REPLACE INTO audit SELECT * FROM audit",
])("SQLite refuses %s", async (sql) => {
  const { database } = (await testHouse()).owned.store;
  expect(() => database.exec(sql)).toThrow(expect.objectContaining({ code: "SQLITE_CONSTRAINT_TRIGGER" }));
});
