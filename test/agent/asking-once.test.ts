import { expect, test } from "vitest";
import { plansOf } from "../../src/model/plans.js";
import { OWNER } from "../support/house.js";
import { read, verdicts } from "./house.js";
import type { Call } from "./scripted-model.js";
import { promptOf, stewardHouse } from "./steward-house.js";

const weekend = (device: string): Call => [
  "week_set",
  { device, week: { "sat,sun": { "10:00": 21, "23:00": 17 } } },
];
const trip: Call = ["holiday_set", { from: "2031-01-17", until: "2031-01-20" }];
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
  expect(house.view.approvals()).toMatchObject([{ expires_at: "2031-01-16T23:00:00.000Z" }]);
  await house.say([["holiday_set", { from: "tomorrow", until: "2031-01-20" }]]);
  expect(house.view.approvals()).toMatchObject([{ expires_at: "2031-01-14T12:00:00.000Z" }]);
});

test("a trip that is off before its card is answered needs no approval, and costs no trust", async () => {
  const house = await stewardHouse();
  await house.say([trip]);
  const { account } = await house.say([["holiday_cancel", {}]]);
  expect(account).toMatch(/^Nothing was changed.\nTaken back, before anyone approved it: Holiday/);
  await house.say([["holiday_cancel", {}]]);
  expect(house.model.results()).toEqual([{ error: "There is no holiday to cancel." }]);
  expect([house.view.approvals(), house.view.standings()]).toEqual([[], []]);
});

test("the card that calls a trip off waits until the trip would begin", async () => {
  const house = await stewardHouse();
  await house.say([trip]);
  await house.approve();
  await house.say([["holiday_cancel", {}]]);
  await house.restart({ after: "2d" });
  await house.approve();
  expect(house.wired.climate.status().holiday).toBeUndefined();
});

test("a newer goal takes the place of the card for the same device, and of no other", async () => {
  const house = await stewardHouse({ planned: true });
  await house.controls.pauseAgents(OWNER, true);
  const full = (by: string): Call => ["goal_battery", { soc: 100, by }];
  const warm: Call = ["goal_room", { device: "bedroom", temperature: 22, by: "18:00" }];
  const { reply } = await house.say([full("17:00"), warm, full("19:00"), promptOf]);
  expect(house.view.approvals().map(({ params }) => params.by)).toEqual(["18:00", "19:00"]);
  expect(reply).toContain("You are paused");
});

test("a week's card keeps what a person has edited while it waited, and shows that", async () => {
  const house = await stewardHouse();
  await house.say([weekend("bedroom")]);
  const edited = { mon: { "05:00": 20 }, sun: { "07:00": 19 } };
  const week = { ...house.room("bedroom")?.week, ...edited, tue: {} };
  await house.owner.submit({ action: "week.set", device: "bedroom", params: { week } });
  await house.restart();
  const merged = { ...house.room("bedroom")?.week, sat: { "10:00": 21, "23:00": 17 } };
  expect(house.view.approvals()[0].params.week).toEqual(merged);
  await house.approve();
  expect(house.room("bedroom")?.week).toEqual(merged);
  expect(merged).toMatchObject(edited);
});

test("two changes of one week are one card with both, less what free text asked for", async () => {
  const house = await stewardHouse();
  const day = (name: string, value: unknown): Call => [
    "week_set",
    { device: "Bedroom", week: { [name]: { "05:00": value } } },
  ];
  await house.say([read("letter.txt"), day("tue", 18)]);
  await house.say([weekend("bedroom")]);
  await house.say([day("mon", "20")]);
  await house.approve();
  const { mon, tue, sun } = house.room("bedroom")?.week ?? {};
  expect([mon, tue?.["05:00"], sun?.["10:00"]]).toEqual([{ "05:00": 20 }, undefined, 21]);
});

test("a one-off that would move a room too far says so when it is scheduled", async () => {
  const house = await stewardHouse({ now: "2031-01-14T23:00:00+01:00" });
  const step = (setpoint: number): Call => [
    "schedule_add",
    { at: "05:00", device: "bedroom", params: { setpoint } },
  ];
  const { actions } = await house.say([step(22), step(23)]);
  expect(actions.map(({ detail }) => detail.includes("would need a person"))).toEqual([false, true]);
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
