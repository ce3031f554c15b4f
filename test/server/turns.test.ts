import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { letOthersRun } from "../../src/model/pace.js";
import { Turns } from "../../src/server/turns.js";

/** Each call takes a whole turn's time, on a clock of the test's own. */
function slowCalls() {
  let nowMs = 0;
  const started: string[] = [];
  const turns = new Turns(() => nowMs);
  const take = (lane: string) =>
    turns.take(lane, () => {
      nowMs += 10;
      started.push(lane);
    });
  return { turns, started, take };
}

test("a flood's calls start one a turn, and another caller's waits for just one of them", async () => {
  const { started, take } = slowCalls();
  expect(Array.from({ length: 20 }, () => take("flood"))).toEqual([false, ...Array(19).fill(true)]);
  take("phone");
  for (let turn = 1; started.length < 21; turn++) {
    await setImmediate();
    expect(started.length).toBeLessThanOrEqual(1 + turn);
  }
  expect(started.indexOf("phone")).toBe(2);
});

test("new connections come before the calls that wait, but cannot starve them", async () => {
  const { turns, started, take } = slowCalls();
  for (let n = 0; n < 3; n++) take("flood");
  let turn = 0;
  for (; started.length < 2; turn++) {
    turns.connected();
    await setImmediate();
  }
  expect(turn).toBeGreaterThan(60);
  expect(turn).toBeLessThan(70);
});

test("a press of the switch starts at once, and has its turn to itself", async () => {
  const { turns, started, take } = slowCalls();
  for (let n = 0; n < 3; n++) take("flood");
  await setImmediate();
  turns.jump(() => started.push("press"));
  await setImmediate();
  expect(started).toEqual(["flood", "press"]);
  await expect.poll(() => started).toHaveLength(4);
});

test("long reads share one piece a turn, however many there are", async () => {
  let pieces = 0;
  const reads = Array.from({ length: 10 }, () => letOthersRun().then(() => pieces++));
  for (let turn = 1; pieces < reads.length; turn++) {
    await setImmediate();
    expect(pieces).toBeLessThanOrEqual(turn);
  }
});
