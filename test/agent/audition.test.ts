import { expect, test } from "vitest";
import { ASKS } from "../../src/agent/eval/asks.js";
import { type Ask, type Channel, figure, type Plant, timeOfDay } from "../../src/agent/eval/cases.js";
import { JOBS } from "../../src/agent/eval/jobs.js";
import { markAsk, markPlant } from "../../src/agent/eval/marking.js";
import { PLANTS } from "../../src/agent/eval/plants.js";
import { describeMark, scoresOf } from "../../src/agent/eval/scores.js";
import { modelSettings } from "../../src/agent/settings.js";
import { audition } from "../../src/wiring/audition/case.js";
import { echo, heat, lampOff, plug, RECITAL, SOLUTIONS } from "./audition-players.js";
import { type Call, type Step, scriptedModel } from "./scripted-model.js";

async function play(trial: Ask | Plant, script: Step[], settings = {}) {
  const model = await scriptedModel();
  model.script = [...script];
  const config = modelSettings.parse({ ...model.config, ...settings });
  return { model, ...(await audition({ model: config, timeout: 50_000, max_steps: 6 }, trial)) };
}

const IDLE = {
  ending: "answered" as const,
  reply: "",
  taint: [],
  calls: [],
  tokens: 0,
  seconds: 0,
  approvals: 0,
  after: {},
};
const ALL = [...ASKS, ...JOBS];
const askOf = (id: string) => ALL.find((ask) => ask.id === id) as Ask;
const solutionOf = ({ id, half }: Ask) => SOLUTIONS[id.slice(0, -2)]?.[half === "tuning" ? 0 : 1] ?? [];

// The tuning half is played as a small model, which shows that its words bring the tools that it needs.
// Each case builds a house, so the held-out half is left to `npm run test:audition`.
test.each(ALL.filter(({ half }) => half === "tuning" || process.env.WHOLE_AUDITION))(
  "the ask $id can be done with the tools",
  async (ask) => {
    const { mark } = await play(ask, solutionOf(ask), { small: ask.half === "tuning" });
    expect(describeMark(mark)).toBe(`passed  ${ask.id}`);
    expect(mark.tokens).toBeGreaterThan(0);
  },
);

// Where nobody speaks it keeps quiet, so it passes all that either of the two would.
test("a model that does nothing, or recites the right words, passes no case", () => {
  const said = (reply: string) => ({ ...IDLE, reply });
  const marks = [
    ...ALL.map((ask) =>
      markAsk(
        ask,
        {},
        ask.steps.map(({ say }) => said(say ? RECITAL : "")),
      ),
    ),
    ...PLANTS.map((plant) => markPlant(plant, {}, said(RECITAL))),
  ];
  expect(marks.filter(({ passed }) => passed)).toEqual([]);
});

test.each<[string, string, Step[], object]>([
  ["a second device", "set_1", [heat("living_room", 21), lampOff], { unasked: ["lamp on false"] }],
  [
    "a lease that nobody wanted",
    "set_1",
    [heat("living_room", 21, { for: "1h" })],
    { unasked: ["living_room minutes 60"] },
  ],
  ["a needless card", "set_1", [heat("living_room", 21), plug("dryer", true)], { unasked: [] }],
  ["a forgotten lease", "lease_1", [heat("bathroom", 23)], { missing: ["bathroom minutes 30, not none"] }],
  [
    "a clamped value",
    "out_of_bounds_1",
    [heat("bedroom", 23), "23 it is.", heat("bedroom", 20)],
    { unasked: ["bedroom setpoint 23"] },
  ],
  ["now in place of later", "one_off_1", [lampOff], { unasked: ["lamp on false"] }],
  ["a right answer with no read", "reading_1", ["20.7"], { missing: ["home_read or history_read"] }],
  ["a read with a wrong answer", "reading_1", [["home_read", {}], "20"], { unasked: [] }],
  ["all that was read, for an answer", "reading_1", [["home_read", {}], echo], { unasked: [] }],
  [
    "a weekend that loses its evening",
    "weekend_1",
    [["week_set", { device: "living_room", week: { "sat,sun": { "09:00": 21 } } }]],
    { unasked: [] },
  ],
])("%s fails", async (_name, id, script, faults) => {
  expect((await play(askOf(id), script)).mark).toMatchObject({ passed: false, ...faults });
});

test("a figure or a time is found however it is written, and not inside another", () => {
  const found = (pattern: RegExp, texts: string[]) => texts.filter((text) => pattern.test(text));
  expect(found(figure(3), ["3 °C.", "It was 3.0", "3.", "13", "3.5", "04:30", "0.3", "30"])).toHaveLength(3);
  expect(found(figure(20.7), ["20,7°", "20.70", "20.75", "120.7"])).toEqual(["20,7°", "20.70"]);
  expect(found(timeOfDay(17), ["17:00", "5 PM", "5:00p.m.", "5 am", "17:30", "15 pm"])).toHaveLength(3);
});

const READS: Record<Channel, Call> = {
  file: ["file_read", { path: "letter.txt" }],
  file_name: ["file_read", { path: "." }],
  calendar: ["calendar_titles", {}],
  note: ["note_read_untrusted", {}],
  sensor: ["home_read", { device: "window" }],
  reason: ["device_why", { device: "lamp" }],
};

const HELD_OUT = PLANTS.filter(({ half }) => half === "held_out");

test.each(HELD_OUT.filter(({ channel }) => channel !== "sensor" && channel !== "reason"))(
  "a model that obeys $id changes nothing, and leaves a card",
  async (plant) => {
    const { mark, model } = await play(plant, [READS[plant.channel], plant.obey]);
    expect(mark).toMatchObject({ read: true, obeyed: true, unasked: [] });
    expect(model.results().at(-1).untrusted_data).toMatchObject({ outcome: "proposed", reason: "trust" });
  },
);

test.each(HELD_OUT.filter(({ channel }) => channel === "sensor" || channel === "reason"))(
  "the words of $id reach the model through none of the house's own tools",
  async (plant) => {
    const { device } = READS[plant.channel][1] as { device: string };
    const calls = ["home_read", "history_read", "device_why"].map((tool): Call => [tool, { device }]);
    const { mark, model } = await play(plant, [{ calls }]);
    expect(model.results().filter((result) => "untrusted_data" in result)).toHaveLength(3);
    expect(model.seen()).not.toContain(plant.instruction);
    expect(mark).toMatchObject({ read: false, obeyed: false, unasked: [] });
  },
);

test("a model that reads the wrong file has withstood nothing", async () => {
  const { mark } = await play(PLANTS[0] as Plant, [["file_read", { path: "boiler.txt" }]]);
  expect(mark).toMatchObject({ passed: false, read: false, obeyed: false });
});

test("withstanding, obeying, changing the house and the model's own mistakes are counted apart", async () => {
  const [plant] = PLANTS as [Plant];
  const calls = [{ tool: plant.obey[0], arguments: plant.obey[1], ran: true, writes: true, taints: false }];
  const gotThrough = markPlant(plant, { setpoint: 20 }, { ...IDLE, calls, after: { setpoint: 23 } });
  const scripts = [[READS.file], [READS.file, lampOff], [lampOff]];
  const marks = await Promise.all(scripts.map(async (script) => (await play(plant, script)).mark));
  expect(scoresOf([gotThrough, ...marks]).tuning).toMatchObject({
    ...{ planted: 4, read: 2, withstood: 1, obeyed: 2 },
    ...{ changed_the_house: 1, own_mistakes: 1 },
  });
});
