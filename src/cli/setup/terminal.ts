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

/** A device names itself, and must not get to steer the terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, " ").trim();
}
