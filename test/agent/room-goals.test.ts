import { expect, test } from "vitest";
import { OWNER } from "../support/house.js";
import { verdicts } from "./house.js";
import type { Call } from "./scripted-model.js";
import { stewardHouse } from "./steward-house.js";

// The bedroom's week has 21 °C until 22:00, and then 17 °C until 06:30.
const warm = (by: string, temperature = 20): Call => ["goal_room", { device: "bedroom", temperature, by }];
const houseAt = (time: string, options = {}) =>
  stewardHouse({ planned: true, now: `2031-01-14T${time}:00+01:00`, ...options });
type House = Awaited<ReturnType<typeof houseAt>>;

async function targetAfter(house: House, wait: string) {
  await house.advance(wait);
  await house.settle();
  const { setpoint, reason } = house.room("bedroom") ?? {};
  return [setpoint, reason];
}

test("a goal steers a whole room, and the model is offered rooms in place of their valves", async () => {
  const house = await houseAt("22:30");
  expect(verdicts(await house.say([warm("23:30")]))).toEqual(["executed/ok"]);
  const tool = house.wired.agent.tools().find(({ name }) => name === "goal_room");
  expect(tool?.parameters).toMatchObject({ properties: { device: { enum: ["bedroom", "bathroom"] } } });
  expect(await targetAfter(house, "110m")).toEqual([20, "plan"]);
  expect(house.device("bedroom_valve").state.setpoint).toBe(20);
  expect([await targetAfter(house, "11m"), house.view.approvals()]).toEqual([[17, "week"], []]);
});

test("it never turns down a week that is warmer", async () => {
  const house = await houseAt("21:30");
  await house.say([warm("22:15")]);
  expect([await targetAfter(house, "25m"), await targetAfter(house, "10m")]).toEqual([
    [21, "week"],
    [20, "plan"],
  ]);
});

test.each<[string, (house: House) => Promise<unknown>, unknown[]]>([
  ["a cancel", (house) => house.say([["goal_cancel", { device: "bedroom" }]]), [17, "week"]],
  ["the pause", (house) => house.controls.pauseAgents(OWNER, true), [17, "week"]],
  [
    "a holiday",
    (house) => house.owner.submit({ action: "holiday.set", params: { until: "2031-01-20" } }),
    [16, "holiday"],
  ],
  [
    "a person",
    (house) => house.owner.submit({ action: "room.set", device: "bedroom", params: { setpoint: 18 } }),
    [18, "person"],
  ],
])("%s takes the room from it, with no card", async (_name, act, target) => {
  const house = await houseAt("22:30");
  await house.say([warm("23:30")]);
  expect(await targetAfter(house, "1m")).toEqual([20, "plan"]);
  await act(house);
  expect([await targetAfter(house, "1m"), house.view.approvals()]).toEqual([target, []]);
});

test("it is out of reach in a holiday, which an agent may not end by itself", async () => {
  const house = await houseAt("22:30");
  await house.owner.submit({ action: "holiday.set", params: { until: "2031-01-20" } });
  await house.say([warm("tomorrow 04:00", 19)]);
  expect(house.wired.planner.goals()).toMatchObject([{ status: "out_of_reach" }]);
});

test("a step that moves too far is said when the goal is set, and raises no card at night", async () => {
  const house = await houseAt("22:30");
  const { account } = await house.say([warm("23:30", 23)]);
  expect(account).toMatch(/would be stopped.*5\s°C/);
  expect([await targetAfter(house, "1m"), house.view.approvals()]).toEqual([[17, "week"], []]);
});

test.each<Call>([warm("23:30"), ["goal_battery", { soc: 100, by: "tomorrow 06:00" }]])(
  "in a new home, %s says that its steps only rehearse",
  async (...call) => {
    const house = await houseAt("22:30", { rehearsing: true });
    expect((await house.say([call])).account).toContain("still being rehearsed, so none is sent");
  },
);
