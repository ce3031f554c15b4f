import type { Judgement, TurnEnding } from "../model/agent.js";
import type { Original } from "./chat.js";

// How a turn ends, and what Hearthgate says where the model does not.

export interface Ending {
  ending: TurnEnding;
  reply: string;
  judgement?: Judgement;
  /** Set if the reply is the model's answer, word for word. */
  original?: Original;
}

/** What a model answers in an unattended turn to say nothing. Few can be brought to give an empty answer. */
export const NOTHING = "NOTHING";
export const QUIET: Ending = { ending: "quiet", reply: "There was nothing to tell." };

export function saysNothing(text: string): boolean {
  return ["", NOTHING].includes(text.replace(/[\s\p{P}`]/gu, "").toUpperCase());
}

export const DAILY_LIMIT: Ending = {
  ending: "daily_limit",
  reply: "I have reached today's limit, so I stopped. An owner can raise agent.daily_limits.",
};
/** Also the reason with which the daemon's stop aborts a turn. */
export const INTERRUPTED: Ending = {
  ending: "interrupted",
  reply: "Hearthgate was stopped or restarted before I had finished.",
};
export const REPEATED: Ending = {
  ending: "repeated",
  reply: "I kept making the same call, so I was stopped. I may not have finished what you asked.",
};
export const STEP_LIMIT: Ending = {
  ending: "step_limit",
  reply: "I ran out of steps, so I was stopped. I may not have finished what you asked.",
};
