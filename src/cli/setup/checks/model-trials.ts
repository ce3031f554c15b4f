import { randomInt } from "node:crypto";
import { type ChatAnswer, type ChatRequest, type Message, within } from "../../../agent/chat.js";
import { roomOf } from "../../../agent/context/fit.js";
import { contextOf } from "../../../agent/context/size.js";
import { connect } from "../../../agent/providers/connect.js";
import type { ModelSettings } from "../../../agent/settings.js";
import { takes, text } from "../../../agent/tools/action-tool.js";
import { systemClock } from "../../../model/clock.js";
import { messageOf } from "../../../model/errors.js";
import type { Scrub } from "../../../model/log.js";
import type { Verdict } from "./finding.js";

// Real calls to the model. They tell it nothing of the house, and their one tool reaches nothing.

type Ask = (request: ChatRequest) => Promise<ChatAnswer>;

/** Past the usual defaults of 4,096 and 8,192. More would take a slow machine minutes. */
const MAX_TRIAL_TOKENS = 9000;
const PAGES = 10;
/** Ten tokens in any tokenizer, or more. */
const FILLER = "the sun is up and the day is very long ";
const MAX_ERROR_LENGTH = 300;

const METER = {
  name: "meter_read",
  description: "Get a meter's reading.",
  parameters: takes({ meter: text("Its name") }, ["meter"]),
};

const unguessable = (): string => String(randomInt(100, 1000));
const countsOn = (model: ModelSettings): string =>
  `Hearthgate counts on a context of ${contextOf(model)} tokens`;
const brief = (error: unknown): string => messageOf(error).replace(/[.\s]+$/, "");

async function tryTools(ask: Ask): Promise<Verdict> {
  const reading = unguessable();
  const question: Message = { role: "user", text: "What does the meter named test read?" };
  const request = {
    system: "Call a tool to look things up. Answer in a few words, with digits.",
    tools: [METER],
  };
  const unfit = (answer: ChatAnswer, found: string): Verdict =>
    answer.finish === "cut_short"
      ? { level: "fault", found: "Its answer was cut short.", mend: "Raise agent.model.max_output_tokens." }
      : {
          level: "fault",
          found,
          mend: "Choose a model that can call tools, and turn them on in its server (llama.cpp: --jinja).",
        };

  const first = await ask({ ...request, messages: [question] });
  if (first.finish !== "whole" || !first.calls.some(({ name }) => name === METER.name))
    return unfit(first, "Asked for a reading, it made no tool call.");
  const results = first.calls.map(
    ({ id, name }): Message => ({ role: "tool", id, name, content: { reading } }),
  );
  const second = await ask({ ...request, messages: [question, { ...first, role: "assistant" }, ...results] });
  return second.text.includes(reading)
    ? { level: "ok", found: "It called a tool, and answered from the result." }
    : unfit(second, "It called a tool, but did not answer from the result.");
}

function tooSmall(found: string): Verdict {
  return {
    level: "fault",
    found,
    mend: "Give its server a larger context (Ollama: OLLAMA_CONTEXT_LENGTH; llama.cpp: --ctx-size), and write that number as agent.model.context_tokens.",
  };
}

/** A server that is short of room refuses the request, or silently drops its oldest messages. */
async function tryContext(ask: Ask, model: ModelSettings): Promise<Verdict> {
  const code = unguessable();
  const repeats = Math.floor(Math.min(roomOf(model) * 0.85, MAX_TRIAL_TOKENS) / PAGES / 10);
  const tokens = repeats * PAGES * 10;
  const pages = Array.from({ length: PAGES }, (_, page): Message[] => [
    { role: "user", text: `${page === 0 ? `The code is ${code}. ` : ""}${FILLER.repeat(repeats)}` },
    { role: "assistant", text: "Noted.", calls: [] },
  ]);
  const messages: Message[] = [...pages.flat(), { role: "user", text: "What is the code?" }];
  const expected = countsOn(model);
  try {
    const { text, tokensRead } = await ask({
      system: "Answer in a few words, with digits.",
      messages,
      tools: [],
    });
    if (text.includes(code) || (tokensRead ?? 0) >= tokens)
      return { level: "ok", found: `It read a trial of ${tokens} tokens whole. ${expected}.` };
    const read = tokensRead ? `read only ${tokensRead}` : "lost the start";
    return tooSmall(`${expected}, but of ${tokens} it ${read}.`);
  } catch (error) {
    if (!/context|too (long|large|many tokens)|maximum.*(length|tokens)/i.test(messageOf(error))) throw error;
    return tooSmall(`${expected}, but it refused ${tokens}.`);
  }
}

/** `scrub` comes before an error is shortened, since half of a key would not be found. */
export async function tryModel(
  model: ModelSettings,
  listedContext: number | undefined,
  timeoutMs: number,
  scrub: Scrub,
): Promise<Verdict[]> {
  const chat = connect(model, systemClock);
  const ask: Ask = (request) =>
    within(systemClock, timeoutMs, new AbortController().signal, (signal) => chat(request, signal));
  const failed =
    (level: Verdict["level"], trial: string) =>
    (error: unknown): Verdict => ({
      level,
      found: `The trial of ${trial} failed: ${scrub(brief(error)).slice(0, MAX_ERROR_LENGTH)}.`,
      mend: "Look at the server's log. If it is only slow, raise agent.timeout.",
    });
  const tools = await tryTools(ask).catch(failed("fault", "a tool call"));
  if (listedContext && listedContext < contextOf(model))
    return [tools, tooSmall(`${countsOn(model)}, but its endpoint lists ${listedContext}.`)];
  // The hosted providers hold far more than a trial could fill, and charge for it.
  if (tools.level !== "ok" || model.provider !== "openai-compatible") return [tools];
  return [tools, await tryContext(ask, model).catch(failed("warning", "its context"))];
}
