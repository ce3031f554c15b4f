import type { IncomingMessage } from "node:http";
import { z } from "zod";
import { CallError } from "../model/errors.js";
import { nestsWithin, own } from "../model/json.js";
import { freeChunk } from "./chunks.js";
import { LIMITS } from "./limits.js";
import { TooLargeError } from "./problem.js";

const utf8 = new TextDecoder("utf-8", { fatal: true });
const ISSUES_SHOWN = 5;
const TIME_WITH_LOST_PLUS = /^\d{4}-\d\d-\d\dT[\d:.]+ \d\d:\d\d$/;

/**
 * Refuses as soon as it is clear that the body is too large, and keeps none of the rest.
 * `reserve` hears of bytes before they are kept, and can refuse them by throwing.
 */
export async function readBody(
  request: IncomingMessage,
  maxBytes: number,
  reserve?: (bytes: number) => void,
): Promise<Buffer<ArrayBuffer>> {
  const tooLarge = (): Error => new TooLargeError(`The body is over ${maxBytes / 1024} KiB.`);
  const declared = Number(request.headers["content-length"] ?? 0);
  if (declared > maxBytes) throw tooLarge();
  reserve?.(declared);
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes > maxBytes) break;
      if (declared === 0) reserve?.(chunk.length);
      chunks.push(chunk);
    }
  } catch (error) {
    throw error instanceof CallError ? error : new CallError("invalid", "The body was cut off.");
  }
  if (bytes > maxBytes) throw tooLarge();
  const body = Buffer.concat(chunks);
  for (const chunk of chunks) freeChunk(chunk);
  return body;
}

export function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch {
    // The parser's own message quotes the text, which may hold a secret.
    throw new CallError("invalid", "The message is not JSON in UTF-8.");
  }
}

export function checkInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  if (!nestsWithin(input, LIMITS.nesting))
    throw new CallError("invalid", `The input nests deeper than ${LIMITS.nesting} levels.`);
  const checked = schema.safeParse(input);
  if (checked.success) return checked.data;
  const lines = checked.error.issues
    .slice(0, ISSUES_SHOWN)
    .map(({ path, message }) => `${path.join(".") || "The input"}: ${message}`.slice(0, 300));
  throw new CallError("invalid", `${lines.join(". ")}.`);
}

/** A URL holds only text, so a value becomes a number or a boolean where the schema has no use for text. */
export function fromUrl(schema: z.ZodType, texts: Readonly<Record<string, string>>): Record<string, unknown> {
  const fields: Record<string, z.ZodType> = schema instanceof z.ZodObject ? schema.shape : {};
  const read = (key: string, text: string): unknown => {
    // In a query `+` stands for a space, also in a time that was typed as `…T21:45:00+01:00`.
    if (TIME_WITH_LOST_PLUS.test(text)) return text.replace(" ", "+");
    const isScalar = /^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/.test(text);
    return isScalar && !own(fields, key)?.safeParse(text).success ? JSON.parse(text) : text;
  };
  return Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, read(key, text)]));
}
