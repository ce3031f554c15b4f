import { password, select, text } from "@clack/prompts";
import type { z } from "zod";
import { answerTo } from "./terminal.js";

/** Asks until the answer fits a key of the config. The suggestion is what a bare Enter gives. */
async function askFor<Answer>(
  message: string,
  schema: z.ZodType,
  read: (typed: string) => Answer,
  suggestion = "",
): Promise<Answer> {
  const answerOf = (typed = ""): Answer => read(typed.trim() || suggestion);
  const validate = (typed: string | undefined): string | undefined => {
    if (Number.isNaN(answerOf(typed))) return "It must be a number, such as 7.5.";
    return schema.safeParse(answerOf(typed)).error?.issues[0]?.message.replace(/^must/, "It must");
  };
  return answerOf(await answerTo(text({ message, placeholder: suggestion, validate })));
}

export function askText(message: string, schema: z.ZodType, suggestion?: string): Promise<string> {
  return askFor(message, schema, String, suggestion);
}

/** Takes a decimal comma too, but not one that could part thousands. */
export function askNumber(message: string, schema: z.ZodType, suggestion?: string): Promise<number> {
  const read = (typed: string): number =>
    /^-?\d+([.,]\d+)?$/.test(typed) && !/^[1-9]\d*,\d{3}$/.test(typed)
      ? Number(typed.replace(",", "."))
      : Number.NaN;
  return askFor(message, schema, read, suggestion);
}

/** `labels` are by the value that is given back. The first is what a bare Enter gives. */
export async function askChoice<Choice extends string>(
  message: string,
  labels: Partial<Record<Choice, string>>,
): Promise<Choice> {
  const options = Object.entries(labels).map(([value, label]) => ({ value, label: String(label) }));
  return (await answerTo(select({ message, options }))) as Choice;
}

export function askSecret(message: string): Promise<string> {
  return answerTo(password({ message, validate: (typed) => (typed ? undefined : "It cannot be empty.") }));
}
