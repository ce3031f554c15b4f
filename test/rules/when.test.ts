import { describe, expect, test } from "vitest";
import { OWNER, plug, setpoint } from "../support/house.js";
import { holdFor, ruleHouse } from "./support.js";

const stuffy = (when?: object, rest?: object) => [
  {
    id: "stuffy",
    when: { device: "window", property: "co2", above: 1200, ...when },
    then: [plug("lamp", true)],
    ...rest,
  },
];

describe("crossings", () => {
  test("it fires on each crossing, and not while the value stays beyond", async () => {
    const house = await ruleHouse({ rules: stuffy() });
    for (const co2 of [1200, 1300, 1300, 1400, 900, 1250]) await house.report("window", { co2 });
    expect(house.sent("lamp")).toHaveLength(2);
  });

  test("a first report, a retained one and a return with the same value are no crossings", async () => {
    const house = await ruleHouse({ rules: stuffy() });
    house.device("window").report({ co2: 1300 }, { retained: true });
    await house.restart();
    house.device("window").leave();
    await house.report("window", {});
    expect(house.sent("lamp")).toEqual([]);
  });

  test("a return with a value that crossed meanwhile is one", async () => {
    const house = await ruleHouse({ rules: stuffy() });
    house.device("window").leave();
    await house.report("window", { co2: 1300 });
    expect(house.sent("lamp")).toEqual([true]);
  });

  test("hysteresis keeps a value that hovers from firing again", async () => {
    const house = await ruleHouse({ rules: stuffy({ hysteresis: 200 }) });
    for (const co2 of [1250, 1150, 1250, 1100, 1210]) await house.report("window", { co2 });
    expect(house.sent("lamp")).toHaveLength(1);
    for (const co2 of [990, 1210]) await house.report("window", { co2 });
    expect(house.sent("lamp")).toHaveLength(2);
  });

  test("the wait of for starts again after a dip, and outlives a restart and a reload", async () => {
    const rules = stuffy({ for: "5m" });
    const house = await ruleHouse({ rules });
    await house.report("window", { co2: 1300 });
    await house.advance("4m");
    for (const co2 of [900, 1300]) await house.report("window", { co2 });
    await house.advance("2m");
    await house.reloadRules(rules);
    await house.restart({ after: "1m" });
    await house.advance("20m");
    expect(house.asked()).toEqual(["2031-01-14 12:09 executed/ok"]);
  });

  test("a whole condition fires when it turns true", async () => {
    const when = { condition: "home.window.open && home.living_room.setpoint == 20" };
    const house = await ruleHouse({ rules: [{ id: "both", when, then: [plug("lamp", true)] }] });
    await house.report("window", { open: true });
    expect(house.sent("lamp")).toEqual([]);
    await house.report("living_room", { setpoint: 20 });
    expect(house.sent("lamp")).toEqual([true]);
  });

  test("a retained press is not a press, and only the named kind counts", async () => {
    const rules = [
      { id: "button", when: { device: "window", pressed: "double" }, then: [plug("lamp", true)] },
    ];
    const house = await ruleHouse({ rules, settings: { window: { events: ["action"] } } });
    house.device("window").listener?.report("window", { state: { action: "double" }, retained: true });
    for (const kind of ["single", "double"]) house.device("window").press(kind);
    await house.settle();
    expect(house.sent("lamp")).toEqual([true]);
  });
});

