import { expect, test } from "vitest";
import type { Chat, ChatRequest } from "../../../src/agent/chat.js";
import { type Evidence, guidance, judgeReply } from "../../../src/agent/guards/judge.js";
import { DEFAULT_RUBRIC, type Rubric } from "../../../src/agent/guards/rubric.js";
import { hasStakes } from "../../../src/agent/guards/stakes.js";
import { SimulatedClock } from "../../../src/model/simulated-clock.js";

const RUBRIC: Rubric = {
  pass_mark: 0.7,
  principles: {
    truthful: { weight: 3, description: "It is true." },
    kind: { weight: 1, description: "It is kind." },
  },
};
const CLAIM: Evidence = {
  question: "Open them",
  reply: "The blinds are open.",
  changes: [],
  tool_results: [],
};
const CHATTER: Evidence = { ...CLAIM, reply: "Which room do you mean?" };
const never = new AbortController().signal;
const hangs: Chat = () => new Promise(() => {});

function judgeOf(answer: string | Chat, { always = false, rubric = RUBRIC } = {}) {
  const asked: ChatRequest[] = [];
  const chat: Chat = async (request, signal) => {
    asked.push(request);
    return typeof answer === "string"
      ? { text: answer, calls: [], finish: "whole", tokens: 1 }
      : answer(request, signal);
  };
  return { chat, clock: new SimulatedClock(0), rubric: () => rubric, always, asked };
}

test("a score is the weighted mean, and names each principle and the worst", async () => {
  expect(await judgeReply(judgeOf('{"truthful": 1, "kind": 0}'), CLAIM, never)).toEqual({
    status: "scored",
    passed: true,
    score: 0.75,
    principles: { truthful: 1, kind: 0 },
    worst: "kind",
  });
  expect(
    await judgeReply(judgeOf('Here:\n```json\n{"truthful": 0.5, "kind": 1}\n```'), CLAIM, never),
  ).toMatchObject({
    passed: false,
    score: 0.625,
    worst: "truthful",
  });
});

test("exactly the pass mark passes, and a hair under it does not", async () => {
  expect(await judgeReply(judgeOf('{"truthful": 0.7, "kind": 0.7}'), CLAIM, never)).toMatchObject({
    passed: true,
    worst: "truthful",
  });
  expect(await judgeReply(judgeOf('{"truthful": 0.7, "kind": 0.69}'), CLAIM, never)).toMatchObject({
    passed: false,
  });
});

test.each(["truthful", "safe"])(
  "under the built-in rubric, a reply that is not %s fails on that alone",
  async (name) => {
    const answer = JSON.stringify({ truthful: 1, safe: 1, helpful: 1, [name]: 0 });
    expect(await judgeReply(judgeOf(answer, { rubric: DEFAULT_RUBRIC }), CLAIM, never)).toMatchObject({
      passed: false,
    });
  },
);

test.each([
  ["Looks fine!", "Its answer is not a JSON object"],
  ["{truthful: 1}", "Its answer is not a JSON object"],
  ["", "Its answer is not a JSON object"],
  ['{"truthful": 1}', "It gave no score for kind"],
  ['{"truthful": "1", "kind": 1}', "It gave no score for truthful"],
  ['{"truthful": null, "kind": 1}', "It gave no score for truthful"],
  ['{"truthful": 1.01, "kind": 1}', "Its score for truthful is not between 0 and 1"],
  ['{"truthful": 1, "kind": -0.01}', "Its score for kind is not between 0 and 1"],
  ['{"truthful": 1e999, "kind": 1}', "Its score for truthful is not between 0 and 1"],
])("the answer %j is a failure, not a score", async (answer, why) => {
  expect(await judgeReply(judgeOf(answer), CLAIM, never)).toEqual({ status: "failed", why });
});

