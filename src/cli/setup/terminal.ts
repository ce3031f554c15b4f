import { CallError } from "../../model/errors.js";

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY);
}

/** A prompt gives a symbol for Ctrl-C. */
export async function answerTo<Answer>(prompt: Promise<Answer | symbol>): Promise<Exclude<Answer, symbol>> {
  const answer = await prompt;
  if (typeof answer === "symbol") throw new CallError("invalid", "Cancelled. Nothing was written.");
  return answer as Exclude<Answer, symbol>;
}
