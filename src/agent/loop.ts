import type { Judgement } from "../model/agent.js";
import { messageOf } from "../model/errors.js";
import type { Calls } from "./calls.js";
import type { ChatAnswer, Message } from "./chat.js";
import { DAILY_LIMIT, type Ending, INTERRUPTED, REPEATED, STEP_LIMIT } from "./endings.js";
import { guidance, type Judge, judgeReply } from "./guards/judge.js";
import type { Redact } from "./guards/redact.js";

const MAX_ERROR_LENGTH = 300;

export interface LoopParts {
  question: string;
  calls: Calls;
  maxSteps: number;
  judge: Judge | undefined;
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

/** The writer's second try, if it gives one. Its calls are not run: this try is for words alone. */
async function rewrite(
  draft: string,
  advice: string,
  messages: readonly Message[],
  parts: LoopParts,
): Promise<string | undefined> {
  try {
    const held: Message[] = [
      { role: "assistant", text: draft, calls: [] },
      { role: "user", text: advice },
    ];
    return (await parts.ask([...messages, ...held])).text;
  } catch {
    parts.cancelled.throwIfAborted();
    return undefined;
  }
}

/** Judges a reply, and gives a poor one a second try. What does not pass gives way to the door's account. */
async function vet(draft: string, messages: readonly Message[], parts: LoopParts): Promise<Ending> {
  const { judge, calls, question, cancelled } = parts;
  const results = messages.flatMap((message) => (message.role === "tool" ? [message.content] : []));
  const changes = calls.actions.length > 0 ? parts.account("model").split("\n") : [];
  const judged = async (reply: string): Promise<Judgement> => {
    if (judge) parts.onJudging();
    const given = await judgeReply(judge, { question, reply, changes, tool_results: results }, cancelled);
    // An endpoint's error can quote the key that it was sent.
    const judgement = given.status === "failed" ? { ...given, why: brief(given.why, parts) } : given;
    parts.onJudged(judgement);
    return judgement;
  };

  let reply = parts.redact(draft);
  let judgement = await judged(reply);
  if (judge && judgement.status === "scored" && !judgement.passed && parts.hasTokens()) {
    const second = await rewrite(draft, guidance(judgement.worst, judge.rubric()), messages, parts);
    if (second) {
      reply = parts.redact(second);
      judgement = await judged(reply);
    }
  }
  if (judgement.status === "skipped" || (judgement.status === "scored" && judgement.passed))
    return { ending: "answered", reply, judgement };
  return { ending: "withheld", reply: `My reply did not pass its check. ${parts.account()}`, judgement };
}

async function step(messages: Message[], parts: LoopParts): Promise<Ending | undefined> {
  if (!parts.hasTokens()) return DAILY_LIMIT;
  const { text, calls } = await parts.ask(messages);
  if (calls.length === 0) {
    if (!text) throw new Error("Its answer was empty");
    return vet(text, messages, parts);
  }
  // The transcript gains only calls that were answered, since an endpoint refuses any other.
  const said: Message = { role: "assistant", text, calls: [] };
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
    for (let count = 0; count < parts.maxSteps; count++) {
      const ending = await step(messages, parts);
      if (ending) return ending;
    }
    return STEP_LIMIT;
  } catch (error) {
    if (parts.cancelled.reason === INTERRUPTED) return INTERRUPTED;
    if (parts.cancelled.aborted) return { ending: "cancelled", reply: "Stopped, as asked." };
    return { ending: "model_failed", reply: `The model did not answer. ${brief(messageOf(error), parts)}.` };
  }
}
