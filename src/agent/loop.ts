import type { Judgement } from "../model/agent.js";
import { messageOf } from "../model/errors.js";
import type { Calls } from "./calls.js";
import type { ChatAnswer, Message, Said } from "./chat.js";
import { cleanMessage } from "./clean.js";
import { cutToFit } from "./context/fit.js";
import { tokensIn } from "./context/size.js";
import {
  DAILY_LIMIT,
  type Ending,
  INTERRUPTED,
  QUIET,
  REPEATED,
  STEP_LIMIT,
  saysNothing,
} from "./endings.js";
import { guidance, type Judge, judgeReply } from "./guards/judge.js";
import type { Redact } from "./guards/redact.js";
import { holdsCall } from "./slips/call-in-text.js";

const MAX_ERROR_LENGTH = 300;
const JUDGE_PROMPT_TOKENS = 300;
const MAX_REMINDERS = 2;
const REMINDER =
  "That was not a tool call, so nothing ran. If the request needs a tool, call it now. Otherwise answer in plain words.";

/** Why nothing of an answer is shown or run. Even a call that looks whole may be one of several. */
const UNFINISHED: Partial<Record<ChatAnswer["finish"], string>> = {
  cut_short:
    "Its answer was cut short. An owner can raise agent.model.max_output_tokens, or give it a larger context",
  declined: "It declined, or its provider's filter stopped it",
  failed: "Its endpoint broke off the answer",
};

export interface LoopParts {
  question: string;
  calls: Calls;
  maxSteps: number;
  /** Nobody waits for an answer. */
  mayBeQuiet: boolean;
  /** `room` is how many tokens it may be sent. */
  judge: (Judge & { room: number }) | undefined;
  redact: Redact;
  cancelled: AbortSignal;
  /** Asks the model, with the conversation's earlier turns before these messages. */
  ask(messages: readonly Message[]): Promise<ChatAnswer>;
  hasTokens(): boolean;
  /** The door's account so far. A model reads it in °C. */
  account(reader?: "model"): string;
  onJudging(): void;
  onJudged(judgement: Judgement): void;
}

/** An endpoint's error, fit to be shown. */
function brief(error: string, { redact }: LoopParts): string {
  return redact(error)
    .slice(0, MAX_ERROR_LENGTH)
    .replace(/[.\s]+$/, "");
}

/** A call in text is never run, since it may be a quotation, and never shown, since it would read as done. */
function isMiswritten({ text, calls, finish }: ChatAnswer, parts: LoopParts): boolean {
  return calls.length === 0 && (finish === "garbled" || holdsCall(text, parts.calls.tools));
}

/** The writer's second try, if it gives one. Its calls are not run: this try is for words alone. */
async function rewrite(
  { text, original }: ChatAnswer,
  advice: string,
  messages: readonly Message[],
  parts: LoopParts,
): Promise<ChatAnswer | undefined> {
  try {
    const held: Message[] = [
      { role: "assistant", text, calls: [], original },
      { role: "user", text: advice },
    ];
    const second = await parts.ask([...messages, ...held]);
    return second.finish === "whole" && !holdsCall(second.text, parts.calls.tools) ? second : undefined;
  } catch {
    parts.cancelled.throwIfAborted();
    return undefined;
  }
}

/** The turn's results, cut to what a judge's context has left. They are redacted first, while each detail is whole. */
function resultsFor(messages: readonly Message[], room: number, { redact }: LoopParts): unknown[] {
  const results = messages
    .filter(({ role }) => role === "tool")
    .map((message) => cleanMessage(message, redact));
  return cutToFit(results, room - JUDGE_PROMPT_TOKENS).flatMap((message) =>
    message.role === "tool" ? [message.content] : [],
  );
}

/** Judges a reply, and gives a poor one a second try. What does not pass gives way to the door's account. */
async function vet(draft: ChatAnswer, messages: readonly Message[], parts: LoopParts): Promise<Ending> {
  const { judge, calls, question, cancelled } = parts;
  const changes = calls.actions.length > 0 ? parts.account("model").split("\n") : [];
  const judged = async (reply: string): Promise<Judgement> => {
    if (judge) parts.onJudging();
    const results = judge
      ? resultsFor(messages, judge.room - tokensIn([question, reply, changes, judge.rubric()]), parts)
      : [];
    const given = await judgeReply(judge, { question, reply, changes, tool_results: results }, cancelled);
    // An endpoint's error can quote the key that it was sent.
    const judgement = given.status === "failed" ? { ...given, why: brief(given.why, parts) } : given;
    parts.onJudged(judgement);
    return judgement;
  };

  let answer = draft;
  let reply = parts.redact(draft.text);
  let judgement = await judged(reply);
  if (judge && judgement.status === "scored" && !judgement.passed && parts.hasTokens()) {
    const second = await rewrite(draft, guidance(judgement.worst, judge.rubric()), messages, parts);
    if (second?.text) {
      answer = second;
      reply = parts.redact(second.text);
      judgement = await judged(reply);
    }
  }
  if (judgement.status === "skipped" || (judgement.status === "scored" && judgement.passed))
    return {
      ending: "answered",
      reply,
      judgement,
      original: reply === answer.text ? answer.original : undefined,
    };
  return { ending: "withheld", reply: `My reply did not pass its check. ${parts.account()}`, judgement };
}

async function act(answer: ChatAnswer, messages: Message[], parts: LoopParts): Promise<Ending | undefined> {
  const { text, calls, original } = answer;
  if (calls.length === 0) {
    if (parts.mayBeQuiet && saysNothing(text)) return QUIET;
    if (!text) throw new Error("Its answer was empty");
    return vet(answer, messages, parts);
  }
  // The transcript gains only calls that were answered, since an endpoint refuses any other.
  const said: Said = { role: "assistant", text, calls: [], original };
  for (const call of calls) {
    parts.cancelled.throwIfAborted();
    const content = await parts.calls.run(call);
    if (said.calls.push(call) === 1) messages.push(said);
    messages.push({ role: "tool", id: call.id, name: call.name, content });
    if (parts.calls.looping) return REPEATED;
  }
  return undefined;
}

/** Asks the model and runs its calls until it answers or is stopped. It adds to `messages`, and never throws. */
export async function runLoop(messages: Message[], parts: LoopParts): Promise<Ending> {
  try {
    // Only the next try sees these, so the conversation keeps no example of the slip.
    let aside: Message[] = [];
    let reminders = 0;
    for (let count = 0; count < parts.maxSteps; count++) {
      if (!parts.hasTokens()) return DAILY_LIMIT;
      const answer = await parts.ask([...messages, ...aside]);
      const unfinished = UNFINISHED[answer.finish];
      if (unfinished) throw new Error(unfinished);
      if (isMiswritten(answer, parts)) {
        if (++reminders > MAX_REMINDERS)
          throw new Error("It kept writing a tool call as text, which is never run");
        aside = [
          { role: "assistant", text: answer.text || "…", calls: [] },
          { role: "user", text: REMINDER },
        ];
        continue;
      }
      aside = [];
      const ending = await act(answer, messages, parts);
      if (ending) return ending;
    }
    return STEP_LIMIT;
  } catch (error) {
    if (parts.cancelled.reason === INTERRUPTED) return INTERRUPTED;
    if (parts.cancelled.aborted) return { ending: "cancelled", reply: "Stopped, as asked." };
    return { ending: "model_failed", reply: `The model did not answer. ${brief(messageOf(error), parts)}.` };
  }
}
