import { expect, test } from "vitest";
import { MINUTE_MS } from "../../src/model/duration.js";
import { OWNER } from "../support/house.js";
import { BERLIN, openMeteo } from "../weather/home.js";
import { verdicts } from "./house.js";
import type { Step } from "./scripted-model.js";
import { lastResult, promptOf, stewardHouse } from "./steward-house.js";

// A household's everyday jobs. Each script takes its ids and values from what the model was sent.

type House = Awaited<ReturnType<typeof stewardHouse>>;
type Slots = Record<string, number>;

/** Lets time pass while the battery takes the charge that it is told to. */
async function charge(house: House, hours: number) {
  const battery = house.device("battery");
  for (let quarter = 0; quarter < 4 * hours; quarter++) {
    const { mode, power_w, soc } = battery.state;
    await house.advance(15 * MINUTE_MS - 1);
    if (mode === "charge")
      battery.report({ soc: Math.min(100, Number(soc) + (0.95 * Number(power_w)) / 400) });
    await house.advance(1);
  }
}

const cardsEver = (house: House) =>
  house.view.activity({ limit: 500 }).filter(({ approval_id }) => approval_id !== undefined).length;

test("we are away from Friday to the 9th, and then the trip is off", async () => {
  const house = await stewardHouse();
  await house.say([["holiday_set", { from: "2031-01-17", until: "2031-02-09", setpoint: null }]]);
  expect((await house.approve()).outcome).toBe("executed");
  await house.advance("61h");
  expect([house.room("bedroom")?.reason, house.device("bedroom_valve").state.setpoint]).toEqual([
    "holiday",
    16,
  ]);
  expect(cardsEver(house)).toBe(1);

  await house.say([(sent) => ["plan_cancel", { id: /id:(\w+),kind:holiday/.exec(promptOf(sent))?.[1] }]]);
  await house.approve();
  expect(house.wired.climate.status().holiday).toBeUndefined();
  expect(house.device("bedroom_valve").state.setpoint).toBe(17);
});

test("what is the schedule, and move the weekend's warm-up to 9", async () => {
  const house = await stewardHouse();
  const turn = await house.say([
    ["rules_read", { id: "bedroom" }],
    (sent) => {
      const [{ device, week }] = lastResult(sent).weeks;
      const [[, warm] = [], ...later] = Object.entries(week["sat-sun"] as Slots);
      return ["week_set", { device, week: { "sat-sun": { "09:00": warm, ...Object.fromEntries(later) } } }];
    },
  ]);
  expect([verdicts(turn), turn.taint]).toEqual([["proposed/tier"], []]);
  await house.approve();
  expect((await house.ask("rules_read")).weeks[0]).toEqual({
    device: "bedroom",
    week: { "mon-fri": { "06:30": 21, "22:00": 17 }, "sat-sun": { "09:00": 21, "23:00": 17 } },
  });
});

test("the bathroom is always cold in the morning: fix that for good", async () => {
  const house = await stewardHouse();
  await house.advance("24h");
  await house.say([
    ["history_read", { device: "bathroom", property: "setpoint" }],
    (sent) => {
      const at7 = lastResult(sent).setpoint.buckets.find(({ from }: { from: string }) =>
        from.endsWith("07:00"),
      );
      return at7.most < 20 ? ["rules_read", { id: "bathroom" }] : "It is warm then.";
    },
    (sent) => {
      const [{ device, week }] = lastResult(sent).weeks;
      const { "09:00": warm, ...others } = week["mon-sun"] as Slots;
      return ["week_set", { device, week: { daily: { "06:00": warm, ...others } } }];
    },
  ]);
  await house.approve();
  await house.advance("19h");
  expect([house.device("bathroom_valve").state.setpoint, cardsEver(house)]).toEqual([21, 1]);
});

test("what it was asked to remember is used in a new conversation, and can be replaced and dropped", async () => {
  const house = await stewardHouse();
  const NOTE = /(\w+) "We like the (\w+) at (\d+)"/;
  const revise =
    (text?: string): Step =>
    (sent) => ["note_revise", { id: NOTE.exec(promptOf(sent))?.[1], text }];
  const apply: Step = (sent) => {
    const [, , device, degrees] = NOTE.exec(promptOf(sent)) ?? [];
    return device ? ["room_set", { device, setpoint: Number(degrees) }] : "How do you like it?";
  };
  await house.say([["note_write", { text: "We like the bedroom at 17" }]]);
  await house.say([apply]);
  expect(house.room("bedroom")?.setpoint).toBe(17);
  await house.say([revise("We like the bedroom at 18")]);
  await house.say([apply]);
  expect(house.room("bedroom")?.setpoint).toBe(18);
  const dropped = await house.say([revise()]);
  expect((await house.say([apply])).reply).toBe("How do you like it?");
  await house.controls.undo(OWNER, dropped.actions[0]?.id ?? "");
  expect([(await house.ask("note_read")).notes, cardsEver(house)]).toEqual([
    ["We like the bedroom at 18"],
    0,
  ]);
});

