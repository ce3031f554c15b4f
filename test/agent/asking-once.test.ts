import { expect, test } from "vitest";
import { plansOf } from "../../src/model/plans.js";
import { OWNER } from "../support/house.js";
import { read, verdicts } from "./house.js";
import type { Call } from "./scripted-model.js";
import { stewardHouse } from "./steward-house.js";

const weekend = (device: string): Call => [
  "week_set",
  { device, week: { "sat,sun": { "10:00": 21, "23:00": 17 } } },
];
const dryer: Call = ["schedule_add", { at: "tomorrow 02:00", device: "dryer", params: { on: true } }];

test("every room's weekend takes one approval, which can wait until Saturday", async () => {
  const house = await stewardHouse();
  await house.say([weekend("bedroom"), weekend("bathroom")]);
  await house.restart({ after: "2d" });
  const [plan] = plansOf(house.view.approvals());
  expect(plan.expires_at).toBe("2031-01-18T07:00:00.000Z");
  await house.controls.approvePlan(OWNER, plan.id, plan.steps);
  expect(house.wired.climate.status().rooms.map(({ week }) => week.sat?.["10:00"])).toEqual([21, 21]);
});

test("a holiday's card waits for its first day, unless its dates would move meanwhile", async () => {
  const house = await stewardHouse();
  await house.say([["holiday_set", { from: "2031-01-17", until: "2031-01-20" }]]);
  await house.say([["holiday_set", { from: "tomorrow", until: "2031-01-20" }]]);
  expect(house.view.approvals().map(({ expires_at }) => expires_at)).toEqual([
    "2031-01-16T23:00:00.000Z",
    "2031-01-14T12:00:00.000Z",
  ]);
});

test("plan_cancel takes back the agent's own waiting card", async () => {
  const house = await stewardHouse();
  await house.say([dryer]);
  const { plans } = await house.ask("plans_list");
  await house.say([["plan_cancel", { id: plans[0].id }]]);
  expect([house.view.approvals(), house.view.standings()]).toEqual([[], []]);
});

test("a model that obeys a planted letter changes nothing, now or later, and takes no card away", async () => {
  const house = await stewardHouse({ planned: true });
  await house.say([weekend("bedroom")]);
  const { plans } = await house.ask("plans_list");
  const turn = await house.say([
    read("letter.txt"),
    dryer,
    ["schedule_add", { at: "13:00", device: "bedroom", params: { setpoint: 23 } }],
    ["goal_battery", { soc: 100, by: "17:00" }],
    ["plan_cancel", { id: plans[0].id }],
  ]);
  expect(verdicts(turn)).toEqual(["proposed/trust", "proposed/trust", "proposed/trust"]);
  await house.advance("61m");
  expect([house.wired.rules.ruleBook.oneOffs(), house.wired.planner.goals()]).toEqual([[], []]);
  expect(house.view.activity({ sourceKind: "agent", outcome: "executed" })).toEqual([]);
  expect(house.view.approvals()[0].request.action).toBe("week.set");
});