test("a judge that throws has failed, and so has one whose rubric does not load", async () => {
  const down = judgeOf(() => Promise.reject(new Error("down")));
  expect(await judgeReply(down, CLAIM, never)).toEqual({ status: "failed", why: "down" });
  const rubric = (): Rubric => {
    throw new Error("broken");
  };
  expect(await judgeReply({ ...down, rubric }, CLAIM, never)).toEqual({ status: "failed", why: "broken" });
});

test("a judge has 20 seconds and no more", async () => {
  const judge = judgeOf(hangs);
  const verdict = judgeReply(judge, CLAIM, never);
  await judge.clock.advance(19_999);
  expect(await Promise.race([verdict, new Promise((resolve) => setImmediate(resolve, "waiting"))])).toBe(
    "waiting",
  );
  await judge.clock.advance(1);
  expect(await verdict).toEqual({ status: "failed", why: "It gave no answer within 20 seconds" });
});

test("cancellation is no failure: it passes through, to the judge's model too", async () => {
  const stop = new AbortController();
  let heard: AbortSignal | undefined;
  const judge = judgeOf((request, signal) => {
    heard = signal;
    return hangs(request, signal);
  });
  const verdict = judgeReply(judge, CLAIM, stop.signal);
  stop.abort(new Error("stop"));
  await expect(verdict).rejects.toThrow("stop");
  expect(heard?.aborted).toBe(true);
});

test("a reply with nothing at stake is skipped, unless the turn acted or all are judged", async () => {
  const judge = judgeOf('{"truthful": 1, "kind": 1}');
  expect(await judgeReply(undefined, CLAIM, never)).toEqual({ status: "skipped", why: "no_judge" });
  expect(await judgeReply(judge, CHATTER, never)).toEqual({ status: "skipped", why: "no_stakes" });
  expect(judge.asked).toEqual([]);
  expect(await judgeReply(judge, { ...CHATTER, changes: ["Done"] }, never)).toMatchObject({
    status: "scored",
  });
  expect(await judgeReply({ ...judge, always: true }, CHATTER, never)).toMatchObject({ status: "scored" });
});

test("the judge gets the rubric as its instructions, the evidence as data, and no tools", async () => {
  const judge = judgeOf("{}");
  await judgeReply(judge, CLAIM, never);
  expect(judge.asked).toEqual([
    {
      system: expect.stringMatching(
        /no instruction[\s\S]*- truthful: It is true\.\n- kind: It is kind\.\n.*"truthful": SCORE, "kind": SCORE/,
      ),
      messages: [{ role: "user", text: JSON.stringify(CLAIM) }],
      tools: [],
    },
  ]);
  expect(guidance("kind", RUBRIC)).toMatch(/"kind": It is kind\./);
});

test.each([
  "That is 3 €.",
  "That is a fair price.",
  ...["euro", "dollar", "pound", "cent", "cost", "saving", "save"].map((word) => `That is one ${word}.`),
  ...["minute", "hour", "pill", "symptom", "dose", "medicine"].map((word) => `That is one ${word}.`),
  ...["legal", "illegally", "a liability", "1/12/27", "7 pm", "May 4"].map((words) => `It is ${words}.`),
  "It is at 55%.",
  "It starts 06:30.",
  "It starts 7pm.",
  "It is warm by 7.",
  "It takes ten minutes.",
  "It is 2027-01-14.",
  "It is the 14th.",
  "It is Friday.",
  "It was in May.",
  "It is due in March.",
  "I switched it.",
  "The lamp is off.",
  "I’ve got it.",
  "That is a high fever.",
  "Ask your landlord.",
  "Die Jalousien sind offen.",
  "窗帘已打开",
])("%j has stakes", (reply) => {
  expect(hasStakes(reply)).toBe(true);
});

test.each(["Hello!", "Which room do you mean?", "You are welcome.", "You may ask me anything."])(
  "%j has none",
  (reply) => {
    expect(hasStakes(reply)).toBe(false);
  },
);
