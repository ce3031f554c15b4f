import { expect, test } from "vitest";
import { mendArguments } from "../../src/agent/slips/arguments.js";
import { mendDuration } from "../../src/agent/slips/duration.js";
import { withoutReasoning } from "../../src/agent/slips/reasoning.js";
import { takes } from "../../src/agent/tools/action-tool.js";
import type { Device } from "../../src/model/device.js";
import { agentHouse, verdicts, warm } from "./house.js";
import type { Call } from "./scripted-model.js";

test.each<[string, Call, object]>([
  ["a quoted number", warm("21.5"), { setpoint: 21.5 }],
  ["blank arguments", warm(21, { mode: "", for: null }), { setpoint: 21 }],
  ["a choice in capitals", warm(null, { mode: "Auto" }), { mode: "auto" }],
  ["a duration in words", warm(21, { for: "two hours" }), { setpoint: 21 }],
  ["a name for an id", warm(21, { device: "Living Room" }), { setpoint: 21 }],
  [
    "arguments that are quoted twice",
    ["thermostat_set", JSON.stringify(JSON.stringify(warm(21)[1]))],
    { setpoint: 21 },
  ],
])("%s is mended before the door, and earns no strike", async (_name, call, received) => {
  const house = await agentHouse();
  expect(verdicts(await house.say([call]))).toEqual(["executed/ok"]);
  expect(house.device("living_room").received).toEqual([received]);
  expect(house.view.standings().flatMap(({ strikes }) => strikes)).toEqual([]);
});

test("a later step's values are mended by its device, and a mended repeat is a repeat", async () => {
  const house = await agentHouse();
  const later: Call = ["schedule_add", { at: "23:00", device: "living room", params: '{"setpoint":"18"}' }];
  expect(verdicts(await house.say([later, warm("21"), warm(21)]))).toEqual(["executed/ok", "executed/ok"]);
  await house.advance("12h");
  expect(house.device("living_room").received).toEqual([{ setpoint: 21 }, { setpoint: 18 }]);
});

const devices = [
  { id: "lamp_1", name: "Lamp", groups: [], properties: {} },
  { id: "lamp_2", name: "Lamp", groups: [], properties: {} },
  { id: "fan_1", name: "Fan", groups: [], properties: {} },
] as unknown as Device[];
const parameters = takes({ level: { type: "number" }, on: { type: "boolean" }, text: { type: "string" } }, [
  "text",
]);
const mend = (written: unknown, name = "any") =>
  mendArguments(written, { name, description: "", parameters }, devices);

test.each([
  { level: "70F" },
  { level: "1,500" },
  { level: "0x10" },
  { on: "maybe" },
  { on: 1 },
  { text: "21" },
  { text: "" },
  { unknown: "" },
  { device: "Lamp" },
  { device: "fa" },
  { for: 30 },
])("%j has no one reading, and stays as it is", (written) => {
  expect(mend(written)).toEqual(written);
});

test("booleans are unquoted, no arguments are none, and a mounted tool's device is its own", () => {
  expect([mend({ on: "False" }), mend({ on: "on" }), mend(null), mend(" ")]).toEqual([
    { on: false },
    { on: true },
    {},
    {},
  ]);
  expect(mend({ device: "Fan" })).toEqual({ device: "fan_1" });
  expect(mend({ device: "Fan", level: "2" }, "mcp_shop_order")).toEqual({ device: "Fan", level: 2 });
});

test.each([
  ["45 minutes", "45m"],
  ["for an hour", "1h"],
  ["half an hour", "30m"],
  ["1h30m", "90m"],
  ["1 hour and 15 mins", "75m"],
  ["PT2H", "2h"],
  ["1.5 Days", "36h"],
  ...[
    "30",
    "a while",
    "2-3 hours",
    "1,5 hours",
    "twenty five minutes",
    "1 month",
    "an hour and a half",
    "-1 hour",
  ].map((same) => [same, same]),
])("the duration %j reaches the door as %j", (written, mended) => {
  expect(mendDuration(written)).toBe(mended);
});

test.each([
  "<think>Hm.</think>\nIt is 21.",
  "Hm.</think>It is 21.",
  "<Thinking>Hm.</Thinking>It is <thought>Hm.</thought>21.",
  "It is 21.<think>Hm",
  "[THINK]Hm.[/THINK]It is 21.",
  "◁think▷Hm.◁/think▷It is 21.",
  "<seed:think>Hm.</seed:think>It is 21.",
  "<think>Hm.</think><response>It is 21.</response>",
  "<|START_THINKING|>Hm.<|END_THINKING|><|START_RESPONSE|>It is 21.<|END_RESPONSE|>",
  "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>It is 21.<|return|>",
  "Hm.<|END_THINKING|><|START_TEXT|>It is 21.<|END_TEXT|>",
  "<|inner_prefix|>Hm.<|inner_suffix|>It is 21.",
  "<ifm|think_faster>Hm.</ifm|think_faster>It is 21.",
  "<|open|>think<|sep|>Hm.<|close|>think<|sep|><|open|>response<|sep|>It is 21.<|close|>response<|sep|>",
  "Here is my thought process:\nHm.\nHere's my response: It is 21.",
  "<|channel>thought\nHm.<channel|>It is 21.",
])("the reasoning is taken out of %j", (answer) => {
  expect(withoutReasoning(answer)).toBe("It is 21.");
});

test.each([
  'Call: {"name":"thermostat_set","arguments":{"device":"living_room","setpoint":23}}',
  '```json\n{"name": "heating_up", "parameters": {}}\n```',
  "<tool_call>thermostat_set",
  "[TOOL_CALLS]thermostat_set",
  'Sure. thermostat_set(device="living_room", setpoint=23)',
  'thermostat_set {"device": "living_room", "setpoint": 23}',
])("%j is neither run nor shown nor remembered, and the model is asked again", async (written) => {
  const house = await agentHouse();
  expect(await house.say([written, warm(21), "Done."])).toMatchObject({ reply: "Done." });
  expect(house.device("living_room").received).toEqual([{ setpoint: 21 }]);
  expect(house.model.requests[1]?.messages.at(-1)?.content).toContain("nothing ran");
  expect(house.model.requests[2]?.messages.map(({ role }) => role)).toEqual([
    "system",
    "user",
    "assistant",
    "tool",
  ]);
});

test("a model that only ever writes its calls out fails honestly, and one that speaks of a tool does not", async () => {
  const house = await agentHouse();
  expect(await house.say(Array(5).fill("home_read()"))).toMatchObject({
    ending: "model_failed",
    actions: [],
  });
  expect(house.model.requests).toHaveLength(3);
  const reply = "I think home_read (my tool) says 21 < 22.";
  expect(await house.say([reply])).toMatchObject({ reply });
  expect(house.model.requests[0]?.messages[0]?.content).not.toMatch(/"arguments"/);
});
