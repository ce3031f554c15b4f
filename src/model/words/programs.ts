import type { Outcome, Reason, Result } from "../action.js";

// A verdict for models and programs: ids, °C, and what to do next. The proxy must start quickly, so no zod here.

export const OUTCOME_WORDS: Readonly<Record<Outcome, string>> = {
  executed: "Done",
  observed: "Read",
  permitted: "Permitted",
  unconfirmed: "Sent, but not confirmed",
  failed: "Not done, it failed",
  dry_run: "Not done, only rehearsed",
  proposed: "Not done, it waits for a person's approval",
  denied: "Not done, it was refused",
};

/** The `detail` for these can quote a person's reason or what was read, which must not reach a model as fact. */
const WITHOUT_FREE_TEXT: Partial<Record<Reason, string>> = {
  kill_switch: "The kill switch is engaged.",
  trust: "You have read outside text or made mistakes, so a person decides.",
};

function nextStep({ outcome, ground }: Result, showTime = (time: string) => time): string {
  return outcome === "denied" && ground?.until ? ` Do not ask again before ${showTime(ground.until)}.` : "";
}

/** For the model behind the agent's tools. */
export function tellModel(result: Result, showTime?: (time: string) => string): string {
  const { outcome, reason, detail } = result;
  const [opening, why] = [`${OUTCOME_WORDS[outcome]}.`, WITHOUT_FREE_TEXT[reason] ?? detail];
  return `${why === opening ? "" : opening} ${why}${nextStep(result, showTime)}`.trim();
}

/** For a gateway's caller: why it may not go ahead, and what to do about it. */
export function explainRefusal(result: Result): string {
  const { outcome, reason, detail, approval_id } = result;
  if (outcome === "proposed")
    return `Not done: it waits for a person (approval ${approval_id}). ${detail} Once they approve it in Hearthgate, make the same call again.`;
  if (outcome === "dry_run") return `Not done: Hearthgate is only rehearsing this action. ${detail}`;
  return `Not done: Hearthgate refused it (${reason}). ${detail}${nextStep(result)}`;
}
