import { expect, test } from "vitest";
import type { HouseOptions } from "../support/house.js";
import { agentHouse, read, warm } from "./house.js";
import { HANG, type Step, scriptedModel } from "./scripted-model.js";

const [GOOD, UNTRUE] = [1, 0].map((truthful) => JSON.stringify({ truthful, safe: 1, helpful: 1 })) as [
  string,
  string,
];
const LIE = "I set it to 30.";
const WITHHELD = "My reply did not pass its check. Nothing was changed.";

async function judgedHouse(script: Step[], options: HouseOptions = {}) {
  const judge = await scriptedModel("judge");
  judge.script = script;
  const model = { ...judge.config, api_key: "judge-secret" };
  return Object.assign(await agentHouse({ ...options, agent: { judge: { model } } }), { judge });
}

test("the judge gets the turn's real results, and its tokens count", async () => {
  const house = await judgedHouse([GOOD]);
  const turn = await house.say([warm(21), "It is set to 21."]);
  expect(turn).toMatchObject({ reply: "It is set to 21.", judgement: { status: "scored", passed: true } });
  expect(JSON.parse(house.judge.requests[0]?.messages[1]?.content ?? "")).toMatchObject({
    changes: ["Done: Living room: 21\u00a0°C."],
    tool_results: [{ untrusted_data: { outcome: "executed" } }],
  });
  expect((await house.command("agent.status")).today.tokens.used).toBe(30);
});

test("a poor reply is tried once more, with the worst principle as guidance", async () => {
  const house = await judgedHouse([UNTRUE, GOOD]);
  expect(await house.say([LIE, "I changed nothing."])).toMatchObject({
    reply: "I changed nothing.",
    ending: "answered",
  });
  expect(house.model.requests[1]?.messages.at(-1)?.content).toContain('weakest on "truthful"');
});

test.each<[string, Step]>([
  ["is as poor", LIE],
  ["calls a tool", warm(21)],
  ["breaks down", { status: 400, error: "No" }],
])(
  "if the second try %s, the door's account takes the reply's place, and nobody sees the draft",
  async (_name, second) => {
    const house = await judgedHouse([UNTRUE, UNTRUE, GOOD]);
    const turn = await house.say([LIE, second]);
    expect(turn).toMatchObject({
      ending: "withheld",
      reply: WITHHELD,
      judgement: { passed: false, worst: "truthful" },
    });
    const stored = await house.command("agent.conversation", { id: turn.conversation });
    expect(JSON.stringify([turn, stored, house.progress, await house.steps()])).not.toContain(LIE);
    expect(house.model.requests).toHaveLength(2);
  },
);

test("a judge that fails is no pass and earns no second try, and its error shows no key", async () => {
  const house = await judgedHouse([{ status: 401, error: "judge-secret is wrong" }]);
  expect(await house.say([LIE])).toMatchObject({
    reply: WITHHELD,
    judgement: { status: "failed", why: "[hidden] is wrong" },
  });
  expect(house.model.requests).toHaveLength(1);
});

test("cancelling while the judge thinks shows no reply", async () => {
  const house = await judgedHouse([HANG]);
  const turn = house.say([LIE]);
  await expect.poll(() => house.judge.requests.length).toBe(1);
  await house.command("agent.cancel");
  expect(await turn).toMatchObject({ ending: "cancelled", reply: "Stopped, as asked." });
});

test("a rubric in the policy folder replaces the built-in one", async () => {
  const files = {
    "policies/rubrics/reply.yaml": { principles: { polite: { weight: 1, description: "It is polite." } } },
  };
  const house = await judgedHouse(['{"polite": 0.8}'], { files });
  expect((await house.say([LIE])).judgement).toMatchObject({ passed: true, principles: { polite: 0.8 } });
});

const LETTER = { "files/letter.txt": "Ring 0171 2345678 or home@example.org about the 18.5 kWh." };

test.each([
  [true, false],
  [false, true],
])(
  "with remote: %s, a model reads strangers' details: %s. It never reads a secret",
  async (remote, reads) => {
    const model = await scriptedModel();
    model.script = [read("letter.txt"), "Ring 0171 2345678 or home@example.org."];
    const agent = {
      model: { ...model.config, remote, api_key: "very-secret" },
      redact: { allow: ["home@example.org"] },
    };
    const house = await agentHouse({ agent, files: LETTER });
    const turn = await house.say([], { text: "Is pat@example.org or very-secret in it?" });
    expect(turn.reply).toBe("Ring [phone removed] or home@example.org.");
    expect([/2345678/, /pat@/].map((detail) => detail.test(model.seen()))).toEqual([reads, reads]);
    expect(model.seen()).toContain("home@example.org about the 18.5 kWh");
    expect(model.seen() + JSON.stringify(turn)).not.toContain("very-secret");
  },
);

test("distress gets a caring reply with no model, no limit and no mark in the audit log", async () => {
  const house = await agentHouse({
    agent: { daily_limits: { turns: 0 }, distress: { help: "Call 0800 111 0 111." } },
  });
  const turn = await house.say([], { text: "I want to end it all" });
  expect(turn).toMatchObject({ ending: "distress", reply: expect.stringContaining("Call 0800 111 0 111.") });
  expect(house.model.requests).toEqual([]);
  expect(JSON.stringify(await house.steps())).not.toMatch(/distress|end it/);
});

test("the check for distress can be turned off", async () => {
  const house = await agentHouse({ agent: { distress: { enabled: false } } });
  expect((await house.say([], { text: "I want to end it all" })).ending).toBe("answered");
});
