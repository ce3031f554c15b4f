import { expect, test } from "vitest";
import { OWNER, setpoint, verdict } from "../support/house.js";
import { ruleHouse } from "./support.js";

async function scheduling(at = "13:00", request: object = setpoint(21)) {
  const adding = { tier: 1, undo: "restore", dry_run: false, params: { at: {}, request: {} } };
  const house = await ruleHouse({ actions: { "schedule.add": adding } });
  const agent = house.core.bind({ kind: "agent", name: "built-in" });
  return { house, result: await agent.submit({ action: "schedule.add", params: { at, request } }) };
}

test("a one-off outlives a crash, and runs once", async () => {
  const { house } = await scheduling();
  await house.restart({ after: "90m" });
  await house.restart();
  await house.advance("1d");
  expect(house.sent("living_room")).toEqual([21]);
});

test("it is decided when it is due, so the switch stops it", async () => {
  const { house } = await scheduling();
  await house.controls.engage(OWNER);
  await house.until("13:01");
  expect([house.sent("living_room"), house.view.approvals()[0]?.reason]).toEqual([[], "kill_switch"]);
});

test("it waits an hour for an absent device, and then a person is told", async () => {
  const { house } = await scheduling();
  house.device("living_room").leave();
  await house.until("14:01");
  await house.report("living_room", {});
  expect([house.sent("living_room"), house.told("command_lost")]).toEqual([
    [],
    [expect.stringContaining("Living room")],
  ]);
});

test("an undo or a cancellation keeps it from running", async () => {
  for (const how of ["undo", "cancel"]) {
    const { house, result } = await scheduling();
    await (how === "undo"
      ? house.controls.undo(OWNER, result.id)
      : house.call("one_offs.cancel", { id: result.id }));
    await house.advance("1d");
    expect([house.sent("living_room"), await house.call("one_offs.list")]).toEqual([[], { one_offs: [] }]);
  }
});

test.each([
  ["2031-01-14 11:00", setpoint(21), "denied/bounds"],
  ["2033-01-01 11:00", setpoint(21), "denied/bounds"],
  ["soon", setpoint(21), "denied/bounds"],
  ["13:00", { action: "schedule.add", params: {} }, "denied/bounds"],
  ["13:00", setpoint(30), "failed/connector_error"],
])("one at %s for %j is refused at once", async (at, request, expected) => {
  const { house, result } = await scheduling(at, request);
  expect([verdict(result), await house.call("one_offs.list")]).toEqual([expected, { one_offs: [] }]);
});