describe("conditions and steps", () => {
  test("if is read when the rule fires, and an unknown value runs nothing", async () => {
    const house = await ruleHouse({ rules: stuffy({}, { if: 'home.living_room.mode != "off"' }) });
    await house.report("living_room", { mode: "off" });
    for (const co2 of [1300, 900]) await house.report("window", { co2 });
    await house.report("living_room", { mode: "heat" });
    house.device("living_room").leave();
    for (const co2 of [1300, 900]) await house.report("window", { co2 });
    expect(house.sent("lamp")).toEqual([]);
    expect(house.part.ruleBook.explain("lamp").sentences.at(-1)).toContain("living_room.mode was unknown");
    await house.report("living_room", {});
    await house.report("window", { co2: 1300 });
    expect(house.sent("lamp")).toEqual([true]);
  });

  test("why gives each reading with the time when it was recorded", async () => {
    const house = await ruleHouse({ rules: stuffy({}, {}) });
    await house.report("living_room", { humidity: 40 });
    await house.advance("3h");
    await house.report("living_room", { temperature: 17.5 });
    await house.advance("1h");
    expect(house.part.ruleBook.explain("living_room").sentences.join(" ")).toMatch(
      /last recorded readings were [^;]*17\.5\s°C at [^;]*15:00; [^;]*40\s% at [^;]*12:00\./,
    );
  });

  test.each([
    ["home.living_room.setpoint + 1", 20],
    ["41 / 2", 20.5],
    ["min(home.window.co2 / 10, 22)", 22],
    ["home.living_room.setpoint in [19, 20] ? 21 : 18", 21],
    ['now.weekday == "tue" && now.time >= "12:00" ? 20.7 : 18', 20.5],
  ])("the parameter %s is sent as %d", async (expr, value) => {
    const house = await ruleHouse({ rules: stuffy({}, { then: [setpoint({ expr })] }) });
    await house.report("window", { co2: 1300 });
    expect(house.sent("living_room")).toEqual([value]);
  });

  test("one run sets a group, tells people, starts the agent, and is undone with one tap", async () => {
    const then = [
      { action: "plug.set", group: "downstairs", params: { on: true } },
      { notify: "CO2 is {{ home.window.co2 }} ppm." },
      { agent: "Air the house." },
    ];
    const member = { groups: ["downstairs"] };
    const settings = { lamp: member, heater: member, living_room: member };
    const house = await ruleHouse({ rules: stuffy({}, { then }), settings });
    await house.report("window", { co2: 1300 });
    expect(house.told("message")).toEqual(['CO2 is 1300 ppm. (rule "stuffy")']);
    expect(house.turns).toEqual([{ rule: "stuffy", prompt: "Air the house." }]);
    await house.controls.undoGroup(OWNER, house.status("stuffy").last_run?.group as string);
    expect([house.sent("lamp"), house.sent("heater")]).toEqual([
      [true, false],
      [true, false],
    ]);
  });

  test("a device can be named as people call it, and a room by its name", async () => {
    const then = [
      { action: "plug.set", device: "reading lamp", params: { on: true } },
      { action: "plug.set", room: "Guest room", params: { on: true } },
    ];
    const settings = { lamp: { name: "Reading Lamp" }, heater: { room: "Guest room" } };
    const house = await ruleHouse({
      rules: stuffy({}, { if: "room.guest_room.all(d, !d.on)", then }),
      settings,
    });
    await house.report("window", { co2: 1300 });
    expect([house.sent("lamp"), house.sent("heater")]).toEqual([[true], [true]]);
  });

  test("an edge that a hold stopped is over, and does not come back an hour later", async () => {
    const house = await ruleHouse({ rules: stuffy({}, { then: [setpoint(17)] }), actions: holdFor("1h") });
    await house.owner.submit(setpoint(22));
    await house.report("window", { co2: 1300 });
    await house.advance("2h");
    expect(house.asked()).toEqual(["2031-01-14 12:00 denied/hold"]);
  });

  test("its card is withdrawn when its condition ends", async () => {
    const house = await ruleHouse({ rules: stuffy() });
    await house.controls.engage(OWNER);
    await house.report("window", { co2: 1300 });
    expect(house.view.approvals()).toHaveLength(1);
    await house.report("window", { co2: 900 });
    expect(house.view.approvals()).toEqual([]);
  });

  test("two rules that set each other off are stopped, with one notice", async () => {
    const flip = (on: boolean) => ({
      id: `flip_${on}`,
      when: { device: "lamp", property: "on", becomes: on },
      then: [plug("lamp", !on)],
    });
    const house = await ruleHouse({ rules: [flip(true), flip(false)] });
    await house.report("lamp", { on: true });
    await house.advance("5m");
    expect(house.sent("lamp").length).toBeLessThan(50);
    expect(house.told("rule_paused")).toEqual([expect.stringContaining("loop")]);
  });
});