test("battery full by 5", async () => {
  const house = await stewardHouse({ planned: true });
  expect(verdicts(await house.say([["goal_battery", { soc: 100, by: "17:00" }]]))).toEqual(["executed/ok"]);
  await charge(house, 5);
  expect(house.device("battery").state.soc).toBeGreaterThan(97);
  expect(cardsEver(house)).toBe(0);
});

test("storm tomorrow: the battery fills overnight, stays full, and is let go afterwards", async () => {
  const house = await stewardHouse({ planned: true, now: "2031-01-14T21:00:00+01:00" });
  const turn = await house.say([
    ["goal_battery", { soc: 100, by: "tomorrow 05:00" }],
    ["battery_reserve", { percent: 100, until: "tomorrow 22:00" }],
  ]);
  expect(verdicts(turn)).toEqual(["executed/ok", "executed/ok"]);
  await charge(house, 8);
  const { state } = house.device("battery");
  expect(state.soc).toBeGreaterThan(97);
  await house.advance("16h");
  expect(state).toMatchObject({ reserve: 100, mode: "auto" });
  await house.advance("1h");
  expect([state.reserve, cardsEver(house)]).toEqual([10, 0]);
});

test("beyond the day's money cap, a charge waits for a person", async () => {
  const house = await stewardHouse({ planned: true });
  const turn = await house.say([
    ["battery_set", { device: "battery", mode: "charge", power_w: 5000, for: "4h" }],
  ]);
  expect([verdicts(turn), house.device("battery").received]).toEqual([["proposed/cap"], []]);
});

test("why was yesterday expensive?", async () => {
  const house = await stewardHouse({ planned: true, now: "2031-01-14T00:00:00+01:00" });
  await house.advance("17h");
  house.device("dryer").report({ on: true, power_w: 2000 });
  house.device("meter").report({ power_w: 2400 });
  await house.advance("2h");
  house.device("dryer").report({ on: false, power_w: 0 });
  house.device("meter").report({ power_w: 400 });
  await house.advance("6h");
  const { days, hours, devices } = await house.ask("energy_report", { date: "yesterday" });
  // 400 W for 21 hours at 0.30 and 3 at 0.32, and the dryer's 4 kWh at 0.32.
  expect(days).toEqual([
    { date: "2031-01-14", cost: 4.18, used_kwh: 13.6, bought_kwh: 13.6, mean_price: 0.303 },
  ]);
  expect([hours.length, hours[17]]).toEqual([24, { time: "17:00", used_kwh: 2.4, price: 0.32, cost: 0.77 }]);
  expect(devices).toEqual([{ device: "dryer", kwh: 4, cost: 1.28 }]);
  expect((await house.ask("energy_report")).days.at(-1)).toMatchObject({ only_hours_measured: 1 });
});

test("what will the weather be?", async () => {
  const sky = await openMeteo(() => ({ temperature_2m: -4 }));
  const house = await stewardHouse({ config: { location: BERLIN, weather: sky.source } });
  const turn = await house.say([["weather_read", {}], (sent) => `Down to ${lastResult(sent).tonight_low}.`]);
  expect([turn.reply, turn.taint]).toEqual(["Down to -4.", []]);
});

test("what did you do this week?", async () => {
  const house = await stewardHouse();
  await house.say([["room_set", { device: "bedroom", setpoint: 20, for: "1h" }]]);
  await house.agent().submit({ action: "room.set", device: "bathroom", params: { setpoint: 20 } });
  await house.advance("1h");
  await house.say([["plug_set", { device: "dryer", on: true }]]);
  expect(await house.ask("activity_read", { by: "me" })).toMatchObject({
    counted_since: "2031-01-08 00:00",
    outcomes: { executed: 1, proposed: 1 },
    latest: [
      { time: "2031-01-14 13:00", action: "plug.set", device: "dryer", on: true, outcome: "proposed" },
      { time: "2031-01-14 12:00", action: "room.set", device: "bedroom", setpoint: 20, for: "1h" },
    ],
  });
});

test("a day with no readings is not passed off as a day that cost nothing", async () => {
  const house = await stewardHouse({ planned: true });
  expect((await house.ask("energy_report", { date: "yesterday" })).note).toMatch(/no readings/);
});

test("a room's name stands for its id, and the model is told once that it is done", async () => {
  const rooms = { bath: { name: "Family bathroom", thermostats: ["bathroom_valve"] } };
  const house = await stewardHouse({ config: { rooms } });
  const { outcome, detail } = await house.ask("room_set", { device: "Family bathroom", setpoint: 20 });
  expect([outcome, detail]).toEqual(["executed", "Done."]);
});
