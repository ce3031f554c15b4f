import { expect, test } from "vitest";
import { unattendedReport } from "../../src/cli/rules/unattended.js";
import { loadHome } from "../../src/wiring/home-files.js";
import { type HouseOptions, plugPolicy, TestHouse, thermostatPolicy } from "../support/house.js";

const THEN = "then: [{ action: plug.set, device: lamp, params: { on: true } }]";
const settings = { window: { readings: { open: "boolean", co2: "number" } } };

const load = (rules: string, options: HouseOptions = {}) =>
  loadHome(new TestHouse({ rules, settings, ...options }).directory);

function problemsOf(rules: string) {
  try {
    load(rules);
    return [];
  } catch (error) {
    return (error as { problems: string[] }).problems;
  }
}

test.each([
  ["while: home.windw.open", /:2:\d+: .*windw.*Did you mean "window"/],
  ["while: home.window.opn", /:2:\d+: .*opn.*Did you mean "open"/],
  ["while: has(home.window.opn)", /opn/],
  ["while: home.window.co2", /true or false/],
  ["while: home.window.co2 > 'high'", /:2:/],
  ['while: home.living_room.mode == "haet"', /haet/],
  ['while: now.time > "6:30"', /06:30/],
  ['while: home.lamp.name.matches("(a+)+$")', /matches/],
  ["while: ! home.window.open", /tag/],
  ["while: sun.up", /location/],
  ['when: { cron: "61 * * * *" }', /cannot be used/],
  ["when: { cron: */5 * * * * }", /quotes/],
  ['when: { at: "25:00" }', /is no time/],
  ['when: { at: "06:30", days: mon-fry }', /names no days/],
  ["when: { sun: sunset }", /location/],
  ["when: { device: window, property: open, above: 1 }", /is a boolean, but is compared with a number/],
  ["when: { device: window, property: co2 }", /needs "above" or "below"/],
  ["when: { device: window, property: co2, above: 9, below: 3 }", /No value is both/],
  ["when: { device: lamp, pressed: true }", /has no button/],
  ["description: It has no trigger", /when/],
])("a rule with %s is refused, with its place and the fix", (line, problem) => {
  const problems = problemsOf(`- id: one\n  ${line}\n  ${THEN}\n`);
  expect(problems[0]).toMatch(/^rules\/home.yaml:\d+:\d+: /);
  expect(problems.join("\n")).toMatch(problem);
});

test.each([
  ["{ action: plug.set, params: { on: true } }", /needs a "device"/],
  ["{ action: plug.set, device: living_room, params: { on: true } }", /living_room is a thermostat/],
  ["{ action: plug.set, device: lamp, params: { on: yes } }", /must be true or false/],
  ["{ action: plug.set, device: lamp, params: { power_w: 5 } }", /writable property/],
  ["{ action: plug.set, device: lamp, params: { on: { expr: home.window.co2 } } }", /true or false/],
  ["{ action: plug.set, device: lamp, params: { on: true }, for: 5m }", /Remove "for"/],
  ["{ action: plug.set, device: lamp, params: { on: { expr: '!home.lamp.on' } } }", /never settle/],
])("a while rule's step %s is refused", (step, problem) => {
  expect(problemsOf(`- id: one\n  while: home.window.open\n  then: [${step}]\n`)).toEqual([
    expect.stringMatching(problem),
  ]);
});

test("every fault is reported in one run, a repeated id among them", () => {
  const rule = (id: string) => `- id: ${id}\n  while: home.nowhere.open\n  ${THEN.replace("lamp", "lmp")}\n`;
  const lines = problemsOf(["one", "two", "one"].map(rule).join("")).map((problem) => problem.split(":")[1]);
  expect(new Set(lines)).toEqual(new Set(["2", "3", "5", "6", "7"]));
});

test("whole and decimal numbers mix in a condition", () => {
  const condition = "home.window.co2 + 1 == 501.0 && 7 / 2 == 3.5 && home.window.co2 in [500, 600]";
  expect(problemsOf(`- id: one\n  while: ${condition}\n  ${THEN}\n`)).toEqual([]);
});

const scheduled = (step: string) => `- id: one\n  when: { at: "06:30" }\n  then: [${step}]\n`;
const LAMP_ON = "{ action: plug.set, device: lamp, params: { on: true } }";

test.each([
  ["{ action: thermostat.set, device: living_room, params: { setpoint: 25 } }", {}, /always be denied.*23/],
  [LAMP_ON.replace(/ }$/, ", for: 2h }"), { max_for: "1h" }, /over the longest of 1h/],
  [LAMP_ON, { sources: { rule: { tier: 3 } } }, /tier 3 for rules/],
  [LAMP_ON, { dry_run: true }, /only ever rehearse/],
  [LAMP_ON, { tier: 2, caps: [{ count: 0, per: "day" }] }, /cap is zero/],
  ["{ action: door.unlock }", {}, /no policy lists door.unlock/],
])("check warns of the step %s under %j, and counts it as nothing", (step, policy, warning) => {
  const { lines, warnings } = unattendedReport(
    load(scheduled(step), { actions: { "plug.set": { ...plugPolicy, ...policy } } }),
  );
  expect(warnings).toEqual([expect.stringMatching(warning)]);
  expect(warnings[0]).toMatch(/^rules\/home.yaml:1:/);
  expect(lines).toContain('  The rule "one": nothing');
});

test("check gives the worst that each source can do in a day", () => {
  const actions = {
    "thermostat.set": {
      ...thermostatPolicy,
      sources: { agent: { max_move: { setpoint: { by: 2, within: "1h" } } } },
    },
    "plug.set": {
      ...plugPolicy,
      tier: 2,
      caps: [{ count: 2, per: "hour" }],
      devices: { heater: { tier: 3 } },
    },
    "battery.set": undefined,
    "api.call": {
      tier: 2,
      undo: "not_needed",
      params: { price: { min: 0, max: 1 } },
      cost: "price",
      caps: [{ amount: 3, per: "day" }],
    },
  };
  expect(unattendedReport(load(scheduled(LAMP_ON), { actions }))).toEqual({
    warnings: [],
    lines: [
      "The worst that each source can do with nobody asked:",
      "  An agent",
      "    thermostat.set on living_room: setpoint 17 to 23; mode heat or auto; as often as it likes; moving setpoint by at most 2 in 1h",
      "    plug.set on lamp: on true or false; at most 48 a day in all",
      "    api.call: price 0 to 1; as often as it likes; costing at most 3.00 a day",
      "  A gateway",
      "    api.call: price 0 to 1; as often as it likes; costing at most 3.00 a day",
      '  The rule "one"',
      "    plug.set on lamp: on true; at most 48 a day in all",
      "",
      "These rehearse for 14 days from their first start: api.call.",
      expect.stringContaining("People and protective rules act at once."),
      "An owner can end a rehearsal in the app.",
    ],
  });
});
